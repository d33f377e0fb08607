"""How the encoder spreads its inputs over the prior's centres."""

from collections.abc import Mapping

import numpy as np

from report.figures.chart import axis, chart
from report.figures.curves import lines
from report.page import Figure


def routing(counts: Mapping[str, Mapping[int, int]]) -> Figure:
    """`counts` are rows by centre, for each run name."""
    shares = {}
    for name, rows in counts.items():
        busiest = np.sort(list(rows.values()))[::-1]
        shares[name] = list(range(1, len(busiest) + 1)), (busiest.cumsum() / busiest.sum()).round(4).tolist()
    traces = [trace | {"mode": "lines+markers", "marker": {"size": 5}} for trace in lines(shares)]
    most = max(len(rows) for rows in counts.values())
    x = axis("number of centres, busiest first") | (
        {"type": "log", "dtick": "D2", "minorloglabels": "complete"} if most > 16 else {"dtick": 1}
    )
    y = axis("share of real test inputs") | {"tickformat": ".0%", "range": [0, 1.05]}
    caption = "A line that reaches the top early means that the encoder sends nearly every input to a few centres."
    return Figure("routing", "Centres that carry the inputs", caption, chart(traces, x, y, 270))
