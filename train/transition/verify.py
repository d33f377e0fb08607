"""Proof that a run's arrays come from its weights, and its figures from its arrays."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from pydantic import TypeAdapter

from report.runs.errors import ReadoutError
from report.runs.manifest import SUMMARY
from report.scores.summary import AUDIT, INFERENCE, Audit, Inference, Summary
from train.transition.audit import audit_model
from train.transition.evaluation import Arrays, Outputs, run_paths, score
from train.transition.finished import Finished
from train.transition.networks import describe_model

FIGURE_TOLERANCE = 1e-6
ARRAY_TOLERANCE = 1e-4  # standard deviations; another machine adds in another order
REROUTED_SHARE = 0.002  # of the rows: there, such rounding can also break a tie between two centres
ROUTED_BY = {"prediction": "real_ids", "reconstruction": "real_ids", "synthetic": "synthetic_ids"}


@dataclass(frozen=True)
class Verdict:
    arrays: int
    figures: int
    largest_difference: float  # between a saved array and its replay
    rerouted: int

    @property
    def exact(self) -> bool:
        return self.largest_difference == 0 and self.rerouted == 0


def verify_run(finished: Finished, device: torch.device) -> Verdict:
    """Replay every row of every array, and compute every figure again. The first mismatch is an error."""
    run, trained = finished.run, finished.trained
    model, std = trained.model.to(device), np.array(trained.benchmark.scaler.std)
    outputs, differences, rerouted = {}, [], 0
    for name, split in finished.splits.items():
        replay, files = run_paths(model, trained.config, split), {}
        for kind, again in (("samples", replay.samples), ("inference", replay.inference)):
            file = f"{name}_{kind}.npz"
            files[kind] = run.arrays(file) if again else {}
            found, moved = _compare_arrays(f"{run.path / file}", files[kind], again, std)
            differences += found
            rerouted += moved
        outputs[name] = Outputs(**files)

    summary, figures = run.read(SUMMARY, Summary), score(trained.benchmark, finished.splits, outputs)
    fresh: dict[str, Any] = {
        "benchmark": trained.benchmark,
        "sampling": figures.sampling,
        "upper_share": figures.upper_share,
        "networks": summary.networks | describe_model(model),
        "sigma": model.prior.sigma.item(),
        "updates": trained.config.steps,
        "real_draws": trained.config.real_draws(trained.config.steps),
    }
    count = _compare_figures(f"{run.path / SUMMARY}", summary, summary.model_copy(update=fresh))
    if figures.inference:
        count += _compare_figures(f"{run.path / INFERENCE}", run.read(INFERENCE, Inference), figures.inference)
    if figures.inference and run.has(AUDIT):
        audit = audit_model(model, trained.benchmark, finished.splits)
        count += _compare_figures(f"{run.path / AUDIT}", run.read(AUDIT, Audit), audit)
    return Verdict(len(differences), count, max(differences), rerouted)


def _compare_arrays(file: str, saved: Arrays, replay: Arrays, std: np.ndarray) -> tuple[list[float], int]:
    """Each array's largest difference, and the number of rows that went to another centre."""
    for name, again in replay.items():
        if name not in saved or saved[name].shape != again.shape or saved[name].dtype.kind != again.dtype.kind:
            raise ReadoutError(f"{file}: {name} is missing, or is not {again.dtype} of shape {again.shape}")
    same = {ids: saved[ids] == replay[ids] for ids in ROUTED_BY.values() if ids in replay}
    for ids, rows in same.items():
        if 1 - rows.mean() > REROUTED_SHARE:
            raise ReadoutError(f"{file}: {ids} differs from its replay in {np.sum(~rows):,} rows")
    differences = []
    for name, again in replay.items():
        gaps = np.abs(saved[name].astype(np.float64) - again)
        if name in ("x", "real", "control", *ROUTED_BY):
            gaps /= std[-again.shape[1] :]
        if (ids := ROUTED_BY.get(name, name)) in same:
            gaps[~same[ids]] = 0
        differences.append(float(gaps.max(initial=0)))
        if not differences[-1] <= ARRAY_TOLERANCE:
            row = np.unravel_index(gaps.argmax(), gaps.shape)[0]
            raise ReadoutError(f"{file}: {name} differs from its replay by {differences[-1]:.2g} in row {row}")
    return differences, sum(int(np.sum(~rows)) for rows in same.values())


def _compare_figures(file: str, saved: object, fresh: object) -> int:
    """The number of figures that agree, which is all of them."""
    ours, theirs = (dict(_leaves(TypeAdapter(object).dump_python(figures, mode="json"))) for figures in (fresh, saved))
    for key in ours | theirs:
        a, b = ours.get(key), theirs.get(key)
        close = isinstance(a, float) and isinstance(b, float) and abs(a - b) <= FIGURE_TOLERANCE * max(1, abs(a))
        if not (close or a == b):
            raise ReadoutError(f"{file}: {key} is {b}, but computing it again gives {a}")
    return sum(isinstance(value, int | float) for value in ours.values())


def _leaves(tree: object, path: str = "") -> Iterator[tuple[str, object]]:
    if isinstance(tree, dict | list):
        for key, branch in tree.items() if isinstance(tree, dict) else enumerate(tree):
            yield from _leaves(branch, f"{path}.{key}" if path else str(key))
    else:
        yield path, tree
