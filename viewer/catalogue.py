"""The pages as they are now. All tabs share them; what a tab has chosen lives in its link."""

import hashlib
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from report.library import Library, Shelf
from report.page import Chapter, Page


@dataclass(frozen=True)
class Edition:
    shelf: Shelf
    chapters: Sequence[Chapter]

    def find(self, slug: str) -> tuple[Chapter, Page]:
        """The first page, if none has this slug."""
        pages = [(chapter, page) for chapter in self.chapters for page in chapter.pages]
        return next((pair for pair in pages if pair[1].slug == slug), pages[0])

    def version(self, chapter: Chapter, page: Page) -> str:
        """Changes when the page must be built again."""
        stamps = [
            (entry.source.key, entry.stamp) for entry in self.shelf.entries if entry.source.key in chapter.sources
        ]
        return hashlib.sha256(ascii((page.slug, stamps, self.shelf.problems)).encode()).hexdigest()


class Catalogue:
    def __init__(self, given: Sequence[Path]) -> None:
        self._library, self._lock = Library(given), threading.Lock()
        self._edition: Edition | None = None

    def latest(self) -> Edition:
        return self._edition or self.refresh()

    def refresh(self) -> Edition:
        with self._lock:
            shelf = self._library.shelf()
            if not self._edition or shelf != self._edition.shelf:
                self._edition = Edition(shelf, shelf.chapters())
            return self._edition
