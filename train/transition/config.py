"""Every setting of a transition run. The defaults are the published shared-state recipe's."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from train.recipes import Settings

Width = Annotated[int, Field(ge=1, le=4096)]
Rate = Annotated[float, Field(gt=0)]
Weight = Annotated[float, Field(ge=0)]
Share = Annotated[float, Field(ge=0, le=1)]


class TransitionConfig(Settings):
    data: str | None = None  # a transitions file; without one, the route task
    held_out: float = Field(0.2, gt=0, lt=1)  # the share of a file's episodes kept for the test split
    samples: int = Field(512, ge=8, le=8192)  # evaluated per context; a file counts as eight contexts

    latent: int = Field(32, ge=2, le=1024)
    centres: int = Field(1024, ge=4, le=16_384)
    sigma_scale: Rate = 0.025
    generator_width: Width = 128
    smooth: bool = False  # SiLU in place of LeakyReLU in G, E and the control
    class_gain: Weight = 8.0
    context_gain: Weight = 1.0
    # With a trend, networks work on deviations from it, G gives coefficients in its basis, and the gains are unused.
    trend: bool = False
    trend_degree: int = Field(9, ge=0, le=32)
    trend_draws: int = Field(2**20, ge=256)

    encoder: bool = True
    encoder_width: Width = 128
    offset_bound: Rate = 3.0
    real_loss: Literal["mse", "l1"] = "mse"
    real_weight: Weight = 1.0
    control: bool = False  # also train a supervised predictor the size of E and G3

    critics: Literal["joint", "separate", "shared"] = "shared"
    joint_width: Width = 256
    marginal_width: Width = 128
    cap: Weight = 1.0
    energy_weight: Weight = 0.0  # of the energy score, which judges each column without a critic

    seed: int = Field(24002, ge=0, lt=2**32)
    steps: int = Field(28_000, ge=1)
    batch: int = Field(256, ge=2, le=65_536)
    generator_lr: Rate = 6e-4
    generator_momentum: float = Field(0.0, ge=0, lt=1)
    critic_lr: Rate = 9e-4
    prior_lr: Rate = 0.06
    preference_lr: Weight = 0.0  # above 0, each class learns how often to draw each centre
    hold: Share = 0.6  # of the run at the full rates, before the cosine
    final_rate: Share = 0.05
    ema: float = Field(0.995, ge=0, lt=1)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.control and not self.encoder:
            raise ValueError("control is compared with the encoder's predictions, so it needs encoder: true")
        if self.preference_lr and not self.energy_weight:
            raise ValueError("preferences learn from the energy score, so preference_lr needs an energy_weight")
        if self.trend and self.critics == "shared":
            raise ValueError("with a trend, states and next states have no common coordinates: use other critics")
        return self

    def real_draws(self, updates: int) -> int:
        return 2 * self.batch * updates + self.trend * self.trend_draws
