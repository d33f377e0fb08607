"""Every command, page and control, and the detector's API, at three sizes, with peak memory.

python benchmarks/interfaces.py [commands] [start] [pages] [detector]
"""

import compileall
import re
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import inputs
from browsing import PAINTED, SETTLED, browser, choose, first_plot, new_tab
from playwright.sync_api import Page

import assets

PYTHON = sys.executable
TINY = assets.ROOT.parent / "tests/stored/detector_1/config.yaml"
# A process starts with its parent's peak, so a small one stands between.
MEASURED = """import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)"""
MINIMAL_DASH = """from dash import Dash, dcc
from werkzeug.serving import make_server
app = Dash()
app.layout = dcc.Graph(figure={"data": [{"x": [1, 2, 3], "y": [3, 1, 2]}]})
server = make_server("127.0.0.1", 0, app.server, threaded=True)
print(f"http://127.0.0.1:{server.port}/", flush=True)
server.serve_forever()"""
CONTROLS = """() => Object.entries(Object.groupBy(
    document.querySelectorAll("article:not([hidden]) [data-control]"), (input) => input.dataset.control,
)).map(([name, inputs]) => {
    const now = (inputs.find((input) => input.checked) ?? inputs[0]).value;
    const [first] = inputs;
    const options = first.type === "range" ? [{ value: "0" }, { value: first.max }] : first.options ?? inputs;
    return [name, now, [...options].findLast((option) => option.value !== now).value];
})"""


def viewer(path: Path) -> list:
    return [PYTHON, "-m", "viewer", path, "--no-browser", "--port", "0"]


@contextmanager
def serving(line: list) -> Iterator[tuple[str, int]]:
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        try:
            yield re.search(r"http\S+", process.stdout.readline())[0], process.pid
        finally:
            process.terminate()


def measure(folder: Path, *words: object) -> None:
    line = [PYTHON, "-c", MEASURED, PYTHON, "-m", *map(str, words)]
    seconds, megabytes = map(float, subprocess.check_output(line, cwd=folder).split())
    shown = " ".join(word.name if isinstance(word, Path) else str(word) for word in words)
    print(f"{shown:90.90} {seconds:6.2f} s {megabytes:6.0f} MB", flush=True)


def commands(folder: Path, sources: list[Path]) -> None:
    for program in ("viewer", "report", "train"):
        measure(folder, program, "--help")
    for source in sources:
        measure(folder, "report", "leaderboard", source)
        measure(folder, "report", "bundle", source, "--out", f"{source.stem}-bundle")
        if source.suffix:
            measure(folder, "train", "transition", "--data", source, "--steps", 2, "--out-dir", f"{source.stem}-gan")
    measure(folder, "train", "transition", "--steps", 2, "--out-dir", "gan")
    measure(folder, "train", "verify", "gan")
    measure(folder, "train", "audit", "gan", "--out", "audit.json")
    for steps in (1000, 10_000):
        measure(folder, "train", "collect", "seaquest", "--steps", steps, "--out", f"{steps}.npz")
    measure(folder, "train", "detector", "--config", TINY, "--out-dir", "detector")
    measure(folder, "train", "search", "--config", TINY, "--trials", 2, "--epochs", 1, "--out-dir", "search")


def start(folder: Path, sources: list[Path]) -> None:
    """From launching the program until its first plot is painted, in turns with a minimal Dash app."""
    with browser() as chromium:

        def launch(line: list) -> float:
            with new_tab(chromium) as tab:
                began = time.perf_counter()
                with serving(line) as (address, _):
                    first_plot(tab, address)
                    return time.perf_counter() - began

        for source in sources:
            times = [(launch(viewer(source)), launch([PYTHON, "-c", MINIMAL_DASH])) for _ in range(3)]
            ours, plain = map(median, zip(*times, strict=True))
            print(
                f"first plot, {source.stem:14} {ours:5.2f} s, minimal Dash {plain:5.2f} s, {ours / plain:.2f}x",
                flush=True,
            )


def tour(tab: Page, address: str, title: str) -> None:
    """Each page's opening and its slowest control, each control taken to its last value and back."""
    first_plot(tab, address)
    for link in tab.locator("nav a").evaluate_all("(all) => all.map((link) => link.hash)")[::-1]:
        began = time.perf_counter()
        tab.evaluate("(link) => new Promise((done) => { onhashchange = done; location.hash = link; })", f"{link}?")
        tab.evaluate(f"{SETTLED}.then(() => {PAINTED})")
        opened = time.perf_counter() - began
        times = {
            name: max(choose(tab, name, other), choose(tab, name, now)) for name, now, other in tab.evaluate(CONTROLS)
        }
        slowest = sorted(times.items(), key=lambda pair: -pair[1])[:3]
        controls = ", ".join(f"{name} {seconds * 1000:.0f}" for name, seconds in slowest)
        print(f"{title:22} {link:36} opens {opened * 1000:5.0f} ms; slowest controls: {controls or 'none'}", flush=True)


def pages(folder: Path, sources: list[Path]) -> None:
    with browser() as chromium:
        with serving(viewer(sources[0])) as (address, _), new_tab(chromium) as tab:
            first_plot(tab, f"{address}#inspect?samples=512&view=fit")
            switch = median(choose(tab, "time", str(turn % 5)) for turn in range(10))
            print(f"Inspect's view switch at 3 × 512: {switch * 1000:.0f} ms")
        for source in [*sources, assets.RUNS / "detector_pacman"]:
            with serving(viewer(source)) as (address, process), new_tab(chromium) as tab:
                tour(tab, address, f"viewer {source.stem}")
                peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process}/status").read_text())[1]
                print(f"viewer {source.stem}: peak {int(peak) / 1024:.0f} MB")
            if not (file := folder / f"{source.stem}-bundle/index.html").exists():
                measure(folder, "report", "bundle", source, "--formats", "html", "--out", file.parent)
            with new_tab(chromium) as tab:
                tour(tab, file.as_uri(), f"file {source.stem}")


def detector(folder: Path, sources: list[Path]) -> None:
    import detector_step

    from latent_loops import LoopDetector

    for name in ("minigrid", "seaquest", "pacman"):
        tracemalloc.start()
        began = time.perf_counter()
        LoopDetector.load(assets.RUNS / f"detector_{name}")
        print(f"load {name}: {time.perf_counter() - began:.3f} s, {tracemalloc.get_traced_memory()[1] / 2**20:.1f} MB")
        tracemalloc.stop()
        detector_step.compare(name)


def main(*chosen: str) -> None:
    for package in ("latent_loops", "models", "report", "train", "viewer"):  # as an installation would
        compileall.compile_dir(assets.ROOT.parent / package, quiet=1)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        sources = [inputs.runs(folder, count) for count in (1, 5, 50)]
        sources += [inputs.rows(folder, count) for count in (10_000, 100_000, 1_000_000)]
        sources += [inputs.trials(folder, count) for count in (30, 1000)]
        for part in (commands, start, pages, detector):
            if not chosen or part.__name__ in chosen:
                part(folder, sources)


if __name__ == "__main__":
    main(*sys.argv[1:])
