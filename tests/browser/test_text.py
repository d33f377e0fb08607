"""A title, a run's name, a label or a note appears as it was typed."""

import re
import zipfile

import numpy as np
import pypdf
import pytest

from tests.browser.reader import offline, viewer
from tests.support import ARMS, HOSTILE, copy_run, model_arrays, saved


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("text")
    copy_run(ARMS[0], folder / "run", name=HOSTILE)
    labels = {"group": np.array([HOSTILE, "=2+2"] * 200), "state_names": [HOSTILE, "__proto__", "$"]}
    saved(folder / "mine.npz", **model_arrays() | labels)
    (folder / "notes.md").write_text(f"Note {HOSTILE}", "utf-8")
    offline(folder / "out", folder / "run", folder / "mine.npz", "--title", HOSTILE, "--notes", folder / "notes.md")
    return folder


@pytest.fixture(scope="module", params=["viewer", "file"])
def address(request, folder):
    if request.param == "file":
        yield (folder / "out/index.html").as_uri()
    else:
        with viewer(folder / "run", folder / "mine.npz") as served:
            yield served


def hovered(reader, figure):
    plot = reader.article.locator(f"[data-figure={figure}] .plot")
    plot.evaluate("(plot) => Plotly.Fx.hover(plot, [{ curveNumber: 0, pointNumber: 0 }])")
    return plot.locator(".hovertext").text_content()


def test_in_pages_figures_and_hovers(visit, address):
    reader = visit(address, "overview")
    assert reader.article.locator(".finding").inner_text().startswith(HOSTILE)
    assert any(text.startswith(HOSTILE) for text in reader.texts())
    assert f"Networks of {HOSTILE}" in reader.article.inner_text()
    reader.go("compare")
    assert HOSTILE in hovered(reader, "gap")
    assert HOSTILE in reader.article.locator("[data-figure=curves] .legendtext").all_text_contents()
    reader.go("mine-inspect?group=1")
    assert HOSTILE in reader.texts()
    assert any(text.endswith(f"group {HOSTILE}") for text in reader.texts())
    assert HOSTILE in hovered(reader.go("mine-compare"), "error-shares")


def test_the_title_and_the_notes_come_first(visit, folder):
    page = visit((folder / "out/index.html").as_uri()).page
    assert page.title() == page.locator("h1").inner_text() == HOSTILE
    assert page.locator("main").inner_text().startswith(f"Note {HOSTILE}")


def test_in_the_pdf(folder):
    pdf = pypdf.PdfReader(folder / "out/readout.pdf")
    typed = "".join(HOSTILE.partition("雪")[0].split())  # a machine may have no font for the rest
    assert pdf.metadata.title == HOSTILE
    assert "".join("".join(page.extract_text() for page in pdf.pages).split()).count(typed) > 10


def test_in_the_zip(folder):
    with zipfile.ZipFile(folder / "out/bundle.zip") as archive:
        assert all(re.fullmatch(r"(\w+/)?\w[\w.-]*", name, re.ASCII) for name in archive.namelist())
        assert "\n'=2+2," in archive.read("tables/mine-compare-groups-0.csv").decode()
