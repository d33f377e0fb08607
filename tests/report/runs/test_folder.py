import os
import resource
import signal

import numpy as np
import pytest
from pydantic import BaseModel

from report.library import Library, whole_shelf
from report.runs.errors import ReadoutError
from report.runs.folder import Run
from report.runs.writer import writing
from tests.support import STORED, copy_run, edit_json


class Settings(BaseModel):
    rate: float = 1


def taking(folder, settings=None, **options):
    return writing(folder, "detector", settings or Settings(), device="cpu", threads=1, **options)


@pytest.fixture
def folder(tmp_path):
    with taking(tmp_path / "run") as writer:
        writer.log({"step": 1})
        writer.save_arrays("points.npz", {"x": np.arange(3)})
    return tmp_path / "run"


def test_a_run_is_complete_only_at_the_end(tmp_path):
    with taking(tmp_path / "run"):
        assert Run.open(tmp_path / "run").status == "running"
    assert Run.open(tmp_path / "run").status == "complete"


def test_files_that_others_put_in_the_folder_are_not_the_runs(tmp_path):
    with taking(tmp_path):
        for name in ("config.yaml~", "my notes.txt", "plot.png"):
            (tmp_path / name).touch()
    assert set(Run.open(tmp_path).manifest.files) == {"config.yaml", "metrics.jsonl"}


def test_a_run_that_no_process_holds_is_interrupted(folder):
    edit_json(folder / "run.json", lambda fields: fields.update(status="running"))
    assert Run.open(folder).status == "interrupted"


@pytest.mark.parametrize("resume", [False, True])
def test_a_finished_folder_is_refused_untouched_with_a_free_name(folder, resume):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    with pytest.raises(ReadoutError, match=r"try --out-dir .*run-2"), taking(folder, resume=resume):
        pass
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


@pytest.mark.parametrize("resume", [False, True])
def test_two_trainings_cannot_take_one_folder(tmp_path, resume):
    with taking(tmp_path), pytest.raises(ReadoutError, match="another training"), taking(tmp_path, resume=resume):
        pass


def test_a_folder_of_other_files_is_refused(tmp_path):
    (tmp_path / "thesis.tex").touch()
    with pytest.raises(ReadoutError, match="holds other files"), taking(tmp_path):
        pass


def test_resuming_with_other_settings_is_refused(tmp_path):
    with pytest.raises(KeyboardInterrupt), taking(tmp_path):
        raise KeyboardInterrupt
    with pytest.raises(ReadoutError, match=r"other settings \(rate\)"), taking(tmp_path, Settings(rate=2), resume=True):
        pass


def test_a_full_disk_leaves_the_last_file_whole(tmp_path):
    limits, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    with pytest.raises(ReadoutError, match=r"points\.npz"), taking(tmp_path) as writer:
        writer.save_arrays("points.npz", {"x": np.arange(3)})
        resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, limits[1]))
        try:
            writer.save_arrays("points.npz", {"x": np.random.default_rng(0).random(10_000)})
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
            signal.signal(signal.SIGXFSZ, handler)
    assert Run.open(tmp_path).arrays("points.npz")["x"].tolist() == [0, 1, 2]
    assert not list(tmp_path.glob(".*.part"))


def test_a_changed_array_breaks_the_run(folder):
    np.savez(folder / "points.npz", x=np.arange(4))
    with pytest.raises(ReadoutError, match=r"points\.npz: does not match its hash"):
        whole_shelf([folder])


def test_an_edited_config_or_log_only_marks_the_run(folder):
    with (folder / "metrics.jsonl").open("a") as log:
        log.write('{"step": 2}\n{"step": 3, "lo')
    run = Run.open(folder)
    run.check()
    assert run.edited == ["metrics.jsonl"]
    assert run.metrics == [{"step": 1}, {"step": 2}]


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"format": 99}, "format 99 is newer"), ({"files": {"../secret": "0"}}, "files"), ({"kind": "other"}, "kind")],
)
def test_a_strange_manifest_is_refused(folder, change, cause):
    edit_json(folder / "run.json", lambda fields: fields.update(change))
    with pytest.raises(ReadoutError, match=f"run.json: {cause}"):
        Run.open(folder)


@pytest.mark.parametrize("name", ["points.npz", "config.yaml", "metrics.jsonl", "run.json"])
def test_a_link_out_of_the_folder_is_refused(folder, name):
    (folder / name).rename(folder.parent / name)
    (folder / name).symlink_to(folder.parent / name)
    with pytest.raises(ReadoutError, match="points outside"):
        whole_shelf([folder])


def test_moved_read_only_runs_of_one_name_are_told_apart(tmp_path):
    stored = next(path.parent for path in sorted(STORED.rglob("run.json")))
    for place in ("my runs/a", "my runs/été", "other/été"):
        os.chmod(copy_run(stored, tmp_path / place, name="same"), 0o555)  # noqa: PTH101
    shelf = whole_shelf([tmp_path])
    assert [source.name for source in shelf.sources] == ["same", "same (été)", "same (2)"]
    assert len({source.key for source in shelf.sources}) == 3


def test_a_broken_run_is_flagged_and_the_others_are_read(tmp_path):
    stored = next(path.parent for path in sorted(STORED.rglob("run.json")))
    copy_run(stored, tmp_path / "good", name="good")
    (copy_run(stored, tmp_path / "bad") / "summary.json").write_text("{}")
    shelf = Library([tmp_path]).shelf()
    assert [source.name for source in shelf.sources] == ["good"]
    assert ["bad/summary.json" in problem for problem in shelf.problems] == [True]
