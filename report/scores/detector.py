"""The loop detector's proxy evaluation: can a threshold tell a NOOP's two ends from two random steps?"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from report.scores.detector_summary import Proxy

THRESHOLDS = np.arange(1, 101) / 100
WEIGHTS = {
    "f1": 0.35,
    "precision": 0.15,
    "recall": 0.10,
    "margin_satisfaction": 0.20,
    "inverse_accuracy": 0.10,
    "fwd_quality": 0.10,
}
BANDS: tuple[Literal["poor", "weak", "moderate", "good", "excellent"], ...] = (
    "poor",
    "weak",
    "moderate",
    "good",
    "excellent",
)
COLLAPSED_SPREAD = 0.02  # on a sphere where unrelated points lie about 1.4 apart


@dataclass(frozen=True)
class Pairs:
    """Latent distances, (n,) each. A pair is detected when its distance is under the threshold."""

    noop: np.ndarray
    random: np.ndarray


@dataclass(frozen=True)
class Sweep:
    """One value a threshold. Precision is 0 where nothing is detected."""

    precision: np.ndarray
    recall: np.ndarray
    f1: np.ndarray
    margin_satisfaction: np.ndarray


def sweep(pairs: Pairs, thresholds: np.ndarray = THRESHOLDS) -> Sweep:
    hits, false = (np.searchsorted(np.sort(distances), thresholds) for distances in (pairs.noop, pairs.random))
    return Sweep(
        precision=hits / np.maximum(hits + false, 1),
        recall=hits / len(pairs.noop),
        f1=2 * hits / (hits + false + len(pairs.noop)),
        margin_satisfaction=1 - false / len(pairs.random),
    )


def best_threshold(pairs: Pairs) -> float:
    """The threshold of the best F1; of equals, the smallest."""
    return float(THRESHOLDS[sweep(pairs).f1.argmax()])


def proxy(pairs: Pairs, threshold: float, inverse_accuracy: float, forward_mse: float) -> Proxy:
    """The figures of `pairs` at a threshold that was chosen on other episodes."""
    parts = {name: float(values[0]) for name, values in vars(sweep(pairs, np.array([threshold]))).items()}
    parts |= {"inverse_accuracy": inverse_accuracy, "fwd_quality": 1 / (1 + 10 * forward_mse)}
    composite = sum(weight * parts[name] for name, weight in WEIGHTS.items())
    spread = float(np.median(pairs.random))
    return Proxy(
        **parts,
        threshold=threshold,
        forward_mse=forward_mse,
        composite=composite,
        band=BANDS[min(int(round(composite * len(BANDS), 9)), len(BANDS) - 1)],
        spread=spread,
        collapsed=spread < COLLAPSED_SPREAD,
        pairs=len(pairs.noop),
    )
