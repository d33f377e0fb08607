"""Real searches in this process, with real training."""

import shutil

import numpy as np
import optuna
import pytest
from optuna.distributions import CategoricalDistribution, FloatDistribution
from optuna.storages.journal import JournalFileBackend, JournalStorage

from latent_loops import LoopDetector
from report.runs.errors import ReadoutError
from report.runs.folder import Run
from report.scores.search_summary import SearchSummary, Trial, best_trial
from train.detector.commands import collect, detector
from train.search.commands import search

pytestmark = pytest.mark.slow


def trials(folder):
    return [Trial.model_validate(line) for line in Run.open(folder).metrics]


def summary(folder):
    return Run.open(folder).read("summary.json", SearchSummary)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def done(recipe, tmp_path_factory):
    folder = tmp_path_factory.mktemp("search") / "done"
    search(config=recipe(lr=1e-5), trials=3, out_dir=folder)
    return folder


def test_the_recipe_goes_first_and_the_best_trial_is_a_detector_run(done):
    found, saved = trials(done), summary(done).saved
    assert [(t.number, t.state, t.recipe) for t in found] == [(n, "complete", n == 0) for n in range(3)]
    assert (found[0].params["lr"], found[0].params["batch_size"]) == (1e-5, 64)
    best = max(found, key=lambda trial: trial.scores.composite)
    assert saved.number == best.number
    assert saved.scores != best.scores  # other episodes
    assert Run.open(done / "best").config.items() >= best.params.items()
    assert "best/run.json" in Run.open(done).manifest.files
    assert not LoopDetector.load(done / "best").step(np.zeros(2, np.float32)).looping


def test_the_best_trial_s_config_repeats_it(done, tmp_path):
    detector(config=str(done / "best/config.yaml"), out_dir=tmp_path / "again")
    assert (tmp_path / "again/detector.pt").read_bytes() == (done / "best/detector.pt").read_bytes()


def test_optuna_s_own_tools_open_the_study_and_find_the_stated_space(done):
    study = optuna.load_study(study_name=None, storage=JournalStorage(JournalFileBackend(f"{done}/study/journal.log")))
    assert study.best_trial.number == summary(done).saved.number
    assert study.trials[1].distributions == {
        "lr": FloatDistribution(1e-5, 5e-3, log=True),
        "margin": FloatDistribution(0.05, 2.0),
        **dict.fromkeys(("w_margin", "w_inverse", "w_forward"), FloatDistribution(0.1, 10, log=True)),
        "latent_dim": CategoricalDistribution((8, 16, 32)),
        "hidden_dim_inverse": CategoricalDistribution((16, 32, 64, 128)),
        "hidden_dim_forward": CategoricalDistribution((128, 256, 512)),
        "batch_size": CategoricalDistribution((64, 128, 256)),
        "updates_per_epoch": CategoricalDistribution((100, 250, 500)),
    }


def test_an_extended_search_ends_as_an_unbroken_one(done, recipe, tmp_path):
    search(config=recipe(lr=1e-5), trials=1, out_dir=tmp_path / "first")
    assert summary(tmp_path / "first").saved.number == 0
    folder = (tmp_path / "first").rename(tmp_path / "moved")
    with (folder / "metrics.jsonl").open("a") as log:
        log.write('{"step": 2, "numb')
    search(trials=3, out_dir=folder)
    assert [(t.params, t.scores) for t in trials(folder)] == [(t.params, t.scores) for t in trials(done)]
    assert summary(folder).saved == summary(done).saved
    assert (folder / "best/detector.pt").read_bytes() == (done / "best/detector.pt").read_bytes()


@pytest.mark.parametrize(("change", "named"), [({"epochs": 2}, "epochs"), ({"prune": True}, "prune")])
def test_other_settings_are_refused_and_nothing_changes(done, change, named):
    before = contents(done)
    with pytest.raises(ReadoutError, match=f"other settings .{named}"):
        search(trials=4, out_dir=done, **change)
    assert contents(done) == before


def test_a_folder_whose_journal_is_gone_keeps_its_trials(done, tmp_path):
    folder = shutil.copytree(done, tmp_path / "copy", ignore=shutil.ignore_patterns("study"))
    with pytest.raises(ReadoutError, match="its trials are not in this study"):
        search(trials=4, out_dir=folder)
    assert len(trials(folder)) == 3


def test_other_data_under_the_same_name_is_refused(recipe, tmp_path):
    data, folder = tmp_path / "steps.npz", tmp_path / "run"
    collect("MountainCar-v0", 4000, data, seed=0)
    search(config=recipe(), data=data, trials=1, out_dir=folder)
    data.unlink()
    collect("MountainCar-v0", 4000, data, seed=1)
    with pytest.raises(ReadoutError, match="other data"):
        search(trials=2, out_dir=folder)
    assert Run.open(folder).status == "complete"


def test_a_diverging_trial_fails_with_its_cause_and_the_study_goes_on(recipe, tmp_path):
    folder = tmp_path / "run"
    with pytest.raises(ReadoutError, match="every trial failed or collapsed"):
        search(config=recipe(lr=1e30), trials=1, out_dir=folder)
    search(trials=2, out_dir=folder)
    failed, complete = trials(folder)
    assert (failed.state, failed.params["lr"], complete.state) == ("failed", 1e30, "complete")
    assert "became" in failed.cause
    assert (summary(folder).saved.number, summary(folder).saved.recipe) == (1, None)


def test_pruning_stops_poor_trials_and_none_of_them_wins(recipe, tmp_path):
    search(config=recipe(epochs=2), trials=9, prune=True, out_dir=tmp_path / "run")
    pruned = [trial for trial in trials(tmp_path / "run") if trial.state == "pruned"]
    assert pruned
    assert all(trial.cause == "under the median after epoch 1" and trial.scores for trial in pruned)
    assert summary(tmp_path / "run").saved.number not in [trial.number for trial in pruned]


def test_loops_caught_as_the_objective(recipe, tmp_path):
    sizes = {"random_steps": 600, "good_steps": 400, "loop_episodes": 8, "policy_episodes": 2, "classic_updates": 0}
    folder = tmp_path / "run"
    search(config=recipe(env="seaquest", noop=0, evaluation=sizes), trials=2, objective="caught", out_dir=folder)
    study = optuna.load_study(
        study_name=None, storage=JournalStorage(JournalFileBackend(f"{folder}/study/journal.log"))
    )
    assert [trial.value for trial in study.trials] == [trial.scores.caught for trial in trials(folder)]
    assert summary(folder).saved.number == best_trial(trials(folder), "caught").number


def test_loops_caught_needs_ground_truth(recipe, tmp_path):
    with pytest.raises(ReadoutError, match="MountainCar-v0: has no ground truth"):
        search(config=recipe(), objective="caught", out_dir=tmp_path / "run")
    assert not (tmp_path / "run").exists()
