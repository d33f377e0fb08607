"""The critics, and what each of their roles is shown."""

from typing import Literal

import torch
from torch import Tensor, nn

from models.layout import Layout
from models.mlp import MLP

Arrangement = Literal["joint", "separate", "shared"]


class Critics(nn.Module):
    """A joint critic, alone or with marginal critics. When `shared`, one network judges state and next state."""

    scale: Tensor
    shift: Tensor
    tick: Tensor

    def __init__(
        self, layout: Layout, arrangement: Arrangement, joint_width: int, marginal_width: int, mean: Tensor, std: Tensor
    ) -> None:
        super().__init__()
        self.shared = arrangement == "shared"
        self.columns = {"joint": slice(0, layout.triple)} | ({} if arrangement == "joint" else layout.blocks)
        self.roles = tuple(self.columns)
        self.networks = nn.ModuleDict()
        for role, columns in self.columns.items():
            if not (self.shared and role == "next"):
                width = joint_width if role == "joint" else marginal_width
                self.networks[role] = MLP(columns.stop - columns.start + layout.context, width, width, width, 1)

        # Row 0 takes a standardised state, and row 1 a next state, to the shared critic's common coordinates.
        means, stds = (torch.stack([v[: layout.state], v[layout.given :]]) for v in (mean, std))
        common_std = (stds.square().mean(0) + (means[0] - means[1]).square() / 4).sqrt()
        tick = torch.zeros(layout.context)
        if layout.timed:
            tick[layout.features - 1] = layout.dt
        self.register_buffer("scale", stds / common_std)
        self.register_buffer("shift", (means - means.mean(0)) / common_std)
        self.register_buffer("tick", tick)

    def network(self, role: str) -> MLP:
        network = self.networks["state" if self.shared and role == "next" else role]
        assert isinstance(network, MLP)
        return network

    def view(self, role: str, triple: Tensor, context: Tensor) -> Tensor:
        """The role's input: its columns of the triple in its own coordinates, then the context."""
        x = triple[:, self.columns[role]]
        if self.shared and role == "state":
            x = torch.addcmul(self.shift[0], x, self.scale[0])
        elif self.shared and role == "next":
            x, context = torch.addcmul(self.shift[1], x, self.scale[1]), context + self.tick
        return torch.cat([x, context], 1)

    def score(self, role: str, triple: Tensor, context: Tensor) -> Tensor:
        """Scores (n, 1)."""
        return self.network(role)(self.view(role, triple, context))

    def score_and_slope(self, role: str, triple: Tensor, context: Tensor) -> tuple[Tensor, Tensor]:
        """Scores (n, 1), and the length (n,) of their gradient in the role's coordinates, without the context."""
        score, slope = self.network(role).score_and_slope(self.view(role, triple, context))
        return score, slope[:, : slope.shape[1] - context.shape[1]].norm(dim=1)
