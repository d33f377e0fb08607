import json
import shutil

import numpy as np
import pytest
from typer.testing import CliRunner

from report.runs.manifest import sha256
from report.runs.settings import settings_text
from train.cli import app
from train.transition.routes import RouteTask

TINY = {
    "samples": 8,
    "latent": 8,
    "centres": 16,
    "batch": 16,
    "steps": 20,
    **{f"{part}_width": 16 for part in ("generator", "encoder", "joint", "marginal")},
}


@pytest.fixture(scope="session")
def cli():
    """Runs a command in this process and returns what it printed. Errors propagate."""

    def run(*arguments):
        result = CliRunner().invoke(app, [str(argument) for argument in arguments], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    return run


@pytest.fixture(scope="session")
def recipe(tmp_path_factory):
    """Writes a tiny recipe with these changes."""

    def write(**changes):
        path = tmp_path_factory.mktemp("recipe") / "tiny.yaml"
        path.write_text(settings_text(TINY | changes))
        return path

    return write


@pytest.fixture(scope="session")
def train(cli, recipe, tmp_path_factory):
    def run(*options, **changes):
        folder = tmp_path_factory.mktemp("run") / "tiny"
        cli("transition", "--config", recipe(**changes), "--device", "cpu", "--out-dir", folder, *options)
        return folder

    return run


@pytest.fixture(scope="session")
def tiny_run(train):
    return train()


@pytest.fixture
def copied_run(tiny_run, tmp_path):
    return shutil.copytree(tiny_run, tmp_path / "moved é run")


@pytest.fixture(scope="session")
def reseal():
    """Brings run.json's hashes up to date, as someone covering a change would."""

    def run(folder):
        manifest = json.loads((folder / "run.json").read_text())
        manifest["files"] = {name: sha256(folder / name) for name in manifest["files"] if (folder / name).exists()}
        (folder / "run.json").write_text(json.dumps(manifest))

    return run


@pytest.fixture(scope="session")
def routes():
    return RouteTask(8)


@pytest.fixture
def episodes():
    """Ten episodes of 30 steps. The first state coordinate names the episode."""
    rng = np.random.default_rng(0)
    state, action = rng.normal(size=(300, 3)), rng.normal(size=(300, 1))
    state[:, 0] = np.arange(300) // 30
    next_state = state + action * [0, 1, -2]
    return {"state": state, "action": action, "next_state": next_state, "timeouts": np.arange(300) % 30 == 29}
