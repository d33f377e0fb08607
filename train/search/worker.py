"""A worker takes trials from the study until it has its total. Workers meet only in the storage."""

import time
import zlib
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial

import optuna
import torch
from optuna.exceptions import UpdateFinishedTrialError

from train.detector.data import Data
from train.search import study as books
from train.search.config import SearchConfig
from train.search.storage import Storage
from train.search.trial import FAILURES, choose, run_trial

WAIT_SECONDS = 0.5


@dataclass(frozen=True)
class Job:
    config: SearchConfig
    storage: Storage
    study: str
    device: torch.device
    threads: int  # of one worker


def work(job: Job, data: Data, name: str, on_progress: Callable[[], object] = lambda: None) -> None:
    """While the last trials run elsewhere, it waits: their workers may yet die."""
    pruner = optuna.pruners.MedianPruner() if job.config.prune else optuna.pruners.NopPruner()
    study = optuna.load_study(study_name=job.study, storage=job.storage.open(), pruner=pruner)
    while True:
        with ExitStack() as turn:
            turn.enter_context(job.storage.turn())
            books.mend(study)
            counted = [trial for trial in books.trials(study) if trial.state != "lost"]
            if sum(trial.is_finished for trial in counted) >= job.config.trials:
                return
            if has_room := len(counted) < job.config.trials:
                # Seeded by its place in the study: workers differ, and one that was stopped goes on as if it had not.
                seed = zlib.crc32(f"{job.config.seed} {len(counted)}".encode())
                study.sampler = optuna.samplers.TPESampler(seed=seed)
                objective = partial(_objective, job, data, name, turn.close, on_progress)
                with suppress(UpdateFinishedTrialError):  # it was taken for dead, and another worker has its trial
                    study.optimize(objective, n_trials=1, catch=FAILURES)
        on_progress()
        if not has_room:
            time.sleep(WAIT_SECONDS)


def _objective(
    job: Job, data: Data, name: str, end_turn: Callable[[], None], on_epoch: Callable[[], object], trial: optuna.Trial
) -> float:
    try:
        settings = choose(trial, job.config)
        trial.set_user_attr("worker", name)
        end_turn()
        on_epoch()
        return run_trial(trial, settings, job.config, data, job.device, on_epoch)
    except KeyboardInterrupt:
        trial.set_user_attr("interrupted", True)
        raise
