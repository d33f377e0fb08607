"""A user's recorded transitions as episodes, and their division into sets."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from latent_loops.frames import compact, is_image
from report.runs.errors import ReadoutError
from report.runs.transitions import Transitions, read_transitions
from train.detector.episodes import END, Episodes

MIN_STEPS = 20
MAX_ACTIONS = 4096
STRETCHES = 10


@dataclass(frozen=True)
class Recording:
    episodes: Episodes
    shape: tuple[int, ...]
    actions: range
    noop: int | None
    """Known where `train collect` wrote it down."""


def read_recording(path: Path) -> Recording:
    found = read_transitions(path)
    n, action = len(found.action), _actions(path, found.action)
    if n < MIN_STEPS:
        raise ReadoutError(f"{path}: only {n} transitions; at least {MIN_STEPS} are needed")
    state, following = _compact(found.state), _compact(found.next_state.astype(found.state.dtype, copy=False))
    if state.dtype.kind == "f" and not (np.isfinite(state).all() and np.isfinite(following).all()):
        raise ReadoutError(f"{path}: the observations hold values that are not finite, or too large for float32")

    # Rows that do not go on from each other are separate episodes, whatever the file's flags say.
    broken = (state[1:] != following[:-1]).reshape(n - 1, -1).any(1)
    last = np.append(broken | (np.diff(found.episode) != 0), True)
    after = np.flatnonzero(last) + 1
    episodes = Episodes(
        np.insert(state, after, following[last], axis=0),
        np.insert(action, after, END),
        np.insert(_rewards(found), after, 0),
        np.zeros((n + len(after), 0), np.int16),
    )
    noop = found.other.get("noop")
    known = int(noop) if noop is not None and noop.shape == () and noop.dtype.kind in "iu" else None
    return Recording(episodes, found.state.shape[1:], range(action.min(), action.max() + 1), known)


def split_episodes(episodes: Episodes, shares: tuple[float, ...], rng: np.random.Generator) -> list[Episodes]:
    """Deal whole episodes into sets with about these shares of the steps. Too few are first cut into stretches."""
    if len(episodes.spans) < len(shares):
        episodes = _in_stretches(episodes)
    count = len(episodes.spans)
    order = rng.permutation(count)
    reached = np.cumsum(np.bincount(episodes.episode)[order]) / len(episodes)
    cuts = [0]
    for index, share in enumerate(np.cumsum(shares[:-1]), 1):
        nearest = int(np.abs(reached - share).argmin()) + 1
        cuts.append(min(max(nearest, cuts[-1] + 1), count - len(shares) + index))
    return [episodes.take(np.isin(episodes.episode, chosen)) for chosen in np.split(order, cuts[1:])]


def _in_stretches(episodes: Episodes) -> Episodes:
    """The step between two stretches is dropped, so that they share no observation."""
    action = episodes.action.copy()
    cuts = np.linspace(0, len(episodes), STRETCHES, endpoint=False, dtype=int)[1:]
    action[cuts[(episodes.remaining[cuts] > 1) & (episodes.remaining[cuts - 1] > 0)]] = END
    return Episodes(episodes.observation, action, episodes.reward, episodes.truth)


def _actions(path: Path, action: np.ndarray) -> np.ndarray:
    if action.size != len(action) or not (np.isfinite(action).all() and np.array_equal(action, action // 1)):
        raise ReadoutError(f"{path}: actions must be one whole number a step, not {action.dtype} of {action.shape}")
    if np.abs(action.astype(float)).max() > MAX_ACTIONS:
        raise ReadoutError(f"{path}: actions reach {action.min()} to {action.max()}; the limit is {MAX_ACTIONS}")
    return action.ravel().astype(np.int64)


def _compact(observations: np.ndarray) -> np.ndarray:
    if is_image(observations.shape[1:], observations.dtype):
        return np.stack([compact(observation) for observation in observations])
    with np.errstate(over="ignore"):
        return observations if observations.itemsize == 1 else observations.astype(np.float32)


def _rewards(found: Transitions) -> np.ndarray:
    for name in ("rewards", "reward"):
        reward = found.extras.get(name)
        if reward is not None and reward.size == len(reward) and reward.dtype.kind in "biuf":
            return reward.ravel().astype(np.float32)
    return np.zeros(len(found.action), np.float32)
