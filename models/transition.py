"""The transition model: prior, generators and encoder, with the scaler that ties them to physical units."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from models.encoder import Code, Encoder
from models.generators import Generators
from models.layout import Layout
from models.mlp import MLP
from models.prior import Prior
from models.trend import Context, Trend


class Noise(NamedTuple):
    """The randomness of n draws from the prior."""

    pick: Tensor  # (n,) centres; for a prior with preferences, uniform in [0, 1)
    blur: Tensor  # (n, latent) standard normal


class TransitionModel(nn.Module):
    """The networks work in standardised coordinates or, with a trend, in standardised deviations from it.

    `centres` is `prior.centres()`, read once by the caller.
    """

    mean: Tensor
    std: Tensor

    def __init__(
        self,
        layout: Layout,
        mean: Tensor,
        std: Tensor,
        trend: Trend | None,
        prior: Prior,
        generators: Generators,
        encoder: Encoder | None,
        control: MLP | None,
    ) -> None:
        super().__init__()
        self.layout = layout
        self.register_buffer("mean", mean)
        self.register_buffer("std", std)
        self.trend, self.prior, self.generators, self.encoder = trend, prior, generators, encoder
        self.control = control  # a supervised predictor to compare with; it shares nothing with the rest

    def observe(self, context: Tensor) -> Context:
        """What the networks are told, from the task's context (n, context)."""
        return self.trend.expand(context) if self.trend else Context(context, *[context[:, :0]] * 3)

    def standardise(self, rows: Tensor, context: Context) -> Tensor:
        """From physical units to the networks' coordinates, for triples or their first columns."""
        own = slice(rows.shape[1])
        rows = (rows - self.mean[own]) / self.std[own]
        if self.trend is None:
            return rows
        return (rows - context.basis @ self.trend.coefficients[:, own]) / self.trend.scale[own]

    def physical(self, rows: Tensor, context: Context) -> Tensor:
        """Back to physical units, for triples or their last columns."""
        own = slice(-rows.shape[1], None)
        if self.trend is not None:
            rows = rows * self.trend.scale[own] + context.basis @ self.trend.coefficients[:, own]
        return rows * self.std[own] + self.mean[own]

    def choose(self, noise: Noise, context: Context) -> tuple[Tensor, Tensor]:
        """For a prior with preferences: each row's centre, and the log of its chance."""
        return self.prior.choose(noise.pick, context.observed[:, self.layout.features :])

    def sample(self, noise: Noise, context: Context, centres: Tensor) -> Tensor:
        """Triples (n, triple) on the sampling path."""
        ids = noise.pick if self.prior.preference is None else self.choose(noise, context)[0]
        return self.generators(F.embedding(ids, centres) + self.prior.sigma * noise.blur, context)

    def encode(self, triple: Tensor, context: Context, centres: Tensor) -> Code:
        """The latent of each row's state and action. Further columns are never read."""
        assert self.encoder is not None
        return self.encoder(triple[:, : self.layout.given], context, centres, self.prior.sigma)

    def recode(self, triple: Tensor, context: Context, centres: Tensor) -> Tensor:
        """decode(E(state, action)): both reconstructed, then the predicted next state."""
        return self.generators(self.encode(triple, context, centres).z, context)

    def supervised(self, triple: Tensor, context: Context) -> Tensor:
        """The control's next state (n, state)."""
        assert self.control is not None
        return self.control(torch.cat([triple[:, : self.layout.given], context.observed], 1))

    def compose(self, triple: Tensor, recoded: Tensor) -> Tensor:
        """The triple's own state and action, with the next state that came through E."""
        return torch.cat([triple[:, : self.layout.given], recoded[:, self.layout.given :]], 1)
