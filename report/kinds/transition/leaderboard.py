"""Which runs can be compared, and their order."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from report.kinds.transition.measures import COVERAGE, NEXT_ERROR, RESIDUAL, RUN, SW1, like
from report.kinds.transition.run import TransitionRun
from report.page import Cell, Measure, Row, Table

GENERATOR_PARAMETERS, TOLERANCE = 65_286, 0.05
NOISE = 0.005  # a smaller difference in SW1 also arises between two seeds or implementations


@dataclass(frozen=True)
class Board:
    ranked: Sequence[TransitionRun]  # by test joint SW1
    apart: Sequence[tuple[TransitionRun, str]]  # with the reason

    @property
    def runs(self) -> list[TransitionRun]:
        return [*self.ranked, *(run for run, _ in self.apart)]

    def tables(self) -> list[Table]:
        columns = (Measure("Rank", "d"), RUN, SW1, COVERAGE, RESIDUAL, *BUDGET)
        rows = [[place, *_figures(run), *budget(run)] for place, run in enumerate(self.ranked, 1)]
        floor = [[None, "floor", run.test.overall.floor, *[None] * (len(columns) - 3)] for run in self.ranked[:1]]
        caption = "Ranked by joint SW1 on the test scenes."
        tables = [Table("leaderboard", "Leaderboard", columns, rows, floor, caption)] if rows else []
        if self.apart:
            apart = [[*_figures(run), reason] for run, reason in self.apart]
            plain = (Measure(measure.title, measure.format) for measure in (SW1, COVERAGE, RESIDUAL))
            tables.append(Table("not-comparable", "Not comparable", (RUN, *plain, Measure("Reason")), apart))
        return tables


BUDGET = (
    Measure("Cohort", meaning="paired runs have an encoder, and so supervision and capacity that the others lack."),
    Measure("G", ",", meaning="parameters of the generators, as E is of the encoder and D of the critics."),
    Measure("E", ","),
    Measure("D", ","),
    Measure("Updates", ","),
    Measure("Minutes", ".1f", meaning="describes a run and compares nothing."),
    Measure("Hash"),
)


def rank(runs: Sequence[TransitionRun]) -> Board:
    """The references that most finished runs share are the standard."""
    ordered = sorted(runs, key=lambda run: run.test.overall.sw1)
    finished = Counter(run.summary.benchmark.hash for run in runs if run.folder.status == "complete")
    sizes = {run.summary.benchmark.hash: run.test.overall.floor for run in runs}
    standard = max(finished, key=lambda found: (finished[found], -sizes[found]), default=None)
    reasons = [(run, _objection(run, standard)) for run in ordered]
    return Board([run for run, reason in reasons if not reason], [(run, reason) for run, reason in reasons if reason])


def _objection(run: TransitionRun, standard: str | None) -> str:
    size = run.summary.generator_parameters
    if run.folder.status != "complete":
        return f"it is {run.folder.status}, not complete"
    if run.summary.benchmark.hash != standard:
        return "it was scored on other references, or with another scaler"
    if abs(size / GENERATOR_PARAMETERS - 1) > TOLERANCE:
        return f"G has {size:,} parameters, not within {TOLERANCE:.0%} of {GENERATOR_PARAMETERS:,}"
    return ""


def run_cell(run: TransitionRun) -> Cell:
    return Cell(run.name, ", ".join(run.remarks))


def _figures(run: TransitionRun) -> Row:
    test = run.test.overall
    return [run_cell(run), test.sw1, test.coverage, test.residual]


def budget(run: TransitionRun) -> Row:
    summary, encoder = run.summary, run.summary.networks.get("E")
    sizes = summary.generator_parameters, encoder.parameters if encoder else None, summary.critic_parameters
    return ["paired" if encoder else "unpaired", *sizes, summary.updates, summary.seconds / 60, run.source.pin]


def headline(runs: Sequence[TransitionRun]) -> Table:
    columns = (
        RUN,
        SW1,
        like(SW1, "Interpolation", "SW1 on new scenes between the training scenes."),
        like(SW1, "Extrapolation", "on a scene beyond them."),
        COVERAGE,
        RESIDUAL,
        NEXT_ERROR,
    )
    rows: list[Row] = []
    for run in runs:
        test = run.test
        error = run.inference.splits["test"].prediction.overall.next_error if run.inference else None
        kinds = (test.kinds[kind].sw1 for kind in ("interpolation", "extrapolation"))
        rows.append([run_cell(run), test.overall.sw1, *kinds, test.overall.coverage, test.overall.residual, error])
    test = runs[0].test
    floors = test.overall.floor, test.kinds["interpolation"].floor, test.kinds["extrapolation"].floor
    return Table(
        "headline", "On the test scenes", columns, rows, [["floor: real against real", *floors, None, 0.0, None]]
    )
