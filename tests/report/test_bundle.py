import io
import json
import os
import signal
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import pypdf
import pytest

from report.export import bundle, studio
from report.export.destination import deliver
from report.export.preface import Preface
from report.library import Shelf, whole_shelf
from report.page import Chapter, Figure, Page, Section
from report.runs.errors import ReadoutError
from tests.support import ARMS, command, copy_run, model_arrays, refused, saved

slow = pytest.mark.slow


@pytest.fixture(scope="module")
def arms(tmp_path_factory):
    folder = tmp_path_factory.mktemp("arms")
    (folder / "notes.md").write_bytes("\ufeffWe **retrained** both arms.\r\n".encode())
    command("report", "bundle", *ARMS, "--title", "Two arms", "--notes", "notes.md", cwd=folder, check=True)
    return folder / "bundles/two-arms"


@pytest.fixture
def mine(tmp_path):
    return saved(tmp_path / "mine.npz", **model_arrays())


@pytest.fixture
def mute_browser(tmp_path):
    """Starts a helper, as Chrome does, and never answers. Gives its path and the file of their ids."""
    path = tmp_path / "mute"
    path.write_text(
        f"#!/bin/sh\nsleep 300 &\necho $$ $! > {tmp_path}/ids.part; mv {tmp_path}/ids.part {tmp_path}/ids\nwait\n"
    )
    path.chmod(0o755)
    return path, tmp_path / "ids"


def alive(ids):
    states = (
        subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout
        for pid in ids.read_text().split()
    )
    return [state for state in states if state.strip() and not state.startswith("Z")]


@slow
def test_sizes_with_all_samples(arms):
    assert (arms / "index.html").stat().st_size <= 4.5e6
    assert (arms / "bundle.zip").stat().st_size <= 7e6


@slow
def test_the_zip(arms, snapshot):
    with zipfile.ZipFile(arms / "bundle.zip") as archive:
        assert "\n".join(archive.namelist()) == snapshot(name="listing")
        assert json.loads(archive.read("manifest.json")) == snapshot(name="manifest")
        assert archive.read("README.md").decode().startswith("# Two arms\n\nWe **retrained** both arms.\n")
        assert all(archive.read(name) == (arms / name).read_bytes() for name in ("index.html", "readout.pdf"))
        pictures = [
            pypdf.PdfReader(io.BytesIO(archive.read(n)))
            for n in archive.namelist()
            if n.startswith("pictures/") and n.endswith(".pdf")
        ]
        assert [len(picture.pages) for picture in pictures] == [1, 1, 1]


@slow
def test_the_readout(arms, snapshot):
    def titles(items, depth=0):
        return [
            line
            for item in items
            for line in (titles(item, depth + 1) if isinstance(item, list) else ["  " * depth + item.title])
        ]

    pdf = pypdf.PdfReader(arms / "readout.pdf")
    assert "\n".join(titles(pdf.outline)) == snapshot(name="bookmarks")
    first = " ".join(pdf.pages[0].extract_text().split())
    assert first[: first.index("Real and generated")] == snapshot(name="opening")
    assert "On the test scenes" in first
    assert "Sampled: z" in first
    for number, page in enumerate(pdf.pages, 1):
        assert f"{number} / {len(pdf.pages)}" in page.extract_text()
        assert not page.images


@slow
def test_the_same_runs_give_the_same_bytes_anywhere(arms, tmp_path):
    options = "--title", "Two arms", "--notes", arms.parent.parent / "notes.md", "--out", "é lsewhere"
    command(
        "report",
        "bundle",
        *ARMS,
        *options,
        cwd=tmp_path,
        env={"TZ": "Asia/Tokyo", "LC_ALL": "C", "PYTHONUTF8": "0"},
        errors="replace",
        check=True,
    )
    for name in bundle.FILES.values():
        assert (tmp_path / "é lsewhere" / name).read_bytes() == (arms / name).read_bytes(), name


@slow
def test_no_path_goes_into_a_bundle(arms):
    with zipfile.ZipFile(arms / "bundle.zip") as archive:
        for name in archive.namelist():
            assert not any(str(private).encode() in archive.read(name) for private in (ARMS[0].parent, arms.parent)), (
                name
            )


