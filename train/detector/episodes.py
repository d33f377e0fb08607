"""Episodes laid end to end, so that each observation is held once and no pair can cross an episode's end."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

END = -(2**31)  # no action space reaches it


@dataclass(frozen=True)
class Episodes:
    """One row an observation, in the encoders' compact form. An episode's last row has the action `END`."""

    observation: np.ndarray  # (rows, ...)
    action: np.ndarray  # (rows,) taken from this observation
    reward: np.ndarray  # (rows,) earned by that action
    truth: np.ndarray  # (rows, parts) the true state; no parts where it is unknown

    @staticmethod
    def join(parts: Sequence["Episodes"]) -> "Episodes":
        return Episodes(
            np.concatenate([part.observation for part in parts]),
            np.concatenate([part.action for part in parts]),
            np.concatenate([part.reward for part in parts]),
            np.concatenate([part.truth for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.action)

    def take(self, rows: slice | np.ndarray) -> "Episodes":
        return Episodes(self.observation[rows], self.action[rows], self.reward[rows], self.truth[rows])

    @cached_property
    def steps(self) -> np.ndarray:
        """The rows that begin a transition: row + 1 is its next observation."""
        return np.flatnonzero(self.action != END)

    @cached_property
    def spans(self) -> list[slice]:
        """Each episode's rows."""
        return [slice(*ends) for ends in pairwise([0, *(np.flatnonzero(self.action == END) + 1).tolist()])]

    @cached_property
    def episode(self) -> np.ndarray:
        """(rows,) each row's episode."""
        return np.cumsum(self.action == END) - (self.action == END)

    @cached_property
    def remaining(self) -> np.ndarray:
        """(rows,) how many steps follow each row in its episode."""
        return np.flatnonzero(self.action == END)[self.episode] - np.arange(len(self))


@dataclass(frozen=True)
class LoopEpisodes:
    """Episodes that tour for a while and are then stuck until they end."""

    episodes: Episodes
    onset: np.ndarray  # (episodes,) the step, within the episode, from which the first looping action is taken
    kind: np.ndarray  # (episodes,) text
