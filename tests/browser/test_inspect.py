"""The Inspect page, in the viewer and in the offline file."""

import numpy as np
import pytest

from tests.browser.reader import offline, viewer
from tests.support import ARMS

RUN = ARMS[0]


@pytest.fixture(scope="module")
def addresses(tmp_path_factory):
    file = offline(tmp_path_factory.mktemp("bundle"), *ARMS, "--formats", "html")
    with viewer(*ARMS) as served:
        yield {"viewer": served, "file": file}


@pytest.fixture(params=["viewer", "file"])
def address(request, addresses):
    return addresses[request.param]


@pytest.fixture
def reader(visit, address):
    return visit(address, f"inspect?run={RUN.name}")


def assert_matched_and_equal(reader, panels=3):
    axes = reader.axes()
    assert len(axes) == 2 * panels
    for name, axis in axes.items():
        assert axis["range"] == pytest.approx(axes[name[:5]]["range"])
        assert axis["length"] / np.ptp(axis["range"]) == pytest.approx(
            axes["xaxis"]["length"] / np.ptp(axes["xaxis"]["range"]), rel=0.005
        )


def test_axes_stay_matched_and_equal_through_zoom_pan_resize_and_reset(reader):
    first = reader.ranges()
    assert_matched_and_equal(reader)
    reader.drag(panel=2)
    zoomed = reader.ranges()
    assert np.ptp(zoomed) < np.ptp(first)
    assert_matched_and_equal(reader)

    reader.plot.locator("[data-val=pan]").click()
    reader.drag(panel=3)
    assert (reader.ranges()[:, 0] < zoomed[:, 0]).all()
    assert_matched_and_equal(reader)

    for width in (1100, 390, 1400):
        before = reader.axes()["xaxis"]["length"]
        reader.page.set_viewport_size({"width": width, "height": 1000})
        reader.page.wait_for_function(
            "(before) => document.querySelector('article:not([hidden]) .plot')._fullLayout.xaxis._length !== before",
            arg=before,
        )
        assert_matched_and_equal(reader.settled())

    reader.article.get_by_text("Reset zoom").click()
    assert reader.settled().ranges() == pytest.approx(first)


def test_a_double_click_returns_to_the_view(reader):
    first = reader.ranges()
    reader.drag(panel=1)
    reader.page.mouse.dblclick(*reader.pixel(1, *reader.ranges().mean(1)), delay=30)
    reader.article.get_by_text("Reset zoom").wait_for(state="hidden")
    assert reader.settled().ranges() == pytest.approx(first)


def test_the_run_and_the_sample_count_keep_the_zoom_and_the_scene_does_not(reader):
    reader.drag(panel=1)
    zoomed = reader.ranges()
    assert reader.choose(run=ARMS[1].name, samples="32").ranges() == pytest.approx(zoomed)
    assert reader.choose(scene="test-3").ranges() != pytest.approx(zoomed)


@pytest.mark.parametrize(
    ("scene", "c", "time", "view"), [(3, 1, 1, "upper"), (0, 0, 0, "fit"), (1, 1, 4, "lower"), (2, 0, 2, "scene")]
)
def test_connectors_are_drawn_within_a_pixel_of_the_arrays(reader, scene, c, time, view):
    samples, inference = np.load(RUN / "test_samples.npz"), np.load(RUN / "test_inference.npz")
    rows = samples["group"] == 10 * scene + 5 * c + time
    reader.choose(scene=f"test-{scene}", class_=str(c), time=str(time), view=view, samples="512")
    assert len(reader.drawn("connectors", 1)) == 0
    assert len(reader.drawn("states", 1)) == len(reader.drawn("next states", 1)) == 512
    for third, panel, triples in (
        ("composition", 2, samples["x"]),
        ("composition", 3, inference["synthetic"]),
        ("prediction", 3, inference["prediction"]),
    ):
        reader.choose(third=third)
        ends = np.stack([triples[rows, :2] + triples[rows, 2:4], triples[rows, 4:]], axis=1)
        expected = np.stack(reader.pixel(panel, ends[..., 0], ends[..., 1]), axis=-1)
        expected = expected[
            np.linalg.norm(expected[:, 0] - expected[:, 1], axis=1) > 1
        ]  # the shortest may round to nothing
        drawn = reader.drawn("connectors", panel).reshape(-1, 2, 2)
        assert len(expected) > 100
        assert len(drawn) <= 512
        assert np.linalg.norm(expected[:, None] - drawn, axis=-1).max(-1).min(-1).max() < 1
        if view in ("fit", "scene"):
            assert ((reader.ranges()[:, 0] < ends) & (ends < reader.ranges()[:, 1])).all()


