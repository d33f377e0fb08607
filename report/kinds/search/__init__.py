"""Searches for a loop detector's settings: one chapter for a study, and one for its best trial."""

from collections.abc import Sequence
from functools import partial

from report.kinds import detector
from report.kinds.search.pages import outcome, parameters, trial_list
from report.kinds.search.run import SearchRun, read_run
from report.kinds.search.tables import standings
from report.page import Chapter, Page
from report.sources import Source


def read(source: Source) -> SearchRun | None:
    return read_run(source)


def chapters(subjects: Sequence[SearchRun], samples: int | None) -> list[Chapter]:
    found = []
    for run in subjects:
        key, name = run.source.key, run.source.name
        pages = [
            Page(f"{key}-outcome", "Outcome", partial(outcome, run)),
            Page(f"{key}-parameters", "Parameters", partial(parameters, run)),
            Page(f"{key}-trials", "Trials", partial(trial_list, run)),
        ]
        found.append(Chapter(f"Search: {name}", pages, [key], partial(standings, run)))
        if run.detector and run.summary.saved:
            found.append(Chapter(f"Trial {run.summary.saved.number} of {name}", detector.pages(run.detector), [key]))
    return found
