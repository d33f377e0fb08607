"""Training curves: one logged term at a time, a line a run."""

import itertools
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from report.expressions import Json, load, pick
from report.figures.chart import axis, chart, line, literal
from report.page import Control, Controls, Figure
from report.theme import SERIES

Log = Sequence[Mapping[str, Any]]


def series(log: Log, term: str) -> tuple[list[float], list[float]]:
    """The steps at which a term was logged as a number, and its values. `a.b` is the term b within a."""
    points = []
    for row in log:
        value: Any = row
        for name in term.split("."):
            value = value.get(name) if isinstance(value, Mapping) else None
        if isinstance(value, int | float) and isinstance(row.get("step"), int):
            points.append((row["step"], value))
    return [step for step, _ in points], [value for _, value in points]


def lines(named: Mapping[str, tuple[Sequence[float], Sequence[float]]]) -> list[Json]:
    styles = itertools.cycle(itertools.product(("solid", "dot", "dash"), SERIES))
    pairs = zip(named.items(), styles, strict=False)
    return [line(literal(name), *points, ink, dash) | {"showlegend": True} for (name, points), (dash, ink) in pairs]


def curves(key: str, logs: Mapping[str, Log], terms: Mapping[str, str], caption: str) -> tuple[Controls, Figure]:
    """`logs` are by run name, `terms` give each term's title, and `key` is unique in the report."""
    terms = {
        term: title for term, title in terms.items() if any(series(log[-1:], term)[0] for log in logs.values())
    } or terms
    control = Control("term", "Term", terms)

    def traces(term: str) -> list[Json]:
        return lines({name: series(log, term) for name, log in logs.items()})

    scale = {term: "log" if term.endswith(("mse", "l1")) else "linear" for term in terms}
    y = axis(pick(control.value, dict(terms))) | {"type": pick(control.value, scale)}
    plot = chart(load(key, "curves", control.value), axis("update"), y)
    parts = {f"{key}/curves/{term}": partial(traces, term) for term in terms}
    return Controls([control]), Figure("curves", "Training curves", caption, plot, parts=parts)
