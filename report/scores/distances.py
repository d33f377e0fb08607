"""Distances between two clouds of points, in any dimension. Standardise the columns first."""

from functools import cache

import numpy as np

DIRECTIONS = 128
_CHUNK = 512


@cache
def directions(size: int) -> np.ndarray:
    """The fixed unit directions (128, size) that every SW1 uses."""
    vectors = np.random.default_rng(31415).standard_normal((size, DIRECTIONS)).T
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def sw1(a: np.ndarray, b: np.ndarray) -> float:
    """The sliced Wasserstein-1 distance between a (n, d) and b (m, d)."""
    first, second = (np.sort(directions(a.shape[1]) @ rows.T) for rows in (a, b))
    n, m = len(a), len(b)
    if n == m:
        return float(np.abs(first - second).mean())
    # Both quantile functions are constant between these edges, counted in units of 1 / (n m).
    edges = np.union1d(np.arange(n + 1) * m, np.arange(m + 1) * n)
    gaps = np.abs(first[:, edges[:-1] // m] - second[:, edges[:-1] // n])
    return float(gaps.mean(0) @ np.diff(edges) / (n * m))


def nearest(a: np.ndarray, b: np.ndarray | None = None) -> np.ndarray:
    """Each row of a's distance (n,) to the nearest row of b, or to the nearest other row of a."""
    others = a if b is None else b
    centre = others.mean(0, dtype=np.float64)
    a, others = a - centre, others - centre
    half_lengths = np.square(others).sum(1) / 2
    found = []
    for start in range(0, len(a), _CHUNK):
        closeness = a[start : start + _CHUNK] @ others.T
        closeness -= half_lengths
        if b is None:
            np.fill_diagonal(closeness[:, start:], -np.inf)
        found.append(closeness.argmax(1))
    return np.linalg.norm(a - others[np.concatenate(found)], axis=1)


def coverage_and_precision(generated: np.ndarray, real: np.ndarray) -> tuple[float, float]:
    """The share of real rows (two or more) with a generated one within r, and the reverse.

    r is the 95th percentile of the real rows' nearest-neighbour distances.
    """
    radius = max(float(np.quantile(nearest(real), 0.95)), 1e-6)
    return float((nearest(real, generated) <= radius).mean()), float((nearest(generated, real) <= radius).mean())


def spread_ratio(generated: np.ndarray, real: np.ndarray) -> float:
    """Generated over real total variance."""
    return float(generated.var(0).sum() / max(real.var(0).sum(), 1e-12))


def residuals(triples: np.ndarray) -> np.ndarray:
    """The length (n,) of `next - state - action`, for triples (n, 3d) whose action is a displacement."""
    state, action, next_state = np.split(triples.astype(np.float64), 3, axis=1)
    return np.linalg.norm(next_state - state - action, axis=1)


def is_displacement(state: np.ndarray, action: np.ndarray, next_state: np.ndarray) -> bool:
    """Whether finite rows (n, d) satisfy `next = state + action` to the precision of their values."""
    if action.shape != state.shape:
        return False
    parts = state, action, next_state
    epsilon = max(_precision(part) for part in parts)
    for column in range(state.shape[1]):
        here, step, there = (part[:, column].astype(np.float64) for part in parts)
        scale = max(np.abs(part).max() for part in (here, step, there))
        if np.abs(there - here - step).max() > 4 * epsilon * scale:
            return False
    return True


def _precision(values: np.ndarray) -> float:
    """The relative rounding error of the values. Wide floats may hold float32 data that was cast up."""
    if values.dtype.kind != "f":
        return float(np.finfo(np.float64).eps)
    with np.errstate(over="ignore"):
        # Whole numbers fit float32 too, but were never rounded.
        cast_up = np.array_equal(values.astype(np.float32), values) and not np.array_equal(values.round(), values)
    return float(max(np.finfo(values.dtype).eps, np.finfo(np.float32 if cast_up else np.float64).eps))
