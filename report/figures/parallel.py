"""Parallel coordinates, from plain lines: Plotly's own need WebGL. The axes run across, so that names fit a phone."""

from collections.abc import Mapping, Sequence

from report.expressions import Json
from report.figures.chart import axis, chart, literal
from report.figures.scales import Scale
from report.figures.trials import FORMATS, TITLES, Study
from report.page import Figure
from report.scores.search_summary import Parameter, Trial
from report.theme import colour


def parallel(study: Study, scales: Mapping[str, Scale]) -> Figure:
    ranked = sorted(study.complete, key=study.value, reverse=True)
    low, high = study.value(ranked[-1]), study.value(ranked[0])
    score = Scale(Parameter(low=low if low < high else high - 0.01, high=high))

    def lines(name: str, trials: Sequence[Trial], ink: str, width: float, opacity: float) -> Json:
        """One trace for them all, since a trace each would crawl with a thousand trials."""
        places = [[score.share(study.value(t)), *(s.share(t.params.get(n)) for n, s in scales.items())] for t in trials]
        return {
            "name": name,
            "x": [x for row in places for x in (*row, None)],
            "y": [*range(len(scales) + 1), None] * len(trials),
            "mode": "lines",
            "line": {"color": colour(ink), "width": width},
            "opacity": opacity,
            "hoverinfo": "skip",
        }

    top, faint = max(len(ranked) // 4, 1), min(1, max((40 / len(ranked)) ** 0.5, 0.2))
    groups = [
        ("the rest", ranked[top:], "grey", 1, 0.6 * faint),
        ("best quarter", ranked[:top], "blue", 1.3, 0.75 * faint),
        ("recipe", [trial for trial in ranked if trial.recipe and trial is not study.best], "orange", 2.5, 1),
        ("best", [trial for trial in ranked if trial is study.best], "green", 2.5, 1),
    ]
    ends = {value: format(value, FORMATS[study.objective]) for value in (score.parameter.low, high)}
    rows = [(score, ends), *((scale, scale.ticks) for scale in scales.values())]
    labels = [
        {"text": label, "x": scale.share(value), "y": row, "yshift": 9, "showarrow": False, "borderpad": 0}
        | {"font": {"size": 10, "color": colour("muted")}, "bgcolor": colour("surface")}
        for row, (scale, ticks) in enumerate(rows)
        for value, label in ticks.items()
    ]
    names = [TITLES[study.objective], *map(literal, scales)]
    x = axis() | {"range": [-0.09, 1.09], "visible": False, "fixedrange": True}
    y = axis() | {"tickvals": list(range(len(names))), "ticktext": names, "range": [len(names) - 0.8, -0.5]}
    y |= {"gridcolor": colour("grey"), "fixedrange": True, "showline": False, "ticklabelstandoff": 6}
    plot = chart([lines(*group) for group in groups if group[1]], x, y, 60 + 42 * len(names))
    plot["layout"]["annotations"] = labels
    caption = (
        "A line is a complete trial, from its score down through its settings. Look for where the blue lines gather."
    )
    return Figure("parallel", "Parallel coordinates", caption, plot)
