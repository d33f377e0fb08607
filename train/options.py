"""The options that every command that trains shares."""

from pathlib import Path
from typing import Annotated

from typer import Option

Config = Annotated[str, Option(metavar="NAME|FILE", help="A named recipe, or a YAML file of settings.")]
OutDir = Annotated[Path | None, Option(help="The run folder. Default: results/KIND/RECIPE.", show_default=False)]
Seed = Annotated[int | None, Option(min=0, max=2**32 - 1, help="Default: the recipe's.", show_default=False)]
Device = Annotated[str, Option(help="cpu, cuda, cuda:N, or auto: CUDA where there is one.")]
Threads = Annotated[int, Option(min=1, max=1024, help="CPU threads.")]
Resume = Annotated[bool, Option("--resume", help="Go on from the last checkpoint of an unfinished run.")]
