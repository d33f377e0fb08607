"""The route panels at a selection: the toy plot and the Inspect page are two uses of them."""

from collections.abc import Sequence
from dataclasses import dataclass

from report.expressions import ALL, Json, load, named, pick, rows, span, text
from report.figures.chart import by_screen, key, literal
from report.figures.transitions import Frame, Panel, Strip, Track, legend, transitions
from report.kinds.transition.run import SPLITS, TransitionRun
from report.page import Control

THIRD = {"composition": "Composed", "prediction": "Predicted"}
TITLES = {
    "real": "Real",
    "sampling": "Sampled: z → G1, G2, G3",
    "composition": "Composed: sample → E → G3",
    "prediction": "Predicted: real input → E → G3",
}
CAPTION = (
    "Each transition is a state, an arrow to state + action, and a next state. Where the three disagree, a red "
    "connector joins the arrow's tip to the next state; real transitions have none. Samples at different times are "
    "unrelated draws, not a trajectory. The figures above each panel cover all samples, shown or not."
)


@dataclass(frozen=True)
class Selection:
    """Each is a constant or a control's value."""

    scene: Json
    preference: Json
    time: Json
    third: Json
    view: Json
    samples: Json
    overlay: Json  # "on" or "off"


def run_control(runs: Sequence[TransitionRun]) -> Control:
    """It opens on the reader's own best run, if they have one."""
    own = next((run for run in runs if not run.folder.is_sample), runs[0])
    labels = {
        run.key: run.name + " (sample)" * (run.folder.is_sample and not run.name.endswith("(sample)")) for run in runs
    }
    return Control("run", "Run", labels, own.key, keeps_zoom=True)


def scene_labels(run: TransitionRun) -> dict[str, str]:
    scenes = run.summary.benchmark.scenes
    return {
        f"{split}-{i}": f"{split} {i}: {scene.kind}".removesuffix(": train")
        for split in SPLITS
        for i, scene in enumerate(scenes[split])
    }


def class_control(run: TransitionRun) -> Control:
    shares = enumerate(run.summary.benchmark.upper_share)
    return Control("class", "Class", {str(c): f"{c}: {share:.0%} upper" for c, share in shares}, widget="buttons")


def time_labels(run: TransitionRun) -> dict[str, str]:
    return {str(index): str(tick) for index, tick in enumerate(run.summary.benchmark.ticks)} | {ALL: "All"}


def route_plot(
    runs: Sequence[TransitionRun], chosen: Sequence[Json], at: Selection, heights: tuple[int, int, int]
) -> tuple[Json, dict[str, Json]]:
    """A strip for each chosen run, and the values that the plot names."""
    scenes = [load(run, at.scene) for run in chosen]
    values: dict[str, Json] = {"names": {run.key: literal(run.name) for run in runs}}
    strips = []
    for number, (run, scene) in enumerate(zip(chosen, scenes, strict=True)):
        tables = {path: scene["cells"][path] for path in ("real", "sampling")}
        tables |= {"third": scene["cells"][at.third], "starts": scene["starts"][at.third]}
        values |= {f"{name}{number}": rows(table[at.preference], at.time, at.samples) for name, table in tables.items()}
        values[f"overlay{number}"] = rows(
            tables["real"][at.preference], at.time, pick(at.overlay, {"on": at.samples, "off": 0})
        )
        scores, grey = scene["scores"][at.preference][at.time], _tracks(f"overlay{number}")
        panels = [
            Panel(TITLES["real"], scores["real"], *_tracks(f"real{number}")),
            Panel(TITLES["sampling"], scores["sampling"], *_tracks(f"sampling{number}"), grey),
            Panel(pick(at.third, TITLES), scores[at.third], *_tracks(f"starts{number}", f"third{number}"), grey),
        ]
        encoded = any(run.inference for run in runs)
        strips.append(Strip(_heading(runs[0], named("names")[run], at), panels if encoded else panels[:2]))

    views = [scene["ranges"][at.samples][at.preference][at.time][at.view] for scene in scenes]
    x, y = (span(*(view[axis] for view in views)) for axis in (0, 1))
    overlay = key("real, overlaid", "grey", "circle") | {"showlegend": pick(at.overlay, {"on": True, "off": False})}
    keys = [*legend("action", "next state", "consistency error"), key("obstacle", "line", "circle", 14), overlay]
    frame = Frame(
        ("x", "y"), (x, y), "x", (x, x), keys, ("action", "next state", "error"), circle=scenes[0]["obstacle"]
    )
    return transitions(strips, frame, heights), values


def _tracks(starts: str, errors: str = "") -> tuple[Track, Track]:
    x, y = (Track(named(starts)[axis], named(starts)[f"d{axis}"], named(errors or starts)[f"e{axis}"]) for axis in "xy")
    return x, y


def _heading(run: TransitionRun, name: Json, at: Selection) -> Json:
    scenes = run.summary.benchmark.scenes
    places = {
        f"{split}-{i}": f"{split} split, scene {i} ({literal(scene.kind)})".removesuffix(" (train)")
        for split in SPLITS
        for i, scene in enumerate(scenes[split])
    }
    times = {value: "all five times" if value == ALL else f"tick {label}" for value, label in time_labels(run).items()}
    gap = by_screen(" · ", "<br>", " · ")
    return text(
        "<b>", name, "</b>", gap, pick(at.scene, places), gap, "class ", at.preference, " · ", pick(at.time, times)
    )
