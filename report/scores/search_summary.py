"""A search's files: each line of metrics.jsonl is a finished `Trial`, and summary.json is a `SearchSummary`."""

from collections.abc import Iterable
from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from report.scores.detector_summary import Figures
from report.scores.objectives import Objective

BEST = "best"  # the folder of the best trial's detector run

State = Literal["complete", "pruned", "failed", "running", "lost"]


class Parameter(Figures):
    """A range, or some choices."""

    low: float = 0
    high: float = 0
    log: bool = False
    choices: tuple[int, ...] = ()

    @model_validator(mode="after")
    def _usable(self) -> Self:
        if not self.choices and (self.low >= self.high or (self.log and self.low <= 0)):
            raise ValueError("needs choices, or low under high and on a log scale above zero")
        return self

    def holds(self, value: float) -> bool:
        return value in self.choices if self.choices else self.low <= value <= self.high


class Scores(Figures):
    composite: float
    f1: float
    precision: float
    recall: float
    threshold: float
    """Of the best F1."""
    collapsed: bool
    caught: float | None = None
    """The share of loops caught at the false-alarm budget. None without ground truth."""
    false_alarms: float | None = None

    def of(self, objective: Objective) -> float:
        """What the search maximises. A collapsed encoder is worth nothing, whatever it scores."""
        return 0.0 if self.collapsed else getattr(self, objective) or 0.0


class Trial(Figures):
    number: int = Field(ge=0, lt=2**31)
    state: State
    """A lost trial was interrupted, or its worker died. It is tried again under a new number, and does not count."""
    params: dict[str, int | float]
    recipe: bool = False
    """Whether these are the recipe's own settings."""
    scores: Scores | None = None
    """For a pruned trial, when it was stopped."""
    cause: str | None = None
    seconds: float | None = None

    @property
    def is_finished(self) -> bool:
        return self.state not in ("running", "lost")

    @property
    def can_win(self) -> bool:
        return self.state == "complete" and self.scores is not None and not self.scores.collapsed


class Saved(Figures):
    """The trial in the folder `BEST`. Its scores here, and the recipe's, are on episodes that the search never saw."""

    number: int
    scores: Scores
    recipe: Scores | None
    """None if the recipe's own settings diverge."""


class SearchSummary(Figures):
    source: str
    data_sha256: str
    objective: Objective
    epochs: int
    space: dict[str, Parameter]
    unfinished: list[Trial] = Field(default_factory=list)
    importances: dict[str, float] = Field(default_factory=dict)
    """Shares of 1, by PED-ANOVA. Empty until enough trials are complete."""
    saved: Saved | None = None


def best_trial(trials: Iterable[Trial], objective: Objective) -> Trial | None:
    """Ties go to the other objective, then to the earlier trial."""

    def merit(trial: Trial) -> tuple[float, ...]:
        assert trial.scores
        return trial.scores.of(objective), trial.scores.of("composite"), trial.scores.of("caught"), -trial.number

    return max((trial for trial in trials if trial.can_win), key=merit, default=None)


def spearman(a: np.ndarray, b: np.ndarray) -> float:
    """The rank correlation of two arrays (n,). Tied values share their mean rank."""
    ranks = [np.sort(x).searchsorted(x, "left") + np.sort(x).searchsorted(x, "right") for x in (a, b)]
    return float(np.corrcoef(ranks)[0, 1])
