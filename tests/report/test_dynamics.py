import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import assets
from report.export.offline import store
from report.kinds.dynamics.digest import EVERY
from report.kinds.dynamics.finding import faults, finding
from report.kinds.dynamics.model import models_of
from report.kinds.dynamics.panels import model_control, origin_control
from report.kinds.dynamics.study import Study
from report.library import whole_shelf
from report.page import Table, Text
from report.render import markup
from report.runs.errors import ReadoutError
from tests.support import command, model_arrays, saved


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


def test_short_steps_are_drawn_from_zero(tmp_path):
    arrays = model_arrays()
    short = arrays | {"next_state": 1.01 * arrays["state"]}
    assert [origin_control(Study([model(tmp_path, **found)])).initial for found in (arrays, short)] == ["start", "zero"]


def reasons(tmp_path, **files):
    """The ranked models' names, and why each other one is not."""
    shelf = whole_shelf([saved(tmp_path / f"{name}.npz", **arrays) for name, arrays in files.items()])
    tables = {table.name: table.rows for table in shelf.chapters()[0].leaderboard()}
    apart = {row[0].value: row[-1] for row in tables.get("not-comparable", [])}
    return [row[1].value for row in tables.get("leaderboard", [])], apart


def test_the_real_rows_that_most_files_share_are_the_standard(tmp_path):
    found = reasons(tmp_path, odd=model_arrays(seed=1), a=model_arrays(), b=model_arrays())
    assert found == (["a", "b"], {"odd": "its real transitions or splits differ from those of a"})


def test_a_model_does_not_win_by_failing_on_the_hard_rows(tmp_path):
    shirker = model_arrays()
    shirker["predicted_next_state"][shirker["group"] == "b"] = np.nan
    found = reasons(tmp_path, shirker=shirker, honest=model_arrays())
    assert found == (["honest"], {"shirker": "its error leaves out 200 rows that are not finite"})
    assert reasons(tmp_path, shirker=shirker) == (["shirker"], {})


def test_a_file_without_the_split_is_listed(tmp_path):
    found = reasons(tmp_path, plain=model_arrays(), held=model_arrays() | {"split": np.repeat(["train", "test"], 200)})
    assert found == (["held"], {"plain": "it has no test split"})


def test_sw1_ranks_only_samples_of_one_size(tmp_path):
    real = displaced()
    full = real | {f"generated_{name}": array for name, array in real.items()}
    few = real | {f"generated_{name}": array[:50] for name, array in real.items()}
    found = reasons(tmp_path, few=few, full=full)
    assert found == (["full"], {"few": "its SW1 is over 50 samples of 6 values, not 200 of 6"})
    found = reasons(tmp_path, full=full, guess=real | {"predicted_next_state": real["state"]})
    assert found == (["guess"], {"full": "it has no predictions, and the rank is by those"})


def test_samples_that_stand_still_fail_on_their_steps(tmp_path):
    arrays = displaced(4000)
    arrays["next_state"] = arrays["state"] + arrays["action"] / 100
    still = model(tmp_path, **arrays, generated_next_state=arrays["state"])
    found = still.group("all rows").match
    assert found.sw1 < 1.1 * found.floor
    assert found.step_ratio > 3
    assert "Their steps are much further off" in finding(Study([still]))


def test_a_mean_that_a_few_rows_make_is_called_that(tmp_path):
    arrays = model_arrays()
    arrays["predicted_next_state"][5, 0] = 1e6
    assert "A few rows make that mean: 95% have an error of at most 0.5." in finding(Study([model(tmp_path, **arrays)]))


@pytest.mark.parametrize(
    ("names", "leading"), [(("fit", "holdout"), "holdout"), ((0, 1), "1"), (("new", "train"), "new")]
)
def test_the_held_out_split_leads(tmp_path, names, leading):
    study = Study([model(tmp_path, **model_arrays(), split=np.repeat(names, [300, 100]))])
    assert study.split == leading
    assert bool(faults(study)) == (leading == "1")


def test_the_pages_open_on_the_best_model_that_is_no_control(tmp_path):
    good = model_arrays()
    poor = good | {"predicted_next_state": good["state"] + 9}
    assert model_control(Study([model(tmp_path, "poor", **poor), model(tmp_path, "good", **good)])).initial == "good"
    pendulum = Study(models_of(whole_shelf([assets.RUNS / "pendulum"]).sources[0]))
    assert finding(pendulum).startswith("pendulum predicts")
    assert "pendulum (control) does better" in finding(pendulum)


def test_the_terminal_names_a_misspelt_array_too(tmp_path):
    arrays = model_arrays()
    path = saved(tmp_path / "mine.npz", y_pred=arrays.pop("predicted_next_state"), **arrays)
    assert "did you mean predicted_next_state" in command("report", "leaderboard", path).stderr


def test_misspelt_arrays_are_named(tmp_path):
    arrays = model_arrays()
    arrays |= {"y_pred": arrays.pop("predicted_next_state"), "groups": arrays.pop("group"), "rewards": np.zeros(400)}
    assert faults(Study([model(tmp_path, **arrays)])) == [
        "mine: nothing reads the array y_pred (did you mean predicted_next_state?)",
        "mine: nothing reads the array groups (did you mean group?)",
    ]


def test_predictions_may_have_a_row_for_each_pair_of_observations(tmp_path):
    seen = np.random.default_rng(0).normal(size=(5, 9, 2))
    arrays = {"observations": seen, "actions": np.zeros((5, 9, 1))}
    found = model(tmp_path, **arrays, predicted_next_observations=seen[:, 1:] + [3, 4]).group("all rows").errors
    assert (found.rows, found.mean) == (40, pytest.approx(5))
    with pytest.raises(ReadoutError, match="shapes disagree"):
        model(tmp_path, **arrays, predicted_next_observations=seen[:, 1:].swapaxes(0, 1))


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
