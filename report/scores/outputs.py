"""Scores of any model's outputs. Rows are handled a chunk at a time, so that nothing as large as the file is made."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from report.runs.outputs import Triples
from report.scores.distances import coverage_and_precision, is_displacement, residuals, sw1
from report.scores.summary import Scaler

CHUNK_VALUES = 1 << 20
LARGEST = np.float64(1e100)  # beyond it a square overflows, so such a value counts as infinite
QUANTILES = np.linspace(0, 1, 101)


@dataclass(frozen=True)
class Errors:
    """Lengths of some rows' errors, in the state's own units."""

    rows: int
    mean: float
    quantiles: np.ndarray  # (101,)

    @classmethod
    def of(cls, lengths: np.ndarray) -> "Errors | None":
        return cls(len(lengths), float(lengths.mean()), np.quantile(lengths, QUANTILES)) if len(lengths) else None


@dataclass(frozen=True)
class Match:
    """How well samples match real rows."""

    rows: int  # of each that were compared
    sw1: float
    floor: float
    coverage: float
    precision: float
    residual: float | None
    columns: int  # that SW1 is taken over
    step_ratio: float | None  # SW1 over its floor, with each next state replaced by the step to it


def chunks(rows: np.ndarray, width: int) -> Iterator[np.ndarray]:
    size = max(CHUNK_VALUES // width, 1)
    return (rows[start : start + size] for start in range(0, len(rows), size))


def finite(blocks: Sequence[np.ndarray]) -> np.ndarray:
    """Whether each row (n,) is finite in all blocks (n, width)."""
    whole = np.ones(len(blocks[0]), bool)
    for block in blocks:
        if not -LARGEST < block.min() <= block.max() < LARGEST:  # far quicker than row by row, and usually enough
            whole &= (block.min(1) > -LARGEST) & (block.max(1) < LARGEST)
    return whole


def displacement(real: Triples, rows: np.ndarray) -> bool:
    parts = chunks(rows, real.state.shape[1])
    return all(is_displacement(*(block[part] for block in real.blocks)) for part in parts)


def differences(a: np.ndarray, b: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Between those rows of a and b (n, d): each row's distance, and each coordinate's mean absolute difference."""
    lengths, total = [np.empty(0)], np.zeros(a.shape[1])
    for part in chunks(rows, a.shape[1]):
        gap = a[part].astype(np.float64) - b[part]
        lengths.append(np.linalg.norm(gap, axis=1))
        total += np.abs(gap).sum(0)
    return np.concatenate(lengths), total / max(len(rows), 1)


def columns(triples: Triples, rows: np.ndarray, action: bool) -> np.ndarray:
    blocks = triples.blocks if action else (triples.state, triples.next_state)
    return np.hstack([block[rows].astype(np.float64) for block in blocks])


def match(
    real: Triples,
    real_rows: np.ndarray,
    generated: Triples,
    generated_rows: np.ndarray,
    *,
    scaler: Scaler,
    most: int,
    displaced: bool,
) -> Match | None:
    """Rows come shuffled. The samples and a second real draw each face the same real draw, all of one size.

    Samples are taken from the far end, so that those made for real rows never face the very rows they were made for.
    """
    n, action = min(most, len(real_rows) // 2, len(generated_rows)), generated.action is not None
    if n < 2:
        return None
    picked = (generated, generated_rows[-n:]), (real, real_rows[-n:]), (real, real_rows[:n])
    clouds = [columns(triples, rows, action) for triples, rows in picked]
    drawn, second, reference = map(scaler.standardise, clouds)
    residual = None
    if displaced and action:
        parts = chunks(np.sort(generated_rows), drawn.shape[1])
        residual = float(np.concatenate([residuals(columns(generated, part, True)) for part in parts]).mean())
    distances = sw1(drawn, reference), sw1(second, reference), *coverage_and_precision(drawn, reference)
    return Match(n, *distances, residual, drawn.shape[1], _step_ratio(clouds, real.state.shape[1]))


def _step_ratio(clouds: list[np.ndarray], size: int) -> float | None:
    """Where steps are short beside the states' spread, the joint SW1 hardly sees them."""
    steps = [np.hstack([cloud[:, :-size], cloud[:, -size:] - cloud[:, :size]]) for cloud in clouds]
    drawn, second, reference = map(wide_scaler(steps[-1]).standardise, steps)
    return sw1(drawn, reference) / floor if (floor := sw1(second, reference)) else None


def wide_scaler(rows: np.ndarray) -> Scaler:
    """In double precision: a user's values may not fit a float32."""
    return Scaler(mean=rows.mean(0).tolist(), std=np.where(rows.std(0) > 0, rows.std(0), 1).tolist())
