"""How large the next-state errors are, beside those of predicting that nothing moves."""

import math
from collections.abc import Mapping

import numpy as np

from report.figures.chart import axis, chart, line
from report.figures.curves import lines
from report.page import Figure


def error_sizes(quantiles: Mapping[str, np.ndarray], nothing_moves: np.ndarray, split: str) -> Figure:
    """Each array holds evenly spaced quantiles, from the least error to the largest."""
    shares = np.linspace(0, 1, len(nothing_moves))[1:].round(4).tolist()  # the least is an outlier on a log axis
    traces = lines({name: (sizes[1:].tolist(), shares) for name, sizes in quantiles.items()})
    traces.append(line("nothing moves", nothing_moves[1:], shares, "grey", "dot"))
    positive = all(sizes[1] > 0 for sizes in (*quantiles.values(), nothing_moves))
    x = axis("next-state error")
    if positive:
        decades = np.ptp(np.log10([sizes[1:] for sizes in (*quantiles.values(), nothing_moves)]))
        ticks = "D2" if decades < 2.5 else math.ceil(decades / 6)
        x |= {"type": "log", "dtick": ticks, "minorloglabels": "complete", "tickformat": "~g"}
    y = axis("rows with a smaller error") | {"tickformat": ".0%", "range": [0, 1.03]}
    caption = "Further left is better. A long reach to the right at the top means rare, large errors."
    return Figure("error-sizes", f"Sizes of the errors: {split}", caption, chart(traces, x, y), half=True)
