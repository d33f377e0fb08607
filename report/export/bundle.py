"""A bundle's files, made in memory."""

import asyncio
from collections.abc import Collection
from dataclasses import dataclass
from itertools import takewhile

from rich.console import Console
from rich.progress import Progress

from report.export import FEWER_SAMPLES
from report.export.archive import archive
from report.export.offline import Stored, offline_page, store
from report.export.pictures import draw_pictures, pictured
from report.export.preface import Preface
from report.export.studio import NoBrowser, open_studio
from report.library import Shelf
from report.render import markup

FILES = {"html": "index.html", "pdf": "readout.pdf", "zip": "bundle.zip"}
MAILABLE = 7_000_000  # mail adds a third, and many servers stop at 10 MB


@dataclass(frozen=True)
class Bundle:
    files: dict[str, bytes]
    stored: Stored
    no_browser: NoBrowser | None = None  # if so, `files` holds index.html alone, without pictures


def make_bundle(shelf: Shelf, formats: Collection[str], preface: Preface, samples: int | None = None) -> Bundle:
    with Progress(console=Console(stderr=True), transient=True) as progress:
        return asyncio.run(_make(shelf, formats, preface, samples, progress))


async def _make(
    shelf: Shelf, formats: Collection[str], preface: Preface, samples: int | None, progress: Progress
) -> Bundle:
    zipped = "zip" in formats
    html, pdf = zipped or "html" in formats, zipped or "pdf" in formats
    chapters = shelf.chapters(samples)
    task = progress.add_task("Starting the browser", total=len(list(pictured(chapters))) + 2)
    stored = asyncio.get_running_loop().run_in_executor(
        None, store, chapters if html else []
    )  # while the browser works
    files = {}
    try:
        async with open_studio() as studio:
            progress.update(task, description="Drawing", advance=1)
            pictures = await draw_pictures(
                studio, chapters, previews=html, files=zipped, advance=lambda: progress.advance(task)
            )
            if pdf:
                progress.update(task, description="Printing")
                context = {"chapters": chapters, "preface": preface, "pictures": pictures.vectors}
                look = {"fonts": markup.fonts(), "styles": markup.stylesheet("paper")}
                files["pdf"] = await studio.pdf(markup.render("readout.html", title=preface.title, **context, **look))
    except NoBrowser as missing:
        parts = await stored if html else store(chapters)
        return Bundle({FILES["html"]: offline_page(chapters, parts, preface, {})}, parts, missing)
    finally:
        await asyncio.wait([stored])
        stored.exception()  # seen, so that an earlier error is the only one reported
    if html:
        files["html"] = offline_page(chapters, await stored, preface, pictures.previews)
    if zipped:
        documents = {FILES[kind]: files[kind] for kind in ("html", "pdf")}
        files["zip"] = archive(chapters, shelf.sources, preface, documents, pictures.files)
    progress.advance(task)
    return Bundle({name: files[kind] for kind, name in FILES.items() if kind in formats}, await stored)


def size_advice(shelf: Shelf, bundle: Bundle, samples: int | None = None) -> str:
    """For a bundle too large to mail, the `--samples` that would fit, found by packing the data again."""
    size = max(map(len, bundle.files.values()))
    if size <= MAILABLE:
        return ""

    def packed(stored: Stored) -> float:
        return sum(map(len, stored.contents)) * 3 / 4  # a ZIP undoes the base64

    room = MAILABLE - (size - packed(bundle.stored))
    counts = sorted(count for count in FEWER_SAMPLES if samples is None or count < samples)
    fit = max(takewhile(lambda count: packed(store(shelf.chapters(count))) <= room, counts), default=None)
    return f"Over 7 MB, which mail may refuse. {f'--samples {fit} would fit.' if fit else 'Export fewer runs.'}"
