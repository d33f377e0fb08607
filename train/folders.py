"""Where a run goes, and what a run that goes on keeps."""

from pathlib import Path
from typing import NamedTuple

from report.runs.errors import ReadoutError
from report.runs.folder import Run
from report.runs.manifest import CHECKPOINT, CONFIG, MANIFEST


def source_name(env: str | None, data: Path | str | None) -> str:
    return env.replace("/", "-").replace(":", "-") if env else Path(data).resolve().stem if data else ""


def default_folder(kind: str, source: str, recipe: str | None) -> Path:
    """results/KIND/SOURCE, with the recipe's name added where one was chosen. A run's own config has the run's name."""
    path = Path(recipe or "")
    named = path.resolve().parent.name if path.name == CONFIG else path.stem
    return Path("results", kind, "-".join(filter(None, (source, named))) or "default")


class Started(NamedTuple):
    """What a run keeps when it goes on. Other threads or another device would add in another order."""

    recipe: str | None = None
    threads: int = 1
    device: str | None = None


def as_started(folder: Path, kind: str) -> Started:
    """Of the run in this folder, if there is one."""
    if not ((folder / MANIFEST).is_file() and (folder / CONFIG).is_file()):
        return Started()
    manifest = Run.open(folder).manifest
    return Started(str(folder / CONFIG), manifest.threads, manifest.device) if manifest.kind == kind else Started()


def refuse_other_unfinished(folder: Path) -> None:
    """A `--resume` that finds no run starts one, as a job that may be preempted needs. Not if another was meant."""
    if others := sorted(str(path.parent) for path in folder.parent.glob(f"*/{CHECKPOINT}")):
        raise ReadoutError(f"{folder}: nothing to resume; pass --out-dir {' or '.join(others)}, or leave out --resume")
