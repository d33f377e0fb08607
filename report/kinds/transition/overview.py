"""The Overview page: the finding, the headline figures, the toy plot, the architecture and the limits."""

from report.expressions import ALL, pick
from report.kinds.transition.architecture import architectures
from report.kinds.transition.finding import cautions, finding, limits, method
from report.kinds.transition.leaderboard import Board, headline
from report.kinds.transition.measures import COVERAGE, NEXT_ERROR, RESIDUAL, SW1
from report.kinds.transition.panels import Selection, class_control, route_plot, run_control, scene_labels, time_labels
from report.kinds.transition.run import TransitionRun
from report.kinds.transition.scenes import carried, scene_parts
from report.page import Bullets, Control, Controls, Figure, Section, Stat, Stats, Text

HEADLINE_RUNS = 6
CAPTION = (
    "A point passes the obstacle above or below. A good model matches the real panel, and shows no red: red joins "
    "state + action to the model's next state."
)


def overview(board: Board, samples: int | None) -> list[Section]:
    runs = board.runs
    run, preference = run_control(runs), class_control(runs[0])
    scene, ticks = Control("scene", "Scene", scene_labels(runs[0])), time_labels(runs[0])
    time = Control("time", "Up close: the upper route at tick", {ALL: ""} | ticks | {ALL: "Off"}, widget="buttons")
    view = pick(time.value, dict.fromkeys(ticks, "upper") | {ALL: "scene"})
    at = Selection(
        scene.value, preference.value, time.value, "composition", view, min(64, carried(runs, samples)), "off"
    )
    plot, values = route_plot(runs, [run.value], at, (300, 240, 190))
    toy = Figure(
        "toy", "Real and generated transitions", CAPTION, plot, values, scene_parts(runs, samples), files=("png", "pdf")
    )

    verdict, table = Text(finding(board), "finding"), headline((board.ranked or runs)[:HEADLINE_RUNS])
    notices = [Text(caution, "notice") for caution in cautions(runs)]
    description, bounds = Text(method(runs)), Bullets(limits(runs))
    return [
        Section(
            "",
            [
                verdict,
                *notices,
                _stats(runs[0], named=len(runs) > 1),
                Controls([run, scene, preference, time]),
                toy,
                table,
            ],
        ),
        Section("Architecture", [architectures(runs, run)], appendix=True),
        Section(
            "Description and limits",
            [description, bounds],
            appendix=True,
            copy=[description, verdict, *notices, table, bounds],
        ),
    ]


def _stats(run: TransitionRun, named: bool) -> Stats:
    test = run.test.overall
    stats = [
        Stat(SW1, test.sw1, f"distance to the real transitions; the floor is {test.floor:.4f}"),
        Stat(COVERAGE, test.coverage, "of real transitions have a generated one nearby"),
        Stat(RESIDUAL, test.residual or 0, "mean red connector; real transitions have 0"),
    ]
    if run.inference:
        prediction = run.inference.splits["test"].prediction.overall
        stats.append(
            Stat(
                NEXT_ERROR,
                prediction.next_error,
                f"from real input; a real step is {prediction.nothing_moves:.4f} long",
            )
        )
    return Stats(stats, f"{run.name}, on the test scenes" * named)
