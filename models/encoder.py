"""E: routes a (state, action) to a centre of the prior, plus a bounded offset."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from models.layout import Layout
from models.mlp import MLP, Linear, linear
from models.trend import Context, Trend, combine

TEMPERATURE = 0.25


class Code(NamedTuple):
    z: Tensor  # (n, latent)
    ids: Tensor  # (n,), the chosen centres
    offset: Tensor  # (n, latent), in sigmas


class Encoder(nn.Module):
    """With a trend, the trunk is told only the time, and the offset is affine in the other features."""

    gain: Tensor

    def __init__(
        self, layout: Layout, latent: int, width: int, gain: Tensor, bound: float, trend: Trend | None, smooth: bool
    ) -> None:
        super().__init__()
        self.bound, self.affine = bound, trend is not None
        told, terms = (trend.time_size, trend.affine_size) if trend else (layout.context, 1)
        self.register_buffer("gain", gain)
        self.trunk = MLP(layout.given + told, width, width, width, smooth=smooth)
        self.query, self.offset = Linear(width, latent), Linear(width, latent * terms)
        nn.init.zeros_(self.offset.weight)
        nn.init.zeros_(self.offset.bias)

    def forward(self, given: Tensor, context: Context, centres: Tensor, sigma: Tensor) -> Code:
        """Encode [state | action] rows. The query learns by the straight-through soft blend."""
        hidden = self.trunk(torch.cat([given, context.time if self.affine else context.observed * self.gain], 1))
        query = F.layer_norm(self.query(hidden), centres.shape[1:])
        fixed = centres.detach()
        # -|query - centre|² / T, less the query's own length, which the softmax ignores.
        logits = linear(query, fixed * (2 / TEMPERATURE), fixed.square().sum(1) / -TEMPERATURE)
        ids = logits.detach().max(1).indices
        offset = combine(self.offset(hidden), context.affine) if self.affine else self.offset(hidden)
        offset = self.bound * torch.tanh(offset / self.bound)
        z = F.embedding(ids, centres) + sigma * offset
        if logits.requires_grad:
            blend = linear(logits.softmax(1), fixed.T)
            z = z + (blend - blend.detach())
        return Code(z, ids, offset)