@slow
def test_without_a_browser_the_page_is_still_written_and_samples_trade_for_size(tmp_path):
    sizes = []
    for options in ([], ["--samples", 64]):
        result = command("report", "bundle", *ARMS, "--out", tmp_path, *options, env={"BROWSER_PATH": "/nowhere"})
        assert "kaleido_get_chrome" in refused(result)
        assert [path.name for path in tmp_path.glob("[!.]*")] == ["index.html"]
        sizes.append((tmp_path / "index.html").stat().st_size)
    assert sizes[1] < sizes[0] - 1e6


@slow
def test_past_the_mail_limit_it_names_samples_that_fit():
    shelf = whole_shelf(ARMS)
    advice = bundle.size_advice(shelf, bundle.Bundle({"bundle.zip": bytes(7_800_000)}, bundle.store(shelf.chapters())))
    assert advice == "Over 7 MB, which mail may refuse. --samples 128 would fit."


@slow
def test_a_browser_that_never_answers_is_given_up_and_killed(mine, mute_browser, monkeypatch):
    monkeypatch.setenv("BROWSER_PATH", str(mute_browser[0]))
    monkeypatch.setattr(studio, "START_SECONDS", 3)
    with pytest.raises(ReadoutError, match="did not start within 3 s"):
        bundle.make_bundle(whole_shelf([mine]), ["pdf"], Preface())
    assert not alive(mute_browser[1])


@slow
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_stopping_an_export_leaves_no_browser_and_no_files(mine, mute_browser, tmp_path, stop):
    line = [sys.executable, "-m", "report", "bundle", mine, "--out", tmp_path / "out"]
    heeding = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.default_int_handler)}
    export = subprocess.Popen(
        line, env=os.environ | {"BROWSER_PATH": str(mute_browser[0])}, stderr=subprocess.PIPE, **heeding
    )
    while not mute_browser[1].exists() and export.poll() is None:
        time.sleep(0.05)
    export.send_signal(stop)
    assert b"Traceback" not in export.communicate(timeout=60)[1]
    assert export.returncode != 0
    assert not alive(mute_browser[1])
    assert not (tmp_path / "out").exists()


@slow
def test_a_picture_that_fails_is_an_error():
    class Faulty(Shelf):
        def chapters(self, samples=None):
            figure = Figure("empty", "Empty", "", {"data": []})
            return [Chapter("C", [Page("p", "P", lambda: [Section("", [figure])])], [])]

    with pytest.raises(ReadoutError, match="a picture failed"):
        bundle.make_bundle(Faulty([], []), ["pdf"], Preface())


def test_an_export_replaces_its_own_files_and_no_others(tmp_path):
    (tmp_path / "thesis.pdf").write_bytes(b"mine")
    deliver(tmp_path, {"index.html": b"1", "readout.pdf": b"2"})
    deliver(tmp_path, {"index.html": b"3"})
    deliver(tmp_path, {"readout.pdf": b"4"})
    (tmp_path / "readout.pdf").write_bytes(b"annotated")
    with pytest.raises(ReadoutError, match=r"readout\.pdf: was not written by an export"):
        deliver(tmp_path, {"index.html": b"5", "readout.pdf": b"6"})
    found = {path.name: path.read_bytes() for path in tmp_path.glob("[!.]*")}
    assert found == {"thesis.pdf": b"mine", "index.html": b"3", "readout.pdf": b"annotated"}


def test_a_write_that_fails_leaves_the_previous_bundle_whole(tmp_path):
    deliver(tmp_path, {"index.html": b"old"})
    with pytest.raises(ReadoutError, match="No such file"):
        deliver(tmp_path, {"index.html": b"new", str(Path("missing", "readout.pdf")): b"new"})
    assert (tmp_path / "index.html").read_bytes() == b"old"
    deliver(tmp_path, {"index.html": b"newer"})


def test_an_export_stops_rather_than_leave_a_run_out(tmp_path):
    (copy_run(ARMS[0], tmp_path / "cut") / "test_samples.npz").write_bytes(b"")
    assert "cut/test_samples.npz" in refused(
        command("report", "bundle", ARMS[1], tmp_path / "cut", "--out", tmp_path / "out")
    )
    assert not (tmp_path / "out").exists()
