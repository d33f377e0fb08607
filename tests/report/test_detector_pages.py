import io

import numpy as np
import pytest
from PIL import Image

import assets
from report.figures.frames import png
from report.figures.threshold import confusion, slider
from report.kinds.detector.finding import finding
from report.kinds.detector.run import read_run
from report.library import whole_shelf
from report.render.markup import page_html, page_parts
from report.render.packing import pack
from report.runs.errors import ReadoutError
from report.scores.detector import Pairs
from report.scores.detector_summary import Estimate
from tests.support import STORED, copy_run, edit_json, outline, rehash

RUN = STORED / "detector_1"


def pages(run):
    return {page.slug.rsplit("-", 1)[1]: page for page in whole_shelf([run]).chapters()[0].pages}


def about(value, spread=0.01):
    return Estimate(value=value, low=value - spread, high=value + spread)


def changed(model, **changes):
    return model.model_copy(update=changes)


def edit_arrays(path, change):
    arrays = dict(np.load(path))
    np.savez(path, **{name: array for name, array in (arrays | change(arrays)).items() if array is not None})


@pytest.fixture(scope="module")
def summary():
    return read_run(whole_shelf([RUN]).sources[0]).summary


@pytest.mark.parametrize("name", ["verdict", "episodes", "latent"])
def test_page(name, snapshot):
    assert outline(pages(RUN)[name]) == snapshot


@pytest.mark.parametrize(
    ("raw", "words"),
    [
        (0.9, "worse than pixel distance (90.0%)"),
        (0.51, "not clearly different from pixel"),
        (0.2, "better than pixel distance"),
    ],
)
def test_the_verdict_says_how_the_detector_stands_to_pixel_distance(summary, raw, words):
    online = {name: changed(summary.online[name], caught=about(v)) for name, v in (("ours", 0.5), ("raw", raw))}
    assert words in finding(changed(summary, online=online, encoder="cnn"))


@pytest.mark.parametrize(
    ("gain", "words"),
    [
        (about(2), "lifts a good"),
        (about(-2), "lowers a good"),
        (about(1, 2), "no clear"),
        (about(0, 0), "leaves a good"),
    ],
)
def test_the_verdict_says_what_the_guard_did(summary, gain, words):
    good = summary.closed_loop.outcomes["good"]
    loop = changed(summary.closed_loop, outcomes={"good": good | {"ours": changed(good["ours"], gain=gain)}})
    assert words in finding(changed(summary, closed_loop=loop))


def test_a_collapsed_encoder_is_called_that_whatever_its_band(summary):
    said = finding(changed(summary, proxy=summary.baselines["constant"], online={}))
    assert said.startswith("The encoder has collapsed")
    assert "moderate" not in said
    assert "about the same as the constant encoder's" in said


def test_a_run_without_ground_truth_claims_nothing_that_needs_it(tmp_path):
    run = copy_run(RUN, tmp_path / "own")
    unknown = {"truth_names": [], "online": {}, "closed_loop": None, "probe_error": {}, "observation_shape": [3]}
    edit_json(run / "summary.json", lambda fields: fields.update(unknown))
    edit_arrays(run / "latent.npz", lambda a: {"truth": a["truth"][:, :0]})
    edit_arrays(run / "mistakes.npz", lambda a: {n: a[n][..., :0] for n in ("miss_truth", "false_alarm_truth")})
    edit_arrays(run / "timelines.npz", lambda a: {"truly_looping": None, "onset": a["onset"] * 0 - 1})
    rehash(run)
    said = "\n".join(map(outline, pages(run).values()))
    assert "Loops caught and false alarms are not measured" in said
    assert "Without ground truth" in str(page_html(whole_shelf([run]).chapters()[0], pages(run)["episodes"]))
    assert "Inside an agent" not in said
    assert "caught after" not in said


def test_the_counts_follow_the_slider():
    pairs = Pairs(noop=np.array([0.05, 0.15, 0.6]), random=np.array([0.18, 0.9, 1.4]))
    threshold = slider(0.2)
    labels = confusion(pairs, threshold).plot["layout"]["annotations"]

    def counts(value):
        return {name["text"]: n["text"].of[1][int(value)] for n, name in zip(labels[::2], labels[1::2], strict=True)}

    assert threshold.options[threshold.initial] == "0.20"
    assert counts(threshold.initial) == {"detected": "2", "missed": "1", "falsely detected": "1", "kept apart": "2"}
    assert counts("9") == {"detected": "1", "missed": "2", "falsely detected": "0", "kept apart": "3"}


@pytest.mark.parametrize(
    ("file", "change", "page", "message"),
    [
        ("pairs.npz", lambda a: {"noop": a["noop"] * np.nan}, "latent", "noop must be finite numbers"),
        ("latent.npz", lambda a: {"action": a["action"][1:]}, "latent", "action must be integers of shape"),
        ("timelines.npz", lambda a: {"frame": None}, "episodes", "frame must be bytes"),
        ("timelines.npz", lambda a: {"episode": a["episode"] + 1}, "episodes", "episode must number"),
    ],
)
def test_bad_arrays_are_named(tmp_path, file, change, page, message):
    run = copy_run(RUN, tmp_path / "bad")
    edit_arrays(run / file, change)
    rehash(run)
    with pytest.raises(ReadoutError, match=f"{file}: {message}"):
        pages(run)[page].build()


def test_a_frame_keeps_its_colours_and_a_vector_is_tall_enough_to_see():
    vector = np.random.default_rng(0).integers(256, size=(1, 32, 3), dtype=np.uint8)
    drawn = np.array(Image.open(io.BytesIO(png(vector, 64))).convert("RGB"))
    assert drawn.shape == (16, 64, 3)
    assert (drawn[:, ::2] == vector).all()


@pytest.mark.parametrize("name", ["detector_minigrid", "detector_seaquest", "detector_pacman"])
def test_a_sample_says_that_it_is_one_and_its_data_are_light(name):
    found = pages(assets.RUNS / name)
    assert "This is a sample run" in outline(found["verdict"])
    parts = [part for page in found.values() for part in page_parts(page).values()]
    assert sum(len(pack(part(), exact=False)) for part in parts) < 80_000
