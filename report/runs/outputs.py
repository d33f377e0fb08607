"""A model's outputs beside the real transitions, as a user saves them in one .npz file."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from report.runs.errors import ReadoutError, nearest
from report.runs.transitions import Transitions, read_transitions

MAX_COORDINATES = 4096
MODEL_ARRAYS = ["predicted_next_state", "generated_state", "generated_action", "generated_next_state"]
OPTIONAL = [*MODEL_ARRAYS, "group", "split", "state_names"]


@dataclass(frozen=True)
class Triples:
    state: np.ndarray  # (n, d)
    action: np.ndarray | None  # (n, a); samples may come without
    next_state: np.ndarray  # (n, d)

    def __len__(self) -> int:
        return len(self.state)

    @property
    def blocks(self) -> list[np.ndarray]:
        return [block for block in (self.state, self.action, self.next_state) if block is not None]


@dataclass(frozen=True)
class Outputs:
    real: Triples
    row: np.ndarray  # (n,), each transition's place in the file
    names: tuple[str, ...] | None = None  # of the state's coordinates
    predicted: np.ndarray | None = None  # (n, d)
    generated: Triples | None = None  # with n rows, they share the real rows' labels
    group: np.ndarray | None = None  # (n,), text or numbers
    split: np.ndarray | None = None
    unread: tuple[str, ...] = ()  # arrays that look like misspelt optional ones, each with the likely name


def read_outputs(path: Path) -> Outputs:
    data = read_transitions(path)
    n = len(data.row)
    state, action, next_state = (array.reshape(n, -1) for array in (data.state, data.action, data.next_state))
    if max(state.shape[1], action.shape[1]) > MAX_COORDINATES:
        widest = max(state.shape[1], action.shape[1])
        raise ReadoutError(f"{path}: {widest:,} values a state or action; the limit is {MAX_COORDINATES:,}")
    real = Triples(state, action, next_state)
    predicted = _aligned(path, data, "predicted_next_state", state.shape[1])
    group, split = (labels(path, data, name) for name in ("group", "split"))
    generated = _generated(path, data, real)
    return Outputs(real, data.row, state_names(path, data), predicted, generated, group, split, _unread(data))


def state_names(path: Path, data: Transitions) -> tuple[str, ...] | None:
    if "state_names" not in data.other:
        return None
    names, size = data.other["state_names"].ravel(), math.prod(data.state.shape[1:])
    if len(names) != size:
        raise ReadoutError(f"{path}: state_names has {len(names)} names for {size} coordinates")
    return tuple(map(label_text, names.tolist()))


def labels(path: Path, data: Transitions, name: str) -> np.ndarray | None:
    """(n,), if the file has them."""
    found = _aligned(path, data, name, 1)
    return None if found is None else found[:, 0]


def label_text(label: object) -> str:
    if isinstance(label, bytes):
        return label.decode(errors="replace")
    return str(int(label)) if isinstance(label, float) and label.is_integer() else str(label)


def _unread(data: Transitions) -> tuple[str, ...]:
    """A misspelt name must not pass for a model that has no such output."""
    found = [*data.extras, *data.other]
    absent = [name for name in OPTIONAL if name not in found]
    unread = []
    for name in (name for name in found if name not in OPTIONAL):
        if "pred" in name.lower() and MODEL_ARRAYS[0] in absent:
            unread.append(f"{name} (did you mean {MODEL_ARRAYS[0]}?)")
        elif meant := nearest(name, absent, cutoff=0.7):
            unread.append(name + meant)
    return tuple(unread)


def _aligned(path: Path, data: Transitions, name: str, width: int) -> np.ndarray | None:
    """The array as (n, width), if the file has it: with a row an action, or a row a transition."""
    n, array = len(data.row), data.extras.get(name, data.other.get(name))
    if array is None:
        return None
    leading = array.shape if width == 1 and array.shape[-1:] != (1,) else array.shape[:-1]
    episodes = data.episode[-1] + 1
    if array.size != n * width or (name in data.other and leading not in ((n,), (episodes, n // episodes))):
        needed = f"{n:,} rows" + f" of {width} values" * (width > 1)
        raise ReadoutError(f"{path}: shapes disagree: {name} is {array.shape}, and the transitions need {needed}")
    return array.reshape(n, width)


def _generated(path: Path, data: Transitions, real: Triples) -> Triples | None:
    arrays = data.other | data.extras
    found: list[np.ndarray | None] = []
    for name, like in zip(MODEL_ARRAYS[1:], (data.state, data.action, data.next_state), strict=True):
        array, shape, width = arrays.get(name), like.shape[1:], math.prod(like.shape[1:])
        if array is not None and (not array.size or (width > 1 and array.shape[-len(shape) :] != shape)):
            raise ReadoutError(f"{path}: shapes disagree: {name} is {array.shape}, and needs rows of shape {shape}")
        found.append(None if array is None else array.reshape(-1, width))
    state, action, next_state = found
    if next_state is None:
        if state is not None or action is not None:
            raise ReadoutError(f"{path}: has samples, but no generated_next_state (or generated_next_observations)")
        return None
    if state is None:  # next states drawn for the real states and actions
        state, action = real.state, real.action
    generated = Triples(state, action, next_state)
    if len(lengths := {len(block) for block in generated.blocks}) > 1:
        raise ReadoutError(
            f"{path}: lengths disagree: the generated arrays have {' and '.join(map(str, lengths))} rows"
        )
    return generated
