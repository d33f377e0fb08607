"""The project's own error, and how a command line reports it."""

import difflib
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError

TRAIN_EXTRA = {"ale_py", "gymnasium", "h5py", "minari", "minatar", "minigrid", "optuna", "psycopg", "torch"}


class ReadoutError(Exception):
    """Something that the user can mend. The message names the file and the cause."""


def nearest(word: str, known: list[str], cutoff: float = 0.5) -> str:
    """A suggestion to append to a message, or nothing."""
    return "".join(f" (did you mean {match}?)" for match in difflib.get_close_matches(word, known, 1, cutoff))


def invalid(source: object, error: "ValidationError") -> ReadoutError:
    """The first thing that pydantic found wrong, with the path of the bad field."""
    first = error.errors()[0]
    field = ".".join(map(str, first["loc"]))
    return ReadoutError(f"{source}: {field + ': ' if field else ''}{first['msg'].removeprefix('Value error, ')}")


@contextmanager
def blaming(source: object, cause: str, *kinds: type[Exception]) -> Iterator[None]:
    """Turn what a parser raises into a message about the file that it was reading."""
    try:
        yield
    except OSError as error:
        raise ReadoutError(f"{source}: {error.strerror or error}") from error
    except kinds as error:
        raise ReadoutError(f"{source}: {cause} ({' '.join(str(error).split())[:160]})") from error


def run_command(app: Callable[[], object]) -> None:
    """Run a program, and end it with one line in place of a traceback where the user can mend the cause."""
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]  # an ASCII locale must not crash
    try:
        app()
    except ReadoutError as error:
        sys.exit(f"error: {error}")
    except OSError as error:
        sys.exit(f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}")
    except ModuleNotFoundError as error:
        if error.name not in TRAIN_EXTRA:
            raise
        sys.exit(f'error: this command needs {error.name}. In the project folder, run: pip install ".[train]"')
