"""Three views of one threshold on latent distance: the histograms, the confusion counts and the sweep."""

import numpy as np

from report.expressions import Json, pick, text
from report.figures.chart import axis, chart, key, layout, line
from report.page import Control, Figure
from report.scores.detector import THRESHOLDS, Pairs, sweep
from report.theme import colour

EDGES = np.linspace(0, 2, 101)  # no two points of the unit sphere are farther apart


def slider(chosen: float) -> Control:
    options = {str(index): f"{threshold:.2f}" for index, threshold in enumerate(THRESHOLDS)}
    start = str(np.abs(THRESHOLDS - chosen).argmin())
    return Control("threshold", "Threshold", options, start, widget="slider", keeps_zoom=True)


def histograms(pairs: Pairs, threshold: Control, deployed: float) -> Figure:
    traces: list[Json] = [
        {
            "type": "bar",
            "name": name,
            "x0": EDGES[1] / 2,
            "dx": EDGES[1],
            "y": np.histogram(np.clip(distances, 0, 2), EDGES)[0],
            "marker": {"color": colour(ink), "opacity": 0.75},
            "hovertemplate": f"%{{y:,}} {name} near %{{x:.2f}}<extra></extra>",
        }
        for name, distances, ink in (("NOOP pairs", pairs.noop, "blue"), ("random pairs", pairs.random, "orange"))
    ]
    traces += [key("threshold", "ink"), line("the detector's own", [None], [None], "muted", "dot")]
    tallest = max(trace["y"].max() for trace in traces[:2])
    y = axis("pairs (log scale)") | {"type": "log", "range": [-0.3, np.log10(1.5 * tallest)], "dtick": 1}
    plot = chart(traces, axis("distance in the latent space") | {"range": [0, 2]}, y, 270)
    rules = [_rule(deployed, "muted", "dot"), _rule(pick(threshold.value, THRESHOLDS), "ink")]
    plot["layout"] |= {"barmode": "overlay", "bargap": 0, "shapes": rules}
    caption = (
        "A pair left of the threshold is taken for one state. Blue to its right is missed; orange to its left is a "
        "false detection. The log scale keeps rare pairs in sight."
    )
    return Figure("distances", "How far apart the pairs lie", caption, plot)


def confusion(pairs: Pairs, threshold: Control) -> Figure:
    swept = sweep(pairs)
    hits, apart = np.rint(swept.recall * len(pairs.noop)), np.rint(swept.margin_satisfaction * len(pairs.random))
    tiles = {
        (0, 0): ("detected", hits, "ink"),
        (1, 0): ("missed", len(pairs.noop) - hits, "red"),
        (0, 1): ("falsely detected", len(pairs.random) - apart, "red"),
        (1, 1): ("kept apart", apart, "ink"),
    }
    shapes, labels = [], []
    for (x, y), (name, counts, ink) in tiles.items():
        box = {"x0": x - 0.48, "x1": x + 0.48, "y0": y - 0.47, "y1": y + 0.47}
        shapes.append(box | {"type": "rect", "fillcolor": colour("grid"), "line": {"width": 0}})
        count = pick(threshold.value, [f"{count:,.0f}" for count in counts])
        at = {"x": x, "y": y, "showarrow": False}
        labels.append(at | {"text": count, "yshift": 9, "font": {"size": 26, "color": colour(ink), "weight": 600}})
        labels.append(at | {"text": name, "yshift": -17, "font": {"color": colour("muted")}})
    bare = axis() | {"tickvals": [0, 1], "showgrid": False, "fixedrange": True, "showline": False}
    at_threshold = pick(threshold.value, dict(threshold.options))
    sides = [text("under ", at_threshold), text(at_threshold, " or more")]
    frame = layout(270) | {
        "xaxis": bare | {"ticktext": sides, "range": [-0.5, 1.5], "side": "top"},
        "yaxis": bare | {"ticktext": ["NOOP<br>pairs", "random<br>pairs"], "range": [1.5, -0.5]},
        "shapes": shapes,
        "annotations": labels,
    }
    caption = f"Of {len(pairs.noop):,} pairs of each kind, from the test episodes."
    return Figure("confusion", "Counts at the threshold", caption, {"data": [], "layout": frame}, half=True)


def sweep_curves(pairs: Pairs, threshold: Control) -> Figure:
    swept = sweep(pairs)
    precision = np.where(swept.recall + (1 - swept.margin_satisfaction) > 0, swept.precision, np.nan)
    curves = (("precision", precision, "purple", "dash"), ("recall", swept.recall, "cyan", "dot"))
    traces = [
        line(name, THRESHOLDS, values.round(4), ink, dash) | {"hovertemplate": "%{y:.3f}"}
        for name, values, ink, dash in (*curves, ("F1", swept.f1, "green", "solid"))
    ]
    plot = chart(traces, axis("threshold") | {"range": [0, 1]}, axis(), 270)
    plot["layout"] |= {"shapes": [_rule(pick(threshold.value, THRESHOLDS), "ink")], "hovermode": "x unified"}
    caption = (
        "1 − recall is the miss rate. 1 − precision is the share of detections that are wrong, not a rate per step."
    )
    return Figure("sweep", "Precision, recall and F1", caption, plot, half=True)


def _rule(x: Json, ink: str, dash: str = "solid") -> Json:
    stroke = {"color": colour(ink), "width": 2, "dash": dash}
    return {"type": "line", "yref": "paper", "x0": x, "x1": x, "y0": 0, "y1": 1, "line": stroke}
