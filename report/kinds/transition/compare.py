"""The Compare page: the leaderboard, and every figure behind it."""

from collections.abc import Sequence
from functools import partial
from pkgutil import resolve_name

from report.kinds.transition.encoder import encoder_sections
from report.kinds.transition.leaderboard import Board
from report.kinds.transition.measures import COVERAGE, NEXT_ERROR, PRECISION, RESIDUAL, RUN, SPREAD, SW1, like
from report.kinds.transition.run import SPLITS, TransitionRun
from report.kinds.transition.training import training_section
from report.page import Control, Controls, Measure, Row, Section, Static, Still, Switch, Table

FIGURES = [  # under the leaderboard; each is a function from the runs to a Figure
    "report.figures.gap:gap",
]
BROKEN_DOWN = {"sw1": SW1, "coverage": COVERAGE, "precision": PRECISION, "residual": RESIDUAL, "next_error": NEXT_ERROR}


def compare(board: Board) -> list[Section]:
    runs = board.runs
    encoded = any(run.inference for run in runs)
    figure = Control(
        "figure",
        "Figure",
        {name: m.title for name, m in BROKEN_DOWN.items() if encoded or m is not NEXT_ERROR},
        widget="buttons",
    )
    split = Control("split", "Split", {name: name.title() for name in SPLITS}, widget="buttons")
    breakdown = Switch(
        "breakdown", (figure,), partial(_breakdown, runs), [Still({"figure": name}) for name in ("sw1", "coverage")]
    )
    return [
        Section("", [*board.tables(), *(resolve_name(name)(runs) for name in FIGURES)]),
        Section("By class and kind of scene", [Controls([figure]), breakdown]),
        Section(
            "The sampling path in detail", [Controls([split]), Switch("sampling", (split,), partial(_sampling, runs))]
        ),
        *encoder_sections(runs, split),
        training_section("routes", runs),
    ]


def _breakdown(runs: Sequence[TransitionRun], name: str) -> list[Static]:
    measure, rows = BROKEN_DOWN[name], []
    for run in runs:
        if measure is not NEXT_ERROR:
            test, train = (run.summary.sampling[split] for split in SPLITS)
        elif run.inference:
            test, train = (run.inference.splits[split].prediction for split in SPLITS)  # type: ignore[assignment]
        else:
            continue
        found = test.overall, *test.classes, test.kinds["interpolation"], test.kinds["extrapolation"], train.overall
        rows.append([run.name, *(getattr(figures, name) for figures in found)])
    titles = "Test", "Class 0", "Class 1", "Interpolation", "Extrapolation", "Train"
    columns = (RUN, *(like(measure, title) for title in titles))
    caption = f"{measure.title}: {measure.meaning} Classes are those of the test scenes."
    return [Table(f"breakdown-{name}", measure.title, columns, rows, caption=caption)]


def _sampling(runs: Sequence[TransitionRun], split: str) -> list[Static]:
    columns = (
        RUN,
        like(SW1, "Joint SW1"),
        like(SW1, "State", "SW1 of that block alone, as for action and next state."),
        like(SW1, "Action"),
        like(SW1, "Next state"),
        PRECISION,
        SPREAD,
        like(RESIDUAL, "Residual median"),
        like(RESIDUAL, "Residual p95"),
        Measure("Upper, class\u00a00", ".1%", None, "share of samples on the upper route at the middle tick."),
        Measure("Upper, class\u00a01", ".1%"),
    )
    rows: list[Row] = []
    for run in runs:
        f = run.summary.sampling[split].overall
        figures = (
            f.sw1,
            f.sw1_state,
            f.sw1_action,
            f.sw1_next,
            f.precision,
            f.spread_ratio,
            f.residual_median,
            f.residual_p95,
        )
        rows.append([run.name, *figures, *run.summary.upper_share[split]])
    first = runs[0].summary.sampling[split].overall
    references: list[Row] = [
        ["real", first.floor, *[None] * 4, 1.0, 0.0, 0.0, *runs[0].summary.benchmark.upper_share],
        ["real, blocks shuffled", first.shuffled, *[None] * 9],
    ]
    caption = (
        "Shuffling states, actions and next states among real rows keeps each block right and breaks their relation."
    )
    return [Table(f"sampling-{split}", f"Sampling, {split} split", columns, rows, references, caption)]
