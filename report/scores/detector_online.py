"""Scores of a detector that runs along episodes, with 95% intervals. Episodes, not steps, are the independent draws."""

from collections.abc import Callable, Sequence
from statistics import NormalDist

import numpy as np

from report.scores.detector_summary import Estimate

RESAMPLES = 1000
Z = NormalDist().inv_cdf(0.975)


def threshold_for_budget(deciding: np.ndarray, budget: float) -> float:
    """The largest threshold under which lie at most `budget` in 1,000 of these good steps' deciding distances."""
    allowed = int(budget * len(deciding) / 1000)
    return float(np.sort(deciding)[allowed]) if allowed < len(deciding) else np.inf


def alarm_rate(alarms: Sequence[np.ndarray]) -> Estimate:
    """Alarms per 1,000 steps, from each episode's (steps,) bool."""
    counts = np.array([(episode.sum(), len(episode)) for episode in alarms])
    rate = _bootstrap(counts, lambda sample: 1000 * sample[:, 0].sum() / sample[:, 1].sum())
    # Resampling cannot see past a count of zero, so the interval is never narrower than that of independent steps.
    floor = share(*counts.sum(0))
    return Estimate(value=rate.value, low=min(rate.low, 1000 * floor.low), high=max(rate.high, 1000 * floor.high))


def delays(alarms: Sequence[np.ndarray], onsets: np.ndarray) -> np.ndarray:
    """(episodes,) steps from each onset to the first alarm after it; infinite where none comes."""
    after = [np.flatnonzero(episode[onset + 1 :]) for episode, onset in zip(alarms, onsets, strict=True)]
    return np.array([steps[0] + 1 if len(steps) else np.inf for steps in after], float)


def caught(delay: np.ndarray) -> Estimate:
    return share(np.isfinite(delay).sum(), len(delay))


def median_delay(delay: np.ndarray) -> Estimate | None:
    """Over the loops that were caught."""
    finite = delay[np.isfinite(delay)]
    return _bootstrap(finite, np.median) if len(finite) else None


def share(count: int, total: int) -> Estimate:
    """With Wilson's interval."""
    centre, reach = count + Z**2 / 2, Z * np.sqrt(count * (1 - count / total) + Z**2 / 4)
    low, high = (centre - reach) / (total + Z**2), (centre + reach) / (total + Z**2)
    return Estimate(value=count / total, low=low if count else 0, high=high if count < total else 1)


def mean(values: np.ndarray) -> Estimate:
    return _bootstrap(values, np.mean)


def _bootstrap(rows: np.ndarray, statistic: Callable[[np.ndarray], float]) -> Estimate:
    rng = np.random.default_rng(0)
    draws = [statistic(rows[rng.integers(len(rows), size=len(rows))]) for _ in range(RESAMPLES)]
    low, high = np.quantile(draws, (0.025, 0.975))
    return Estimate(value=statistic(rows), low=low, high=high)
