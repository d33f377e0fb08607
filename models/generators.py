"""G1, G2 and G3: independent networks that turn one latent draw into a state, an action and a next state."""

import torch
from torch import Tensor, nn

from models.layout import Layout
from models.mlp import MLP
from models.trend import Context, combine


class ConcatGenerators(nn.Module):
    """Each maps (z, context) to its block."""

    gain: Tensor

    def __init__(self, layout: Layout, latent: int, width: int, gain: Tensor, smooth: bool) -> None:
        super().__init__()
        self.register_buffer("gain", gain)
        self.heads = nn.ModuleList(
            MLP(latent + layout.context, width, width, size, smooth=smooth) for size in layout.sizes
        )

    def forward(self, z: Tensor, context: Context) -> Tensor:
        """Triples (n, triple) from z (n, latent)."""
        shared = torch.cat([z, context.observed * self.gain], 1)
        return torch.cat([head(shared) for head in self.heads], 1)


class BasisGenerators(nn.Module):
    """Each maps z alone to its block's coefficients in the context's basis, so one z is a whole smooth path."""

    def __init__(self, layout: Layout, latent: int, width: int, basis: int, smooth: bool) -> None:
        super().__init__()
        self.heads = nn.ModuleList(MLP(latent, width, width, size * basis, smooth=smooth) for size in layout.sizes)

    def forward(self, z: Tensor, context: Context) -> Tensor:
        """Triples (n, triple) from z (n, latent)."""
        return combine(torch.cat([head(z) for head in self.heads], 1), context.basis)


Generators = ConcatGenerators | BasisGenerators
