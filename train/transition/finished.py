"""A finished transition run, read back for the commands that check it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from report.runs.errors import ReadoutError
from report.runs.folder import Run
from train.transition.dataset import saved_split
from train.transition.routes import RouteTask
from train.transition.task import Split
from train.transition.trained import FINAL, Trained

SPLITS = ("train", "test")


@dataclass(frozen=True)
class Finished:
    run: Run
    trained: Trained
    splits: dict[str, Split]

    @classmethod
    def open(cls, path: Path) -> Self:
        """The route task's references are drawn again; a file's are the rows that the run saved."""
        run = Run.open(path)
        if run.manifest.kind != "transition" or run.status != "complete":
            raise ReadoutError(f"{path}: a {run.manifest.kind} run that is {run.status}, not a finished transition run")
        run.check()
        trained = Trained.load(run.file(FINAL))
        scaler = trained.benchmark.context_scaler
        if scaler is None:
            task = RouteTask(trained.config.samples)
            if task.benchmark.hash != trained.benchmark.hash:
                raise ReadoutError(f"{path}: was scored on other references than the route task's")
            return cls(run, trained, task.splits)
        try:
            return cls(run, trained, {name: saved_split(run.arrays(f"{name}_samples.npz"), scaler) for name in SPLITS})
        except (KeyError, ValueError) as error:
            raise ReadoutError(f"{path}: a samples file has a missing or misshapen array ({error})") from None
