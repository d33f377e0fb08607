"""A bundle's pictures beside `plotly.io.write_images`, for the same figures, sizes and formats.

python benchmarks/pictures.py

Both include starting the browser. Ours also builds the figures from the runs, shrinks the previews and draws the
diagrams, which `write_images` is spared.
"""

import asyncio
import tempfile
import time
from pathlib import Path
from statistics import median

import plotly.io
from browsing import ARMS

from report.export import pictures
from report.export.studio import evaluate, open_studio
from report.library import whole_shelf
from report.page import Figure

ROUNDS = 5
RECORD = """window.recorded = []; const draw = Plotly.toImage;
Plotly.toImage = (plot, options) => (recorded.push([structuredClone(plot), options.width]), draw(plot, options)); 0"""


async def ours(record: bool = False) -> list:
    async with open_studio() as studio:
        if record:
            await evaluate(studio.easel, RECORD)
        await pictures.draw_pictures(
            studio, whole_shelf(ARMS).chapters(), previews=True, files=True, advance=lambda: None
        )
        return await evaluate(studio.easel, "recorded") if record else []


def main() -> None:
    figures = [block for _, block in pictures.pictured(whole_shelf(ARMS).chapters()) if isinstance(block, Figure)]
    files = [figure.files if index == 0 else () for figure in figures for index in range(len(figure.stills))]
    jobs = [
        (plot, kind, width, plot["layout"]["height"], scale)
        for (plot, width), kinds in zip(asyncio.run(ours(record=True)), files, strict=True)
        for kind, scale in [("svg", 1), ("png", pictures.PREVIEW_SCALE), *((k, pictures.FILE_SCALE) for k in kinds)]
    ]
    plots, kinds, widths, heights, scales = map(list, zip(*jobs, strict=True))
    times = []
    with tempfile.TemporaryDirectory() as folder:
        (nothing := Path(folder, "nothing.js")).touch()
        plotly.io.defaults.mathjax = str(nothing)  # or it waits for a download
        paths = [Path(folder, f"{index}.{kind}") for index, kind in enumerate(kinds)]
        for _ in range(ROUNDS):
            start = time.perf_counter()
            asyncio.run(ours())
            between = time.perf_counter()
            plotly.io.write_images(
                plots, paths, format=kinds, width=widths, height=heights, scale=scales, validate=False
            )
            times.append((between - start, time.perf_counter() - between))
        assert all(path.stat().st_size for path in paths)  # it swallows its errors
    a, b = map(median, zip(*times, strict=True))
    print(f"{len(jobs)} pictures: ours {a:.2f} s, write_images {b:.2f} s, {b / a:.2f}x")


if __name__ == "__main__":
    main()
