"""A transition run, as its pages read it."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from report.runs.errors import ReadoutError
from report.runs.folder import Run
from report.runs.manifest import SUMMARY
from report.scores.summary import AUDIT, INFERENCE, Audit, Breakdown, Inference, Sampling, Summary
from report.sources import Source

PUBLISHED_UPDATES, OUR_UPDATES = 28_000, 6_000  # a full run of a published recipe, and of structured or continuous
SPLITS = ("test", "train")


@dataclass(frozen=True, eq=False)
class TransitionRun:
    source: Source
    folder: Run
    summary: Summary
    inference: Inference | None
    audit: Audit | None

    @property
    def key(self) -> str:
        return self.source.key

    @property
    def name(self) -> str:
        return self.source.name

    @property
    def test(self) -> Breakdown[Sampling]:
        return self.summary.sampling["test"]

    @property
    def samples(self) -> int:
        """How many a context has."""
        samples = self.folder.config.get("samples")
        return samples if isinstance(samples, int) and samples > 0 else 512

    @property
    def has_trend(self) -> bool:
        """Whether its generators give coefficients of a basis in the context, rather than see the context."""
        return self.folder.config.get("trend") is True

    @property
    def remarks(self) -> list[str]:
        updates, unfinished = f"{self.summary.updates:,} updates", self.folder.status != "complete"
        full = OUR_UPDATES if self.folder.config.get("energy_weight") else PUBLISHED_UPDATES
        short = not unfinished and self.summary.updates < full
        return self.source.remarks + [f"short run of {updates}"] * short + [f"figures after {updates}"] * unfinished

    def triples(self, split: str) -> dict[str, np.ndarray]:
        """Each path's rows of [state | action | next state], with each row's `group` or its `row` in the data."""
        benchmark = self.summary.benchmark
        triple = (len(benchmark.scaler.mean),)
        label = "group" if benchmark.scenes else "row"
        wanted = {f"{split}_samples.npz": [("real", "real", triple), ("x", "sampling", triple), (label, label, ())]}
        if self.inference:
            paths = [("synthetic", "composition", triple), ("prediction", "prediction", triple)]
            control = [("control", "control", (benchmark.state_size,))] * (
                "control" in self.summary.networks and not benchmark.scenes
            )
            wanted[f"{split}_inference.npz"] = [*paths, *control]
        found: dict[str, np.ndarray] = {}
        for file, names in wanted.items():
            arrays = self.folder.arrays(file)
            for name, path, columns in names:
                found[path] = array = arrays.get(name, np.empty(0))
                shape = (*found["real"].shape[:1], *columns)
                if array.shape != shape or array.dtype.kind not in "fiu" or not np.isfinite(array).all():
                    raise ReadoutError(f"{self.folder.path / file}: {name} must be finite numbers of shape {shape}")
        return found


@lru_cache(maxsize=1)  # two kinds ask in turn whether it is theirs
def read_run(source: Source) -> TransitionRun | None:
    """None for another kind, and for a run that has not yet saved its first samples."""
    if not (run := source.scored("transition")):
        return None
    summary = run.read(SUMMARY, Summary)
    if set(summary.sampling) != set(SPLITS):
        raise ReadoutError(f"{run.path / SUMMARY}: needs the figures of the splits {' and '.join(SPLITS)}")
    inference = run.read(INFERENCE, Inference) if run.has(INFERENCE) else None
    return TransitionRun(source, run, summary, inference, run.read(AUDIT, Audit) if run.has(AUDIT) else None)