def test_hover_gives_a_transitions_values(reader):
    reader.choose(samples="32", view="upper")
    samples = np.load(RUN / "test_samples.npz")
    row = max(samples["x"][samples["group"] == 1][:32], key=lambda row: row[5])
    reader.page.mouse.move(*reader.pixel(2, *row[4:]))
    shown = reader.plot.locator(".hovertext").text_content().replace("−", "-")
    values = [float(word.strip("(),")) for word in shown.replace(")", ") ").split() if word[-1] in ",)"]
    assert values == pytest.approx([*row, *(row[4:] - row[:2] - row[2:4])], abs=3e-4)


def test_two_runs_stand_side_by_side_on_the_same_axes(reader):
    reader.choose(beside=ARMS[1].name)
    assert_matched_and_equal(reader, panels=6)
    assert sum(text.startswith(arm.name) for text in reader.texts() for arm in ARMS) == 2


def test_a_cell_of_the_heat_map_opens_its_context(reader):
    reader.article.locator("tr", has_text="train 2").locator("button").nth(8).click()
    assert (
        reader.settled().chosen().items() >= {"split": "train", "scene": "train-2", "class": "1", "time": "3"}.items()
    )
    assert any("train split, scene 2 · class 1 · tick 46" in text for text in reader.texts())


def test_a_link_restores_every_control_and_the_zoom(reader, visit, address):
    before = reader.chosen()
    changes = {
        "run": ARMS[1].name,
        "beside": RUN.name,
        "scene": "train-1",
        "class": "1",
        "time": "all",
        "third": "prediction",
    }
    reader.choose(**changes, view="lower", samples="64", overlay="on", error="coverage").drag(panel=1)
    assert all(reader.chosen()[name] != value for name, value in before.items())
    other = visit(address, reader.page.url.partition("#")[2])
    assert other.chosen() == reader.chosen()
    assert other.ranges() == pytest.approx(reader.ranges())


def test_it_works_by_keyboard(reader):
    reader.article.locator("[data-control=run]").focus()
    for key in ("Tab", "Tab", "ArrowRight", "Tab", "ArrowDown"):
        reader.page.keyboard.press(key)
    assert reader.settled().chosen()["scene"] == "train-1"


def test_the_toolbar_cannot_upload(reader):
    assert reader.plot.locator(".modebar-btn").evaluate_all("(all) => all.map((b) => b.dataset.title)") == [
        "Zoom",
        "Pan",
        "Zoom in",
        "Zoom out",
    ]


@pytest.mark.parametrize("link", ["overview", "inspect?scene=train-3&time=all&overlay=on&third=prediction&samples=32"])
def test_the_viewer_and_the_file_draw_the_same(visit, addresses, link):
    served, file = (visit(address, link) for address in addresses.values())
    assert served.texts() == file.texts()
    assert served.article.locator("table").all_inner_texts() == file.article.locator("table").all_inner_texts()
    assert served.ranges() == pytest.approx(file.ranges())
    for panel in (1, 2, 3):
        for name in ("states", "arrows"):
            a, b = (
                reader.drawn(name, panel) - list(reader.plot.bounding_box().values())[:2] for reader in (served, file)
            )
            assert len(a) >= 160
            assert np.abs(a - b).max() < 1
