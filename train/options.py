"""The options that every command that trains shares."""

from pathlib import Path
from typing import Annotated

from typer import Option

MAX_THREADS = 1024

OutDir = Annotated[Path | None, Option(help="The run folder. Default: results/KIND/NAME.", show_default=False)]
Seed = Annotated[int | None, Option(min=0, max=2**32 - 1, help="Default: the recipe's.", show_default=False)]
Device = Annotated[str, Option(help="cpu, cuda, cuda:N, or auto: the run's own, else CUDA where there is one.")]
Threads = Annotated[int | None, Option(min=1, max=MAX_THREADS, help="CPU threads. Default: 1, or a resumed run's.")]
Resume = Annotated[bool, Option("--resume", help="Go on from the last checkpoint of an unfinished run.")]
