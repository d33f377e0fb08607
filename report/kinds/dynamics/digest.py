"""All that the pages keep of a model's outputs: scores from every row, and a sample of rows to draw."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from report.runs.errors import ReadoutError
from report.runs.outputs import Outputs, Triples, label_text
from report.scores.outputs import Errors, Match, chunks, columns, differences, displacement, finite, match, wide_scaler

EVERY, UNSPLIT = "", "all rows"  # the group that holds a whole split, and the split of a file that names none
MAX_GROUPS, MAX_SPLITS, WORST = 40, 8, 20
MATCHED, MATCHED_A_GROUP = 2048, 512  # rows behind an SW1
DRAWN, DRAWN_VALUES = 1024, 400_000  # the most kept to draw: rows a group, and values a model


@dataclass(frozen=True)
class Marks:
    """Transitions as they are drawn. Arrays are (n, d), with the row's number as one more coordinate."""

    start: np.ndarray
    step: np.ndarray
    error: np.ndarray
    labels: list[str]


@dataclass(frozen=True)
class Group:
    rows: int
    errors: Errors | None
    nothing_moves: Errors | None  # the error of predicting that the state stays, on the same rows
    match: Match | None
    marks: Mapping[str, Marks]  # by panel: real, sampling, prediction


@dataclass(frozen=True)
class Split:
    groups: Mapping[str, Group]  # EVERY first
    coordinate_errors: np.ndarray | None  # (d,)
    coordinate_steps: np.ndarray
    worst: Mapping[str, Marks]
    worst_groups: list[str]

    @property
    def coordinate_shares(self) -> list[float | None]:
        """Each coordinate's error over its step, where it moves."""
        errors = [] if self.coordinate_errors is None else self.coordinate_errors.tolist()
        return [
            error / step if step else None for error, step in zip(errors, self.coordinate_steps.tolist(), strict=False)
        ]


@dataclass(frozen=True)
class Digest:
    splits: Mapping[str, Split]
    names: tuple[str, ...] | None
    spread: np.ndarray  # (d,), of the real states
    displacement: bool
    rows: int
    action_size: int
    unread: tuple[str, ...]
    not_finite: Mapping[str, np.ndarray]  # the numbers of such rows, by what they are rows of
    real_hash: str


def digest(outputs: Outputs, source: object) -> Digest:
    return _Digester(outputs, source).digest()


