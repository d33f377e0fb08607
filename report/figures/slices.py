"""The objective against each parameter, one small panel each."""

import math
from collections.abc import Mapping

from report.expressions import Json
from report.figures.chart import axis, by_screen, layout, literal
from report.figures.scales import Scale
from report.figures.trials import FORMATS, TITLES, Study, tick_format
from report.page import Figure
from report.scores.search_summary import Trial

MOST = 200  # trials; each is a DOM node in every panel
COLUMNS, ROW_HEIGHTS = (5, 2, 5), (230, 170, 180)  # wide, narrow, paper
LABELS = 62  # pixels under each panel


def slices(study: Study, scales: Mapping[str, Scale]) -> Figure:
    scored = study.scored
    stride = math.ceil(len(scored) / MOST)
    shown = [t for i, t in enumerate(scored) if i % stride == 0 or t.recipe or t is study.best]
    heights = [math.ceil(len(scales) / n) * height for n, height in zip(COLUMNS, ROW_HEIGHTS, strict=True)]
    traces: list[Json] = []
    frame = layout(by_screen(*heights))
    for index, (name, scale) in enumerate(scales.items()):
        n = str(index + 1) if index else ""
        cells = [_cell(index, len(scales), *shape) for shape in zip(COLUMNS, ROW_HEIGHTS, strict=True)]
        first = [index % columns == 0 for columns in COLUMNS]
        frame[f"xaxis{n}"] = _axis(name, scale) | {"anchor": f"y{n}", "domain": by_screen(*(x for x, _ in cells))}
        y = axis(by_screen(*(TITLES[study.objective] * left for left in first))) | tick_format(study.objective)
        y |= {"anchor": f"x{n}", "domain": by_screen(*(y for _, y in cells)), "showticklabels": by_screen(*first)}
        frame[f"yaxis{n}"] = y | ({"matches": "y"} if index else {})
        traces += [
            t | {"xaxis": f"x{n}", "yaxis": f"y{n}", "showlegend": not index} for t in _marks(study, shown, name, scale)
        ]
    caption = (
        "Every parameter varies at once, so a trend here is no proof of a cause. Zoom in one panel, and all follow."
    )
    caption += f" One trial in {stride} is drawn." * (stride > 1)
    return Figure("slices", "One parameter at a time", caption, {"data": traces, "layout": frame})


def _marks(study: Study, trials: list[Trial], name: str, scale: Scale) -> list[Json]:
    def at(trial: Trial) -> tuple[Json, Json]:
        value = trial.params[name]
        return scale.share(value) if scale.parameter.choices else float(f"{value:.4g}"), study.value(trial)

    drawable = [trial for trial in trials if scale.share(trial.params.get(name)) is not None]
    return study.marks(drawable, at, f"{literal(name)} %{{x}}<br>%{{y:{FORMATS[study.objective]}}}")


def _axis(name: str, scale: Scale) -> Json:
    parameter, ticks = scale.parameter, scale.ticks
    titled = axis(literal(name)) | {"ticktext": list(ticks.values()), "tickangle": 0}
    if parameter.choices:
        return titled | {"tickvals": [scale.share(value) for value in ticks], "range": [-0.2, 1.2]}
    low, high = (math.log10(end) if parameter.log else end for end in (parameter.low, parameter.high))
    ends = [low - 0.08 * (high - low), high + 0.08 * (high - low)]
    return titled | {"tickvals": list(ticks), "type": "log" if parameter.log else "linear", "range": ends}


def _cell(index: int, count: int, columns: int, height: int) -> tuple[list[float], list[float]]:
    """A panel's part of the width and of the height."""
    rows, (row, column), gap = math.ceil(count / columns), divmod(index, columns), LABELS / height
    wide, tall = columns - 0.1, rows - gap
    return [column / wide, min((column + 0.9) / wide, 1)], [max(1 - (row + 1 - gap) / tall, 0), 1 - row / tall]
