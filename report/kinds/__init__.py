"""The kinds of thing that a report shows. A new kind is one new folder, and its name in KINDS."""

from collections.abc import Sequence
from typing import Any, Protocol

from report.kinds import detector, dynamics, search, transition
from report.page import Chapter
from report.sources import Source


class Kind(Protocol):
    def read(self, source: Source) -> Any:
        """The source's figures, or None if it is of another kind or has none yet. Leave large arrays for later."""

    def chapters(self, subjects: Sequence[Any], samples: int | None) -> list[Chapter]:
        """The pages about all that `read` returned."""


KINDS: tuple[Kind, ...] = (transition, dynamics, detector, search)
