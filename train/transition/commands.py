"""The commands `transition`, `verify` and `audit`. Torch is imported only once one of them runs."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

from train import options

RunFolder = Annotated[Path, Argument(metavar="RUN", help="A finished transition run.", show_default=False)]


def transition(
    config: options.Config = "default",
    data: Annotated[
        Path | None, Option(metavar="FILE", help="An .npz file or Minari dataset. Default: the route task.")
    ] = None,
    steps: Annotated[int | None, Option(min=1, help="Updates. Default: the recipe's.", show_default=False)] = None,
    out_dir: options.OutDir = None,
    seed: options.Seed = None,
    device: options.Device = "auto",
    threads: options.Threads = 1,
    resume: options.Resume = False,
) -> None:
    """Train the transition GAN on the route task or on a file."""
    from train.devices import use_device
    from train.recipes import default_folder, load_recipe, recipe_to_resume
    from train.transition.config import TransitionConfig
    from train.transition.loop import train_transition

    folder = out_dir or default_folder("transition", str(data or config))
    recipe = recipe_to_resume(folder, config, resume)
    settings = load_recipe(TransitionConfig, "transition", recipe, data=data and str(data), steps=steps, seed=seed)
    test = train_transition(settings, folder, use_device(device, threads), resume).sampling["test"].overall
    echo(f"{folder}: test SW1 {test.sw1:.4f} (floor {test.floor:.4f}), coverage {test.coverage:.1%}")
