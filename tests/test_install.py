"""The installed product, in a new environment outside the checkout and in a folder whose names clash with ours."""

import re
import subprocess
import sys
import urllib.request

import pytest

import assets
from tests.support import STORED

ROOT = assets.ROOT.parent
pytestmark = pytest.mark.slow


def run(*line, cwd=None):
    result = subprocess.run(list(map(str, line)), cwd=cwd, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def test_from_a_wheel_without_torch_then_from_git_with_it(tmp_path):
    project, programs = tmp_path / "agent", tmp_path / "env/bin"
    (project / "models").mkdir(parents=True)
    for name in ("models/__init__.py", "train.py", "report.py"):
        (project / name).write_text("raise SystemExit('the user’s own file was imported')", "utf-8")
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT)
    run(sys.executable, "-m", "venv", tmp_path / "env")
    install = programs / "pip", "install", "--no-compile", "--constraint", ROOT / "requirements.lock"

    run(*install, *tmp_path.glob("*.whl"))
    assert "torch" not in run(programs / "pip", "list")
    run(programs / "readout-report", "bundle", "--samples", "32", "--out", "out", cwd=project)
    assert {path.name for path in (project / "out").glob("[!.]*")} == {"index.html", "readout.pdf", "bundle.zip"}
    line = [programs / "readout-viewer", "--no-browser", "--port", "0"]
    with subprocess.Popen(line, cwd=project, stdout=subprocess.PIPE, text=True) as viewer:
        try:
            address = re.search(r"http\S+", viewer.stdout.readline())[0]
            assert urllib.request.urlopen(f"{address}part/inspect?key=encoder_separate/test-0").status == 200
        finally:
            viewer.terminate()
    lacking = subprocess.run([programs / "readout-train", "transition"], cwd=project, capture_output=True, text=True)
    assert 'pip install ".[train]"' in lacking.stderr

    run(programs / "pip", "uninstall", "--yes", "latent-readout")
    run(*install, f"latent-readout[train] @ git+file://localhost{ROOT}")
    run(programs / "readout-train", "transition", "--steps", "2", "--device", "cpu", "--out-dir", "gan", cwd=project)
    run(
        programs / "readout-train",
        "detector",
        "--config",
        STORED / "detector_1/config.yaml",
        "--out-dir",
        "loops",
        cwd=project,
    )
    run(
        programs / "python",
        "-c",
        "from latent_loops import LoopDetector; LoopDetector.load('loops').reset()",
        cwd=project,
    )
    assert "gan" in run(programs / "readout-report", "leaderboard", "gan", cwd=project)
