import numpy as np
import pytest

import assets
from report.runs.errors import ReadoutError
from report.runs.folder import Run
from report.scores.summary import Audit, Inference, Summary
from train.recipes import load_recipe
from train.transition.config import TransitionConfig
from train.transition.dataset import DataTask
from train.transition.trained import Trained


@pytest.fixture
def save(tmp_path, episodes):
    def write(**changes):
        np.savez(tmp_path / "mine.npz", **episodes | changes)
        return tmp_path / "mine.npz"

    return write


def test_whole_episodes_are_held_out_from_training_and_from_the_scaler(save, episodes):
    task = DataTask(save(), 0.2, 512)
    trained_on = set(task.draw(5000, np.random.default_rng(0))[0][:, 0])
    test = task.splits["test"]
    assert len(trained_on) == 8
    assert set(test.real[:, 0]) == set(test.second[:, 0]) == set(range(10)) - trained_on
    assert task.benchmark.scaler.mean[0] == pytest.approx(np.mean(list(trained_on)))
    assert len(np.unique(np.vstack([test.real, test.second]), axis=0)) == 60
    assert np.allclose(test.real[:, 4:], episodes["next_state"][test.saved["row"]])


@pytest.mark.parametrize("names", [("train", "val", "test"), ("fit", "other", "holdout"), ("a", "val", "Test")])
def test_a_files_own_split_is_kept(save, names):
    task = DataTask(save(split=np.repeat(names, [180, 60, 60])), 0.2, 512)
    assert set(task.draw(5000, np.random.default_rng(0))[0][:, 0]) == set(range(6))
    assert set(task.splits["test"].real[:, 0]) == {8, 9}


def test_a_split_that_does_not_say_what_to_train_on_is_refused(save):
    with pytest.raises(ReadoutError, match="split has 0, 1; label the rows train and test"):
        DataTask(save(split=np.arange(300) // 200), 0.2, 512)


@pytest.mark.parametrize("context", [None, np.arange(300.0), np.random.default_rng(1).normal(50, 9, (300, 2))])
def test_a_run_on_a_file_outlives_the_file(cli, train, save, context):
    path = save(state_names=["a", "b", "雪"], **({} if context is None else {"context": context}))
    folder = train("--data", path, control=True)
    path.unlink()
    assert "exactly" in cli("verify", folder)
    assert "True response: unknown" in cli("audit", folder)
    run = Run.open(folder)
    summary, rows = run.read("summary.json", Summary), run.arrays("test_samples.npz")
    assert summary.benchmark.state_names == ("a", "b", "雪")
    assert summary.sampling["test"].overall.residual is None
    assert str(path.parent).encode() not in (folder / "summary.json").read_bytes() + (folder / "final.pt").read_bytes()
    sizes = {name: network.parameters for name, network in summary.networks.items()}
    assert sizes["control"] == pytest.approx(sizes["E"] + sizes["G3"], rel=0.06)

    model = Trained.load(folder / "final.pt")
    predicted = model.predict(rows["real"][:, :3], rows["real"][:, 3], rows["context"])
    assert np.allclose(predicted, run.arrays("test_inference.npz")["prediction"][:, 4:], atol=1e-5)
    assert [block.shape for block in model.sample(4, rows["context"][0])] == [(4, 3), (4, 1), (4, 3)]


def test_displacements_get_a_residual_and_a_known_response(train, save, episodes):
    run = Run.open(train("--data", save(action=episodes["next_state"] - episodes["state"])))
    assert run.read("summary.json", Summary).sampling["test"].overall.residual > 0
    assert run.read("audit.json", Audit).truth == "identity"


def test_the_control_changes_nothing_else(train, save):
    with_it, without = (Run.open(train("--data", save(), control=control)) for control in (True, False))
    assert with_it.manifest.files["test_samples.npz"] == without.manifest.files["test_samples.npz"]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"action": np.zeros(300, int)}, "action is int64"),
        ({"action": np.where(np.arange(300) % 100 == 7, np.nan, 0)}, "not finite in 3 rows, first in row 7"),
        ({"context": np.full(300, 1e300)}, "context is not finite"),
        ({"context": np.zeros(7)}, "context has shape"),
        ({"context": np.full(300, "a")}, "context must be numbers"),
        ({"timeouts": np.zeros(300)}, "one episode"),
        ({"timeouts": np.arange(300) == 2}, "only 3 rows"),
        ({"state_names": ["a"]}, "1 names for 3"),
    ],
)
def test_bad_data(save, changes, message):
    with pytest.raises(ReadoutError, match=f"mine.npz: .*{message}"):
        DataTask(save(**changes), 0.2, 8)


@pytest.mark.slow
def test_pendulum_from_collect_to_audit(cli, train, tmp_path):
    cli("collect", "Pendulum-v1", "--steps", 2000, "--out", tmp_path / "pendulum.npz")
    settings = {"steps": 400, "batch": 64, "ema": 0.9, "generator_lr": 0.005, "encoder_width": 32}
    run = Run.open(train("--data", tmp_path / "pendulum.npz", control=True, **settings))
    assert run.read("audit.json", Audit).truth == "simulator"
    errors = run.read("inference.json", Inference).splits["test"].prediction.overall
    assert errors.control_error < errors.nothing_moves / 2


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
def test_a_dataset_from_minaris_collector(train, tmp_path, monkeypatch):
    import gymnasium
    import minari

    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    env = minari.DataCollector(gymnasium.make("Pendulum-v1", max_episode_steps=20))
    for seed in range(5):
        env.reset(seed=seed)
        for torque in np.linspace(-2, 2, 20, dtype=np.float32):
            env.step(torque[None])
    env.create_dataset("swing-v0")
    benchmark = Run.open(train("--data", tmp_path / "swing-v0")).read("summary.json", Summary).benchmark
    assert (benchmark.task, benchmark.rows) == ("Pendulum-v1", {"train": 80, "test": 20})


@pytest.mark.slow
def test_a_file_gets_the_recipe_for_files_unless_one_is_named(cli, save, tmp_path):
    def config(name, *options):
        said = cli("transition", "--data", save(), "--steps", 1, "--out-dir", tmp_path / name, *options)
        assert ("supervised control" in said) == (not options)
        return TransitionConfig(**Run.open(tmp_path / name).config | {"data": None})

    assert config("unnamed") == load_recipe(TransitionConfig, "transition", "continuous", steps=1)
    assert config("named", "--config", "default") == TransitionConfig(steps=1)


def test_the_shipped_pendulum_run_meets_its_targets():
    run = Run.open(assets.RUNS / "pendulum")
    assert TransitionConfig(**run.config) == load_recipe(
        TransitionConfig, "transition", "continuous", data="pendulum.npz"
    )
    errors = run.read("inference.json", Inference).splits["test"].prediction.overall
    assert errors.next_error <= errors.nothing_moves / 10
    audit = run.read("audit.json", Audit)
    assert audit.truth == "simulator"
    assert audit.splits["test"].encoder.relative_error_median < 0.25
