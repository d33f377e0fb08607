"""G1, G2 and G3: independent networks that turn one latent draw into a state, an action and a next state."""

import torch
from torch import Tensor, nn

from models.layout import Layout
from models.mlp import MLP


class Generators(nn.Module):
    gain: Tensor

    def __init__(self, layout: Layout, latent: int, width: int, gain: Tensor) -> None:
        super().__init__()
        self.register_buffer("gain", gain)
        self.heads = nn.ModuleList(
            MLP(latent + layout.context, width, width, size) for size in (layout.state, layout.action, layout.state)
        )

    def forward(self, z: Tensor, context: Tensor) -> Tensor:
        """Standardised triples (n, triple) from z (n, latent) and the context (n, context)."""
        shared = torch.cat([z, context * self.gain], 1)
        return torch.cat([head(shared) for head in self.heads], 1)
