"""The `collect` and `detector` commands. They import torch and the environments only once they run."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from report.runs.errors import ReadoutError
from train import options

if TYPE_CHECKING:
    from train.detector.config import DetectorConfig

ENV_HELP = "minigrid, seaquest, pacman, atari-seaquest, or a Gymnasium id."
Env = Annotated[str | None, Option(help=ENV_HELP, show_default=False)]
DataFile = Annotated[Path | None, Option(help="Recorded transitions: an .npz file or a Minari dataset.")]
Noop = Annotated[int | None, Option(help="The action that does nothing.", show_default=False)]
Good = Annotated[Path | None, Option(help="Episodes known not to be stuck, in the format of --data.")]
Epochs = Annotated[int | None, Option(min=1, help="Default: the recipe's, 15.", show_default=False)]
Recipe = Annotated[
    str | None,
    Option(
        metavar="NAME|FILE", help="default, pixels, classic, or a YAML file. Unset: pixels for sprites, else default."
    ),
]


def collect(
    env: Annotated[str, Argument(help=ENV_HELP)],
    steps: Annotated[int, Option(min=1, help="Transitions to record.")],
    out: Annotated[Path, Option(help="The .npz file to write.")],
    seed: Annotated[int, Option(min=0)] = 0,
    noop: Noop = None,
    hold: Annotated[float | None, Option(min=1, max=1000, help="Mean steps for which an action is kept.")] = None,
) -> None:
    """Record a random policy's transitions."""
    from train.detector.collect import collect

    print(f"{out}: {steps:,} transitions in {collect(env, steps, out, seed, noop, hold):,} episodes")


def detector(
    env: Env = None,
    data: DataFile = None,
    noop: Noop = None,
    good: Good = None,
    config: Recipe = None,
    epochs: Epochs = None,
    out_dir: options.OutDir = None,
    seed: options.Seed = None,
    device: options.Device = "auto",
    threads: options.Threads = None,
    resume: options.Resume = False,
) -> None:
    """Train a loop detector, calibrate it and judge it."""
    from train.detector.run import train_detector
    from train.detector.verdict import verdict
    from train.devices import use_device
    from train.folders import Started, as_started, default_folder, source_name

    folder = out_dir or default_folder("detector", source_name(env, data), config)
    started = as_started(folder, "detector") if resume else Started()
    where = use_device(device, threads or started.threads, started.device)
    settings = resolve(env, data, noop, good, config or started.recipe, epochs, seed)
    print(f"{folder}\n{verdict(train_detector(settings, folder, where, resume))}")


def resolve(
    env: str | None,
    data: Path | None,
    noop: int | None,
    good: Path | None,
    recipe: str | None,
    epochs: int | None,
    seed: int | None,
    model: "type[DetectorConfig] | None" = None,
) -> "DetectorConfig":
    """The recipe under the command line's options. A source named there replaces the recipe's."""
    from train.detector.config import DetectorConfig
    from train.detector.data import has_sprites
    from train.recipes import load_recipe

    def load(name: str, base: str | None = None) -> DetectorConfig:
        given = {"noop": noop, "good": good and str(good), "epochs": epochs, "seed": seed}
        config = load_recipe(model or DetectorConfig, "detector", name, base, **given)
        return config.model_copy(update={"env": env, "data": data and str(data)}) if env or data else config

    config = load(recipe or "default")
    if bool(config.env) == bool(config.data):
        raise ReadoutError("give either --env ENV or --data FILE")
    chosen = recipe and "encoder" in config.model_fields_set  # as every named recipe and every run's config does
    return load(recipe or "pixels", "pixels") if not chosen and has_sprites(config) else config
