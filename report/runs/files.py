"""Writing files so that a crash or a full disk leaves the last version whole."""

import itertools
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from report.runs.errors import blaming


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Write beside `path`, and take its place only once the bytes are on disk."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        with blaming(path, "could not be written"):
            with draft.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def free_name(path: Path) -> Path:
    """`path`, or the first of NAME-2, NAME-3, ... that does not exist."""
    names = itertools.chain([path], (path.with_name(f"{path.name}-{n}") for n in itertools.count(2)))
    return next(name for name in names if not name.exists())


def printable(name: str) -> str:
    """A path or an argument as text: in an ASCII locale Python hands over its bytes undecoded."""
    return name.encode(errors="surrogateescape").decode(errors="replace")
