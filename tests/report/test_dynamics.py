import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from report.export.offline import store
from report.kinds.dynamics.digest import EVERY
from report.kinds.dynamics.model import models_of
from report.kinds.dynamics.overview import finding
from report.kinds.dynamics.study import Study
from report.library import whole_shelf
from report.page import Table, Text
from report.render import markup
from tests.support import model_arrays, saved


def model(tmp_path, name="mine", **arrays):
    return models_of(whole_shelf([saved(tmp_path / f"{name}.npz", **arrays)]).sources[0])[0]


def blocks(path, kind):
    return [
        block for page in whole_shelf([path]).chapters()[0].pages for block in page.printed if isinstance(block, kind)
    ]


def displaced(n=400, dtype="f8"):
    state, action = np.random.default_rng(0).normal(size=(2, n, 2)).astype(dtype)
    return {"state": state, "action": action, "next_state": state + action}


def test_errors_by_group_and_coordinate_against_known_answers(tmp_path):
    arrays = model_arrays()
    split = model(tmp_path, **arrays).digest.splits["all rows"]
    assert {label: group.errors.mean for label, group in split.groups.items()} == pytest.approx(
        {EVERY: 0.3, "a": 0.1, "b": 0.5}
    )
    assert split.coordinate_errors == pytest.approx([0.3, 0, 0])
    steps = np.linalg.norm(arrays["next_state"] - arrays["state"], axis=1)
    assert split.groups[EVERY].nothing_moves.mean == pytest.approx(steps.mean())


def test_the_finding(tmp_path, snapshot):
    arrays = model_arrays()
    lazy = model(tmp_path, "lazy", **arrays | {"predicted_next_state": arrays["state"]})
    assert [finding(Study([lazy, model(tmp_path, **arrays)])), finding(Study([lazy]))] == snapshot


def test_the_worst_rows_are_listed_whatever_the_sample(tmp_path):
    arrays = model_arrays(50_000)
    arrays["predicted_next_state"][[31_337, 7], 2] += [9, 5]
    (worst,) = (table for table in blocks(saved(tmp_path / "a.npz", **arrays), Table) if table.name == "worst")
    assert [(row[1].value, row[5]) for row in worst.rows[:2]] == [(31_337, "state 2"), (7, "state 2")]


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", ">f4", "g"])
def test_a_displacement_is_recognised_to_its_float_precision(tmp_path, dtype):
    arrays = displaced(dtype=dtype)
    assert model(tmp_path, **arrays).digest.displacement
    arrays["next_state"][17, 1] += 0.2
    assert not model(tmp_path, **arrays).digest.displacement


def test_perfect_samples_score_about_the_floor_and_shifted_ones_do_not(tmp_path):
    real = displaced(6000)
    rows = np.random.default_rng(1).permutation(6000)
    perfect = {f"generated_{name}": array[rows] for name, array in real.items()}
    shifted = perfect | {"generated_next_state": perfect["generated_next_state"] + [0.6, 0.8]}
    good, bad = (model(tmp_path, **real, **samples).group("all rows").match for samples in (perfect, shifted))
    assert good.sw1 < 1.5 * good.floor < 0.5 * bad.sw1
    assert good.coverage > 0.9
    assert (good.residual, bad.residual) == pytest.approx((0, 1))


def test_samples_that_copy_the_real_rows_do_not_beat_the_floor(tmp_path):
    real = displaced()
    found = model(tmp_path, **real, generated_next_state=real["next_state"]).group("all rows").match
    assert found.sw1 == found.floor > 0


def test_rows_that_are_not_finite_are_counted_on_the_page(tmp_path):
    arrays = model_arrays()
    arrays["state"][3, 0], arrays["predicted_next_state"][[8, 10], 1] = np.nan, np.inf
    notices = [text.text for text in blocks(saved(tmp_path / "mine.npz", **arrays), Text) if text.style == "notice"]
    assert notices == [
        "mine: NaN or infinity in 1 of the real transitions (row 3). No score or figure includes those.",
        "mine: NaN or infinity in 2 of the predictions (rows 8, 10). No score or figure includes those.",
    ]


