"""What surrounds every training loop: the progress bar, the logs, checkpoints and stopping."""

import io
import math
import signal
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import torch
from pydantic import BaseModel
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from report.runs.errors import ReadoutError, blaming
from report.runs.manifest import CHECKPOINT, Kind
from report.runs.writer import RunWriter, writing

_BARS: ContextVar[Progress | None] = ContextVar("bars", default=None)  # of the run that is being written


class Diverged(ReadoutError):
    pass


def check_finite(step: int, terms: Mapping[str, Any]) -> None:
    for name, value in terms.items():
        if isinstance(value, Mapping):
            check_finite(step, {f"{name}.{key}": term for key, term in value.items()})
        elif isinstance(value, float) and not math.isfinite(value):
            raise Diverged(f"{name} became {value} at step {step}")


class Session:
    """One process's work on a run. Made by `training`."""

    def __init__(self, writer: RunWriter, progress: Progress, origin: Mapping[str, Any]) -> None:
        self.writer, self._progress, self._origin = writer, progress, origin
        self._task = progress.add_task(writer.manifest.name, total=writer.manifest.steps)
        self._live = Path("results", writer.manifest.kind, "live.log")
        self._live.parent.mkdir(parents=True, exist_ok=True)
        self._published = -math.inf

    def advance(self, step: int) -> None:
        """Move the bar. About once a second, tell run.json too, for the viewer."""
        self._progress.update(self._task, completed=step)
        if time.monotonic() - self._published > 1 or step == self.writer.manifest.steps:
            self.writer.update(step=step)
            self._published = time.monotonic()

    def log(self, step: int, terms: Mapping[str, Any]) -> None:
        """One line of metrics.jsonl and of live.log. A term that is not finite ends the run."""
        check_finite(step, terms)
        self.writer.log({"step": step, **terms})
        shown = "  ".join(f"{name} {value:.4g}" for name, value in terms.items() if isinstance(value, float))
        self.note(f"{step}/{self.writer.manifest.steps}  {shown}")
        self.advance(step)

    def note(self, text: str) -> None:
        with self._live.open("a", encoding="utf-8") as file:
            file.write(f"{time.strftime('%F %T')}  {self.writer.manifest.name}  {text}\n")

    def phase(self, text: str) -> None:
        """Say what is going on while the bar stands still."""
        self._progress.update(self._task, description=f"{self.writer.manifest.name}: {text}")
        self.note(text)

    def save_torch(self, name: str, content: Mapping[str, Any]) -> None:
        buffer = io.BytesIO()  # torch hides a full disk behind an error of its own
        torch.save(dict(content), buffer)
        with self.writer.file(name) as file:
            file.write(buffer.getbuffer())

    def checkpoint(self, step: int, state: Mapping[str, Any]) -> None:
        """`state` is all that the loop needs to go on bit for bit: weights, optimisers and random generators."""
        self.save_torch(CHECKPOINT, {**self._origin, "step": step, "state": dict(state)})

    def restore(self) -> tuple[int, dict[str, Any] | None]:
        """The last checkpoint's step and state (on the CPU), or (0, None). The log is cut back to that step."""
        path = self.writer.folder / CHECKPOINT
        step, state = 0, None
        if path.exists():
            saved = load_torch(path)
            with blaming(path, "not a checkpoint", KeyError, TypeError):
                step, state = saved["step"], saved["state"]
        self.writer.rewind_log(step)
        self._progress.reset(self._task, completed=step)
        return step, state


def load_torch(path: Path) -> dict[str, Any]:
    with blaming(path, "cannot be read"):
        content = io.BytesIO(path.read_bytes())
    try:
        return torch.load(content, map_location="cpu", weights_only=True)
    except Exception as error:  # a damaged file can fail anywhere in torch's unpickler
        raise ReadoutError(f"{path}: not a file of plain weights, or cut short") from error


def _require_origin(path: Path, origin: Mapping[str, Any]) -> None:
    """The checkpoint is asked, since config.yaml and the data may both have been edited meanwhile."""
    saved = load_torch(path)
    with blaming(path, "not a checkpoint", KeyError, TypeError):
        if changed := [key for key, value in origin["settings"].items() if saved["settings"][key] != value]:
            was = ", ".join(f"{key}: {saved['settings'][key]}" for key in changed)
            raise ReadoutError(f"{path.parent}: was started with other settings ({was}), so it cannot go on with these")
        if saved["data"] != origin["data"]:
            raise ReadoutError(f"{path.parent}: was started on other data, so it cannot go on")


@contextmanager
def training(
    folder: Path, kind: Kind, config: BaseModel, data: str, *, steps: int, device: torch.device, resume: bool = False
) -> Iterator[Session]:
    """Take the folder and show progress. The run is complete when the block ends without an error.

    `data` is a fingerprint of what the run trains on.
    """
    origin = {"settings": config.model_dump(mode="json"), "data": data}
    if resume and (folder / CHECKPOINT).exists():
        _require_origin(folder / CHECKPOINT, origin)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    outer = _BARS.get()  # a run inside a search adds its bar to the search's
    progress = outer or Progress(*columns, console=Console(stderr=True), refresh_per_second=2)
    bars = _BARS.set(progress)
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with (
            writing(folder, kind, config, device=str(device), threads=torch.get_num_threads(), resume=resume) as writer,
            nullcontext() if outer else progress,
        ):
            writer.update(steps=steps)
            session = Session(writer, progress, origin)
            session.note(f"started on {device}")
            yield session
        session.note(f"complete after {writer.seconds:.0f} s")
    except Diverged as error:
        raise Diverged(f"{folder}: {error}; the last good checkpoint is kept") from None
    except KeyboardInterrupt:
        again = "" if kind == "search" else " with --resume"
        if not outer:
            print(f"{folder}: interrupted. To go on, run the same command{again}.", file=sys.stderr)
        raise
    finally:
        signal.signal(signal.SIGTERM, before)
        _BARS.reset(bars)
