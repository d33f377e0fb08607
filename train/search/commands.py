"""The `search` command. It imports torch and Optuna only once it runs."""

from typing import Annotated

from typer import Option

from report.scores.objectives import Objective
from train import options
from train.detector.commands import DataFile, Env, Epochs, Good, Noop, Recipe, resolve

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
    threads: options.Threads = None,
) -> None:
    """Tune the loop detector with Optuna. Run it again to go on, or with more --trials to extend it."""
    from report.runs.errors import ReadoutError
    from train.devices import use_device
    from train.folders import as_started, default_folder, source_name
    from train.search.config import SearchConfig
    from train.search.run import run_search, verdict
    from train.search.storage import STUDY_FOLDER, Database, Journal
    from train.search.worker import Job

    if study and not storage:
        raise ReadoutError("--study names a study in --storage; without one, --out-dir tells studies apart")
    folder = out_dir or default_folder("search", source_name(env, data), config)
    started = as_started(folder, "search")
    # The best trial is trained again with as many, to come out the same.
    share = max(threads // jobs, 1) if threads else started.threads
    where = use_device(device, share, started.device)
    place = Database.at(storage, heartbeat) if storage else Journal(folder / STUDY_FOLDER)
    settings = resolve(env, data, noop, good, config or started.recipe, epochs, seed, SearchConfig)
    given = {"trials": trials, "objective": objective, "prune": prune}
    chosen = SearchConfig.model_validate(dict(settings) | {k: v for k, v in given.items() if v is not None})
    source = source_name(chosen.env, chosen.data)
    job = Job(chosen, place, study or (source if storage else "detector"), where, share)
    print(verdict(folder, run_search(job, folder, jobs)))
