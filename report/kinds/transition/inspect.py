"""The Inspect page: any context of any run, and a map of where the errors are."""

from collections.abc import Sequence
from functools import partial

from report.expressions import pick
from report.kinds.transition.measures import COVERAGE, NEXT_ERROR, RESIDUAL, SW1
from report.kinds.transition.panels import (
    CAPTION,
    THIRD,
    Selection,
    class_control,
    route_plot,
    run_control,
    scene_labels,
    time_labels,
)
from report.kinds.transition.run import SPLITS, TransitionRun
from report.kinds.transition.scenes import CLASSES, TIMES, VIEWS, carried, sample_counts, scene_parts
from report.page import Cell, Control, Controls, Figure, Measure, Row, Section, Static, Still, Switch, Table, Text

NOBODY = "-"
MAPPED = {"sw1": SW1, "coverage": COVERAGE, "residual": RESIDUAL, "next_error": NEXT_ERROR}


def sample_control(most: int) -> Control:
    options = {str(count): str(count) for count in sample_counts(most)}
    return Control("samples", "Samples shown", options, str(min(128, most)), keeps_zoom=True)


def beside_control(first: Control) -> Control:
    return Control(
        "beside", "Beside", {NOBODY: "nothing", **(first.options if first.has_choice else {})}, keeps_zoom=True
    )


def overlay_control() -> Control:
    return Control("overlay", "Real overlay", {"off": "Off", "on": "On"}, widget="buttons", keeps_zoom=True)


def inspect(runs: Sequence[TransitionRun], samples: int | None) -> list[Section]:
    run, scenes, encoded = run_control(runs), scene_labels(runs[0]), any(run.inference for run in runs)
    beside = beside_control(run)
    split = Control(
        "split",
        "Split",
        {s: s.title() for s in SPLITS},
        widget="buttons",
        also_sets={s: {"scene": f"{s}-0"} for s in SPLITS},
    )
    scene = Control("scene", "Scene", scenes, also_sets={value: {"split": value.split("-")[0]} for value in scenes})
    preference = class_control(runs[0])
    time = Control("time", "Time (tick)", time_labels(runs[0]), "1", "buttons")
    third = Control(
        "third", "Third panel", THIRD if encoded else {"composition": ""}, widget="buttons", keeps_zoom=True
    )
    view = Control("view", "View", VIEWS, "upper", "buttons")
    count = sample_control(carried(runs, samples))
    overlay = overlay_control()

    at = Selection(*(control.value for control in (scene, preference, time, third, view, count, overlay)))
    one, _ = route_plot(runs, [run.value], at, (400, 280, 250))
    two, values = route_plot(runs, [run.value, beside.value], at, (290, 280, 215))
    plot = pick(pick(beside.value, {value: int(value != NOBODY) for value in beside.options}), [one, two])
    stills = [
        Still(
            {"scene": next(value for value, label in scenes.items() if kind in label)},
            f"Up close: {kind}, the upper route",
        )
        for kind in ("interpolation", "extrapolation")
    ]
    figure = Figure("panels", "Transitions on matched axes", CAPTION, plot, values, scene_parts(runs, samples), stills)

    mapped = {name: measure.title for name, measure in MAPPED.items() if encoded or measure is not NEXT_ERROR}
    error = Control("error", "Error", mapped, widget="buttons", keeps_zoom=True)
    heat = Switch("map", (run, error), partial(_heat_map, {run.key: run for run in runs}))
    controls = Controls([run, beside, split, scene, preference, time, third, view, count, overlay])
    return [Section("", [controls, figure]), Section("Where the errors are", [Controls([error]), heat])]


def _heat_map(runs: dict[str, TransitionRun], key: str, name: str) -> list[Static]:
    run, measure = runs[key], MAPPED[name]
    if measure is not NEXT_ERROR:
        values = {
            split: [getattr(context, name) for context in run.summary.sampling[split].contexts] for split in SPLITS
        }
    elif run.inference:
        values = {
            split: [context.next_error for context in run.inference.splits[split].prediction.contexts]
            for split in SPLITS
        }
    else:
        return [Text(f"{run.name} has no encoder, so it predicts nothing.", "notice")]
    worst = max(max(found) for found in values.values()) or 1
    contexts = [(c, time) for c in range(CLASSES) for time in range(TIMES)]
    rows: list[Row] = []
    for scene, label in scene_labels(run).items():
        split, index = scene.split("-")
        cells = []
        for (c, time), value in zip(contexts, values[split][int(index) * len(contexts) :], strict=False):
            opens = {"split": split, "scene": scene, "class": str(c), "time": str(time)}
            cells.append(Cell(value, shade=1 - value if measure is COVERAGE else value / worst, opens=opens))
        rows.append([label, *cells])
    form, ticks = ".0%" if measure is COVERAGE else ".3f", run.summary.benchmark.ticks
    columns = [Measure("Scene"), *(Measure(f"class\u00a0{c} tick\u00a0{ticks[time]}", form) for c, time in contexts)]
    caption = f"{measure.title}: {measure.meaning} Redder is worse. On screen, a click opens the context."
    return [
        Table(
            "contexts", f"{measure.title} of each context, {run.name}", columns, rows, caption=caption, sortable=False
        )
    ]
