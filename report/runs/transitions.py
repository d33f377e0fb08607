"""The one reader of users' transitions: .npz files and local Minari datasets."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from report.runs.arrays import read_arrays
from report.runs.errors import ReadoutError, blaming

Arrays = dict[str, np.ndarray]
OFFLINE_RL = {"observations": "state", "actions": "action", "next_observations": "next_state"}
PREFIXES = ("", "predicted_", "generated_")
ALIASES = {prefix + theirs: prefix + ours for prefix in PREFIXES for theirs, ours in OFFLINE_RL.items()}
END_FLAGS = ("terminals", "timeouts", "terminations", "truncations", "dones", "terminated", "truncated", "done")


@dataclass(frozen=True)
class Transitions:
    """n transitions in file order, none crossing an episode's end. Arrays keep their type and trailing shape."""

    state: np.ndarray  # (n, ...)
    action: np.ndarray  # (n, ...)
    next_state: np.ndarray  # (n, ...)
    episode: np.ndarray  # (n,), counted from 0
    row: np.ndarray  # (n,), the action's place in the file
    extras: Arrays  # (n, ...) each: arrays with a value an action. One with a value an observation also gives next_NAME
    other: Arrays  # the rest as saved, such as state_names


def is_minari(path: Path) -> bool:
    return (path / "data" / "metadata.json").is_file()


def read_transitions(path: Path) -> Transitions:
    found = _minari_arrays(path) if is_minari(path) else read_arrays(path)
    arrays = {ALIASES.get(name, name): array for name, array in found.items()}
    if len(arrays) < len(found):
        twice = next(name for name in found if ALIASES.get(name) in found)
        raise ReadoutError(f"{path}: has both {twice} and {ALIASES[twice]}; keep one")
    if missing := [f"{ours} (or {theirs})" for theirs, ours in list(OFFLINE_RL.items())[:2] if ours not in arrays]:
        raise ReadoutError(f"{path}: lacks {' and '.join(missing)}; found: {', '.join(found) or 'no arrays'}")
    for name, array in arrays.items():
        if name in (*ALIASES.values(), *END_FLAGS) and (array.dtype.kind not in "biuf" or array.ndim == 0):
            raise ReadoutError(f"{path}: {name} must be rows of numbers, not {array.dtype} of shape {array.shape}")
    if not (arrays["state"].size and arrays["action"].size):
        raise ReadoutError(f"{path}: no rows (state is {arrays['state'].shape}, action {arrays['action'].shape})")
    return _pair(path, arrays)


def _pair(path: Path, arrays: Arrays) -> Transitions:
    state, action = arrays.pop("state"), arrays.pop("action")
    depth = 2 if _episodic(state, action, "next_state" in arrays) else 1
    acted, seen = action.shape[:depth], state.shape[:depth]
    n = math.prod(acted)
    ends = _ends(path, arrays, acted)
    state, action = _flat(state, depth), _flat(action, depth)
    rows: slice | np.ndarray = slice(None)  # a slice where every row is kept, so that nothing is copied
    before, after = rows, None

    if "next_state" in arrays:
        following = arrays.pop("next_state")
        if seen != acted or following.shape != (*seen, *state.shape[1:]):
            shapes = f"state {(*seen, *state.shape[1:])}, action {(*acted, *action.shape[1:])}"
            raise ReadoutError(f"{path}: shapes disagree: {shapes}, next_state {following.shape}")
        following = _flat(following, depth)
        if ends is None:  # an episode ends where the next row does not go on from this one
            ends = np.append((state[1:] != following[:-1]).any(axis=tuple(range(1, state.ndim))), True)
    else:
        if ends is None and len(state) == n:
            raise ReadoutError(f"{path}: lacks next_state (or next_observations), and no terminals mark episode ends")
        ends = np.arange(n) == n - 1 if ends is None else ends
        rows, before = _successors(path, ends, len(state), seen[0] if depth == 2 else 1)
        after = before + 1
        following = state[after]

    extras, other = {}, {}
    for name, array in arrays.items():
        if name == "state_names":
            other[name] = array
        elif array.shape[:depth] == seen and after is not None and name not in END_FLAGS and _observed(name):
            extras[name], extras[f"next_{name}"] = _flat(array, depth)[before], _flat(array, depth)[after]
        elif array.shape[:depth] == acted:
            extras[name] = _flat(array, depth)[rows]
        elif depth == 2 and array.shape == acted[:1]:
            extras[name] = array.repeat(acted[1])[rows]
        else:
            other[name] = array
    episode = np.unique((np.cumsum(ends) - ends)[rows], return_inverse=True)[1]
    return Transitions(state[before], action[rows], following, episode, np.arange(n)[rows], extras, other)


