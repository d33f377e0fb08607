"""The end of a search: its best trial, trained again from its settings as an ordinary detector run."""

import shutil
from pathlib import Path

from report.runs.folder import Run
from report.runs.manifest import MANIFEST, SUMMARY
from report.scores.detector_summary import DetectorSummary
from report.scores.search_summary import BEST, Saved, Scores, Trial
from train.detector.data import Data
from train.detector.fit import fit
from train.detector.run import train_detector
from train.search.log import Log
from train.search.trial import FAILURES, score, scores_of
from train.search.worker import Job

DRAFTS = ".drafts"


def save_best(best: Trial, job: Job, data: Data, folder: Path, log: Log) -> None:
    """An earlier best run stays until the new one is whole."""
    earlier = log.summary.saved
    if earlier and earlier.number == best.number and (folder / BEST / MANIFEST).is_file():
        return
    draft = folder / DRAFTS / str(best.number) / BEST
    if (draft / MANIFEST).is_file() and Run.open(draft).manifest.status == "complete":
        summary = Run.open(draft).read(SUMMARY, DetectorSummary)
    else:
        summary = train_detector(job.config.with_params(best.params), draft, job.device, True, lambda _: data)
    scores = scores_of(summary.proxy, summary.online.get("ours"))
    recipe = scores if best.recipe else earlier.recipe if earlier else _recipe_scores(job, data)
    log.keep(None)
    if (folder / BEST).exists():
        shutil.rmtree(folder / BEST)
    draft.rename(folder / BEST)
    log.keep(Saved(number=best.number, scores=scores, recipe=recipe))
    shutil.rmtree(folder / DRAFTS)


def _recipe_scores(job: Job, data: Data) -> Scores | None:
    """The best of many trials is partly lucky, so what the search gained is measured on fresh episodes too."""
    try:
        return score(fit(job.config.with_params({}), data, job.device), data)
    except FAILURES:
        return None
