"""The heads that train the loop detector's encoder. An agent needs none of them."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from models.mlp import MLP

CONTROL_WIDTH = 32


class InverseModel(nn.Module):
    """Points before and after a step, (n, latent_dim) each -> the action's logits (n, actions)."""

    def __init__(self, latent_dim: int, hidden_dim: int, actions: int) -> None:
        super().__init__()
        self.net = MLP(2 * latent_dim, hidden_dim, actions)

    def forward(self, z: Tensor, z_next: Tensor) -> Tensor:
        return self.net(torch.cat([z, z_next], 1))


class ForwardModel(nn.Module):
    """A point (n, latent_dim) and an action (n,) -> the next point."""

    def __init__(self, latent_dim: int, hidden_dim: int, actions: int) -> None:
        super().__init__()
        self.actions = actions
        self.net = MLP(latent_dim + actions, hidden_dim, latent_dim)

    def forward(self, z: Tensor, action: Tensor) -> Tensor:
        return z + self.net(torch.cat([z, F.one_hot(action, self.actions).to(z.dtype)], 1))


class ControlModel(nn.Module):
    """A keypoint's displacement (n, 2) -> the action's logits. It succeeds only on a sprite that the agent steers."""

    def __init__(self, actions: int) -> None:
        super().__init__()
        self.net = MLP(2, CONTROL_WIDTH, actions)

    def forward(self, displacement: Tensor) -> Tensor:
        return self.net(F.softsign(displacement))  # bounded, since sprites also jump across the screen