class _Digester:
    def __init__(self, outputs: Outputs, source: object) -> None:
        self.outputs, self.real, self.generated = outputs, outputs.real, outputs.generated
        self.real_ok = finite(self.real.blocks)
        if not self.real_ok.any():
            raise ReadoutError(f"{source}: no rows: all {len(self.real):,} real transitions hold NaN or infinity")
        self.predicted_ok = finite([outputs.predicted]) if outputs.predicted is not None else self.real_ok
        self.generated_ok = finite(self.generated.blocks) if self.generated else self.real_ok
        self.displacement = displacement(self.real, np.flatnonzero(self.real_ok))
        self.order = _shuffled(self.real_ok)
        self.width = self.real.state.shape[1]
        self.fitted = next(chunks(self.order, 3 * self.width))
        self.scaler = wide_scaler(
            columns(self.real, self.fitted, bool(self.generated and self.generated.action is not None))
        )
        self.errors, self.steps = np.zeros((2, len(self.real)))

    def digest(self) -> Digest:
        outputs = self.outputs
        split_of, split_names = _labels(outputs.split, len(self.real), UNSPLIT, MAX_SPLITS, "splits")
        members = {name: self.order[split_of[self.order] == code] for code, name in enumerate(split_names)}
        coordinates = {name: self._measure(np.sort(rows)) for name, rows in members.items() if len(rows)}
        group_of, group_names = _labels(outputs.group, len(self.real), EVERY, MAX_GROUPS, "groups", self.errors)
        groups = {name: group_of == code for code, name in enumerate(group_names) if name != EVERY}
        room = DRAWN_VALUES / (7 * self.width * len(coordinates) * (2 if groups else 1))  # groups share one half
        kept, kept_a_group = (int(np.clip(room / among, 4, DRAWN)) for among in (1, len(groups) or 1))

        splits = {}
        for name, (errors, steps) in coordinates.items():
            rows = members[name]
            found = {EVERY: self._group(rows, kept, whole=True)}
            parts = {label: rows[mask[rows]] for label, mask in groups.items()}
            found |= {label: self._group(part, kept_a_group) for label, part in parts.items() if len(part)}
            worst = self._worst(rows)
            labels = [] if outputs.group is None else [label_text(label) for label in outputs.group[worst].tolist()]
            splits[name] = Split(found, errors, steps, self._marks(worst, worst[:0]), labels)

        not_finite = {
            "real transitions": outputs.row[~self.real_ok],
            "predictions": outputs.row[self.real_ok & ~self.predicted_ok],
            "samples": np.flatnonzero(~self.generated_ok) if self.generated else outputs.row[:0],
        }
        spread = self.real.state[self.fitted].std(0, dtype=np.float64)
        not_finite = {name: rows for name, rows in not_finite.items() if len(rows)}
        return Digest(
            splits=splits,
            names=outputs.names,
            spread=spread,
            displacement=self.displacement,
            rows=len(self.real),
            action_size=self.real.blocks[1].shape[1],
            unread=outputs.unread,
            not_finite=not_finite,
            real_hash=self._hash(split_of),
        )

    def _measure(self, rows: np.ndarray) -> tuple[np.ndarray | None, np.ndarray]:
        """Fills in these rows' error and step lengths, and returns both by coordinate."""
        rows, predicted = rows[self.predicted_ok[rows]], self.outputs.predicted
        self.steps[rows], steps = differences(self.real.next_state, self.real.state, rows)
        if predicted is None or not len(rows):
            return None, steps
        self.errors[rows], errors = differences(predicted, self.real.next_state, rows)
        return errors, steps

    def _group(self, rows: np.ndarray, kept: int, whole: bool = False) -> Group:
        scored, drawn, found = rows[self.predicted_ok[rows]], rows[:0], None
        if self.generated:
            if len(self.generated) == len(self.real):
                drawn = rows[self.generated_ok[rows]]
            elif whole:  # samples of another count carry no labels
                drawn = _shuffled(self.generated_ok)
            most = MATCHED if whole else MATCHED_A_GROUP
            found = match(
                self.real, rows, self.generated, drawn, scaler=self.scaler, most=most, displaced=self.displacement
            )
        errors = None if self.outputs.predicted is None else Errors.of(self.errors[scored])
        return Group(len(rows), errors, Errors.of(self.steps[scored]), found, self._marks(rows[:kept], drawn[:kept]))

    def _worst(self, rows: np.ndarray) -> np.ndarray:
        rows = np.sort(rows[self.predicted_ok[rows]]) if self.outputs.predicted is not None else rows[:0]
        return rows[np.argsort(-self.errors[rows], kind="stable")[:WORST]]

    def _marks(self, rows: np.ndarray, drawn: np.ndarray) -> dict[str, Marks]:
        real, numbers = self.real, self.outputs.row
        marks = {"real": _marks(real, rows, numbers[rows], real.next_state[rows], "row")}
        if (predicted := self.outputs.predicted) is not None:
            rows = rows[self.predicted_ok[rows]]
            # Where the action is a displacement the real step is the action, so one rule serves both readings.
            marks["prediction"] = _marks(real, rows, numbers[rows], predicted[rows], "row")
        if generated := self.generated:
            tips = None
            if self.displacement and generated.action is not None:
                tips = generated.state[drawn].astype(np.float64) + generated.action[drawn]
            marks["sampling"] = _marks(generated, drawn, drawn, generated.next_state[drawn], "sample", tips)
        return marks

    def _hash(self, split_of: np.ndarray) -> str:
        """Equal for files that hold the same real transitions, in single or double precision."""
        found = hashlib.sha256(split_of.tobytes())
        for part in chunks(np.flatnonzero(self.real_ok), 3 * self.width):
            with np.errstate(over="ignore"):
                for block in self.real.blocks:
                    found.update(np.ascontiguousarray(block[part], np.float32).data)
        return found.hexdigest()


def _marks(
    triples: Triples, rows: np.ndarray, numbers: np.ndarray, ends: np.ndarray, word: str, tips: np.ndarray | None = None
) -> Marks:
    start = triples.state[rows].astype(np.float64)
    tips = triples.next_state[rows].astype(np.float64) if tips is None else tips
    labels = [f"{word} {number}" for number in numbers.tolist()]
    if triples.action is not None:
        more = ", …" * (triples.action.shape[1] > 4)
        actions = (", ".join(f"{value:.4g}" for value in action) for action in triples.action[rows, :4].tolist())
        labels = [f"{label}, action {action}{more}" for label, action in zip(labels, actions, strict=True)]
    zeros = np.zeros(len(rows))
    return Marks(np.c_[start, numbers], np.c_[tips - start, zeros], np.c_[ends - tips, zeros], labels)


def _shuffled(keep: np.ndarray) -> np.ndarray:
    """The same order for every file of this length, so that files are drawn at the same rows."""
    order = np.random.default_rng(0).permutation(len(keep))
    return order[keep[order]]


def _labels(
    labels: np.ndarray | None, n: int, nameless: str, most: int, plural: str, errors: np.ndarray | None = None
) -> tuple[np.ndarray, list[str]]:
    """Each row's code (n,), and the codes' names. Past `most`, all but the worst, or the largest, share the last."""
    if labels is None:
        return np.zeros(n, np.int64), [nameless]
    values, codes, counts = np.unique(labels, return_inverse=True, return_counts=True)
    if len(values) <= most:
        return codes, [label_text(value) or "(no label)" for value in values.tolist()]
    merit = np.bincount(codes, errors) / counts if errors is not None and errors.any() else counts
    kept = np.sort(np.argsort(-merit, kind="stable")[: most - 1])
    folded = np.full(len(values), most - 1)
    folded[kept] = np.arange(most - 1)
    names = [label_text(value) or "(no label)" for value in values[kept].tolist()]
    return folded[codes], [*names, f"the other {len(values) - most + 1:,} {plural}"]
