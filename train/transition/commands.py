"""The commands `transition`, `verify` and `audit`. Torch is imported only once one of them runs."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

from train import options

RunFolder = Annotated[Path, Argument(metavar="RUN", help="A finished transition run.", show_default=False)]
RECIPE_HELP = "A named recipe, such as structured, or a YAML file. Unset: continuous for --data, else default."


def transition(
    config: Annotated[str | None, Option(metavar="NAME|FILE", help=RECIPE_HELP)] = None,
    data: Annotated[
        Path | None, Option(metavar="FILE", help="An .npz file or Minari dataset. Default: the route task.")
    ] = None,
    steps: Annotated[int | None, Option(min=1, help="Updates. Default: the recipe's.", show_default=False)] = None,
    out_dir: options.OutDir = None,
    seed: options.Seed = None,
    device: options.Device = "auto",
    threads: options.Threads = None,
    resume: options.Resume = False,
) -> None:
    """Train the transition GAN on the route task or on a file."""
    from report.runs.folder import Run
    from report.scores.summary import INFERENCE, Inference
    from train.devices import use_device
    from train.folders import Started, as_started, default_folder, refuse_other_unfinished, source_name
    from train.recipes import load_recipe
    from train.transition.config import TransitionConfig
    from train.transition.loop import train_transition

    folder = out_dir or default_folder("transition", source_name(None, data), config)
    started = as_started(folder, "transition") if resume else Started()
    if resume and not (started.recipe or config or data or steps):  # nothing says what a new run should be
        refuse_other_unfinished(folder)
    base = "continuous" if data else "default"
    recipe = config or started.recipe or base
    settings = load_recipe(
        TransitionConfig, "transition", recipe, base, data=data and str(data), steps=steps, seed=seed
    )
    where = use_device(device, threads or started.threads, started.device)
    test = train_transition(settings, folder, where, resume).sampling["test"].overall
    echo(f"{folder}: test SW1 {test.sw1:.4f} (floor {test.floor:.4f}), coverage {test.coverage:.1%}")
    if settings.encoder:
        errors = Run.open(folder).read(INFERENCE, Inference).splits["test"].prediction.overall
        control = "" if errors.control_error is None else f", supervised control {errors.control_error:.3g}"
        echo(f"Next-state error {errors.next_error:.3g} (nothing moves {errors.nothing_moves:.3g}{control})")


def verify(
    run: RunFolder,
    exact: Annotated[bool, Option("--exact", help="Fail unless the replay is equal bit for bit.")] = False,
    device: options.Device = "auto",
) -> None:
    """Replay a run's arrays from its weights, and compute its figures again from the arrays."""
    from report.runs.errors import ReadoutError
    from train.devices import use_device
    from train.transition.finished import Finished
    from train.transition.verify import verify_run

    finished = Finished.open(run)
    manifest = finished.run.manifest
    verdict = verify_run(finished, use_device(device, manifest.threads, manifest.device))
    gap = f"within {verdict.largest_difference:.1g}, with {verdict.rerouted} rows at another centre"
    if exact and not verdict.exact:
        raise ReadoutError(f"{run}: the replay is not exact, only {gap}")
    echo(f"{run}: verified. {verdict.arrays} arrays replay {'exactly' if verdict.exact else gap}.")
    echo(f"{verdict.figures:,} figures agree to 1e-6.")
    for name in finished.run.edited:
        echo(f"{name} was edited after the run ended.")


def audit(
    run: RunFolder,
    out: Annotated[Path | None, Option(metavar="FILE", help="Write the audit here, and leave the run alone.")] = None,
) -> None:
    """Measure how a run's predictions respond to the action. A run that lacks audit.json gets one."""
    from train.transition.audit_command import audit_run

    for line in audit_run(run, out):
        echo(line)
