"""Searches as processes, with real signals and a real PostgreSQL."""

import os
import signal

import pytest
import sqlalchemy

from report.runs.errors import ReadoutError
from report.runs.folder import Run
from report.scores.search_summary import SearchSummary
from train.search.commands import search

LONG = {"updates_per_epoch": 1500, "batch_size": 16}  # the first trial lasts long enough to be killed in


def outcome(folder):
    run = Run.open(folder)
    run.check()
    summary = run.read("summary.json", SearchSummary)
    assert run.status == "complete"
    assert (folder / "best/detector.pt").is_file()
    return run.metrics, {trial.number: trial.cause for trial in summary.unfinished}


@pytest.mark.slow
def test_killed_workers_are_replaced_and_their_trials_tried_again(launch, recipe, tmp_path):
    running = launch(tmp_path / "run", "--config", recipe(**LONG), "--trials", 3, "--jobs", 2)
    running.wait_for_trial(0)
    workers = running.workers()
    assert len(workers) == 2
    for pid in workers:
        os.kill(pid, signal.SIGKILL)
    output = running.output()
    assert running.process.returncode == 0, output
    lines, lost = outcome(tmp_path / "run")
    assert [line["state"] for line in lines] == ["complete"] * 3
    assert lost[0] == "its worker died"
    assert [line["params"]["updates_per_epoch"] for line in lines if line["recipe"]] == [1500]
    assert not (tmp_path / "run/study/.episodes").exists()


@pytest.mark.slow
@pytest.mark.parametrize("stop", ["ctrl-c", "kill -9"])
def test_a_stopped_search_loses_only_its_running_trial(launch, recipe, tmp_path, stop):
    folder = tmp_path / "run"
    running = launch(folder, "--config", recipe(**LONG), "--trials", 1, "--jobs", 2)
    running.wait_for_trial(0)
    if stop == "ctrl-c":
        os.killpg(running.process.pid, signal.SIGINT)  # as a terminal sends it
    else:
        running.process.kill()
    assert "Traceback" not in running.output()
    assert Run.open(folder).status == "interrupted"
    search(out_dir=folder)
    lines, lost = outcome(folder)
    assert [(line["number"], line["recipe"]) for line in lines] == [(1, True)]
    assert lost == {0: "interrupted"}


@pytest.mark.slow
def test_two_machines_share_a_study_and_one_is_killed(launch, recipe, postgres, tmp_path):
    config = recipe(**LONG)
    shared = "--config", config, "--trials", 3, "--storage", postgres, "--heartbeat", 1
    first = launch(tmp_path / "first", *shared)
    first.wait_for_trial(0)
    first.process.send_signal(signal.SIGSTOP)  # so that it is still in its trial when the other has started
    second = launch(tmp_path / "second", *shared)
    second.wait_for_trial(1)
    first.process.kill()
    said = first.output() + second.output()
    assert second.process.returncode == 0, said
    lines, lost = outcome(tmp_path / "second")
    assert lost == {0: "its worker died"}
    assert sorted((line["state"], line["recipe"]) for line in lines) == [("complete", r) for r in (False, False, True)]

    # The first machine comes back. It trained none of the trials, and still ends with the best model.
    search(out_dir=tmp_path / "first", storage=postgres)
    assert outcome(tmp_path / "first")[0] == lines
    assert (tmp_path / "first/best/detector.pt").read_bytes() == (tmp_path / "second/best/detector.pt").read_bytes()

    password = sqlalchemy.make_url(postgres).password
    assert password not in said
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and password.encode() in path.read_bytes()]
    with pytest.raises(ReadoutError, match=r"other settings \(seed\)"):
        search(config=config, seed=5, out_dir=tmp_path / "third", storage=postgres)
    with pytest.raises(ReadoutError, match="give the same --storage"):
        search(out_dir=tmp_path / "second")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("s3cret", "wrong", "password authentication failed"),
        ("s3cret", "an@sign", "write an @"),
        ("postgresql:", "mysql:", "expected postgresql://"),
        ("://", " ", "expected postgresql://"),
        ("@127.0.0.1", "", "expected postgresql://"),
    ],
)
def test_a_bad_address_is_refused_without_its_password(recipe, postgres, tmp_path, old, new, cause):
    with pytest.raises(ReadoutError, match=cause) as refusal:
        search(config=recipe(), storage=postgres.replace(old, new), out_dir=tmp_path / "run")
    assert "pa55" not in str(refusal.value)
    assert not (tmp_path / "run").exists()
