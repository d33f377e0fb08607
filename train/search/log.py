"""Keeping a search's run folder up to date with its study, for readers that know nothing of Optuna."""

import json

import optuna

from report.runs.manifest import METRICS, SUMMARY
from report.scores.search_summary import Saved, SearchSummary, Trial, best_trial
from train.search import study as books
from train.session import Session


class Log:
    def __init__(self, session: Session, study: optuna.Study, summary: SearchSummary) -> None:
        """The log is written afresh, since the study may have moved on, and its last line may be cut."""
        self._session, self._study, self.summary = session, study, summary
        self.finished = [trial for trial in books.trials(study) if trial.is_finished]
        with session.writer.file(METRICS) as file:
            file.writelines(json.dumps(_line(*pair)).encode() + b"\n" for pair in enumerate(self.finished, 1))
        self._save(importances=books.importances(study))
        self.update()

    @property
    def best(self) -> Trial | None:
        return best_trial(self.finished, self.summary.objective)

    def update(self) -> int:
        """Returns how many trials have finished."""
        trials, logged = books.trials(self._study), {trial.number for trial in self.finished}
        new = [trial for trial in trials if trial.is_finished and trial.number not in logged]
        for trial in new:
            self.finished.append(trial)
            self._session.writer.log(_line(len(self.finished), trial))
            self._session.note(f"trial {trial.number} {trial.state}: {trial.cause or self._value(trial)}")
        unfinished = [trial for trial in trials if not trial.is_finished]
        if new:
            self._save(unfinished=unfinished, importances=books.importances(self._study))
            self._session.phase(f"best {self._value(best)}" if (best := self.best) else "no usable trial yet")
        elif unfinished != self.summary.unfinished:
            self._save(unfinished=unfinished)
        if len(self.finished) > self._session.writer.manifest.steps:  # another machine was given a larger total
            self._session.writer.update(steps=len(self.finished))
        self._session.advance(len(self.finished))
        return len(self.finished)

    def keep(self, saved: Saved | None) -> None:
        self._save(saved=saved)

    def _save(self, **changes: object) -> None:
        self.summary = self.summary.model_copy(update=changes)
        self._session.writer.save(SUMMARY, self.summary)

    def _value(self, trial: Trial) -> str:
        assert trial.scores
        objective = self.summary.objective
        return "collapsed" if trial.scores.collapsed else f"{objective} {trial.scores.of(objective):.4f}"


def _line(step: int, trial: Trial) -> dict[str, object]:
    """The two objectives also stand at the top, where every run's log has its curves."""
    objectives = trial.scores.model_dump(include={"composite", "caught"}) if trial.scores else {}
    return {"step": step, **objectives, **trial.model_dump()}
