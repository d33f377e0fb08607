"""Writing a run folder: one writer at a time, whole files only, and `complete` last."""

import json
import platform
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import IO, Any

import numpy as np
from filelock import FileLock, Timeout
from pydantic import BaseModel

from report.runs.arrays import write_arrays
from report.runs.errors import ReadoutError
from report.runs.files import free_name, printable, replacing
from report.runs.folder import Run
from report.runs.manifest import CHECKPOINT, CONFIG, LOCK, MANIFEST, METRICS, Kind, Manifest, sha256
from report.runs.settings import settings_text

EXTENDS = "trials"  # the one setting that a search may change as it goes on


class RunWriter:
    """Made by `writing`. What it wrote is hashed at the end; files that others put in the folder are not the run's."""

    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self.folder, self.manifest = folder, manifest
        self._began = time.monotonic() - manifest.seconds
        self.own = {METRICS}

    @property
    def seconds(self) -> float:
        """Wall time so far, over all resumptions."""
        return time.monotonic() - self._began

    @contextmanager
    def file(self, name: str) -> Iterator[IO[bytes]]:
        with replacing(self.folder / name) as file:
            yield file
        self.own.add(name)

    def save(self, name: str, figures: BaseModel) -> None:
        with self.file(name) as file:
            file.write(figures.model_dump_json(indent=1).encode() + b"\n")

    def save_arrays(self, name: str, arrays: Mapping[str, np.ndarray]) -> None:
        with self.file(name) as file:
            write_arrays(file, arrays)

    def log(self, row: Mapping[str, Any]) -> None:
        with (self.folder / METRICS).open("a", encoding="utf-8", newline="\n") as file:
            file.write(json.dumps(row) + "\n")

    def rewind_log(self, step: int) -> None:
        """Drop what was logged after the checkpoint at `step`."""
        rows = [row for row in Run(self.folder, self.manifest).metrics if row.get("step", 0) <= step]
        with self.file(METRICS) as file:
            file.writelines(json.dumps(row).encode() + b"\n" for row in rows)

    def update(self, **changes: Any) -> None:
        self.manifest = self.manifest.model_copy(update={**changes, "seconds": round(self.seconds, 1)})
        self.save(MANIFEST, self.manifest)

    def finish(self) -> None:
        files = {name: sha256(self.folder / name) for name in sorted(self.own - {MANIFEST, CHECKPOINT})}
        self.update(status="complete", files=files)
        for leftover in (self.folder / CHECKPOINT, *self.folder.glob(".*.part")):
            leftover.unlink(missing_ok=True)


@contextmanager
def writing(
    folder: Path, kind: Kind, config: BaseModel, *, device: str, threads: int, resume: bool = False
) -> Iterator[RunWriter]:
    """Take `folder` for a run, and mark the run complete, interrupted or failed as the block ends.

    `resume` goes on with an unfinished run of the same settings. Of finished runs, only a search can go on.
    """
    settings = config.model_dump(mode="json")
    check_folder(folder, kind, config, resume)  # before the lock file is made in a folder that is not ours
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / LOCK, timeout=1)  # a viewer may hold it for an instant, to see if the run lives
    try:
        lock.acquire()
    except Timeout:
        raise ReadoutError(f"{folder}: another training is using it; try --out-dir {free_name(folder)}") from None
    try:
        earlier = _earlier(folder, kind, settings, resume)
        writer = RunWriter(folder, earlier or _new(folder, kind, device, threads))
        writer.update(status="running", error=None, files={}, device=device, threads=threads)
        with writer.file(CONFIG) as file:
            file.write(settings_text(settings).encode())
        (folder / METRICS).touch()
        try:
            yield writer
        except KeyboardInterrupt:
            writer.update(status="interrupted")
            raise
        except Exception as error:
            writer.update(status="failed", error=str(error).replace(str(folder), folder.name))
            raise
        writer.finish()
        (folder / LOCK).unlink(missing_ok=True)
    finally:
        lock.release()


def check_folder(folder: Path, kind: Kind, config: BaseModel, resume: bool) -> None:
    """Refuse now what `writing` would refuse, for a caller with slow work to do first."""
    _earlier(folder, kind, config.model_dump(mode="json"), resume)


def _new(folder: Path, kind: Kind, device: str, threads: int) -> Manifest:
    versions = {"python": platform.python_version()} | {p: version(p) for p in ("latent-readout", "numpy", "torch")}
    started = datetime.now(UTC).isoformat(timespec="seconds")
    name = printable(folder.resolve().name)
    return Manifest(
        kind=kind, name=name, status="running", versions=versions, device=device, threads=threads, started=started
    )


def _earlier(folder: Path, kind: Kind, settings: dict[str, Any], resume: bool) -> Manifest | None:
    """The manifest of the run to go on with, or None for a new one."""
    elsewhere = f"try --out-dir {free_name(folder)}" if folder.name else "choose another --out-dir"
    if not (folder / MANIFEST).exists():
        if folder.exists() and any(not path.name.startswith(".") for path in folder.iterdir()):
            raise ReadoutError(f"{folder}: holds other files; {elsewhere}")
        return None
    run = Run.open(folder)
    if run.manifest.kind != kind or (run.manifest.status == "complete" and kind != "search"):
        raise ReadoutError(f"{folder}: holds a {run.manifest.kind} run that is {run.status}; {elsewhere}")
    if not resume:
        cause = "another training is using it;" if run.status == "running" else "unfinished; pass --resume, or"
        raise ReadoutError(f"{folder}: {cause} {elsewhere}")
    stored = run.config if run.has(CONFIG) else settings
    if changed := [key for key in settings if settings[key] != stored.get(key) and key != EXTENDS]:
        raise ReadoutError(f"{folder}: was started with other settings ({', '.join(changed)}); {elsewhere}")
    return run.manifest