def test_undefined_figures_are_left_out(tmp_path):
    titles = {m.title for table in blocks(saved(tmp_path / "a.npz", **model_arrays()), Table) for m in table.columns}
    assert "Next-state error" in titles
    assert not titles & {"Residual", "Joint SW1", "Coverage"}


def test_equal_aspect_only_for_coordinates_that_seem_to_share_a_unit(tmp_path):
    arrays = displaced()
    assert Study([model(tmp_path, **arrays)]).same_units
    assert not Study([model(tmp_path, **arrays, state_names=["x (m)", "v (m/s)"])]).same_units
    assert not Study([model(tmp_path, **{name: array * [1, 1024] for name, array in arrays.items()})]).same_units


def test_files_on_other_real_rows_are_not_ranked_together(tmp_path):
    files = [saved(tmp_path / f"{seed}.npz", **model_arrays(seed=seed)) for seed in (0, 1)]
    ranked, apart = whole_shelf(files).chapters()[0].leaderboard()
    assert (len(ranked.rows), apart.rows[0][-1]) == (1, "its real transitions differ from those of 0")


def test_past_forty_groups_the_worst_keep_their_names(tmp_path):
    arrays = model_arrays() | {"group": np.arange(400) % 100}
    arrays["predicted_next_state"][98] += 9
    groups = model(tmp_path, **arrays).digest.splits["all rows"].groups
    assert (len(groups), groups["98"].rows, groups["the other 61 groups"].rows) == (41, 4, 244)


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
@given(
    st.integers(1, 9),
    st.integers(1, 3),
    st.sets(st.sampled_from(["predicted", "generated", "split", "nan", "still", "huge"])),
    st.sampled_from(["f2", "f8", "i2", "u1"]),
)
def test_any_small_file_renders(tmp_path, n, size, traits, dtype):
    rng = np.random.default_rng(0)
    state, next_state = (rng.uniform(0, 9, (2, n, size)) * (1e90 if "huge" in traits and dtype == "f8" else 1)).astype(
        dtype
    )
    arrays = {
        "state": state,
        "action": rng.integers(2, size=n),
        "next_state": state if "still" in traits else next_state,
    }
    guess = np.where(rng.random((n, 1)) < 0.6 * ("nan" in traits), np.nan, next_state)
    arrays |= {"predicted_next_state": guess} if "predicted" in traits else {}
    arrays |= {"generated_state": guess[::2], "generated_next_state": guess[::2]} if "generated" in traits else {}
    arrays |= {"split": rng.integers(2, size=n), "group": rng.integers(3, size=n) / 2} if "split" in traits else {}
    chapters = whole_shelf([saved(tmp_path / "a.npz", **arrays)]).chapters()
    assert store(chapters).keys
    for page in chapters[0].pages:
        assert not {"nan", "inf", "nan%", "inf%"} & set(markup.page_html(chapters[0], page, {}).striptags().split())


@pytest.mark.slow
def test_a_million_rows_open_in_under_2_gb_and_stay_mailable(tmp_path):
    arrays = model_arrays(1_000_000, 17)
    path = saved(tmp_path / "big.npz", **arrays, generated_next_state=arrays["predicted_next_state"])
    script = (
        "import pathlib, sys; from report.cli import app; app(sys.argv[1:], standalone_mode=False);"
        "print(pathlib.Path('/proc/self/status').read_text().split('VmHWM:')[1].split()[0])"
    )
    line = [sys.executable, "-c", script, "bundle", path, "--out", tmp_path / "out"]
    assert int(subprocess.run(line, capture_output=True, text=True, check=True).stdout.split()[-1]) < 2e6
    assert max(file.stat().st_size for file in (tmp_path / "out").iterdir()) < 7e6
    path.unlink()
