"""index.html: every page, its data and plotly.js in one file that loads nothing."""

import base64
import gzip
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from report.export.preface import Preface
from report.page import Chapter
from report.render import markup
from report.render.packing import pack


@dataclass(frozen=True)
class Stored:
    """The packed parts. Equal contents are kept once."""

    keys: dict[str, int]
    contents: list[str]


def store(chapters: Sequence[Chapter]) -> Stored:
    parts = {
        key: part for chapter in chapters for page in chapter.pages for key, part in markup.page_parts(page).items()
    }
    places: dict[bytes, int] = {}
    keys = {key: places.setdefault(pack(build(), exact=False), len(places)) for key, build in parts.items()}
    _plotly()  # so that it is compressed now, while the browser draws
    return Stored(keys, [_base64(content) for content in places])


def offline_page(chapters: Sequence[Chapter], stored: Stored, preface: Preface, pictures: markup.Pictures) -> bytes:
    script = markup.script("tables", "pages", "offline")
    plotly, plotly_hash = _plotly()
    policy = (
        f"default-src 'none'; script-src {_allow(script.encode())} {plotly_hash}; style-src 'unsafe-inline'; "
        "img-src data: blob:; font-src data:; base-uri 'none'; form-action 'none'"
    )
    return markup.render(
        "offline.html",
        policy=policy,
        preface=preface,
        icon=markup.icon(),
        fonts=markup.fonts(),
        styles=markup.stylesheet("screen"),
        navigation=markup.navigation_html(chapters),
        articles=[markup.page_html(chapter, page, pictures) for chapter in chapters for page in chapter.pages],
        stored={"keys": stored.keys, "contents": stored.contents, "plotly": plotly},
        script=script,
    ).encode()


@cache
def _plotly() -> tuple[str, str]:
    source = markup.plotly_js().read_bytes()
    return _base64(gzip.compress(source, compresslevel=6, mtime=0)), _allow(source)


def _allow(script: bytes) -> str:
    return f"'sha256-{_base64(hashlib.sha256(script).digest())}'"


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()
