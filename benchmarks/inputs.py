"""Small, usual and ten-times inputs, for timing alone: copies of the sample runs, and random transitions."""

import json
import shutil
from pathlib import Path

import numpy as np

import assets
from report.runs.manifest import sha256

ROUTE_RUNS = ["encoder_shared_state", "encoder_separate", "concat_class8_marginals"]


def runs(folder: Path, count: int) -> Path:
    for number in range(count):
        copy = shutil.copytree(assets.RUNS / ROUTE_RUNS[number % 3], folder / f"runs-{count}" / f"run{number}")
        manifest = json.loads((copy / "run.json").read_text())
        (copy / "run.json").write_text(json.dumps(manifest | {"name": copy.name}))
    return folder / f"runs-{count}"


def rows(folder: Path, count: int) -> Path:
    """17 coordinates and 6 actions, as in HalfCheetah, with predictions, samples, groups and splits."""
    rng, path = np.random.default_rng(count), folder / f"rows-{count}.npz"
    state, step, error = rng.standard_normal((3, count, 17), np.float32)
    real = {"state": state, "action": rng.standard_normal((count, 6), np.float32), "next_state": state + step / 5}
    model = {"predicted_next_state": real["next_state"] + error / 20, "generated_next_state": state + error / 5}
    labels = {"group": rng.integers(5, size=count), "split": np.where(rng.random(count) < 0.2, "test", "train")}
    np.savez(path, **real, **model, **labels, timeouts=np.arange(count) % 100 == 99)
    return path


def trials(folder: Path, count: int) -> Path:
    """The sample study's trials, over and over."""
    copy = shutil.copytree(assets.RUNS / "search_seaquest", folder / f"trials-{count}")
    log, manifest = copy / "metrics.jsonl", json.loads((copy / "run.json").read_text())
    done = [json.loads(line) for line in log.read_text().splitlines()]
    lines = (done[n % len(done)] | {"step": n + 1, "number": n, "recipe": n == 0} for n in range(max(count, len(done))))
    log.write_text("".join(json.dumps(line) + "\n" for line in lines))
    manifest["files"][log.name] = sha256(log)
    (copy / "run.json").write_text(json.dumps(manifest))
    return copy
