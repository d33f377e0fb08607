"""A run's samples as parts, one a scene: `cells[path][class][time]` is a table of transitions."""

from collections.abc import Sequence
from functools import lru_cache, partial

import numpy as np

from report.expressions import ALL, Json, Packed, Parts, load
from report.kinds.transition.measures import scores_line
from report.kinds.transition.run import SPLITS, TransitionRun
from report.runs.errors import ReadoutError
from report.scores.summary import Fit

CLASSES, TIMES = 2, 5
VIEWS = {"scene": "Whole scene", "fit": "Fit", "upper": "Upper route", "lower": "Lower route"}
STEPS_A_VIEW = 1500  # three roundings add up along a transition, and still stay under a pixel
PADDING = 0.06
Cell = dict[str, np.ndarray]  # one context: each path's triples (n, 6)


def sample_counts(most: int) -> list[int]:
    return [count for count in (32, 64, 128, 256, 512, 1024, 2048) if count < most] + [most]


def carried(runs: Sequence[TransitionRun], samples: int | None) -> int:
    """The most rows that one context can show."""
    return min(max(run.samples for run in runs), samples or 2**31)


def scene_parts(runs: Sequence[TransitionRun], samples: int | None) -> Parts:
    parts, most = {}, carried(runs, samples)
    for run in runs:
        for split in SPLITS:
            for index in range(len(run.summary.benchmark.scenes[split])):
                parts[f"{run.key}/{split}-{index}"] = partial(_scene, run, split, index, most)
                parts[f"{_references(run)}/{split}-{index}"] = partial(_real, run, split, index, most)
    return parts


def _references(run: TransitionRun) -> str:
    """Runs that share their references carry them once."""
    return f"real/{run.summary.benchmark.hash[:16]}"


_triples = lru_cache(maxsize=8)(TransitionRun.triples)


def _cells(run: TransitionRun, split: str, scene: int) -> list[list[Cell]]:
    paths = dict(_triples(run, split))
    place = paths.pop("group") - scene * CLASSES * TIMES
    if not np.isin(range(CLASSES * TIMES), place).all():
        raise ReadoutError(f"{run.folder.path}: {split}_samples.npz lacks some contexts of scene {scene}")
    return [
        [
            {path: rows[place == c * TIMES + time].astype(np.float64) for path, rows in paths.items()}
            for time in range(TIMES)
        ]
        for c in range(CLASSES)
    ]


def _real(run: TransitionRun, split: str, scene: int, samples: int) -> Json:
    return [[_table(cell, "real", samples) for cell in times] for times in _cells(run, split, scene)]


def _scene(run: TransitionRun, split: str, scene: int, samples: int) -> Json:
    cells, geometry = _cells(run, split, scene), run.summary.benchmark.scenes[split][scene]
    nothing = [[dict.fromkeys(("x", "y", "dx", "dy", "ex", "ey"), ())] * TIMES] * CLASSES
    tables = {
        path: [[_table(cell, path, samples) for cell in times] for times in cells] if path in cells[0][0] else nothing
        for path in ("sampling", "composition", "prediction")
    }
    real = load(_references(run), f"{split}-{scene}")
    # Composition starts from the sampled rows and prediction from the real ones, so both carry their errors alone.
    starts = {"composition": load(run.key, f"{split}-{scene}")["cells"]["sampling"], "prediction": real}
    radius, height = geometry.radius, geometry.height
    whole = np.array([[-1.0, height - radius - 0.4], [1.0, height + radius + 0.4]])
    moments = {**{str(time): [time] for time in range(TIMES)}, ALL: list(range(TIMES))}
    first = [(scene * CLASSES + c) * TIMES for c in range(CLASSES)]
    return {
        "cells": {"real": real, **tables},
        "starts": starts if run.inference else dict.fromkeys(starts, nothing),
        "obstacle": {"x0": -radius, "x1": radius, "y0": height - radius, "y1": height + radius},
        "ranges": {
            str(count): [
                {name: _ranges([boxes[t] for t in times], whole) for name, times in moments.items()}
                for boxes in ([_boxes(cell, count) for cell in row] for row in cells)
            ]
            for count in sample_counts(samples)
        },
        "scores": [
            {name: _scores(run, split, [start + t for t in times]) for name, times in moments.items()}
            for start in first
        ],
    }


def _table(cell: Cell, path: str, samples: int) -> dict[str, Packed]:
    step = min(np.ptp(box, axis=0).max() for box in _boxes(cell, 0).values()) / STEPS_A_VIEW
    state, action, next_state = np.split(cell[path][:samples], 3, axis=1)
    error = next_state - state - action
    if path == "real":
        error[np.abs(error) < 1e-6] = 0  # float32's own rounding is no error of anyone's
    columns = {"e": error} | ({"": state, "d": action} if path in ("real", "sampling") else {})
    return {
        prefix + axis: Packed(values[:, i], step) for prefix, values in columns.items() for i, axis in enumerate("xy")
    }


def _boxes(cell: Cell, shown: int) -> dict[str, np.ndarray]:
    """For each detail view, the corners (2, 2) around all real transitions and the other paths' rows on show."""
    real = cell["real"]
    # Columns first, which NumPy reduces many times faster.
    state, action, following = np.hstack([real.T, *(found[:shown].T for found in cell.values())]).reshape(3, 2, -1)
    points = np.array([state, state + action, following], order="C")
    low, high = points.min(0), points.max(0)
    heights = np.sort(real[:, 1])
    widest = np.diff(heights).argmax()
    parted = heights[widest + 1] - heights[widest] > np.linalg.norm(real[:, 2:4], axis=1).mean()
    above = state[1] > heights[widest : widest + 2].mean()
    # At the first and last times the routes meet, and both views show everything.
    chosen = {"fit": True, "upper": above if parted else True, "lower": ~above if parted else True}
    return {
        view: np.array([np.where(rows, low, np.inf).min(1), np.where(rows, high, -np.inf).max(1)])
        for view, rows in chosen.items()
    }


def _ranges(boxes: Sequence[dict[str, np.ndarray]], whole: np.ndarray) -> dict[str, Json]:
    corners = {view: np.concatenate([box[view] for box in boxes]) for view in boxes[0]}
    ranges = {}
    for view, found in (corners | {"scene": np.concatenate([corners["fit"], whole])}).items():
        padding = PADDING * np.ptp(found, axis=0) + 0.001
        ranges[view] = np.stack([found.min(0) - padding, found.max(0) + padding], axis=1).round(5)
    return ranges


def _scores(run: TransitionRun, split: str, groups: Sequence[int]) -> dict[str, str]:
    """Each panel's figures, from all samples; for several contexts, their mean."""

    def mean(contexts: Sequence[object], name: str) -> float:
        return float(np.mean([getattr(contexts[group], name) for group in groups]))

    def fit(contexts: Sequence[Fit]) -> str:
        return scores_line(*(mean(contexts, name) for name in ("sw1", "coverage", "residual")))

    sampling = run.summary.sampling[split].contexts
    scores = {"real": f"SW1 floor {mean(sampling, 'floor'):.3g} · residual 0", "sampling": fit(sampling)}
    if not run.inference:
        return scores | dict.fromkeys(("composition", "prediction"), "none: this run has no encoder")
    inference = run.inference.splits[split]
    error, step = (mean(inference.prediction.contexts, name) for name in ("next_error", "nothing_moves"))
    return scores | {
        "composition": fit(inference.composition.contexts),
        "prediction": f"residual {error:.3g} · real step {step:.3g}",
    }
