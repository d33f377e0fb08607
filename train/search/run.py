"""A whole search: open the study, work on it, and save its best trial."""

import uuid
from pathlib import Path

from report.runs.errors import ReadoutError
from report.runs.folder import Run
from report.runs.manifest import MANIFEST, SUMMARY
from report.runs.writer import check_folder
from report.scores.search_summary import BEST, Saved, SearchSummary
from train.detector.data import Data, load_data
from train.detector.describe import fingerprint
from train.detector.networks import Networks
from train.search import study as books
from train.search.best import save_best
from train.search.config import SPACE
from train.search.log import Log
from train.search.pool import run_pool
from train.search.sharing import sharing
from train.search.storage import STUDY_FOLDER, Journal
from train.search.worker import Job, work
from train.session import training


def run_search(job: Job, folder: Path, jobs: int) -> SearchSummary:
    config, storage = job.config, job.storage
    check_folder(folder, "search", config, resume=True)
    storage.exists()  # a wrong address fails at once, not after the episodes are gathered
    data = load_data(config)
    tuning, summary = data.for_tuning(), _outline(job, data)
    agreed = books.identity(config, summary.data_sha256)
    with storage.reachable():  # before the folder is taken, so that a refusal changes nothing
        saved = _earlier(folder, job, agreed)

    with training(
        folder, "search", config, summary.data_sha256, steps=config.trials, device=job.device, resume=True
    ) as session:
        (folder / STUDY_FOLDER).mkdir(exist_ok=True)
        with storage.reachable():
            study = books.start(storage, job.study, agreed, config)
            with storage.turn():  # whoever holds the folder is the only one with workers on its journal
                books.mend(study, lambda worker: isinstance(storage, Journal))
            log = Log(session, study, summary.model_copy(update={"saved": saved}))
            if jobs == 1:
                work(job, tuning, uuid.uuid4().hex, log.update)
            else:
                with sharing(tuning, folder / STUDY_FOLDER / ".episodes") as shared:
                    run_pool(job, shared, jobs, study, log.update)
            log.update()
        if (best := log.best) is None:
            raise ReadoutError(f"{folder}: every trial failed or collapsed; see metrics.jsonl, or raise --trials")
        session.phase(f"training trial {best.number} again")
        save_best(best, job, data, folder, log)
        session.writer.own.add(f"{BEST}/{MANIFEST}")  # which holds that run's own hashes
    return log.summary


def verdict(folder: Path, summary: SearchSummary) -> str:
    """What the command line says at the end."""
    assert summary.saved
    lines = [f"{folder / BEST}: trial {summary.saved.number}. On episodes that the search never saw:"]
    for name, scores in (("best trial", summary.saved.scores), ("recipe", summary.saved.recipe)):
        figures = f"composite {scores.composite:.3f}{' (collapsed)' * scores.collapsed}" if scores else "diverged"
        if scores and scores.caught is not None:
            figures += f", {scores.caught:.1%} of loops caught, {scores.false_alarms:.1f} false alarms per 1,000 steps"
        lines.append(f"  {name:<10}  {figures}")
    return "\n".join(lines)


def _outline(job: Job, data: Data) -> SearchSummary:
    config = job.config
    if config.objective == "caught" and data.calibration.loops is None:
        raise ReadoutError(f"{data.name}: has no ground truth, so --objective caught cannot be measured")
    Networks(config, data)  # refuses observations that the encoder cannot take
    return SearchSummary(
        source=data.name, data_sha256=fingerprint(data), objective=config.objective, epochs=config.epochs, space=SPACE
    )


def _earlier(folder: Path, job: Job, agreed: dict[str, object]) -> Saved | None:
    """The best trial that the folder already holds. Refuses a study or a folder that is not this search's."""
    study = books.find(job.storage, job.study, agreed)
    run = Run.open(folder) if (folder / MANIFEST).exists() else None
    if not run or run.manifest.kind != "search" or not run.has(SUMMARY):
        return None
    summary = run.read(SUMMARY, SearchSummary)
    books.require_logged(study, run.metrics, folder)
    return summary.saved
