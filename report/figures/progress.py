"""Everything that an unfinished run has logged so far."""

from report.figures.chart import axis, chart
from report.figures.curves import Log, lines, series
from report.page import Figure


def progress(key: str, log: Log) -> Figure:
    terms = [term for term, value in log[-1].items() if isinstance(value, float) and term != "seconds"]
    plot = chart(lines({term: series(log, term) for term in terms}), axis("step"), axis("value"))
    return Figure(f"progress-{key}", "Logged so far", "Every term of the log.", plot)
