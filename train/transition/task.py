"""What the trainer needs to know of a source of transitions."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from models.layout import Layout
from report.scores.summary import Benchmark


@dataclass(frozen=True)
class Split:
    """Reference rows to evaluate against, in physical units."""

    real: np.ndarray  # (n, triple)
    second: np.ndarray  # (n, triple), an independent draw for the floor
    context: np.ndarray  # (n, context)
    saved: dict[str, np.ndarray]  # what the samples file holds beside `x` and `real`; always `group`


class Task(Protocol):
    layout: Layout
    benchmark: Benchmark
    splits: dict[str, Split]

    def draw(self, n: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Training triples (n, triple) in physical units, and their contexts (n, context)."""
        ...
