"""The one browser of an export. It draws each figure once, with the pages' own script, and converts from there."""

import asyncio
import base64
import contextlib
import io
import json
import logging
import os
import re
import signal
import sys
import tempfile
from collections.abc import AsyncIterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import pypdf
from choreographer.browsers import Chromium
from kaleido import Kaleido
from kaleido.errors import BrowserClosedError, BrowserFailedError, ChromeNotFoundError

from report.page import Page, State
from report.render import markup
from report.render.packing import pack
from report.runs.errors import ReadoutError

START_SECONDS, RENDER_SECONDS = 30, 120
Zoom = Mapping[str, Sequence[float]]


class NoBrowser(ReadoutError):
    def __init__(self) -> None:
        installer = Path(sys.executable).with_name("kaleido_get_chrome")
        super().__init__(f"no Chrome or Chromium was found. To install one, run: {installer}")


class BareChromium(Chromium):
    """Starts on an empty page, and calls nobody. Its usual first page takes longer to load than ours."""

    def get_cli(self) -> Sequence[str]:
        return [*super().get_cli(), "--disable-background-networking", "about:blank"]


class Studio:
    def __init__(self, browser: Kaleido, easel: Any) -> None:
        self._browser, self.easel = browser, easel
        self._press: Any = None

    async def draw(self, page: Page, figure: str, state: State, width: int, zoom: Zoom | None = None) -> str:
        """SVG, from exact data. `state` holds what differs from the controls' first values, on light paper."""
        state = {"theme": "light", "screen": "paper", **{c.name: c.initial for c in page.controls}, **state}
        while key := (drawn := await self._call("draw", page.slug, figure, state, zoom or {}, width)).get("missing"):
            packed = pack(markup.page_parts(page)[key](), exact=True)
            await self._call("supply", key, base64.b64encode(packed).decode())
        return drawn["svg"]

    async def png(self, svg: str, scale: float) -> bytes:
        return base64.b64decode((await self._call("png", svg, scale)).partition(",")[2])

    async def picture_pdf(self, svg: str, title: str) -> bytes:
        tag = svg[: svg.index(">")]
        size = dict(re.findall(r' (width|height)="([\d.]+(?:pt)?)"', tag))
        size = {side: length if length.endswith("pt") else f"{length}px" for side, length in size.items()}
        return await self.pdf(markup.render("picture.html", title=title, fonts=markup.fonts(), svg=svg, **size))

    async def pdf(self, html: str) -> bytes:
        """Prints one at a time, in a tab that has no script of its own."""
        if not self._press:
            self._press = await self._browser.create_tab()
        frame = (await _send(self._press, "Page.getFrameTree"))["frameTree"]["frame"]["id"]
        await _send(self._press, "Page.setDocumentContent", frameId=frame, html=html)
        await evaluate(self._press, "Promise.all([...document.fonts].map((font) => font.load())).then(() => true)")
        options = {"preferCSSPageSize": True, "printBackground": True, "generateDocumentOutline": True}
        return _undated(base64.b64decode((await _send(self._press, "Page.printToPDF", **options))["data"]))

    async def _call(self, function: str, *arguments: object) -> Any:
        return await evaluate(self.easel, f"studio.{function}(...{json.dumps(arguments)})")


@contextlib.asynccontextmanager
async def open_studio() -> AsyncIterator[Studio]:
    """However the block ends, no browser is left."""
    logging.getLogger("choreographer").setLevel(logging.CRITICAL)  # its failures reach the user as one error, below
    with tempfile.TemporaryDirectory() as folder:
        easel = Path(folder, "studio.html")
        plotly = markup.plotly_js().read_text("utf-8")
        easel.write_text(
            markup.render("studio.html", fonts=markup.fonts(), script=markup.script("studio"), plotly=plotly), "utf-8"
        )
        try:
            browser = Kaleido(page_generator=easel, browser_cls=BareChromium, enable_extensions=False)
        except ChromeNotFoundError:
            raise NoBrowser from None
        try:
            await _start(browser)
            yield Studio(browser, browser.get_tab())
            await _close(browser)  # while it lives: on a dead browser, Kaleido waits two seconds for its pipe
        finally:
            _kill(browser)
            await _close(browser)


async def _start(browser: Kaleido) -> None:
    opening = asyncio.ensure_future(browser.open())
    try:
        done, _ = await asyncio.wait([opening], timeout=START_SECONDS)
    finally:
        opening.add_done_callback(lambda task: task.cancelled() or task.exception())
        opening.cancel()
    if not done:
        raise ReadoutError(f"the browser did not start within {START_SECONDS} s; set BROWSER_PATH to one that works")
    if opening.exception():
        raise ReadoutError("the browser closed as it started; set BROWSER_PATH to one that works")


async def _close(browser: Kaleido) -> None:
    """Tidies its pipes and its profile. The pictures, or the error, are already in hand."""
    with contextlib.suppress(Exception):
        await asyncio.wait_for(browser.close(), 10)


def _kill(browser: Kaleido) -> None:
    """A browser that hangs ignores a request to close, and its helpers outlive a kill of it alone."""
    if process := getattr(browser, "subprocess", None):
        with contextlib.suppress(ProcessLookupError):
            process.kill() if sys.platform == "win32" else os.killpg(process.pid, signal.SIGKILL)
        process.wait()


async def _send(tab: Any, command: str, **parameters: object) -> Any:
    try:
        answer = await asyncio.wait_for(tab.send_command(command, parameters), RENDER_SECONDS)
    except TimeoutError:
        raise ReadoutError(f"the browser did not answer within {RENDER_SECONDS} s") from None
    except (BrowserClosedError, BrowserFailedError, OSError):
        raise ReadoutError("the browser closed while it was drawing") from None
    if "error" in answer:
        raise ReadoutError(f"the browser could not draw: {answer['error']['message']}")
    return answer["result"]


async def evaluate(tab: Any, expression: str) -> Any:
    result = await _send(tab, "Runtime.evaluate", expression=expression, awaitPromise=True, returnByValue=True)
    if "exceptionDetails" in result:
        raise ReadoutError(f"a picture failed: {result['result'].get('description', '?').splitlines()[0]}")
    return result["result"].get("value")


def _undated(pdf: bytes) -> bytes:
    logging.getLogger("pypdf").setLevel(logging.ERROR)  # it warns when its own copy has more objects than Chrome's
    reader = pypdf.PdfReader(io.BytesIO(pdf))
    writer, out = pypdf.PdfWriter(clone_from=reader), io.BytesIO()
    writer.metadata = {"/Title": getattr(reader.metadata, "title", None) or "", "/Producer": "latent-readout"}
    writer.write(out)
    return out.getvalue()
