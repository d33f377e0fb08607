"""Each coordinate's error, as a share of how far that coordinate moves."""

import itertools
from collections.abc import Mapping, Sequence

from report.figures.chart import axis, chart, line, literal
from report.page import Figure
from report.theme import SERIES, colour

LABELLED = 24


def error_shares(shares: Mapping[str, Sequence[float | None]], names: Sequence[str], split: str) -> Figure:
    places, labels = list(range(len(names))), [literal(name) for name in names]
    traces = [
        {
            "type": "bar",
            "name": literal(model),
            "orientation": "h",
            "x": list(values),
            "y": places,
            "hovertext": labels,
            "marker": {"color": colour(ink), "line": {"width": 0}},
            "hovertemplate": "%{hovertext}: %{x:.1%}",
            "showlegend": True,
        }
        for (model, values), ink in zip(shares.items(), itertools.cycle(SERIES), strict=False)
    ]
    if any(value and value > 0.5 for values in shares.values() for value in values):  # else it would flatten the bars
        traces.append(line("nothing moves", [1, 1], [-0.5, len(names) - 0.5], "grey", "dot"))
    x = axis("error over the real step") | {"tickformat": "~%", "rangemode": "tozero"}
    y, height = axis("coordinate"), 320
    if len(names) <= LABELLED:
        y, height = axis() | {"tickvals": places, "ticktext": labels}, max(height, 90 + 18 * len(names))
    plot = chart(traces, x, y | {"showgrid": False, "range": [len(names) - 0.5, -0.5], "ticklabelstandoff": 4}, height)
    caption = "Shorter is better, and 100% is no better than assuming that nothing moves. It does not depend on units."
    return Figure("error-shares", f"Error by coordinate: {split}", caption, plot, half=True)
