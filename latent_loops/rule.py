"""When points in the latent space count as a loop, and when a loop has lasted long enough to be broken."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Rule:
    """Looping: this is at least the `visits`-th time within `horizon` steps that the agent is here.

    An earlier step is a visit when its point is nearer than `threshold`. With a `window` above 1, the distance is
    the mean over that many steps, so the agent must also have come the same way.
    """

    threshold: float
    visits: int = 3
    horizon: int = 32
    window: int = 1

    def __post_init__(self) -> None:
        if not (self.threshold >= 0 and 2 <= self.visits <= self.horizon and self.window >= 1):
            raise ValueError(f"a rule needs threshold >= 0, 2 <= visits <= horizon and window >= 1, not {self}")

    def distances(self, points: np.ndarray) -> np.ndarray:
        """One whole episode's points (steps, d) -> (steps, horizon - 1): the distances 1, 2, ... steps back."""
        lagged = np.full((len(points) + self.window - 1, self.horizon - 1), np.inf, np.float32)
        for lag in range(1, min(self.horizon, len(points))):
            gaps = points[lag:] - points[:-lag]
            lagged[self.window - 1 + lag :, lag - 1] = np.sqrt(np.einsum("ij,ij->i", gaps, gaps))
        return np.lib.stride_tricks.sliding_window_view(lagged, self.window, axis=0).mean(-1)

    def deciding(self, distances: np.ndarray) -> np.ndarray:
        """(..., horizon - 1) -> (...): the distance of the last visit needed. Under the threshold, the step loops."""
        return np.partition(distances, self.visits - 2)[..., self.visits - 2]


def strain(before: int, looping: bool, reward: float) -> int:
    """Alarms since the last reward, less one for each quiet step. The guard acts when this reaches its patience."""
    if reward > 0:
        return 0
    return before + 1 if looping else max(before - 1, 0)
