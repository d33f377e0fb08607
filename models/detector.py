"""The heads that train the loop detector's encoder. An agent needs none of them."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from models.mlp import MLP

CONTROL_WIDTH = 32
REACH = 3  # the longest move that the flow sees, in compact pixels
FLOW_GAIN = 20  # brings shares of 49 offsets to about unit size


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
    """Tells the action from how the attended sprite moved, which works only for a sprite that the agent steers."""

    def __init__(self, actions: int) -> None:
        super().__init__()
        self.net = MLP(2, CONTROL_WIDTH, actions)
        self.flow = nn.Linear((2 * REACH + 1) ** 2, actions)

    def from_displacement(self, displacement: Tensor) -> Tensor:
        """A keypoint's move (n, 2) -> logits (n, actions). Stray attention spoils it, so it makes the point exact."""
        return self.net(F.softsign(displacement))  # bounded, since sprites also jump across the screen

    def from_flow(self, flow: Tensor) -> Tensor:
        """`local_flow` -> logits. It learns while attention is still spread wide, so it is what finds the sprite."""
        return self.flow(FLOW_GAIN * flow / (flow.sum(1, keepdim=True) + 1e-4))


def local_flow(places: Tensor, weights: Tensor, shape: tuple[int, ...], n: int) -> Tensor:
    """How much attention moved by each small offset from frame i to frame n + i: (n, (2 REACH + 1)²).

    `places` (pixels, 3) holds frame, row and column, sorted by frame, and `shape` is (frames, height, width). This is
    the cross-correlation of the two attention maps. Far-off pixels add nothing, so flicker does not drown the signal.
    """
    height, width = shape[1] + 2 * REACH, shape[2] + 2 * REACH
    frame, row, column = places.unbind(1)
    first, second = slice(int((frame < n).sum())), slice(int((frame < n).sum()), int((frame < 2 * n).sum()))
    cell = (frame % n * height + row + REACH) * width + column + REACH
    after = weights.new_zeros(n * height * width).index_add(0, cell[second], weights[second])
    shift = torch.arange(-REACH, REACH + 1, device=places.device)
    offsets = (shift[:, None] * width + shift).flatten()
    around = after.index_select(0, (cell[first, None] + offsets).flatten()).view(-1, len(offsets))
    return around.new_zeros(n, len(offsets)).index_add(0, frame[first], around * weights[first, None])
