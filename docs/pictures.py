"""Draws the README's pictures from the sample runs. Needs the dev extra, a browser and Poppler's pdftoppm.

python docs/pictures.py
"""

import subprocess
import tempfile
from pathlib import Path

from choreographer.browsers import Chromium
from PIL import Image
from playwright.sync_api import sync_playwright

import assets
from report.export.bundle import make_bundle
from report.export.destination import deliver
from report.export.preface import Preface
from report.library import whole_shelf

PICTURES = Path(__file__).parent / "pictures"
VIEW = "inspect?run=encoder_shared_state&scene=test-3&view=upper&samples=64"
ARMS = [assets.RUNS / "encoder_shared_state", assets.RUNS / "encoder_separate"]
PAGES, GAP = 3, 24


def screenshot(folder: Path) -> Image.Image:
    deliver(folder, make_bundle(whole_shelf([assets.RUNS]), ["html"], Preface()).files)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=Chromium.find_browser(skip_local=False))
        page = browser.new_page(viewport={"width": 1440, "height": 885}, device_scale_factor=1.5)
        page.goto(f"{(folder / 'index.html').as_uri()}#{VIEW}")
        page.wait_for_selector("html:not([data-busy])", state="attached")
        page.screenshot(path=folder / "page.png")
    return Image.open(folder / "page.png")


def readout(folder: Path) -> Image.Image:
    deliver(folder, make_bundle(whole_shelf(ARMS), ["pdf"], Preface("Shared or separate state critics?")).files)
    subprocess.run(["pdftoppm", "-r", "90", "-l", str(PAGES), "-png", "readout.pdf", "sheet"], cwd=folder, check=True)
    pages = [Image.open(path) for path in sorted(folder.glob("sheet-*.png"))]
    width, height = pages[0].size
    spread = Image.new("RGB", (GAP + PAGES * (width + GAP), height + 2 * GAP), "#dde1e8")
    for place, page in enumerate(pages):
        spread.paste(page, (GAP + place * (width + GAP), GAP))
    return spread


if __name__ == "__main__":
    PICTURES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        for name, draw in {"inspect": screenshot, "readout": readout}.items():
            draw(Path(scratch)).convert("RGB").save(PICTURES / f"{name}.png", optimize=True)
