"""How a search's trials are marked, in every figure that shows them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from report.expressions import Json
from report.scores.objectives import Objective
from report.scores.search_summary import Trial
from report.theme import colour

TITLES: dict[Objective, str] = {"composite": "composite", "caught": "loops caught"}
FORMATS: dict[Objective, str] = {"composite": ".3f", "caught": ".1%"}
# standing: colour, symbol, size. Later ones are drawn on top.
MARKS = {
    "pruned": ("grey", "circle-open", 7),
    "complete": ("blue", "circle", 7),
    "collapsed": ("brown", "square-open", 7),
    "failed": ("red", "x", 8),
    "lost": ("grey", "x-open", 8),
    "running": ("cyan", "triangle-right", 9),
    "recipe": ("orange", "diamond", 11),
    "best": ("green", "star", 14),
}


@dataclass(frozen=True)
class Study:
    trials: Sequence[Trial]  # by number
    objective: Objective
    best: Trial | None

    @property
    def scored(self) -> list[Trial]:
        """Those with a value of the objective that means something."""
        return [trial for trial in self.trials if trial.scores and not trial.scores.collapsed]

    @property
    def complete(self) -> list[Trial]:
        return [trial for trial in self.trials if trial.can_win]

    def value(self, trial: Trial) -> float:
        return round(trial.scores.of(self.objective), 5) if trial.scores else 0

    def standing(self, trial: Trial) -> str:
        if trial is self.best:
            return "best"
        if trial.state == "complete" and not trial.can_win:
            return "collapsed"
        return "recipe" if trial.recipe and trial.can_win else trial.state

    def marks(self, trials: Sequence[Trial], at: Callable[[Trial], tuple[Json, Json]], hover: str) -> list[Json]:
        """One trace for each standing among them. `hover` may use Plotly's x and y."""
        traces = []
        for standing, (ink, symbol, size) in MARKS.items():
            if chosen := [trial for trial in trials if self.standing(trial) == standing]:
                x, y = zip(*map(at, chosen), strict=True)
                name = "best, the recipe" if standing == "best" and chosen[0].recipe else standing
                marker = {"color": colour(ink), "symbol": symbol, "size": size, "opacity": 1 if size > 7 else 0.75}
                label = {"text": [trial.number for trial in chosen], "name": name, "legendgroup": standing}
                hovering = {"hovertemplate": f"trial %{{text}}, {name}<br>{hover}<extra></extra>"}
                traces.append({"x": x, "y": y, "mode": "markers", "marker": marker, "cliponaxis": False})
                traces[-1] |= label | hovering | {"showlegend": True}
        return traces


def tick_format(objective: Objective) -> dict[str, Json]:
    return {"tickformat": ".1~%"} if objective == "caught" else {}
