"""Which parameters set a search's best trials apart."""

from collections.abc import Mapping

from report.figures.chart import axis, chart, literal
from report.page import Figure
from report.theme import colour


def importances(shares: Mapping[str, float]) -> Figure:
    names = sorted(shares, key=lambda name: -shares[name])
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": [shares[name] for name in names],
        "width": 0.65,
        "marker": {"color": colour("blue")},
        "texttemplate": "%{x:.0%}",
        "textposition": "outside",
        "hoverinfo": "skip",
    }
    x = axis("share of importance") | {"tickformat": ".0%", "range": [0, 1.2 * max(shares.values())]}
    y = axis() | {"tickvals": list(range(len(names))), "ticktext": [literal(name) for name in names]}
    y |= {"range": [len(names) - 0.5, -0.5], "showgrid": False, "ticklabelstandoff": 6}
    plot = chart([bars], x | {"fixedrange": True}, y | {"fixedrange": True}, 60 + 23 * len(names))
    caption = "By PED-ANOVA: how far a parameter's values in the best quarter of the trials differ from those in all."
    return Figure("importances", "Parameter importances", caption, plot)
