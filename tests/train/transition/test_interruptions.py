import os
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
import torch

import assets
from report.runs.errors import ReadoutError
from report.runs.folder import Run
from report.scores.summary import Summary
from tests.train.cuda import needs_cuda
from train.transition import objective
from train.transition.trainer import Trainer

STEPS = 400


def outcome(folder):
    """The hashes of every file but the summary, and the summary but for its time."""
    run = Run.open(folder)
    run.check()
    return run.manifest.files | {"summary.json": run.read("summary.json", Summary).model_copy(update={"seconds": 0})}


def stop_at(monkeypatch, last):
    update = Trainer.update

    def stopping(trainer, step):
        if step > last:
            raise SystemExit(0)
        return update(trainer, step)

    monkeypatch.setattr(Trainer, "update", stopping)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="POSIX signals")
def test_real_kills_end_in_the_unbroken_result(cli, train, recipe, tmp_path):
    folder = tmp_path / "run"
    arguments = ["transition", "--config", recipe(steps=STEPS), "--device", "cpu", "--out-dir", folder, "--resume"]
    # Before the first checkpoint, between two, and as one is being written.
    for kill, step in ((signal.SIGTERM, 20), (signal.SIGINT, 140), (signal.SIGKILL, 300)):
        with subprocess.Popen(
            [sys.executable, "-m", "train", *arguments],
            env=os.environ | {"PYTHONPATH": str(assets.ROOT.parent)},
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background shell ignores it
        ) as process:
            log = folder / "metrics.jsonl"
            while not (log.exists() and f'"step": {step},' in log.read_text()):
                assert process.poll() is None, process.stderr.read()
                time.sleep(0.002)
            process.send_signal(kill)
            message = process.stderr.read()
        assert process.returncode != 0
        assert "Traceback" not in message
        assert kill == signal.SIGKILL or "--resume" in message
        assert Run.open(folder).status == "interrupted"
    assert Run.open(folder).read("summary.json", Summary).updates >= 200
    cli(*arguments)
    assert outcome(folder) == outcome(train(steps=STEPS))


@pytest.mark.slow
def test_resuming_needs_the_same_data_and_no_other_option(cli, recipe, episodes, tmp_path, monkeypatch):
    data = tmp_path / "mine.npz"
    np.savez(data, **episodes)
    arguments = "transition", "--config", recipe(steps=110, generator_lr=0.0006), "--data", data, "--device", "cpu"
    cli(*arguments, "--out-dir", tmp_path / "whole")
    with monkeypatch.context() as patch:
        stop_at(patch, 105)
        cli(*arguments, "--out-dir", tmp_path / "broken")
    with pytest.raises(ReadoutError, match="not a finished transition run"):
        cli("verify", tmp_path / "broken")

    resume = "transition", "--out-dir", tmp_path / "broken", "--resume", "--device", "cpu"
    np.savez(data, **episodes | {"action": -episodes["action"]})
    with pytest.raises(ReadoutError, match="other data"):
        cli(*resume)
    np.savez(data, **episodes)
    config = tmp_path / "broken/config.yaml"
    started = config.read_text()
    config.write_text(started.replace("generator_lr: 0.0006", "generator_lr: 0.0001"))
    with pytest.raises(ReadoutError, match=r"other settings \(generator_lr: 0.0006\)"):
        cli(*resume)
    config.write_text(started)
    cli(*resume)
    assert outcome(tmp_path / "broken") == outcome(tmp_path / "whole")


@pytest.mark.slow
def test_a_loss_that_stops_being_finite_is_named_with_its_step(cli, recipe, tmp_path, monkeypatch):
    calls, mse = iter(range(10_000)), objective.mse_loss  # two an update, the real one first
    monkeypatch.setattr(objective, "mse_loss", lambda *pair: mse(*pair) * (np.inf if next(calls) == 2 * 102 else 1))
    with pytest.raises(ReadoutError, match="real_mse became inf at step 103; the last good checkpoint is kept"):
        cli("transition", "--config", recipe(steps=1000), "--out-dir", tmp_path / "run")
    checkpoint = torch.load(tmp_path / "run" / "checkpoint.pt", weights_only=True)
    assert checkpoint["step"] == 100
    assert all(value.isfinite().all() for value in checkpoint["state"]["model"].values())
    assert Run.open(tmp_path / "run").status == "failed"


def test_a_rate_that_blows_up_ends_the_run(train):
    with pytest.raises(ReadoutError, match=r"became (nan|inf) at step \d"):
        train(generator_lr=1e30)


def test_a_resumed_run_keeps_its_threads(cli, recipe, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        stop_at(patch, 1)
        cli("transition", "--config", recipe(steps=2), "--device", "cpu", "--threads", 2, "--out-dir", tmp_path / "run")
    torch.set_num_threads(1)
    cli("transition", "--device", "cpu", "--out-dir", tmp_path / "run", "--resume")
    assert torch.get_num_threads() == 2
    torch.set_num_threads(1)


def test_a_run_records_the_threads_that_ended_it(cli, recipe, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        stop_at(patch, 1)
        cli("transition", "--config", recipe(steps=2), "--threads", 2, "--out-dir", tmp_path / "run")
    cli("transition", "--out-dir", tmp_path / "run", "--resume", "--threads", 1)
    assert Run.open(tmp_path / "run").manifest.threads == 1


@needs_cuda
@pytest.mark.parametrize("device", ["cpu", "cuda"])
@pytest.mark.parametrize("base", ["encoder_shared_state", "structured"])
def test_a_run_goes_on_and_is_verified_on_its_own_device(cli, recipe, tmp_path, monkeypatch, base, device):
    arguments = "transition", "--config", recipe(base=base, steps=110), "--device", device, "--out-dir"
    cli(*arguments, tmp_path / "whole")
    with monkeypatch.context() as patch:
        stop_at(patch, 105)
        cli(*arguments, tmp_path / "broken")
    cli("transition", "--out-dir", tmp_path / "broken", "--resume")
    assert outcome(tmp_path / "broken") == outcome(tmp_path / "whole")
    assert "replay exactly" in cli("verify", tmp_path / "broken")


def test_a_taken_folder_is_refused_before_the_data_is_read(cli, tiny_run):
    with pytest.raises(ReadoutError, match="holds a transition run that is complete"):
        cli("transition", "--data", "absent.npz", "--out-dir", tiny_run)
