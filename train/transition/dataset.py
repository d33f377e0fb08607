"""A user's file of continuous transitions as a task, with its own split or whole episodes held out."""

import hashlib
from pathlib import Path

import numpy as np

from models.layout import Layout
from report.runs.errors import ReadoutError
from report.runs.outputs import label_text, labels, state_names
from report.runs.splits import held_out_first, is_held_out, is_training
from report.runs.transitions import Transitions, read_transitions
from report.scores.distances import is_displacement
from report.scores.summary import Benchmark, Scaler, fingerprint
from train.transition.task import Split

SPLIT_SEED = 1  # not the run's seed: runs on one file share their references
CONTEXTS = 8  # the file's one context gets the samples of this many
MIN_ROWS = 8
MAX_COLUMNS = 4096


class DataTask:
    def __init__(self, path: Path, held_out: float, samples: int) -> None:
        data = read_transitions(path)
        state, action, next_state, context = _columns(path, data)
        triples = np.hstack([state, action, next_state])
        self.layout = Layout(state.shape[1], action.shape[1], features=context.shape[1])

        rng = np.random.default_rng(SPLIT_SEED)
        rows = _split_rows(path, data, held_out, rng)
        scaler, context_scaler = Scaler.fit(triples[rows["train"]]), Scaler.fit(context[rows["train"]])
        self._triples, self._context = triples[rows["train"]], _standard(context_scaler, context[rows["train"]])
        self.splits = {}
        for name, own in rows.items():
            n = min(CONTEXTS * samples, len(own) // 2)
            first, second = rng.permutation(own)[: 2 * n].reshape(2, n)
            saved = {"second": triples[second], "context": context[first], "row": data.row[first]}
            self.splits[name] = saved_split(
                {"real": triples[first], "group": np.zeros(n, int), **saved}, context_scaler
            )

        digest = hashlib.sha256()
        for array in (triples, context, data.episode):
            digest.update(np.ascontiguousarray(array).data)
        env = data.other.get("env_id", np.array(0))
        self.benchmark = Benchmark(
            task=str(env.item()) if env.dtype.kind == "U" and env.size == 1 else "data",
            hash=fingerprint(scaler, [split.real for split in self.splits.values()]),
            state_names=state_names(path, data) or [f"state {index}" for index in range(self.layout.state)],
            action_size=self.layout.action,
            context_size=self.layout.context,
            displacement=is_displacement(*(a.reshape(len(a), -1) for a in (data.state, data.action, data.next_state))),
            scaler=scaler,
            data_sha256=digest.hexdigest(),
            context_scaler=context_scaler,
            episodes={name: len(np.unique(data.episode[own])) for name, own in rows.items()},
            rows={name: len(own) for name, own in rows.items()},
        )

    def draw(self, n: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        rows = rng.integers(len(self._triples), size=n)
        return self._triples[rows], self._context[rows]


def saved_split(samples: dict[str, np.ndarray], context_scaler: Scaler) -> Split:
    """A split from its samples file, which holds all that scoring needs: the run outlives the data."""
    saved = {name: samples[name] for name in ("group", "second", "context", "row")}
    return Split(samples["real"], samples["second"], _standard(context_scaler, samples["context"]), saved)


def _standard(scaler: Scaler, rows: np.ndarray) -> np.ndarray:
    return scaler.standardise(rows).astype(np.float32)


def _columns(path: Path, data: Transitions) -> list[np.ndarray]:
    """State, action, next state and context, each float32 (n, size)."""
    n = len(data.state)
    if "context" in data.other:
        raise ReadoutError(f"{path}: context has shape {data.other['context'].shape}; it needs a row for each action")
    context = data.extras.get("context", np.empty((n, 0)))
    if context.dtype.kind not in "biuf":
        raise ReadoutError(f"{path}: context must be numbers, not {context.dtype}")
    arrays = {"state": data.state, "action": data.action, "next_state": data.next_state, "context": context}
    columns = []
    for name, array in arrays.items():
        if name != "context" and array.dtype.kind != "f":
            raise ReadoutError(
                f"{path}: {name} is {array.dtype}, and the GAN fits continuous values; save it as floats"
            )
        if array.size > n * MAX_COLUMNS:
            raise ReadoutError(f"{path}: {name} has {array.size // n:,} values a row; the limit is {MAX_COLUMNS:,}")
        with np.errstate(over="ignore"):
            columns.append(array.reshape(n, array.size // n).astype(np.float32))
        if len(bad := np.flatnonzero(~np.isfinite(columns[-1]).all(1))):
            raise ReadoutError(f"{path}: {name} is not finite in {len(bad):,} rows, first in row {data.row[bad[0]]}")
    return columns


def _split_rows(path: Path, data: Transitions, held_out: float, rng: np.random.Generator) -> dict[str, np.ndarray]:
    trained, tested = _own_split(path, data) or _by_episode(path, data.episode, held_out, rng)
    rows = {"train": np.flatnonzero(trained), "test": np.flatnonzero(tested)}
    for name, own in rows.items():
        if len(own) < MIN_ROWS:
            raise ReadoutError(f"{path}: only {len(own)} rows fall in the {name} split, which needs {MIN_ROWS}")
    return rows


def _own_split(path: Path, data: Transitions) -> tuple[np.ndarray, np.ndarray] | None:
    """Which rows to train on and which to test, if the file says. A second held-out split stays unused."""
    if (split := labels(path, data, "split")) is None:
        return None
    found, index, counts = np.unique(split, return_inverse=True, return_counts=True)
    names = [label_text(label) for label in found.tolist()]
    if len(names) < 2:
        return None
    training = set(filter(is_training, names)) or {name for name in names if not is_held_out(name)}
    others = {name: int(count) for name, count in zip(names, counts, strict=True) if name not in training}
    if not (training and others):
        raise ReadoutError(f"{path}: split has {', '.join(names[:8])}; label the rows train and test, or leave it out")
    return np.isin(names, list(training))[index], index == names.index(held_out_first(others)[0])


def _by_episode(
    path: Path, episode: np.ndarray, held_out: float, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    episodes = episode.max() + 1
    if episodes < 2:
        raise ReadoutError(
            f"{path}: one episode, so none can be held out; mark episode ends with terminals or timeouts"
        )
    tested = np.isin(episode, rng.permutation(episodes)[: np.clip(round(held_out * episodes), 1, episodes - 1)])
    return ~tested, tested
