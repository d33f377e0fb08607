"""Two chosen coordinates of any transitions. A part holds one coordinate: `[split][panel][rows]` is a table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from report.expressions import Json, Packed, Parts, load, named, pick, rows, span, text
from report.figures.chart import by_screen, key, literal
from report.figures.transitions import Frame, Panel, Strip, Track, legend, transitions
from report.kinds.dynamics.digest import DRAWN, EVERY, WORST, Group, Marks
from report.kinds.dynamics.leaderboard import standings
from report.kinds.dynamics.model import Model
from report.kinds.dynamics.study import Study
from report.kinds.transition.measures import scores_line
from report.page import Control

TITLES = {"real": "Real", "prediction": "Predicted", "sampling": "Sampled"}
SAMPLE, ALL_WORST, ROW_NUMBER = "sample", "worst", "row number"


@dataclass(frozen=True)
class Selection:
    """Each is a constant or a control's value."""

    split: Json
    group: Json
    show: Json  # SAMPLE, ALL_WORST, or a place in the list of the worst
    x: Json
    y: Json
    origin: Json  # the column that transitions are drawn from: "start" or "zero"
    aspect: Json  # "equal" or "fill"
    samples: Json
    overlay: Json  # "on" or "off"


def model_control(study: Study) -> Control:
    names = {model.key: model.name for model in study.models}
    return Control("model", "Model", names, standings(study).leader[0].key, keeps_zoom=True)


def coordinate_controls(study: Study) -> tuple[Control, Control]:
    options = {str(index): name for index, name in enumerate((*study.names, ROW_NUMBER))}
    return Control("x", "Across", options), Control("y", "Up", options, "1")


def origin_control(study: Study) -> Control:
    options = {"start": "Their states", "zero": "Zero: steps alone"}
    return Control("origin", "Arrows start at", options, "zero" if study.short_steps else "start", "buttons")


def group_labels(study: Study) -> dict[str, str]:
    return {str(index): label or "all groups" for index, label in enumerate(study.groups)}


def reading(study: Study) -> str:
    if study.displacement:
        return (
            "The real rows satisfy next = state + action, so the action is read as a displacement: the arrow is the "
            "action, and a red connector joins its tip to the model's next state."
        )
    said = {
        "prediction": " A red connector joins the real next state to the predicted one.",
        "sampling": " A sample has no real next state, so it shows its own step and no red.",
    }
    return "The action is not a displacement, so the arrow shows the real step." + "".join(
        said.get(name, "") for name in _panels(study)
    )


def _panels(study: Study) -> list[str]:
    found = {name for model in study.models for split in model.digest.splits.values() for name in split.worst}
    return [name for name in TITLES if name in found]


def plot(
    study: Study, chosen: Sequence[Json], at: Selection, heights: tuple[int, int, int]
) -> tuple[Json, dict[str, Json]]:
    """A strip for each chosen model, and the values that the plot names."""
    shown = _panels(study)
    places = {str(place): place for place in range(WORST)}
    which = pick(at.show, {SAMPLE: at.group, ALL_WORST: ALL_WORST} | dict.fromkeys(places, ALL_WORST))
    counts = {SAMPLE: at.samples, ALL_WORST: WORST} | dict.fromkeys(places, 1)
    values: dict[str, Json] = {
        "which": which,
        "skip": pick(at.show, {SAMPLE: 0, ALL_WORST: 0} | places),
        "limit": pick(at.show, counts),
        "names": {model.key: literal(model.name) for model in study.models},
        "coordinates": pick(
            at.origin,
            {
                origin: [*(prefix + literal(name) for name in study.names), ROW_NUMBER]
                for origin, prefix in (("start", ""), ("zero", "step in "))
            },
        ),
    }

    def track(name: str, table: Json) -> Track:
        values[name] = table
        return Track(named(name)[at.origin], named(name)["step"], named(name)["error"])

    strips: list[Strip] = []
    extents: dict[str, list[Json]] = {"x": [], "y": []}
    for number, model in enumerate(chosen):
        tables = {axis: load(model, index)[at.split] for axis, index in (("x", at.x), ("y", at.y))}
        count = pick(at.overlay, {"on": DRAWN, "off": 0})
        x, y = (
            track(f"overlay-{axis}{number}", rows(table["real"], at.group, count)) for axis, table in tables.items()
        )
        grey, panels, words = (x, y), [], load(model, "words")[at.split]
        for name in shown:
            x, y = (
                track(f"{name}-{axis}{number}", rows(table[name], named("which"), named("limit"), named("skip")))
                for axis, table in tables.items()
            )
            labels = rows(words[name], named("which"), named("limit"), named("skip"))["labels"]
            u, v = (replace(t, start=named(f"{name}-{axis}{number}")["start"]) for axis, t in (("x", x), ("y", y)))
            panels.append(Panel(TITLES[name], words[name][named("which")]["scores"][0], x, y, grey, labels, (u, v)))
            for axis, drawn in (("x", x), ("y", y)):
                extents[axis] += [drawn.start, drawn.tip, drawn.end]
        strips.append(Strip(_heading(study, named("names")[model], at), panels))

    prefix = f"of-{len(chosen)}"
    values |= {f"{axis}-{prefix}": span(*columns, padding=0.06) for axis, columns in extents.items()}
    ranges = named(f"x-{prefix}"), named(f"y-{prefix}")
    arrow, red = ("action", "error from state + action") if study.displacement else ("step", "prediction error")
    keys = legend(arrow, "next state", red)[: 4 if study.displacement or "prediction" in shown else 3]
    keys.append(key("real, overlaid", "grey", "circle") | {"showlegend": pick(at.overlay, {"on": True, "off": False})})
    frame = Frame(
        titles=(named("coordinates")[at.x], named("coordinates")[at.y]),
        ranges=ranges,
        anchor=pick(at.aspect, {"equal": "x", "fill": False}),
        head_ranges=(ranges[0], pick(at.aspect, {"equal": ranges[0], "fill": ranges[1]})),
        legend=keys,
        words=(arrow, "next state", "error"),
        digits=".4~g",
    )
    return transitions(strips, frame, heights), values


