"""From paths to chapters: what a viewer or an export has to show."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from report.kinds import KINDS
from report.page import Chapter
from report.provenance import provenance
from report.runs.errors import ReadoutError, blaming
from report.runs.files import printable
from report.runs.folder import Run
from report.sources import Source, find, require, slug, unique


@dataclass(frozen=True, eq=False)
class Entry:
    """A source, and what each kind made of it."""

    source: Source
    subjects: Sequence[Any]  # one for each of KINDS; None where it has nothing to show
    stamp: object


@dataclass(frozen=True)
class Shelf:
    """The sources as they were at one moment."""

    entries: Sequence[Entry]
    problems: Sequence[str]  # one for each source that could not be read

    @property
    def sources(self) -> list[Source]:
        return [entry.source for entry in self.entries]

    def chapters(self, samples: int | None = None) -> list[Chapter]:
        """`samples` caps the rows that figures carry. Scores never depend on it."""
        chapters = []
        for index, kind in enumerate(KINDS):
            if subjects := [entry.subjects[index] for entry in self.entries if entry.subjects[index] is not None]:
                chapters += kind.chapters(subjects, samples)
        own = {source.key for source in self.sources if not (source.run and source.run.is_sample)}
        chapters.sort(key=lambda chapter: own.isdisjoint(chapter.sources))  # the user's work before the samples
        return [*chapters, provenance(self.sources, self.problems)]


class Library:
    """Reads the given paths, and again only those that have changed."""

    def __init__(self, given: Sequence[Path]) -> None:
        self._given = given
        self._known: dict[Path, Entry] = {}
        self._names: dict[Path, tuple[str, str]] = {}  # kept for good, so that a link never changes its meaning
        self._broken: dict[Path, tuple[object, str]] = {}

    def shelf(self) -> Shelf:
        entries, problems = [], []
        for path in find(self._given):
            try:
                entries.append(self._entry(path))
            except ReadoutError as error:
                problems.append(printable(str(error)))
        return Shelf(entries, problems)

    def _entry(self, path: Path) -> Entry:
        with blaming(path, "could not be read"):
            run = Run.open(path) if path.is_dir() else None
            stamp = (run and run.status, _stamp(path))
            if path in self._broken and self._broken[path][0] == stamp:
                raise ReadoutError(self._broken[path][1])
            if path not in self._known or self._known[path].stamp != stamp:
                try:
                    self._known[path] = self._read(path, run, stamp)
                except ReadoutError as error:
                    self._broken[path] = stamp, str(error)
                    raise
        return self._known[path]

    def _read(self, path: Path, run: Run | None, stamp: object) -> Entry:
        if run:
            run.check()
        if path not in self._names:
            self._names[path] = self._name(path, run)
        source = Source(*self._names[path], path, run)
        return Entry(source, [kind.read(source) for kind in KINDS], stamp)

    def _name(self, path: Path, run: Run | None) -> tuple[str, str]:
        own = printable(path.resolve().name if run else path.stem)
        name = run.name if run else own
        told_apart = [f"{name} (sample)"] if run and run.is_sample else [f"{name} ({own})"] if own != name else []
        name = unique({name for _, name in self._names.values()}, name, *told_apart)
        return unique({key for key, _ in self._names.values()}, slug(name), pattern="{}-{}"), name


def whole_shelf(given: Sequence[Path]) -> Shelf:
    """For an export, which stops rather than leave a source out."""
    require(given)
    shelf = Library(given).shelf()
    if shelf.problems:
        raise ReadoutError(shelf.problems[0])
    return shelf


def _stamp(path: Path) -> object:
    files = [file for file in sorted(path.iterdir()) if not file.name.startswith(".")] if path.is_dir() else [path]
    stats = [file.stat() for file in files if file.exists()]
    return [(stat.st_mtime_ns, stat.st_size) for stat in stats]
