"""Every picture of a bundle."""

import asyncio
import io
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from PIL import Image

from report import diagrams
from report.export.studio import Studio, Zoom, open_studio
from report.page import Chapter, Diagram, Figure, Page, State
from report.render import markup

WIDTH, HALF_WIDTH = 800, 400  # in pixels; on A4 a 12-pixel label prints at 7.7 points
PREVIEW_SCALE, FILE_SCALE = 1.5, 3


@dataclass
class Pictures:
    vectors: dict[tuple[str, str], list[str]] = field(default_factory=dict)  # for the readout
    previews: dict[tuple[str, str], list[str]] = field(default_factory=dict)  # for the page with scripts off
    files: dict[str, bytes] = field(default_factory=dict)  # for the ZIP, by name


def pictured(chapters: Sequence[Chapter]) -> Iterator[tuple[Page, Figure | Diagram]]:
    pages = (page for chapter in chapters for page in chapter.pages)
    return ((page, block) for page in pages for block in page.printed if isinstance(block, Figure | Diagram))


async def draw_pictures(
    studio: Studio, chapters: Sequence[Chapter], *, previews: bool, files: bool, advance: Callable[[], None]
) -> Pictures:
    pictures, wanted = Pictures(), []
    for page, block in pictured(chapters):
        if isinstance(block, Figure):
            width = HALF_WIDTH if block.half else WIDTH
            svgs = [await studio.draw(page, block.name, still.state, width) for still in block.stills]
            pictures.vectors[page.slug, block.name] = svgs
        else:
            svgs = [diagrams.to_svg(block.dot)]
        for kind in (block.files if isinstance(block, Figure) else ("png", "svg", "pdf")) if files else ():
            wanted.append((f"{page.slug}-{block.name}.{kind}", svgs[0], kind, block.title))
        advance()

    async def make_previews() -> None:
        for key, svgs in pictures.vectors.items() if previews else ():
            pngs = [await studio.png(svg, PREVIEW_SCALE) for svg in svgs]
            pictures.previews[key] = [markup.data_uri(_small(png), "image/png") for png in pngs]

    async def make_files() -> None:
        pictures.files = {name: await convert(studio, svg, kind, title) for name, svg, kind, title in wanted}

    await asyncio.gather(make_previews(), make_files())  # PDFs print in another tab, so on another core
    return pictures


async def figure_pdf(page: Page, figure: str, state: State, width: int, zoom: Zoom) -> bytes:
    """One figure as a reader has it on screen."""
    async with open_studio() as studio:
        return await studio.picture_pdf(await studio.draw(page, figure, state, width, zoom), page.title)


async def convert(studio: Studio, svg: str, kind: str, title: str) -> bytes:
    if kind == "svg":
        return svg.encode()
    return await (studio.png(svg, FILE_SCALE) if kind == "png" else studio.picture_pdf(svg, title))


def _small(png: bytes) -> bytes:
    """A quarter of the bytes. The octree keeps rare colours, such as thin red lines."""
    out = io.BytesIO()
    Image.open(io.BytesIO(png)).convert("RGB").quantize(64, Image.Quantize.FASTOCTREE).save(out, "png")
    return out.getvalue()
