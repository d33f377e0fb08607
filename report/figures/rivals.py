"""Loops caught and false alarms, detector by detector."""

import math
from collections.abc import Mapping

from report.expressions import Json
from report.figures.chart import axis, by_screen, layout
from report.page import Figure
from report.scores.detector_summary import Estimate, Online
from report.theme import colour

CAPTION = (
    "A good detector has a long bar on the left and a short one on the right. Whiskers are 95% intervals, and the "
    "dotted line is the false-alarm budget."
)


def rivals(ours: Mapping[str, Online], others: Mapping[str, Online], budget: float) -> Figure:
    """Each detector is given by its title, and has a figure for loops caught."""
    records = {**ours, **others}
    caught = [record.caught for record in records.values() if record.caught]
    alarms = [record.false_alarms for record in records.values()]
    # One detector that never stops firing must not flatten the others: its bar runs off the axis, with its number.
    reach = 1.35 * max(2 * budget, 1, *(rate.high for rate in alarms if rate.value <= 10 * max(budget, 1)))
    own = [title in ours for title in records]
    traces = [
        _bars(caught, ["blue" if mine else "grey" for mine in own], "x", ".1%"),
        _bars(alarms, ["red" if mine else "grey" for mine in own], "x2", ",.1f"),
    ]
    labels = [
        *(_label(f"{share.value:.0%}", "x", share.high, place) for place, share in enumerate(caught)),
        *(_label(f"{rate.value:,.1f}", "x2", rate.high, place, reach) for place, rate in enumerate(alarms)),
    ]
    dots = {"color": colour("muted"), "width": 1.5, "dash": "dot"}
    shares = {"domain": [0, 0.6], "range": [0, by_screen(1.1, 1.4, 1.12)], "tickvals": [0, 0.5, 1], "tickformat": ".0%"}
    rates = axis(by_screen("false alarms per 1,000 good steps", "false alarms<br>per 1,000", "false alarms per 1,000"))
    names = by_screen(list(records), [title.replace(", ", ",<br>") for title in records], list(records))
    frame = layout(70 + 34 * len(records)) | {
        "xaxis": axis("loops caught") | shares | {"fixedrange": True, "tickangle": 0},
        "xaxis2": rates | {"domain": [0.65, 1], "range": [0, reach], "anchor": "y", "fixedrange": True},
        "yaxis": axis()
        | {"tickvals": list(range(len(own))), "ticktext": names, "range": [len(own) - 0.5, -0.5]}
        | {"fixedrange": True, "showgrid": False, "ticklabelstandoff": 6},
        "annotations": labels,
        "shapes": [
            {"type": "line", "xref": "x2", "yref": "paper", "x0": budget, "x1": budget, "y0": 0, "y1": 1, "line": dots}
        ],
        "showlegend": False,
    }
    plot = {"data": traces, "layout": frame}
    return Figure("rivals", "Beside other ways to find a loop", CAPTION, plot, files=("png", "pdf"))


def _bars(estimates: list[Estimate], inks: list[str], on: str, form: str) -> Json:
    whiskers = {"array": [e.high - e.value for e in estimates], "arrayminus": [e.value - e.low for e in estimates]}
    return {
        "type": "bar",
        "orientation": "h",
        "xaxis": on,
        "x": [e.value for e in estimates],
        "width": 0.6,
        "marker": {"color": [colour(ink) for ink in inks]},
        "error_x": whiskers | {"color": colour("ink"), "thickness": 1, "width": 2},
        "customdata": [f"{e.value:{form}} ({e.low:{form}} to {e.high:{form}})" for e in estimates],
        "hovertemplate": "%{customdata}<extra></extra>",
    }


def _label(words: str, on: str, x: float, place: int, reach: float = math.inf) -> Json:
    beside = {"text": words, "xref": on, "x": x, "y": place, "xanchor": "left", "xshift": 3, "showarrow": False}
    cut = {"text": f"{words} →", "x": reach, "xanchor": "right", "bgcolor": colour("surface")}
    return beside | cut if x > reach else beside
