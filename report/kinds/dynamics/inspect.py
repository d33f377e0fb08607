"""The Inspect page: any two coordinates, any group, and the worst predictions."""

from functools import partial

import numpy as np

from report.expressions import pick
from report.kinds.dynamics import panels
from report.kinds.dynamics.digest import WORST
from report.kinds.dynamics.panels import ALL_WORST, SAMPLE, Selection
from report.kinds.dynamics.study import Study
from report.kinds.transition.inspect import NOBODY, beside_control, overlay_control, sample_control
from report.page import (
    Cell,
    Control,
    Controls,
    Figure,
    Measure,
    Row,
    Section,
    State,
    Static,
    Still,
    Switch,
    Table,
    Text,
    without_blanks,
)


def inspect(study: Study, samples: int | None) -> list[Section]:
    model, split, (x, y) = panels.model_control(study), study.split_control(), panels.coordinate_controls(study)
    groups, carried = panels.group_labels(study), panels.carried(study, samples)
    beside, count, overlay = beside_control(model), sample_control(carried), overlay_control()
    group = Control("group", "Group", groups, also_sets={value: {"show": SAMPLE} for value in groups})
    listed = max(len(split.worst["real"].labels) for model in study.models for split in model.digest.splits.values())
    worst = {ALL_WORST: f"the {listed} worst"} | {str(place): f"worst no. {place + 1}" for place in range(listed)}
    show = Control("show", "Rows", {SAMPLE: "a random sample"} | (worst if listed else {}))
    aspect = Control(
        "aspect", "Aspect", {"equal": "Equal", "fill": "Fill"}, "equal" if study.same_units else "fill", "buttons"
    )

    origin = panels.origin_control(study)
    at = Selection(*(control.value for control in (split, group, show, x, y, origin, aspect, count, overlay)))
    one, values = panels.plot(study, [model.value], at, (400, 280, 230))
    two, more = panels.plot(study, [model.value, beside.value], at, (290, 280, 190))
    plot = pick(pick(beside.value, {value: int(value != NOBODY) for value in beside.options}), [one, two])
    caption = (
        f"{panels.reading(study)} Each selection carries a random sample of at most {carried:,} rows"
        f"{f', beside the {listed} worst' * bool(listed)}. The figures above the panels do not depend on it."
    )
    leader, *others = sorted(study.models, key=lambda other: other.key != model.initial)
    stills = [Still({"beside": other.key}) for other in others[:1]]
    first = leader.digest.splits.get(study.split)
    if first and (marks := first.worst.get("prediction")) and marks.labels:
        stills.append(
            Still(_opening(ALL_WORST, np.abs(marks.error).sum(0)), f"The {len(marks.labels)} worst predictions")
        )
    figure = Figure(
        "panels",
        "Transitions on matched axes",
        caption,
        plot,
        values | more,
        panels.parts(study, samples),
        stills or [Still()],
    )
    controls = Controls([model, beside, split, group, show, x, y, origin, aspect, count, overlay])
    listing = Section("The worst predictions", [Switch("worst", (model, split), partial(_worst, study))])
    return [Section("", [controls, figure]), *[listing] * bool(listed)]


def _opening(show: str, error: np.ndarray) -> State:
    """On the two coordinates that hold most of the error (d + 1,), whose last is the row number's."""
    x, y = sorted([*np.argsort(-np.abs(error[:-1]), kind="stable"), len(error) - 1][:2])
    return {"show": show, "overlay": "on", "x": str(x), "y": str(y)}


def _worst(study: Study, key: str, index: str) -> list[Static]:
    model = next(model for model in study.models if model.key == key)
    split = model.digest.splits.get(study.splits[int(index)])
    marks = split.worst.get("prediction") if split else None
    if not (split and marks and marks.labels):
        return [Text(f"{model.name} has no predictions for this split.", "notice")]
    rows: list[Row] = []
    for place, (start, step, error) in enumerate(zip(marks.start, marks.step, marks.error, strict=True)):
        first, opens = np.abs(error[:-1]).argmax(), _opening(str(place), error)
        label = split.worst_groups[place] if split.worst_groups else None
        lengths = float(np.linalg.norm(error)), float(np.linalg.norm(step))
        rows.append(
            [place + 1, Cell(int(start[-1]), opens=opens), label, *lengths, study.names[first], float(error[first])]
        )
    columns = (
        Measure("No.", "d"),
        Measure("Row", "d", None, "its place in the file, from 0; on screen, a click opens it."),
        Measure("Group"),
        Measure("Error", "#.3g"),
        Measure("Real step", "#.3g"),
        Measure("Most wrong in"),
        Measure("By", "+#.3g", None, "predicted less real, in that coordinate."),
    )
    return [
        without_blanks(
            Table("worst", f"The {min(len(rows), WORST)} largest next-state errors of {model.name}", columns, rows)
        )
    ]
