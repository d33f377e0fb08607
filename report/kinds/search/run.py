"""A search, as its pages read it: finished trials from the log, and the rest from the summary."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from pydantic import ValidationError

from report.figures.trials import Study
from report.kinds import detector
from report.kinds.detector.run import DetectorRun
from report.runs.folder import Run
from report.runs.manifest import MANIFEST, SUMMARY
from report.scores.search_summary import BEST, SearchSummary, Trial, best_trial
from report.sources import Source


@dataclass(frozen=True, eq=False)
class SearchRun:
    source: Source
    folder: Run
    summary: SearchSummary
    detector: DetectorRun | None  # of the saved trial

    @cached_property
    def study(self) -> Study:
        trials = {}
        for trial in self.summary.unfinished:
            died = trial.state == "running" and self.folder.status != "running"
            trials[trial.number] = trial.model_copy(update={"state": "lost", "cause": "interrupted"} if died else {})
        for line in self.folder.metrics:
            with suppress(ValidationError):  # an edited log may hold anything, and the run says that it was edited
                trial = Trial.model_validate(line)
                trials[trial.number] = trial
        ordered, objective = [trials[number] for number in sorted(trials)], self.summary.objective
        return Study(ordered, objective, best_trial(ordered, objective))

    @property
    def recipe(self) -> Trial | None:
        return next((trial for trial in reversed(self.study.trials) if trial.recipe), None)


def read_run(source: Source) -> SearchRun | None:
    """None for another kind, and for a search that is only just starting."""
    if not (run := source.scored("search")):
        return None
    summary, best = run.read(SUMMARY, SearchSummary), None
    if summary.saved and run.has(f"{BEST}/{MANIFEST}"):
        run.file(f"{BEST}/{MANIFEST}")
        inner = Run.open(run.path / BEST)
        inner.check()
        name = f"trial {summary.saved.number}"
        best = detector.read(replace(source, key=f"{source.key}--{BEST}", name=name, path=inner.path, run=inner))
    return SearchRun(source, run, summary, best)
