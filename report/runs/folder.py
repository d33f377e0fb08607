"""Reading a run folder. Every file is checked against its hash when it is read."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError

import assets
from report.runs.arrays import read_arrays
from report.runs.errors import ReadoutError, blaming, invalid
from report.runs.manifest import CONFIG, FORMAT, LOCK, MANIFEST, METRICS, Manifest, Status, sha256
from report.runs.settings import read_settings

Model = TypeVar("Model", bound=BaseModel)
EDITABLE = (CONFIG, METRICS)  # a change to these marks the run as edited; to any other file, as broken


@dataclass(frozen=True)
class Run:
    path: Path
    manifest: Manifest

    @classmethod
    def open(cls, path: Path) -> "Run":
        if not (path / MANIFEST).is_file():
            raise ReadoutError(f"{path}: {'not a run folder (no run.json)' if path.exists() else 'no such folder'}")
        file = _inside(path, MANIFEST)
        with blaming(file, "not valid JSON", ValueError, RecursionError):
            fields = json.loads(file.read_text("utf-8-sig"))
        written = fields.get("format") if isinstance(fields, dict) else None
        if isinstance(written, int) and written > FORMAT:
            raise ReadoutError(f"{file}: format {written} is newer than this version reads ({FORMAT}); upgrade it")
        try:
            return cls(path, Manifest.model_validate(fields))
        except ValidationError as error:
            raise invalid(file, error) from None

    @property
    def name(self) -> str:
        return self.manifest.name

    @cached_property
    def is_sample(self) -> bool:
        return self.path.resolve().is_relative_to(assets.RUNS.resolve())

    @cached_property
    def status(self) -> Status:
        """As recorded, but a run is only running while a process holds its folder."""
        dead = self.manifest.status == "running" and not _held(self.path / LOCK)
        return "interrupted" if dead else self.manifest.status

    @cached_property
    def edited(self) -> list[str]:
        return [name for name in EDITABLE if name in self.manifest.files and not self._intact(name)]

    def has(self, name: str) -> bool:
        """Whether the run wrote this file. An unfinished run lists no hashes, so its folder is asked."""
        return name in self.manifest.files or (self.manifest.status != "complete" and (self.path / name).is_file())

    def file(self, name: str) -> Path:
        """The path of one of the run's files, once it is known to be as the run wrote it."""
        path = _inside(self.path, name)
        if not path.is_file():
            raise ReadoutError(f"{path}: missing from the run")
        if self.manifest.status == "complete" and name not in EDITABLE and not self._intact(name):
            raise ReadoutError(f"{path}: does not match its hash in run.json; it changed after the run ended")
        return path

    def check(self) -> None:
        for name in (*self.manifest.files, *EDITABLE):
            _inside(self.path, name) if name in EDITABLE else self.file(name)

    def arrays(self, name: str) -> dict[str, np.ndarray]:
        return read_arrays(self.file(name))

    def read(self, name: str, model: type[Model]) -> Model:
        path = self.file(name)
        try:
            return model.model_validate_json(path.read_bytes())
        except ValidationError as error:
            raise invalid(path, error) from None

    @cached_property
    def config(self) -> dict[str, Any]:
        """Empty if an edit has spoilt it, which only marks the run as edited."""
        try:
            return read_settings(self.file(CONFIG))
        except ReadoutError:
            return {}

    @cached_property
    def metrics(self) -> list[dict[str, Any]]:
        """The log's whole lines: the last may be half written, and an edited log may hold anything."""
        path = _inside(self.path, METRICS)
        lines = path.read_text("utf-8-sig", errors="replace").splitlines() if path.is_file() else []
        return [row for line in lines if isinstance(row := _parsed(line), dict)]

    def _intact(self, name: str) -> bool:
        path = _inside(self.path, name)
        return path.is_file() and sha256(path) == self.manifest.files.get(name)


def _inside(folder: Path, name: str) -> Path:
    path = folder / name
    if not path.resolve().is_relative_to(folder.resolve()):
        raise ReadoutError(f"{path}: a link that points outside its run folder")
    return path


def _parsed(line: str) -> object:
    try:
        return json.loads(line)
    except ValueError:
        return None


def _held(lock: Path) -> bool:
    if lock.is_symlink() or not lock.exists():
        return False
    try:
        with FileLock(lock, blocking=False):
            return False
    except Timeout:
        return True
    except OSError:  # read-only, so nothing is training into it
        return False
