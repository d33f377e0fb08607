"""The offline page beside plain Plotly, for the two encoder arms: a view switch at 3 × 512, and the first plot.

python benchmarks/offline_page.py
"""

import tempfile
from pathlib import Path
from statistics import median

import numpy as np
import plotly.io
from browsing import ARMS, PAINTED, SETTLED, browser, choose, first_plot, new_tab

from report.export.bundle import make_bundle
from report.export.preface import Preface
from report.library import whole_shelf

SWITCHES, LOADS = 20, 5
REACT = f"""async (view) => {{
    const plot = document.querySelector(".js-plotly-plot");
    const frame = structuredClone(plot._transitionData._frames[view].data);
    const start = performance.now();
    await Plotly.react(plot, frame, plot.layout);
    await {PAINTED};
    return (performance.now() - start) / 1000;
}}"""


def plain_panel(number: int, triples: np.ndarray) -> list[dict]:
    """Arrows and connectors as lines with gaps, states and next states as markers. The arrows have no heads."""
    state, tip, end = triples[:, :2], triples[:, :2] + triples[:, 2:4], triples[:, 4:]
    gaps = np.full_like(state, np.nan)
    marks = [("lines", np.stack(ends, 1).reshape(-1, 2)) for ends in ((state, tip, gaps), (tip, end, gaps))]
    marks += [("markers", state), ("markers", end)]
    axes = {"xaxis": f"x{number}", "yaxis": f"y{number}"}
    return [{"mode": mode, "x": points[:, 0].copy(), "y": points[:, 1].copy(), **axes} for mode, points in marks]


def write_plain(path: Path) -> None:
    """One frame for each of the 160 contexts of the two runs."""
    frames = []
    for run in ARMS:
        for split in ("test", "train"):
            samples, composed = (
                dict(np.load(run / f"{split}_samples.npz")),
                np.load(run / f"{split}_inference.npz")["synthetic"],
            )
            for group in range(40):
                paths = (triples[samples["group"] == group] for triples in (samples["real"], samples["x"], composed))
                frames.append({"data": [trace for n, rows in enumerate(paths, 1) for trace in plain_panel(n, rows)]})
    layout = {
        "height": 500,
        "showlegend": False,
        "grid": {"columns": 3, "pattern": "independent"},
        "yaxis": {"scaleanchor": "x"},
    }
    layout |= {f"{axis}axis{n}": {"matches": axis} for axis in "xy" for n in (2, 3)}
    plotly.io.write_html({"data": frames[1]["data"], "layout": layout, "frames": frames}, path, auto_play=False)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        ours, plain = Path(folder, "ours.html"), Path(folder, "plain.html")
        ours.write_bytes(make_bundle(whole_shelf(ARMS), ["html"], Preface()).files["index.html"])
        write_plain(plain)
        print(f"size: ours {ours.stat().st_size / 1e6:.2f} MB, plain {plain.stat().st_size / 1e6:.1f} MB")
        with browser() as chromium:
            loads = []
            for _ in range(LOADS):
                for path in (ours, plain):
                    with new_tab(chromium) as tab:
                        loads.append(first_plot(tab, path.as_uri()))
            mine, theirs = new_tab(chromium), new_tab(chromium)
            first_plot(theirs, plain.as_uri())
            first_plot(mine, f"{ours.as_uri()}#inspect?samples=512&view=fit")
            mine.evaluate(SETTLED)
            switches = []
            for turn in range(SWITCHES):
                time = (turn + 2) % 5
                switches += [choose(mine, "time", str(time)), theirs.evaluate(REACT, time)]
    for title, times in (("first plot", loads), ("view switch", switches)):
        a, b = median(times[::2]), median(times[1::2])
        print(f"{title}: ours {a * 1000:.0f} ms, plain {b * 1000:.0f} ms, {b / a:.2f}x")


if __name__ == "__main__":
    main()
