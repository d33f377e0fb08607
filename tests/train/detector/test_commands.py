import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

from latent_loops import LoopDetector, Recorder
from report.runs.folder import Run
from report.runs.transitions import read_transitions
from report.scores.detector_summary import DetectorSummary
from tests.train.cuda import needs_cuda


def summary(folder):
    return Run.open(folder).read("summary.json", DetectorSummary)


def hashes(folder):
    return Run.open(folder).manifest.files


@pytest.mark.slow
def test_a_run_is_whole_and_its_config_repeats_it(train, quick, tmp_path):
    assert train("detector", "--env", "seaquest", "--config", quick, "--out-dir", tmp_path / "a") == 0
    run, figures = Run.open(tmp_path / "a"), summary(tmp_path / "a")
    assert [row["step"] for row in run.metrics] == [10, 20]
    assert figures.baselines.keys() == {"constant", "untrained", "classic"}
    assert (figures.online["oracle"].caught.value, figures.online["oracle"].false_alarms.value) == (1, 0)
    pairs = run.arrays("pairs.npz")
    assert len(pairs["noop"]) == len(pairs["random"])
    assert (pairs["noop"] < figures.proxy.threshold).mean() == figures.proxy.recall
    assert LoopDetector.load(run.path).rule.threshold == figures.calibration.threshold

    assert train("detector", "--config", tmp_path / "a" / "config.yaml", "--out-dir", tmp_path / "b") == 0
    assert hashes(tmp_path / "a") == hashes(tmp_path / "b")
    assert "complete" in train("detector", "--out-dir", tmp_path / "a", "--resume")


@pytest.mark.slow
def test_good_episodes_set_the_threshold_and_without_them_it_is_cautious(train, quick, recorded, tmp_path, capsys):
    assert train("detector", "--data", recorded, "--config", quick, "--out-dir", tmp_path / "a") == 0
    assert summary(tmp_path / "a").calibration.source == "cautious"
    assert summary(tmp_path / "a").online == {}
    assert "--good" in capsys.readouterr().out
    # A random policy stands still again and again, so nothing can be told from it.
    assert (
        train("detector", "--data", recorded, "--good", recorded, "--config", quick, "--out-dir", tmp_path / "b") == 0
    )
    assert summary(tmp_path / "b").calibration.threshold < summary(tmp_path / "a").calibration.threshold
    assert "the good episodes themselves loop" in capsys.readouterr().out


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_policy_recorded_either_way_gives_one_threshold(train, quick, tmp_path, monkeypatch):
    import minari

    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    collector = minari.DataCollector(gym.make("MountainCar-v0"))
    env = Recorder(collector)
    for seed in range(6):
        observation, _ = env.reset(seed=seed)
        over = False
        while not over:
            observation, _, terminated, truncated, _ = env.step(2 if observation[1] >= 0 else 0)
            over = terminated or truncated
    env.save(tmp_path / "good.npz")
    collector.create_dataset("good-v0")
    for name in ("good.npz", "good-v0"):
        options = "--noop", 1, "--good", tmp_path / name, "--config", quick, "--out-dir", tmp_path / f"run-{name}"
        assert train("detector", "--env", "MountainCar-v0", *options) == 0
    assert summary(tmp_path / "run-good.npz").calibration == summary(tmp_path / "run-good-v0").calibration
    assert summary(tmp_path / "run-good.npz").online["ours"].caught is None


@pytest.mark.slow
def test_pacman_trains_from_recorded_frames_and_takes_them_as_they_come(train, tmp_path):
    assert train("collect", "pacman", "--steps", 400, "--hold", 1, "--out", tmp_path / "frames.npz") == 0
    assert train("detector", "--data", tmp_path / "frames.npz", "--epochs", 1, "--out-dir", tmp_path / "run") == 0
    assert summary(tmp_path / "run").encoder == "keypoint"
    frame = read_transitions(tmp_path / "frames.npz").state[0]
    detector = LoopDetector.load(tmp_path / "run")
    assert frame.shape == (210, 160, 3)
    assert [detector.step(frame).looping for _ in range(3)] == [False, False, True]


