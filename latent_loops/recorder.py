"""A Gymnasium wrapper that records a policy, for `--data` or `--good`."""

from os import PathLike
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np


class Recorder(gym.Wrapper, gym.utils.RecordConstructorArgs):
    """Keeps every transition in memory until `save` is called."""

    def __init__(self, env: gym.Env) -> None:
        gym.utils.RecordConstructorArgs.__init__(self)
        gym.Wrapper.__init__(self, env)
        self._rows: list[list[Any]] = []

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        observation, info = self.env.reset(seed=seed, options=options)
        if self._rows and not self._rows[-1][-2]:  # an episode that was left unfinished is truncated
            self._rows[-1][-1] = True
        self._state = np.array(observation)
        return observation, info

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, dict[str, Any]]:
        observation, reward, terminated, truncated, info = self.env.step(action)
        state, self._state = self._state, np.array(observation)
        self._rows.append([state, np.array(action), self._state, float(reward), terminated, truncated])
        return observation, reward, terminated, truncated, info

    def arrays(self) -> dict[str, np.ndarray]:
        """One row a transition."""
        if not self._rows:
            raise ValueError("no step has been recorded")
        names = ("state", "action", "next_state", "rewards", "terminations", "truncations")
        return {name: np.array(column) for name, column in zip(names, zip(*self._rows, strict=True), strict=True)}

    def save(self, path: str | PathLike[str]) -> None:
        arrays = self.arrays()
        with Path(path).open("wb") as file:
            np.savez_compressed(file, allow_pickle=False, **arrays)
