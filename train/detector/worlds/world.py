"""What the evaluation needs to know about an environment whose true state can be read."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator

import gymnasium as gym
import numpy as np

Script = Callable[[gym.Env, np.random.Generator], Iterator[int]]
"""A policy for one episode. It may read the environment's true state between the actions that it yields."""


class World(ABC):
    """An environment with its ground truth and scripted policies. These score the detector and never train it."""

    name: str
    noop: int
    hold: float
    """For how many steps, on average, the random policy that gathers training data keeps an action."""
    truth_names: tuple[str, ...]
    """The parts of the true state: x and y, then `facing` where it can be read."""
    loop_kinds: tuple[str, ...]
    score_name = "return"
    step_limit: int
    """The length at which a closed-loop episode is cut."""
    waits_on_purpose = True
    """Whether the good policy does. Only then need the guard's patience outlast its alarms."""

    @abstractmethod
    def make(self) -> gym.Env: ...

    @abstractmethod
    def truth(self, env: gym.Env) -> tuple[int, ...]: ...

    @abstractmethod
    def tour(self, env: gym.Env, rng: np.random.Generator) -> Iterator[int]:
        """Travel from one far-off goal to the next."""

    @abstractmethod
    def loop(self, kind: str, env: gym.Env, rng: np.random.Generator) -> Iterator[int]:
        """Stay stuck in one of `loop_kinds`."""

    @abstractmethod
    def good(self, env: gym.Env, rng: np.random.Generator) -> Iterator[int]:
        """Play the task well, waiting where that helps."""

    @abstractmethod
    def flawed(self, env: gym.Env, rng: np.random.Generator) -> Iterator[int]:
        """Play like an under-trained greedy agent, which always repeats its mistake in the same state."""

    def approach(self, kind: str, env: gym.Env, rng: np.random.Generator) -> Iterator[int]:
        """Get to where a loop of this kind can begin."""
        return iter(())

    def is_kind(self, kind: str, truth: np.ndarray) -> bool:
        """Whether these true states (steps, parts) show the loop that the script meant."""
        return True

    def score(self, rewards: np.ndarray) -> float:
        return float(rewards.sum())

    def picture(self, observation: np.ndarray) -> np.ndarray:
        """A compact observation as (h, w, 3) bytes."""
        return observation


def far_goal(
    here: tuple[int, ...], low: tuple[int, int], high: tuple[int, int], rng: np.random.Generator
) -> np.ndarray:
    """A point of the box from `low` to `high`, at least a third of its width plus height away."""
    while True:
        goal = rng.integers(low, high, endpoint=True)
        if 3 * np.abs(goal - here[:2]).sum() >= sum(high) - sum(low):
            return goal
