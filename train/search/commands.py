"""The `search` command. It imports torch and Optuna only once it runs."""

from pathlib import Path
from typing import Annotated

from typer import Option

from report.scores.objectives import Objective
from train import options
from train.detector.commands import DataFile, Env, Epochs, Good, Noop, Recipe, folder_for, resolve

Trials = Annotated[int | None, Option(min=1, help="The study's total. Default: 30, or as before.", show_default=False)]
Jobs = Annotated[int, Option(min=1, max=1024, help="Worker processes. They divide --threads among them.")]
Url = Annotated[str | None, Option(metavar="URL", help="postgresql://..., to share the study among machines.")]
Study = Annotated[str | None, Option(help="The study's name in --storage. Default: that of the environment or file.")]
Heartbeat = Annotated[int, Option(min=1, help="Seconds between a worker's signs of life in --storage.")]
Goal = Annotated[Objective | None, Option(help="Default: composite. caught: loops caught at the false-alarm budget.")]
Prune = Annotated[bool | None, Option("--prune", help="Stop trials that fall under the median.", show_default=False)]


def search(
    env: Env = None,
    data: DataFile = None,
    noop: Noop = None,
    good: Good = None,
    config: Recipe = None,
    epochs: Epochs = None,
    trials: Trials = None,
    jobs: Jobs = 1,
    storage: Url = None,
    study: Study = None,
    heartbeat: Heartbeat = 15,
    objective: Goal = None,
    prune: Prune = None,
    out_dir: options.OutDir = None,
    seed: options.Seed = None,
    device: options.Device = "auto",
    threads: options.Threads = 1,
) -> None:
    """Tune the loop detector with Optuna. Run it again to go on, or with more --trials to extend it."""
    from report.runs.errors import ReadoutError
    from train.devices import use_device
    from train.search.config import SearchConfig
    from train.search.run import run_search, verdict
    from train.search.storage import STUDY_FOLDER, Database, Journal
    from train.search.worker import Job

    if study and not storage:
        raise ReadoutError("--study names a study in --storage; without one, --out-dir tells studies apart")
    share = max(threads // jobs, 1)  # the best trial is trained again with as many, to come out the same
    where = use_device(device, share)
    folder = out_dir or folder_for("search", env, data, config)
    place = Database.at(storage, heartbeat) if storage else Journal(folder / STUDY_FOLDER)
    settings = resolve(env, data, noop, good, config or _started_with(folder), epochs, seed, SearchConfig)
    given = {"trials": trials, "objective": objective, "prune": prune}
    chosen = SearchConfig.model_validate(dict(settings) | {k: v for k, v in given.items() if v is not None})
    source = folder_for("search", chosen.env, Path(chosen.data) if chosen.data else None, None).name
    job = Job(chosen, place, study or (source if storage else "detector"), where, share)
    print(verdict(folder, run_search(job, folder, jobs)))


def _started_with(folder: Path) -> str | None:
    """A search that goes on keeps its settings, unless others are named."""
    from report.runs.folder import Run
    from report.runs.manifest import CONFIG, MANIFEST

    is_search = (folder / MANIFEST).is_file() and Run.open(folder).manifest.kind == "search"
    return str(folder / CONFIG) if is_search and (folder / CONFIG).is_file() else None
