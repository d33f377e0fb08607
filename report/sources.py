"""Finding the runs and files that a command was given."""

import hashlib
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import assets
from report.runs.errors import ReadoutError
from report.runs.files import printable
from report.runs.folder import Run
from report.runs.manifest import MANIFEST, SUMMARY, Kind, sha256

DEPTH = 3  # results/KIND/NAME, and one more


@dataclass(frozen=True, eq=False)
class Source:
    """A run folder or a user's file."""

    key: str  # unique in the report, and safe in a link or a file name
    name: str  # unique in the report
    path: Path
    run: Run | None  # None for a user's file

    @property
    def remarks(self) -> list[str]:
        """What a reader must know before trusting its figures."""
        if not (run := self.run):
            return []
        facts = {"sample run": run.is_sample, run.status: run.status != "complete", "edited": bool(run.edited)}
        return [remark for remark, holds in facts.items() if holds]

    def scored(self, kind: Kind) -> Run | None:
        """Its run, if that is of this kind and has figures yet."""
        run = self.run
        return run if run and run.manifest.kind == kind and (run.has(SUMMARY) or run.status == "complete") else None

    @cached_property
    def hashes(self) -> dict[str, str]:
        """Of its files as they are now."""
        if not (run := self.run):
            return {printable(self.path.name): sha256(self.path)}
        edited = {name: sha256(run.file(name)) if (run.path / name).is_file() else "" for name in run.edited}
        return run.manifest.files | edited

    @property
    def pin(self) -> str:
        """One short hash that changes with any of its files; none until a run is complete."""
        digests = list(self.hashes.values())
        return (
            (hashlib.sha256("".join(digests).encode()).hexdigest() if self.run else digests[0])[:12] if digests else ""
        )


def find(given: Sequence[Path]) -> list[Path]:
    """Each run folder and file once, in order. With nothing given: the runs under results/, then the samples."""
    found = [path for root in given or (Path("results"), assets.RUNS) for path in _under(root, DEPTH)]
    found += [root for root in given if not root.exists()]  # to be reported, not passed over
    return list({path.resolve(): path for path in found}.values())


def require(given: Sequence[Path]) -> None:
    for root in given:
        if not root.exists():
            raise ReadoutError(f"{root}: no such file or folder")
        if root.is_file() and (root.parent / MANIFEST).is_file() and root.name in Run.open(root.parent).manifest.files:
            raise ReadoutError(f"{root}: one file of a run; give its folder, {root.parent}")
        if not any(_under(root, DEPTH)):
            raise ReadoutError(f"{root}: no run folder in it (none has a {MANIFEST}); name .npz files one by one")


def _under(root: Path, depth: int) -> Iterator[Path]:
    if os.path.lexists(root / MANIFEST) or root.is_file():
        yield root
    elif depth and root.is_dir() and os.access(root, os.R_OK | os.X_OK):
        for child in sorted(root.iterdir()):
            if child.is_dir() and not child.name.startswith("."):
                yield from _under(child, depth - 1)


def slug(name: str) -> str:
    return re.sub(r"[^a-z0-9_]+", "-", name.lower())[:48].strip("-") or "run"


def unique(taken: set[str], *wishes: str, pattern: str = "{} ({})") -> str:
    """The first wish that is free, or else the first with a number. It is taken from then on."""
    numbered = (pattern.format(wishes[0], n) for n in range(2, len(taken) + 3))
    choice = next(name for name in (*wishes, *numbered) if name not in taken)
    taken.add(choice)
    return choice
