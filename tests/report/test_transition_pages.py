import json

import pytest

from report.kinds.transition.finding import finding
from report.kinds.transition.leaderboard import rank
from report.kinds.transition.run import read_run
from report.library import whole_shelf
from report.page import Diagram
from tests.support import ARMS, PUBLISHED, command, copy_run, edit_json, outline, rehash


@pytest.fixture(scope="module")
def pages():
    return {page.slug: page for page in whole_shelf(PUBLISHED).chapters()[0].pages}


@pytest.mark.parametrize("slug", ["overview", "inspect", "compare"])
def test_page(pages, slug, snapshot):
    assert outline(pages[slug]) == snapshot


def test_what_a_scene_carries(pages, snapshot):
    scene = pages["inspect"].figures[0].parts["encoder_shared_state/test-3"]()
    ranges = {view: found.round(3).tolist() for view, found in scene["ranges"]["512"][0]["1"].items()}
    assert {"obstacle": scene["obstacle"], "ranges": ranges, "scores": scene["scores"][0]["1"]} == snapshot


def test_each_architecture_has_its_own_diagram(pages):
    dots = {block.title.split()[-1]: block.dot for block in pages["overview"].printed if isinstance(block, Diagram)}
    found = {
        name: ("Encoder E" in dot, "Shared: state" in dot, "Next-state critic" in dot) for name, dot in dots.items()
    }
    assert found == {
        "encoder_shared_state": (True, True, False),
        "encoder_separate": (True, False, True),
        "concat_class8_marginals": (False, False, True),
    }


def altered(folder, change=None, **figures):
    copy_run(ARMS[0], folder, name=folder.name)
    edit_json(
        folder / "summary.json", change or (lambda summary: summary["sampling"]["test"]["overall"].update(figures))
    )
    rehash(folder)
    return folder


def board(*folders):
    return rank([read_run(source) for source in whole_shelf(folders).sources])


def test_comparative_words_follow_the_figures(tmp_path):
    a = altered(tmp_path / "a", sw1=0.05, coverage=0.2)
    far, near = altered(tmp_path / "far", sw1=0.09, coverage=0.3), altered(tmp_path / "near", sw1=0.052, coverage=0.1)
    assert finding(board(far, a)).startswith("a is first of 2 runs, with")
    assert finding(board(far, a)).endswith("far covers more: 30.0% against 20.0%.")
    assert finding(board(near, a)).startswith("a is first of 2 runs, within noise of near")
    assert "covers more" not in finding(board(near, a))


def test_a_short_run_says_that_it_is_one(tmp_path):
    short = altered(tmp_path / "short", lambda summary: summary.update(updates=2))
    assert "short: short run of 2 updates." in outline(whole_shelf([short]).chapters()[0].pages[0])


def test_the_leaderboard_lists_apart_what_is_not_comparable(tmp_path):
    large = altered(tmp_path / "large", lambda summary: summary["networks"]["G1"].update(parameters=30_000))
    other = altered(tmp_path / "other", lambda summary: summary["benchmark"].update(hash="0" * 64))
    dead = copy_run(ARMS[0], tmp_path / "dead", name="dead", status="running")
    (found,) = json.loads(command("report", "leaderboard", *PUBLISHED, large, other, dead, "--json").stdout)
    scores = [row["joint_sw1"] for row in found["leaderboard"]]
    assert len(scores) == 3
    assert scores == sorted(scores)
    assert {row["run"]: row["reason"] for row in found["not_comparable"]} == {
        "large": "G has 73,524 parameters, not within 5% of 65,286",
        "other": "it was scored on other references, or with another scaler",
        "dead": "it is interrupted, not complete",
    }


def test_the_terminal_table_is_never_cut_short():
    shown = command("report", "leaderboard", *ARMS, env={"COLUMNS": "40"}).stdout
    for run in board(*ARMS).runs:
        assert f"{run.test.overall.sw1:.4f}" in next(line for line in shown.splitlines() if run.name in line)
        assert run.source.pin in shown
