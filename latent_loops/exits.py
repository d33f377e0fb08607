"""Which actions lead away from a point, so that the guard does not free an agent by walking it into a wall."""

import numpy as np
import torch
from torch import nn

WIDTH = 128


class Exits(nn.Sequential):
    """Points (n, latent_dim) -> for each action, the logit that it leads to another state and the episode goes on."""

    def __init__(self, latent_dim: int, actions: range) -> None:
        super().__init__(nn.Linear(latent_dim, WIDTH), nn.ReLU(), nn.Linear(WIDTH, len(actions)))
        self.actions = actions

    @torch.inference_mode()
    def open_at(self, point: np.ndarray) -> np.ndarray:
        """The actions that more likely than not lead away from this point (latent_dim,)."""
        return self.actions.start + np.flatnonzero(self(torch.from_numpy(point)).numpy() > 0)
