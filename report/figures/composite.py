"""What each encoder's composite score is made of."""

from collections.abc import Mapping

from report.expressions import Json
from report.figures.chart import axis, by_screen, chart
from report.page import Figure
from report.scores.detector import WEIGHTS
from report.scores.detector_summary import Proxy
from report.theme import SERIES, colour

PARTS = {
    "f1": "F1",
    "precision": "precision",
    "recall": "recall",
    "margin_satisfaction": "margin satisfaction",
    "inverse_accuracy": "inverse accuracy",
    "fwd_quality": "forward quality",
}


def composite(encoders: Mapping[str, Proxy]) -> Figure:
    traces: list[Json] = [
        {
            "type": "bar",
            "orientation": "h",
            "name": title,
            "x": [WEIGHTS[part] * getattr(proxy, part) for proxy in encoders.values()],
            "customdata": [getattr(proxy, part) for proxy in encoders.values()],
            "width": 0.62,
            "marker": {"color": colour(ink), "line": {"color": colour("surface"), "width": 1.5}},
            "hovertemplate": f"{title}: {WEIGHTS[part]:.2f} × %{{customdata:.3f}}<extra></extra>",
        }
        for (part, title), ink in zip(PARTS.items(), SERIES, strict=True)
    ]
    totals = [
        {"text": f"<b>{proxy.composite:.2f}</b>", "x": proxy.composite, "y": place}
        | {"xanchor": "left", "xshift": 3, "showarrow": False}
        for place, proxy in enumerate(encoders.values())
    ]
    names = [title + "<br>(collapsed)" * proxy.collapsed for title, proxy in encoders.items()]
    x = axis("composite") | {"range": [0, by_screen(1.06, 1.18, 1.07)], "tickvals": [0, 0.2, 0.4, 0.6, 0.8, 1]}
    y = axis() | {"tickvals": list(range(len(names))), "ticktext": names, "range": [len(names) - 0.5, -0.5]}
    fixed, rows = {"fixedrange": True}, 38 * len(names)
    plot = chart(traces, x | fixed, y | fixed | {"ticklabelstandoff": 6}, by_screen(90 + rows, 150 + rows, 90 + rows))
    plot["layout"] |= {"barmode": "stack", "annotations": totals}
    plot["layout"]["legend"]["traceorder"] = "normal"
    formula = " + ".join(f"{WEIGHTS[part]:.2f} {title}" for part, title in PARTS.items())
    return Figure("composite", "The composite and its parts", f"Composite = {formula}.", plot)
