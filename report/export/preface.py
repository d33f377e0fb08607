"""The author's words, which come first in every format."""

from dataclasses import dataclass
from pathlib import Path

from markdown_it import MarkdownIt
from markupsafe import Markup

from report import TITLE
from report.runs.errors import blaming


@dataclass(frozen=True)
class Preface:
    title: str = TITLE
    notes: str = ""  # Markdown

    @property
    def html(self) -> Markup:
        """Raw HTML stays text, and an image becomes a link, as a bundle loads nothing."""
        parser = MarkdownIt("js-default").disable("image")
        tokens = parser.parse(self.notes)
        for token in tokens:
            if token.type.startswith("heading_"):  # below the title
                token.tag = f"h{min(int(token.tag[1]) + 1, 6)}"
        return Markup(parser.renderer.render(tokens, parser.options, {}))


def read_notes(path: Path) -> str:
    with blaming(path, "not UTF-8 text; save it as UTF-8", UnicodeDecodeError):
        return path.read_text("utf-8-sig")