def _observed(name: str) -> bool:
    """A model's outputs belong to the action's row, whatever their length."""
    return not name.startswith(PREFIXES[1:])


def _episodic(state: np.ndarray, action: np.ndarray, has_next: bool) -> bool:
    """Episodes × steps: the first two axes agree, but for a last observation in a file without next states."""
    spare = (0,) if has_next else (0, 1)
    return (
        state.ndim > 2 and action.ndim > 1 and len(state) == len(action) and state.shape[1] - action.shape[1] in spare
    )


def _flat(array: np.ndarray, depth: int) -> np.ndarray:
    return array.reshape(math.prod(array.shape[:depth]), *array.shape[depth:])


def _ends(path: Path, arrays: Arrays, acted: tuple[int, ...]) -> np.ndarray | None:
    """Per action, whether its episode ends with it; None where the file does not say."""
    flags = {name: arrays[name] for name in END_FLAGS if name in arrays}
    if not flags and len(acted) == 1:
        return None
    ends = np.zeros(acted, bool)
    ends[..., -1] = True
    for name, flag in flags.items():
        if flag.size != ends.size:
            raise ReadoutError(f"{path}: lengths disagree: {name} has {flag.size:,} values for {ends.size:,} actions")
        ends |= flag.reshape(acted) != 0
    return ends.ravel()


def _successors(path: Path, ends: np.ndarray, observations: int, streams: int) -> tuple[np.ndarray, np.ndarray]:
    """The actions whose outcome was recorded, and the place of the observation before each."""
    n = len(ends)
    steps = np.arange(n)
    if observations == n + ends.sum():  # every episode has its last observation
        return steps, steps + np.cumsum(ends) - ends
    if observations == n and not ends.all():  # none has
        return steps[~ends], steps[~ends]
    if observations == n + streams:  # each stream has one; after an end within it comes a reset
        length = n // streams
        kept = steps[~ends | (steps % length == length - 1)]
        return kept, kept + kept // length
    raise ReadoutError(
        f"{path}: {observations:,} observations give no next state for {n:,} actions in {ends.sum():,} episodes"
    )


def _minari_arrays(path: Path) -> Arrays:
    import minari  # of the train extra

    with blaming(path, "not a readable Minari dataset", ValueError, KeyError, AssertionError):
        dataset = minari.MinariDataset(path / "data")
        episodes = list(dataset.iterate_episodes())
    if not episodes:
        raise ReadoutError(f"{path}: no rows")
    if not all(isinstance(part, np.ndarray) for part in (episodes[0].observations, episodes[0].actions)):
        raise ReadoutError(f"{path}: observations and actions must be arrays; record with a wrapper that flattens them")
    names = ("observations", "actions", "rewards", "terminations", "truncations")
    arrays = {name: np.concatenate([getattr(episode, name) for episode in episodes]) for name in names}
    last = np.cumsum([len(episode) for episode in episodes]) - 1
    arrays["truncations"][last] |= ~arrays["terminations"][last]
    return arrays | ({"env_id": np.array(dataset.env_spec.id)} if dataset.env_spec else {})
