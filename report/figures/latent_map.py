"""A map of the latent space: its points on their first two principal components."""

from collections.abc import Mapping

import numpy as np

from report.expressions import Json, Packed, pick
from report.figures.chart import axis, by_screen, chart, literal
from report.page import Control, Controls, Figure
from report.theme import colour

POINTS = 1000
SCALE = [[0, colour("blue")], [0.5, colour("green")], [1, colour("orange")]]


def latent_map(xy: np.ndarray, explained: np.ndarray, labels: Mapping[str, np.ndarray]) -> tuple[Controls, Figure]:
    """xy (n, 2); the share of variance (2,) on each axis; and whole numbers (n,) to colour by, under their titles."""
    rows = np.random.default_rng(0).permutation(len(xy))[:POINTS]
    control = Control(
        "colour", "Colour by", {str(i): title for i, title in enumerate(labels)}, widget="buttons", keeps_zoom=True
    )
    title = pick(control.value, [literal(title) for title in labels])
    bar = {"title": {"text": title, "side": "right"}, "thickness": 10, "outlinewidth": 0, "len": 0.8}
    bar["x"] = by_screen(0.8, 1.02, 0.8)
    spans = [np.ptp(values[rows]) for values in labels.values()]
    bar["dtick"] = pick(control.value, [max(int(span) // 5, 1) for span in spans])
    shades = pick(control.value, [Packed(values[rows], 1) for values in labels.values()])
    trace: Json = {
        "mode": "markers",
        "x": Packed(xy[rows, 0], 1e-3),
        "y": Packed(xy[rows, 1], 1e-3),
        "marker": {"size": by_screen(7, 5, 6), "color": shades, "colorscale": SCALE, "colorbar": bar},
        "hovertemplate": "%{marker.color}<extra></extra>",
    }
    x, y = (axis(f"component {i + 1} ({share:.0%} of variance)") for i, share in enumerate(explained))
    caption = (
        f"{len(rows):,} test steps. Steps in one state should share a point. The map shows {explained.sum():.0%} of "
        "the variance, so points that are close here may be far apart on the sphere."
    )
    square = {"constrain": "domain"}
    plot = chart([trace], x | square, y | square | {"scaleanchor": "x"}, by_screen(440, 320, 330))
    return Controls([control]), Figure("map", "Map of the latent space", caption, plot)
