"""What the benchmarks of pages share: a browser, and clocks that stop when the reader sees the result."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from choreographer.browsers import Chromium
from playwright.sync_api import Browser, Page, sync_playwright

import assets

ARMS = [assets.RUNS / "encoder_shared_state", assets.RUNS / "encoder_separate"]
PAINTED = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
SETTLED = """new Promise((done) => {
    const look = () => "busy" in document.documentElement.dataset || done();
    new MutationObserver(look).observe(document.documentElement, { attributes: true });
    look();
})"""
CHOOSE = f"""async ([name, value]) => {{
    const inputs = [...document.querySelectorAll(`article:not([hidden]) [data-control='${{name}}']`)];
    const input = inputs.find((one) => one.type !== "radio" || one.value === value);
    const start = performance.now();
    input.value = value;
    input.dispatchEvent(new Event("input", {{ bubbles: true }}));
    await {SETTLED};
    await {PAINTED};
    return (performance.now() - start) / 1000;
}}"""


@contextmanager
def browser() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        yield playwright.chromium.launch(executable_path=Chromium.find_browser(skip_local=False), args=quiet)


def new_tab(chromium: Browser) -> Page:
    page = chromium.new_page(viewport={"width": 1400, "height": 1000})
    page.set_default_timeout(300_000)
    return page


def first_plot(page: Page, address: str) -> float:
    """Seconds from asking for the address until a plot's marks are painted."""
    start = time.perf_counter()
    page.goto(address, wait_until="commit")
    page.wait_for_function("() => document.querySelector('.js-plotly-plot .trace')")
    page.evaluate(PAINTED)
    return time.perf_counter() - start


def choose(page: Page, name: str, value: str) -> float:
    """Seconds from setting a control until the page is painted."""
    return page.evaluate(CHOOSE, [name, value])
