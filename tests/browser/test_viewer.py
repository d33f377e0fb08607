"""What only the viewer does: following runs, exporting, and keeping to this machine."""

import io
import json
import socket
import subprocess
import sys
import urllib.error
import urllib.parse
import urllib.request
import zipfile

import pypdf
import pytest
from PIL import Image

from tests.browser.reader import viewer
from tests.support import ARMS, copy_run


@pytest.fixture(scope="module")
def address():
    with viewer(*ARMS) as served:
        yield served


def test_a_live_run_appears_is_followed_and_shows_as_interrupted_when_killed(visit, tmp_path):
    copy_run(ARMS[0], tmp_path / "results/done", name="done")
    (copy_run(ARMS[1], tmp_path / "results/broken") / "summary.json").write_text("{}")
    with viewer(tmp_path / "results") as served:
        reader, other = visit(served, "inspect?scene=test-2"), visit(served, "sources")
        assert "broken/summary.json: does not match its hash" in other.article.inner_text()
        reader.drag(panel=1)
        zoomed = reader.ranges()

        line = [sys.executable, "-m", "train", "transition", "--steps", "1500", "--out-dir", "results/live"]
        with subprocess.Popen(line, cwd=tmp_path, stderr=subprocess.DEVNULL) as training:
            try:
                reader.page.locator("#alerts", has_text="left").wait_for()
                other.article.locator("[data-figure=progress-live] .scatterlayer .trace").first.wait_for(
                    state="attached"
                )
                reader.article.locator("[data-control=run] [value=live]").wait_for(state="attached")
            finally:
                training.kill()
        with (tmp_path / "results/live/metrics.jsonl").open("a") as log:
            log.write('{"step": 1499, "g_lo')
        other.article.get_by_text("This run is interrupted").wait_for()
        reader.page.locator("#alerts", has_text="running").wait_for(state="detached")

        assert reader.settled().chosen()["scene"] == "test-2"
        assert reader.ranges() == pytest.approx(zoomed)
        assert len(reader.choose(run="live").drawn("connectors", 2)) == 2 * 128
        assert other.article.get_attribute("data-page") == "sources"
        for tab in (reader, other):
            tab.page.close()


def test_a_stopped_viewer_and_a_missing_page_are_named(visit):
    with viewer(ARMS[0]) as served:
        reader = visit(served)
        reader.page.goto(f"{served}#gone")
        reader.page.get_by_text("There is no page gone").wait_for()
    reader.page.get_by_text("The viewer has stopped").wait_for()
    with viewer(ARMS[0], "--port", urllib.parse.urlsplit(served).port):
        reader.page.get_by_text("The viewer has stopped").wait_for(state="hidden")
        reader.page.close()
    assert reader.complaints
    reader.complaints.clear()  # of the refused connections


def test_the_bundle_holds_the_chosen_runs(visit, address):
    reader = visit(address)
    reader.page.get_by_text("Export a bundle").click()
    reader.page.locator("#chosen").get_by_text(ARMS[1].name).click()
    reader.page.get_by_role("link", name="Runs and files").click()  # the ticks stay the reader's
    reader.page.locator("article[data-page=sources]").wait_for()
    reader.page.get_by_label("Title").fill("For Ada")
    with reader.page.expect_download(timeout=180_000) as download:
        reader.page.get_by_text("Download ZIP").click()
    assert download.value.suggested_filename == "for-ada.zip"
    with zipfile.ZipFile(download.value.path()) as archive:
        assert [source["name"] for source in json.loads(archive.read("manifest.json"))["sources"]] == [ARMS[0].name]


def test_the_current_view_is_saved_in_each_format(visit, address):
    reader = visit(address, "inspect?scene=test-3&time=2")
    reader.drag(panel=1, start=0.4, end=0.55)
    tick, files = reader.plot.locator(".ytick text").first.text_content(), {}
    for kind in ("PNG", "SVG", "PDF"):
        with reader.page.expect_download() as download:
            reader.article.get_by_label(f"Save this view as {kind}").click()
        files[kind] = download.value.path().read_bytes()
    assert Image.open(io.BytesIO(files["PNG"])).width == 2 * round(reader.plot.bounding_box()["width"])
    for text in (files["SVG"].decode(), pypdf.PdfReader(io.BytesIO(files["PDF"])).pages[0].extract_text()):
        assert "(extrapolation)" in text
        assert tick in text


def status(address, host=None):
    request = urllib.request.Request(address, headers={"Host": host} if host else {})
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
            return response.status, response.read()
    except urllib.error.HTTPError as error:
        return error.code, error.read()


def test_nothing_replaces_the_browsers_own_fast_functions(visit, address):
    assert visit(address).page.evaluate("window.core ?? window['__core-js_shared__'] ?? null") is None


def test_it_answers_only_to_local_host_names(address):
    for path in ("", "part/inspect?key=page/inspect", "_dash-layout"):
        assert [status(address + path, host)[0] for host in (None, "localhost:1", "rebound.example")] == [200, 200, 400]


@pytest.mark.parametrize(
    "path",
    [
        "part/inspect?key=../../pyproject.toml",
        "assets/../../pyproject.toml",
        "static/../app.py",
        "assets/runs/encoder_separate/run.json",
    ],
)
def test_it_serves_no_other_file(address, path):
    code, body = status(address + path)
    assert code >= 400 or b"<title>Latent readout</title>" in body


def test_a_busy_port_leads_to_a_free_one():
    with socket.create_server(("127.0.0.1", 0)) as busy, viewer(ARMS[0], "--port", busy.getsockname()[1]) as served:
        assert not served.endswith(f":{busy.getsockname()[1]}/")
        assert status(served)[0] == 200
