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


class Noise(NamedTuple):
    """The randomness of n draws from the prior."""

    pick: Tensor  # (n,) integers below the number of centres
    blur: Tensor  # (n, latent) standard normal


class TransitionModel(nn.Module):
    """Every method works in standardised coordinates. `centres` is `prior.centres()`, read once by the caller."""

    mean: Tensor
    std: Tensor

    def __init__(
        self,
        layout: Layout,
        mean: Tensor,
        std: Tensor,
        prior: Prior,
        generators: Generators,
        encoder: Encoder | None,
        control: MLP | None,
    ) -> None:
        super().__init__()
        self.layout = layout
        self.register_buffer("mean", mean)
        self.register_buffer("std", std)
        self.prior, self.generators, self.encoder = prior, generators, encoder
        self.control = control  # a supervised predictor to compare with; it shares nothing with the rest

    def physical(self, triple: Tensor) -> Tensor:
        return triple * self.std + self.mean

    def sample(self, noise: Noise, context: Tensor, centres: Tensor) -> Tensor:
        """Triples (n, triple) on the sampling path."""
        return self.generators(F.embedding(noise.pick, centres) + self.prior.sigma * noise.blur, context)

    def encode(self, triple: Tensor, context: Tensor, centres: Tensor) -> Code:
        """The latent of each row's state and action. Further columns are never read."""
        assert self.encoder is not None
        return self.encoder(triple[:, : self.layout.given], context, centres, self.prior.sigma)

    def recode(self, triple: Tensor, context: Tensor, centres: Tensor) -> Tensor:
        """decode(E(state, action)): both reconstructed, then the predicted next state."""
        return self.generators(self.encode(triple, context, centres).z, context)

    def supervised(self, triple: Tensor, context: Tensor) -> Tensor:
        """The control's next state (n, state)."""
        assert self.control is not None
        return self.control(torch.cat([triple[:, : self.layout.given], context], 1))

    def compose(self, triple: Tensor, recoded: Tensor) -> Tensor:
        """The triple's own state and action, with the next state that came through E."""
        return torch.cat([triple[:, : self.layout.given], recoded[:, self.layout.given :]], 1)
