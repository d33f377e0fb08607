"""A detector run, as its pages read it."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from report.figures.timeline import Episode
from report.runs.errors import ReadoutError
from report.runs.folder import Run
from report.runs.manifest import SUMMARY
from report.scores.detector import Pairs
from report.scores.detector_summary import LATENT, MISTAKES, PAIRS, TIMELINES, DetectorSummary
from report.sources import Source

FULL_EPOCHS = 15
Shape = tuple[int | str, ...]  # a letter stands for one size throughout a file
BOOL, BYTES, WHOLE, FINITE, DISTANCES, WORDS = "booleans", "bytes", "integers", "finite numbers", "distances", "strings"
HOLDS = {
    BOOL: lambda array: array.dtype == bool,
    BYTES: lambda array: array.dtype == np.uint8,
    WHOLE: lambda array: array.dtype.kind in "iu",
    FINITE: lambda array: array.dtype.kind in "fiu" and np.isfinite(array).all(),
    DISTANCES: lambda array: array.dtype.kind == "f" and (array >= 0).all(),
    WORDS: lambda array: array.dtype.kind == "U",
}


@dataclass(frozen=True)
class Mistakes:
    """The worst pairs of one kind, worst first."""

    pictures: np.ndarray  # (pairs, 2, h, w, 3)
    distance: np.ndarray  # (pairs,)
    truth: np.ndarray  # (pairs, 2, parts)


@dataclass(frozen=True, eq=False)
class DetectorRun:
    source: Source
    folder: Run
    summary: DetectorSummary

    @property
    def key(self) -> str:
        return self.source.key

    @property
    def remarks(self) -> list[str]:
        epochs = self.folder.config.get("epochs")
        return self.source.remarks + (short_remark(epochs) if isinstance(epochs, int) else [])

    def pairs(self) -> Pairs:
        return Pairs(*self._arrays(PAIRS, {"noop": (FINITE, ("n",)), "random": (FINITE, ("n",))}))

    def latent(self) -> tuple[np.ndarray, np.ndarray, dict[str, np.ndarray]]:
        """The map's points (n, 2), each axis's share of variance (2,), and what is known of each point (n,)."""
        names = self.summary.truth_names
        wanted = {"xy": (FINITE, ("n", 2)), "explained": (FINITE, (2,)), "truth": (WHOLE, ("n", len(names)))}
        xy, explained, truth, action = self._arrays(LATENT, wanted | {"action": (WHOLE, ("n",))})
        return xy, explained, {f"true {name}": truth[:, i] for i, name in enumerate(names)} | {"action": action}

    def episodes(self) -> list[Episode]:
        wanted: dict[str, tuple[str, Shape]] = {
            "name": (WORDS, ("e",)),
            "onset": (WHOLE, ("e",)),
            "episode": (WHOLE, ("n",)),
            "frame": (BYTES, ("n", "h", "w", 3)),
            "distance": (DISTANCES, ("n",)),
            "alarm": (BOOL, ("n",)),
        }
        wanted |= {"truly_looping": (BOOL, ("n",))} if self.summary.truth_names else {}
        names, onsets, owner, frames, distance, alarm, *truth = self._arrays(TIMELINES, wanted)
        if set(owner.tolist()) != set(range(len(names))):
            raise ReadoutError(f"{self.folder.path / TIMELINES}: episode must number each of the names from 0")
        found = []
        for index, (name, onset) in enumerate(zip(names.tolist(), onsets.tolist(), strict=True)):
            rows = owner == index
            looping = truth[0][rows] if truth else None
            found.append(
                Episode(name, frames[rows], distance[rows], alarm[rows], looping, onset if onset >= 0 else None)
            )
        return found

    def mistakes(self, kind: str) -> Mistakes:
        wanted: dict[str, tuple[str, Shape]] = {
            f"{kind}_pictures": (BYTES, ("k", 2, "h", "w", 3)),
            f"{kind}_distance": (DISTANCES, ("k",)),
            f"{kind}_truth": (WHOLE, ("k", 2, len(self.summary.truth_names))),
        }
        return Mistakes(*self._arrays(MISTAKES, wanted))

    def _arrays(self, file: str, wanted: Mapping[str, tuple[str, Shape]]) -> list[np.ndarray]:
        arrays, sizes = self.folder.arrays(file), dict[str, int]()
        for name, (content, shape) in wanted.items():
            array = arrays.get(name, np.array(None))
            found = zip(shape, array.shape, strict=False)
            needed = [sizes.setdefault(size, max(n, 1)) if isinstance(size, str) else size for size, n in found]
            if array.ndim != len(shape) or list(array.shape) != needed or not HOLDS[content](array):
                sides = ", ".join(str(sizes.get(str(size), size)) for size in shape)
                raise ReadoutError(f"{self.folder.path / file}: {name} must be {content} of shape ({sides})")
        return [arrays[name] for name in wanted]


def short_remark(epochs: int) -> list[str]:
    return [f"short training of {epochs} epoch{'s' * (epochs != 1)}"] * (epochs < FULL_EPOCHS)


def read_run(source: Source) -> DetectorRun | None:
    """None for another kind, and for a run that has not been scored yet."""
    if not (run := source.scored("detector")):
        return None
    return DetectorRun(source, run, run.read(SUMMARY, DetectorSummary))
