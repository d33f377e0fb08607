import gymnasium as gym
import numpy as np
import pytest
import torch

from latent_loops import LoopDetector, Rule
from latent_loops.encoder import Architecture, mlp_inputs
from latent_loops.exits import Exits

LENGTH = 12


class Corridor(gym.Env):
    """Actions: wait, left, right, and a wave that does nothing. The far end pays."""

    observation_space = gym.spaces.Box(0, 1, (LENGTH,), np.float32)

    def __init__(self, first_action=0, pay_for_waving=0.0):
        self.action_space = gym.spaces.Discrete(4, start=first_action)
        self.pay_for_waving = pay_for_waving

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.place = 0
        return self._see(), {}

    def step(self, action):
        action -= self.action_space.start
        self.place = max(self.place + (0, -1, 1, 0)[action], 0)
        done = self.place == LENGTH - 1
        return self._see(), float(done) + self.pay_for_waving * float(action == 3), done, False, {}

    def _see(self):
        return np.eye(LENGTH, dtype=np.float32)[self.place]


@pytest.fixture(scope="session")
def corridor():
    return Corridor


@pytest.fixture(scope="session")
def make_detector():
    """An untrained encoder tells the corridor's places apart. `leads` says which actions count as ways out."""

    def make(leads=(0, 0, 1, 0), first_action=0, **rule):
        torch.manual_seed(0)
        places = torch.eye(LENGTH)
        encoder = Architecture("mlp", (LENGTH,), 32, 8, len(mlp_inputs(places)[0]), True).build()
        encoder.adapt(places)
        exits = Exits(8, range(first_action, first_action + 4))
        exits[2].weight.data.zero_()
        exits[2].bias.data = torch.tensor(leads) - 0.5
        return LoopDetector(encoder, exits, Rule(1e-4, **rule), (LENGTH,), noop=first_action, patience=4)

    return make
