"""E: routes a (state, action) to a centre of the prior, plus a bounded offset."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from models.layout import Layout
from models.mlp import MLP, Linear, linear

TEMPERATURE = 0.25


class Code(NamedTuple):
    z: Tensor  # (n, latent)
    ids: Tensor  # (n,), the chosen centres
    offset: Tensor  # (n, latent), in sigmas


class Encoder(nn.Module):
    gain: Tensor

    def __init__(self, layout: Layout, latent: int, width: int, gain: Tensor, bound: float) -> None:
        super().__init__()
        self.bound = bound
        self.register_buffer("gain", gain)
        self.trunk = MLP(layout.given + layout.context, width, width, width)
        self.query, self.offset = Linear(width, latent), Linear(width, latent)
        nn.init.zeros_(self.offset.weight)
        nn.init.zeros_(self.offset.bias)

    def forward(self, given: Tensor, context: Tensor, centres: Tensor, sigma: Tensor) -> Code:
        """Encode standardised [state | action] rows. The query learns by the straight-through soft blend."""
        hidden = self.trunk(torch.cat([given, context * self.gain], 1))
        query = F.layer_norm(self.query(hidden), centres.shape[1:])
        fixed = centres.detach()
        # -|query - centre|² / T, less the query's own length, which the softmax ignores.
        logits = linear(query, fixed * (2 / TEMPERATURE), fixed.square().sum(1) / -TEMPERATURE)
        ids = logits.detach().max(1).indices
        offset = self.bound * torch.tanh(self.offset(hidden) / self.bound)
        z = F.embedding(ids, centres) + sigma * offset
        if logits.requires_grad:
            blend = linear(logits.softmax(1), fixed.T)
            z = z + (blend - blend.detach())
        return Code(z, ids, offset)
