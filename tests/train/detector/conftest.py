import sys

import numpy as np
import pytest

from train.cli import main
from train.detector.collect import collect
from train.detector.config import DetectorConfig
from train.detector.data import load_data

SMALL = {"random_steps": 600, "good_steps": 600, "loop_episodes": 8, "policy_episodes": 3, "classic_updates": 10}


@pytest.fixture(scope="session")
def tiny():
    return DetectorConfig(
        env="seaquest", train_steps=2000, epochs=2, updates_per_epoch=10, batch_size=32, evaluation=SMALL
    )


@pytest.fixture(scope="session")
def data(tiny):
    return load_data(tiny)


@pytest.fixture(scope="session")
def recorded(tmp_path_factory):
    path = tmp_path_factory.mktemp("données à moi") / "seaquest.npz"
    collect("seaquest", 3000, path, 0, None, None)
    return path


@pytest.fixture
def arrays(recorded):
    with np.load(recorded) as file:
        return dict(file)


@pytest.fixture
def quick(tmp_path):
    """A recipe file for runs whose quality does not matter."""
    path = tmp_path / "quick.yaml"
    path.write_text(f"train_steps: 2_000\nepochs: 2\nupdates_per_epoch: 10\nbatch_size: 32\nevaluation: {SMALL}\n")
    return path


@pytest.fixture
def train(monkeypatch):
    """Run `python -m train` in this process, and give its exit status or error line."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["train", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code

    return run
