"""A Gymnasium wrapper that frees a stuck agent."""

from collections import deque
from collections.abc import Callable
from typing import Any

import gymnasium as gym
import numpy as np

from latent_loops.detector import LoopDetector, Reading
from latent_loops.rule import strain

ActionMask = Callable[[gym.Env], Any]
MEMORY = 8  # the guard prefers an action that is not among this many last ones, and waits this long for one


class LoopGuard(gym.Wrapper, gym.utils.RecordConstructorArgs):
    """Reports the detector's reading in `info["loop"]`, and takes one step itself when the agent is stuck.

    Good policies wait on purpose, so an alarm alone changes nothing. The agent is stuck once `patience` alarms have
    come with no reward; the default was calibrated with the detector. The guard then takes a random action that the
    agent has not been trying and that leads somewhere, waiting a few steps for a state that has one.

    `action_mask(env)` gives one truth value an action, and the guard takes only true ones. Its choices follow from
    `seed` and the seed given to `reset`.
    """

    def __init__(
        self,
        env: gym.Env,
        detector: LoopDetector,
        action_mask: ActionMask | None = None,
        seed: int | None = None,
        patience: int | None = None,
    ) -> None:
        gym.utils.RecordConstructorArgs.__init__(
            self, detector=detector, action_mask=action_mask, seed=seed, patience=patience, _disable_deepcopy=True
        )
        gym.Wrapper.__init__(self, env)
        if not isinstance(env.action_space, gym.spaces.Discrete):
            raise ValueError(f"the guard needs discrete actions, not {env.action_space}")
        if env.observation_space.shape != detector.shape:
            raise ValueError(f"the detector needs observations of shape {detector.shape}, not {env.observation_space}")
        self.patience = detector.patience if patience is None else patience
        if self.patience < 1:
            raise ValueError(f"patience must be at least 1, not {patience}")
        self.detector = detector.fresh()  # the environments of a vector may all be given one detector
        self._actions = env.action_space.start + np.arange(env.action_space.n)
        self._mask, self._seed, self._rng = action_mask, seed, np.random.default_rng(seed)
        self._tried: deque[int] = deque(maxlen=MEMORY)
        self._strain = 0

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        observation, info = self.env.reset(seed=seed, options=options)
        if seed is not None:
            self._rng = np.random.default_rng([seed, self._seed or 0, 1])  # 1: not the environment's own stream
        self.detector.reset()
        self._tried.clear()
        self._strain = 0
        return observation, {**info, "loop": _report(self.detector.step(observation), False, -1)}

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, dict[str, Any]]:
        override = self._way_out(int(action)) if self._strain >= self.patience else None
        if override is not None:
            action, self._strain = override, 0
        observation, reward, terminated, truncated, info = self.env.step(action)
        reading = self.detector.step(observation)
        self._strain = strain(self._strain, reading.looping, float(reward))
        self._tried.append(int(action))
        report = _report(reading, override is not None, int(action))
        return observation, reward, terminated, truncated, {**info, "loop": report}

    def _way_out(self, proposed: int) -> int | None:
        """An allowed action other than the proposed one, or None to leave this step alone."""
        allowed = self._actions != proposed
        if self._mask is not None:
            mask = np.asarray(self._mask(self.env), bool)
            if mask.shape != allowed.shape:
                raise ValueError(f"action_mask must give {len(allowed)} truth values, not an array of {mask.shape}")
            allowed &= mask
        moving = allowed & (self._actions != self.detector.noop)
        untried = moving & ~np.isin(self._actions, self._tried)
        ranked = [untried & np.isin(self._actions, self.detector.ways_out())]
        if self._strain >= self.patience + MEMORY:  # no state of the loop has offered one
            ranked += [untried, moving, allowed]
        for choices in ranked:
            if choices.any():
                return int(self._rng.choice(self._actions[choices]))
        return None


def _report(reading: Reading, overridden: bool, action: int) -> dict[str, Any]:
    """Plain values, which vector environments batch into arrays."""
    return {
        "looping": reading.looping,
        "visits": reading.visits,
        "period": reading.period,
        "distance": reading.distance,
        "overridden": overridden,
        "action": action,
    }
