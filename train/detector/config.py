"""Every setting of a detector run. The defaults are the `default` recipe."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from train.recipes import Settings

Weight = Annotated[float, Field(ge=0)]
Margin = Annotated[float, Field(gt=0, le=2)]
Width = Annotated[int, Field(ge=1, le=8192)]


class Evaluation(Settings):
    """Sizes hold for each of the two held-out sets: one chooses thresholds, and the other is reported."""

    random_steps: int = Field(10_000, ge=100)
    good_steps: int = Field(20_000, ge=100)
    loop_episodes: int = Field(400, ge=8)
    policy_episodes: int = Field(200, ge=2, description="of each policy under each guard")
    classic_updates: int = Field(250, ge=0, description="an epoch, for the classic recipe trained beside; 0: none")


class DetectorConfig(Settings):
    env: str | None = None
    data: str | None = None
    good: str | None = None
    noop: int | None = None
    seed: int = Field(0, ge=0, lt=2**32)
    train_steps: int = Field(100_000, ge=100, description="random steps gathered from `env`")

    encoder: Literal["auto", "mlp", "cnn", "keypoint"] = Field("auto", description="auto: cnn for pictures, else mlp")
    hidden_dim: Width = 128
    latent_dim: int = Field(16, ge=2, le=1024)
    hidden_dim_inverse: Width = 128
    hidden_dim_forward: Width = 256

    epochs: int = Field(15, ge=1)
    updates_per_epoch: int = Field(250, ge=1)
    batch_size: int = Field(256, ge=2, le=8192)
    lr: float = Field(3e-3, gt=0)
    schedule: Literal["constant", "one_cycle"] = "one_cycle"

    w_inverse: Weight = 1.0
    w_forward: Weight = 1.0
    w_margin: Weight = 10.0
    margin: Margin = 1.0
    w_still: Weight = 5.0
    w_move: Weight = 2.0
    move_margin: Margin = 0.5
    w_near: Weight = 2.0
    near_margin: Margin = 0.7
    w_sparse: Weight = 0.03
    w_control: Weight = 0.0

    false_alarm_budget: float = Field(1.0, ge=0, le=1000, description="alarms per 1,000 good steps")
    visits: int = Field(3, ge=2)
    horizon: int = Field(32, ge=2, le=4096)
    window: int = Field(4, ge=2, le=256, description="steps matched by the second rule")
    evaluation: Evaluation = Evaluation()

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.visits > self.horizon:
            raise ValueError("visits cannot exceed horizon")
        if self.encoder == "keypoint" and (self.latent_dim % 2 or self.latent_dim < 4):
            raise ValueError("the keypoint encoder needs an even latent_dim of at least 4")
        if self.w_control and self.encoder != "keypoint":
            raise ValueError("w_control needs encoder: keypoint")
        return self
