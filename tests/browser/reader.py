"""A tab on the viewer or on an offline file, used as a reader would."""

import re
import subprocess
import sys
from contextlib import contextmanager

import numpy as np

from tests.support import command

AXES = """(plot) => Object.fromEntries(Object.entries(plot._fullLayout).filter(([key]) => /^[xy]axis\\d*$/.test(key))
    .map(([key, axis]) => [key, { range: axis.range, length: axis._length, offset: axis._offset }]))"""


@contextmanager
def viewer(*arguments, **options):
    """The address of a running viewer."""
    line = [sys.executable, "-m", "viewer", "--no-browser", "--port", "0", *map(str, arguments)]
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            yield re.search(r"http\S+", process.stdout.readline())[0]
        finally:
            process.terminate()


def offline(folder, *arguments):
    """The address of an exported page."""
    command("report", "bundle", *arguments, "--out", folder, check=True)
    return (folder / "index.html").as_uri()


class Reader:
    def __init__(self, context, address):
        self.page, self.address, self.complaints = context.new_page(), address, []
        self.page.set_default_timeout(60_000)
        self.page.on("console", lambda message: message.type == "error" and self.complaints.append(message.text))
        self.page.on("pageerror", lambda error: self.complaints.append(str(error)))
        self.page.on(
            "request", lambda r: r.url.startswith((address, "data:", "blob:")) or self.complaints.append(r.url)
        )
        self.article = self.page.locator("article:visible")
        self.plot = self.article.locator(".plot").first

    def go(self, link):
        self.page.goto(f"{self.address}#{link}")
        if link:
            self.page.wait_for_selector(f"article[data-page='{link.partition('?')[0]}']")
        return self.settled()

    def settled(self):
        self.page.wait_for_selector("html:not([data-busy])", state="attached")
        assert self.article.locator(".failure:visible").all_inner_texts() == []
        return self

    def choose(self, **values):
        for name, value in values.items():
            control = self.article.locator(f"[data-control='{name.rstrip('_')}']")
            if control.first.get_attribute("type") == "radio":
                control.and_(self.page.locator(f"[value='{value}']")).check()
            else:
                control.select_option(value)
        return self.settled()

    def chosen(self):
        inputs = self.article.locator("select, [type=radio]:checked, [type=range]")
        return inputs.evaluate_all(
            "(all) => Object.fromEntries(all.map((input) => [input.dataset.control, input.value]))"
        )

    def axes(self):
        return self.plot.evaluate(AXES)

    def ranges(self):
        axes = self.axes()
        return np.array([axes["xaxis"]["range"], axes["yaxis"]["range"]])

    def pixel(self, panel, x, y):
        """Where a point of the data lies on the screen."""
        axes, box = self.axes(), self.plot.bounding_box()
        across, up = (axes[f"{axis}axis{panel if panel > 1 else ''}"] for axis in "xy")
        shares = [(value - axis["range"][0]) / np.ptp(axis["range"]) for value, axis in ((x, across), (y, up))]
        return box["x"] + across["offset"] + shares[0] * across["length"], box["y"] + up["offset"] + (
            1 - shares[1]
        ) * up["length"]

    def drag(self, panel, start=0.3, end=0.6):
        self.plot.scroll_into_view_if_needed()
        low, size = self.ranges()[:, 0], np.ptp(self.ranges(), axis=1)
        self.page.mouse.move(*self.pixel(panel, *(low + start * size)))
        self.page.mouse.down()
        self.page.mouse.move(*self.pixel(panel, *(low + end * size)), steps=4)
        self.page.mouse.up()
        self.article.get_by_text("Reset zoom").first.wait_for()

    def drawn(self, name, panel):
        """The screen points (n, 2) of one panel's path of this name, read from the SVG."""
        index = self.plot.evaluate(
            "(plot, [name, x]) => plot.layout.shapes.findIndex((shape) => shape.name === name && shape.xref === x)",
            [name, f"x{panel if panel > 1 else ''}"],
        )
        assert index >= 0
        found = self.plot.locator(f"path[data-index='{index}']")
        path = found.get_attribute("d") if found.count() else ""
        box = self.plot.bounding_box()
        return np.array(re.findall(r"[ML](\S+?),([^MLZ]+)", path), float).reshape(-1, 2) + np.array(
            [box["x"], box["y"]]
        )

    def texts(self):
        return self.plot.locator("text").all_text_contents()