def _heading(study: Study, name: Json, at: Selection) -> Json:
    groups = {
        value: literal(label) if value == "0" else f"group {literal(label)}"
        for value, label in group_labels(study).items()
    }
    sample = pick(at.group, groups) if len(groups) > 1 else "a random sample"
    worst = {ALL_WORST: "the worst predictions"} | {
        str(place): f"worst prediction no. {place + 1}" for place in range(WORST)
    }
    gap = by_screen(" · ", "<br>", " · ")
    return text(
        "<b>",
        name,
        "</b>",
        gap,
        pick(at.split, [literal(split) for split in study.splits]),
        gap,
        pick(at.show, {SAMPLE: sample} | worst),
    )


def parts(study: Study, samples: int | None) -> Parts:
    found: dict[str, Callable[[], Json]] = {}
    for model in study.models:
        found[f"{model.key}/words"] = partial(_tables, study, model, partial(_words, samples))
        for index in range(len(study.names) + 1):
            found[f"{model.key}/{index}"] = partial(_tables, study, model, partial(_coordinate, index, samples))
    return found


def _tables(study: Study, model: Model, table: Callable[[str, Marks | None, Group | None], Json]) -> Json:
    """Every selection has a table, empty where this model has no such rows."""
    splits = []
    for name in study.splits:
        worst = model.digest.splits[name].worst if name in model.digest.splits else {}
        groups = {str(index): model.group(name, label) for index, label in enumerate(study.groups)}
        splits.append(
            {
                panel: {
                    value: table(panel, group.marks.get(panel) if group else None, group)
                    for value, group in groups.items()
                }
                | {ALL_WORST: table(panel, worst.get(panel), None)}
                for panel in TITLES
            }
        )
    return splits


def _coordinate(index: int, samples: int | None, panel: str, marks: Marks | None, group: Group | None) -> Json:
    if not marks or not marks.labels:
        return dict.fromkeys(("start", "zero", "step", "error"), ())
    columns = {name: getattr(marks, name)[: samples if group else None, index] for name in ("start", "step", "error")}
    columns["zero"] = columns["start"] * (index == marks.start.shape[1] - 1)  # the row number stays
    return {name: Packed(column, _step(column) if group else 0) for name, column in columns.items()}


def _step(column: np.ndarray) -> float:
    """Fine enough for a small error to survive a zoom, even in a column that holds a huge one."""
    low, high = np.quantile(column, [0.25, 0.75])
    return min(np.ptp(column) / 2**16, (high - low) / 2**11)


def _words(samples: int | None, panel: str, marks: Marks | None, group: Group | None) -> Json:
    labels = marks.labels[: samples if group else None] if marks else []
    if not labels:
        scores = "none for this selection"
    elif not group:
        scores = ""
    elif panel == "prediction" and group.errors and group.nothing_moves:
        scores = f"error {group.errors.mean:.3g} · nothing moves {group.nothing_moves.mean:.3g}"
    elif panel == "sampling":
        scores = scores_line(group.match.sw1, group.match.coverage, group.match.residual) if group.match else ""
    else:
        scores = f"{group.rows:,} rows" + (f" · SW1 floor {group.match.floor:.3g}" if group.match else "")
    return {"labels": labels, "scores": [scores]}


def carried(study: Study, samples: int | None) -> int:
    """The most rows that one selection can show."""
    splits = (split for model in study.models for split in model.digest.splits.values())
    return min(max(len(split.groups[EVERY].marks["real"].labels) for split in splits), samples or DRAWN)