@needs_cuda
@pytest.mark.parametrize(("env", "encoder"), [("seaquest", "mlp"), ("pacman", "keypoint"), ("pacman", "cnn")])
def test_a_run_on_cuda_repeats_and_loads_on_the_cpu(train, quick, tmp_path, env, encoder):
    quick.write_text(f"{quick.read_text()}base: {'pixels' if encoder == 'keypoint' else 'default'}\n")
    for name in "ab":
        assert train("detector", "--env", env, "--config", quick, "--device", "cuda", "--out-dir", tmp_path / name) == 0
    assert summary(tmp_path / "a").encoder == encoder
    assert hashes(tmp_path / "a") == hashes(tmp_path / "b")
    assert LoopDetector.load(tmp_path / "a").rule.threshold == summary(tmp_path / "a").calibration.threshold


def test_collect_draws_continuous_actions_independently(train, tmp_path):
    assert train("collect", "Pendulum-v1", "--steps", 450, "--out", tmp_path / "new" / "p.npz") == 0
    found = read_transitions(tmp_path / "new" / "p.npz")
    assert np.bincount(found.episode).tolist() == [200, 200, 50]
    assert len(np.unique(found.action)) == 450
    assert found.other["env_id"] == "Pendulum-v1"
    assert "already exists" in train("collect", "Pendulum-v1", "--steps", 1, "--out", tmp_path / "new" / "p.npz")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("detector", "either --env"),
        ("detector --env seaquest --data x.npz", "either --env"),
        ("detector --env CartPole-v1", "never guessed"),
        ("detector --env CartPole-v1 --noop 2", "actions are 0 to 1"),
        ("detector --env Pendulum-v1 --noop 0", "discrete"),
        ("detector --env seaqest", "did you mean seaquest"),
        ("detector --data missing.npz --noop 0", "missing.npz"),
        ("detector --env seaquest --config clasic", "did you mean classic"),
        ("collect pacman --steps 1000000 --out big.npz", "record at most"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_nothing(train, tmp_path, monkeypatch, line, message):
    monkeypatch.chdir(tmp_path)
    error = train(*line.split())
    assert message in error
    assert "\n" not in error
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_killed_runs_resume_bit_for_bit_but_not_on_other_data(train, recorded, arrays, tmp_path):
    (tmp_path / "long.yaml").write_text(
        "epochs: 30\nupdates_per_epoch: 10\nbatch_size: 32\nevaluation: {classic_updates: 10}"
    )
    file, broken = tmp_path / "data.npz", tmp_path / "broken"
    file.write_bytes(recorded.read_bytes())
    command = ["detector", "--data", file, "--good", recorded, "--config", tmp_path / "long.yaml", "--out-dir"]
    assert train(*command, tmp_path / "whole") == 0

    def trained(folder):
        return (folder / "metrics.jsonl").exists() and len((folder / "metrics.jsonl").read_text().splitlines())

    # The last kill comes as the run's own training ends, and the classic recipe's begins.
    for ending, epochs, status in (
        (signal.SIGINT, 3, "interrupted"),
        (signal.SIGTERM, 12, "interrupted"),
        (signal.SIGKILL, 30, "running"),
    ):
        process = subprocess.Popen(
            [sys.executable, "-m", "train", *command, broken, "--resume"],
            stderr=subprocess.PIPE,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a shell's background jobs ignore it
        )
        while process.poll() is None and trained(broken) < epochs:
            time.sleep(0.002)
        process.send_signal(ending)
        assert b"Traceback" not in process.communicate()[1]
        assert json.loads((broken / "run.json").read_text())["status"] == status

    np.savez(file, **arrays | {"action": arrays["action"][::-1]})
    assert "other data" in train("detector", "--out-dir", broken, "--resume")
    assert json.loads((broken / "run.json").read_text())["status"] != "failed"
    file.write_bytes(recorded.read_bytes())
    assert train("detector", "--out-dir", broken, "--resume") == 0
    assert hashes(broken) == hashes(tmp_path / "whole")


def test_the_stored_run_of_format_1_still_opens():
    folder = Path(__file__).parents[2] / "stored" / "detector_1"
    Run.open(folder).check()
    assert LoopDetector.load(folder).rule.threshold == summary(folder).calibration.threshold
