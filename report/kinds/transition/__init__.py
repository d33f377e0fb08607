"""Transition GANs on the route task."""

from collections.abc import Sequence
from functools import partial

from report.kinds.transition.compare import compare
from report.kinds.transition.inspect import inspect
from report.kinds.transition.leaderboard import rank
from report.kinds.transition.overview import overview
from report.kinds.transition.run import TransitionRun, read_run
from report.page import Chapter, Page
from report.sources import Source


def read(source: Source) -> TransitionRun | None:
    run = read_run(source)
    return run if run and run.summary.benchmark.scenes else None


def chapters(subjects: Sequence[TransitionRun], samples: int | None) -> list[Chapter]:
    board = rank(subjects)
    pages = [
        Page("overview", "Overview", partial(overview, board, samples)),
        Page("inspect", "Inspect", partial(inspect, board.runs, samples)),
        Page("compare", "Compare", partial(compare, board)),
    ]
    return [Chapter("Transition GAN: routes", pages, [run.key for run in board.runs], board.tables)]
