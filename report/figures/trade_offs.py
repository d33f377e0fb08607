"""Two scores of every trial, one against the other."""

from report.expressions import Json
from report.figures.chart import axis, chart
from report.figures.trials import Study, tick_format
from report.page import Figure
from report.scores.search_summary import Trial


def precision_and_recall(study: Study, half: bool) -> Figure:
    plot = chart(_marks(study, "recall", "precision"), axis("recall"), axis("precision"))
    caption = "Each trial at its own best-F1 threshold. The top right is best."
    return Figure("precision-recall", "Precision against recall", caption, plot, half=half)


def objectives(study: Study) -> Figure:
    plot = chart(_marks(study, "composite", "caught"), axis("composite"), axis("loops caught") | tick_format("caught"))
    caption = "Loops are caught at the false-alarm budget. A tall column of points is what the composite cannot see."
    return Figure("objectives", "Loops caught against the composite", caption, plot, half=True)


def _marks(study: Study, x: str, y: str) -> list[Json]:
    def at(trial: Trial) -> tuple[Json, Json]:
        first, second = getattr(trial.scores, x), getattr(trial.scores, y)
        return round(first, 5), second and round(second, 5)

    scored = [trial for trial in study.trials if trial.scores]
    return study.marks(scored, at, f"{x} %{{x:.3f}}<br>{y} %{{y:.3f}}")
