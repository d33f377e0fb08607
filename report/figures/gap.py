"""How far each run is from the floor, on each kind of scene."""

from collections.abc import Sequence

from report.expressions import Json
from report.figures.chart import axis, chart, literal
from report.kinds.transition.run import TransitionRun
from report.page import Figure
from report.theme import colour

MARKS = {"interpolation": ("blue", "square"), "extrapolation": ("orange", "diamond"), "train": ("green", "x-thin")}


def gap(runs: Sequence[TransitionRun]) -> Figure:
    sw1 = {
        run.name: {kind: found.sw1 for split in run.summary.sampling.values() for kind, found in split.kinds.items()}
        for run in runs
    }
    floor = runs[0].test.overall.floor
    names, places = [literal(name) for name in sw1], list(range(len(sw1)))
    traces: list[Json] = [
        {
            "name": f"{kind} scenes",
            "x": [kinds[kind] for kinds in sw1.values()],
            "y": places,
            "text": names,
            "mode": "markers",
            "marker": {"color": colour(ink), "symbol": symbol, "size": 10, "line": {"color": colour(ink), "width": 2}},
            "hovertemplate": f"%{{text}}<br>{kind}: %{{x:.4f}}<extra></extra>",
        }
        for kind, (ink, symbol) in MARKS.items()
    ]
    ends, dashes = [len(names) - 0.5, -0.5], {"color": colour("muted"), "width": 1.5, "dash": "dot"}
    traces.append(
        {"name": "floor", "x": [floor, floor], "y": ends, "mode": "lines", "line": dashes, "hoverinfo": "name+x"}
    )
    x = axis("joint SW1 (lower is better)") | {"rangemode": "tozero"}
    y = axis() | {"tickvals": places, "ticktext": names, "range": ends, "fixedrange": True}
    caption = "The floor is what a perfect sampler scores on the test scenes: the distance between two real draws."
    return Figure(
        "gap", "Distance from the real transitions", caption, chart(traces, x, y, min(130 + 26 * len(names), 900))
    )
