import json
import shutil

import pytest

import assets
from report.figures.scales import Scale
from report.kinds.search.finding import finding
from report.kinds.search.run import read_run
from report.library import whole_shelf
from report.render.markup import page_html, page_parts
from report.render.packing import pack
from report.runs.errors import ReadoutError
from report.scores.search_summary import Parameter
from tests.support import STORED, copy_run, edit_json, outline

RUN = STORED / "search_1"
LINES = [json.loads(line) for line in (RUN / "metrics.jsonl").read_text().splitlines()]


def pages(run):
    """Each is rendered, with all its data."""
    found = {}
    for chapter in whole_shelf([run]).chapters()[:-1]:
        for page in chapter.pages:
            assert page_html(chapter, page)
            assert all(pack(part(), exact=False) for part in page_parts(page).values())
            found[page.slug.rsplit("-", 1)[1]] = page
    return found


def figure(page, name):
    return next(figure for figure in page.figures if figure.name == name).plot


def line(number, state="complete", **scores):
    figures = LINES[0]["scores"] | scores if state in ("complete", "pruned") else None
    return LINES[number % len(LINES)] | {"number": number, "state": state, "scores": figures, "cause": None}


def stopped(folder, lines, **summary):
    """A search whose process died after these trials."""
    run = copy_run(RUN, folder, status="running", files={}, step=len(lines))
    shutil.rmtree(run / "best")
    (run / "metrics.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines) + '{"step": 9, "num')
    edit_json(run / "summary.json", lambda fields: fields.update({"saved": None, "importances": {}} | summary))
    return run


@pytest.mark.parametrize("name", ["outcome", "parameters", "trials"])
def test_page(name, snapshot):
    assert outline(pages(RUN)[name]) == snapshot


def test_the_best_trial_has_the_detector_s_pages_and_its_files_are_checked(tmp_path):
    assert list(pages(RUN)) == ["outcome", "parameters", "trials", "verdict", "episodes", "latent"]
    run = copy_run(RUN, tmp_path / "changed")
    (run / "best/detector.pt").write_bytes(b"other")
    with pytest.raises(ReadoutError, match=r"best/detector\.pt: does not match its hash"):
        whole_shelf([run])


def test_a_study_with_no_finished_trial_renders(tmp_path):
    found = pages(stopped(tmp_path / "empty", []))
    assert "No trial on seaquest has finished yet." in outline(found["outcome"])
    assert "No trial has started yet." in outline(found["trials"])


def test_every_state_is_shown_as_such_and_a_collapsed_trial_does_not_win(tmp_path):
    lines = [line(0, composite=0.5), line(1, composite=0.9, collapsed=True), line(2, "pruned", composite=0.8)]
    lines += [line(3, "failed") | {"cause": "inverse became nan"}, line(4, composite=0.6)]
    found = pages(stopped(tmp_path / "mixed", lines, unfinished=[line(5, "running")]))
    drawn = {trace["name"]: list(trace["x"]) for trace in figure(found["outcome"], "history")["data"]}
    assert drawn.pop("best so far") == [0, 4, 5]
    assert drawn == {"recipe": [0], "collapsed": [1], "pruned": [2], "failed": [3], "best": [4], "lost": [5]}
    assert "| 3 | failed | inverse became nan |" in outline(found["trials"])
    assert "its lead may be luck" in outline(found["outcome"])


@pytest.mark.parametrize(
    ("fresh", "words"), [(0.9, "the gain holds: 0.900 against 0.800"), (0.801, "are level"), (0.7, "falls behind")]
)
def test_a_gain_is_claimed_only_if_it_holds_on_fresh_episodes(tmp_path, fresh, words):
    saved = {"number": 1, "scores": line(1, composite=fresh)["scores"], "recipe": line(0, composite=0.8)["scores"]}
    run = stopped(tmp_path / "run", [line(0, composite=0.8), line(1, composite=0.95)], saved=saved)
    assert words in finding(read_run(whole_shelf([run]).sources[0]))


def test_log_parameters_get_log_axes_and_choices_their_order():
    layout = figure(pages(RUN)["parameters"], "slices")["layout"]
    axes = {axis["title"]["text"]: axis for name, axis in layout.items() if name.startswith("xaxis")}
    assert [name for name in axes if axes[name].get("type") == "log"] == ["lr", "w_margin", "w_inverse", "w_forward"]
    assert axes["hidden_dim_inverse"]["ticktext"] == ["16", "32", "64", "128"]


def test_a_scale_makes_room_for_a_recipe_outside_the_space():
    rates = Scale.around(Parameter(low=1e-4, high=1e-3, log=True), [0, 1e-2])
    assert [rates.share(value) for value in (0, 1e-4, 1e-3, 1e-2)] == [None, 0, 0.5, 1]
    assert Scale.around(Parameter(choices=(64, 128)), [100]).share(100) == 0.5


@pytest.mark.slow
def test_a_thousand_trials_are_drawn_with_few_marks(tmp_path):
    found = pages(stopped(tmp_path / "long", [line(n, composite=n / 1000) | {"recipe": not n} for n in range(1000)]))
    assert sum(len(trace["x"]) for trace in figure(found["parameters"], "slices")["data"]) <= 2020
    assert len(figure(found["parameters"], "parallel")["data"]) == 4
    assert sum(len(trace["x"]) for trace in figure(found["outcome"], "history")["data"][1:]) == 1000


def test_the_sample_is_a_full_study():
    run = read_run(whole_shelf([assets.RUNS / "search_seaquest"]).sources[0])
    assert len(run.study.complete) >= 30
    assert (run.summary.epochs, run.summary.saved.number) == (15, run.study.best.number)
    assert ("both catch" in finding(run)) == (run.summary.saved.scores.caught == run.summary.saved.recipe.caught)
