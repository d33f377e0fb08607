"""Trials finished by two jobs, over those finished by one. Needs two idle cores.

    python benchmarks/search_jobs.py [--trials N] [--epochs N]

Both searches draw the same trials, and the times are those that Optuna recorded: gathering episodes and saving the
best trial do not depend on --jobs. A study this short ends with one worker idle for a good part of it, so the ratio
is given for the time in which both have work, and for the whole study.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import optuna

from train.search.storage import STUDY_FOLDER, Journal

# Fewer episodes than by default, to start and end sooner. An update costs the same.
RECIPE = {
    "env": "seaquest",
    "train_steps": 20_000,
    "evaluation": {"good_steps": 4000, "loop_episodes": 40, "policy_episodes": 2, "classic_updates": 0},
}


def timetable(folder: Path, jobs: int, trials: int, epochs: int) -> np.ndarray:
    """(trials, 2): when each started and ended, in seconds from the first start."""
    recipe, run = folder / "recipe.yaml", folder / f"jobs-{jobs}"
    recipe.write_text(json.dumps(RECIPE | {"trials": trials, "epochs": epochs}))
    options = ["--config", recipe, "--out-dir", run, "--jobs", jobs, "--threads", jobs, "--device", "cpu"]
    line = [sys.executable, "-m", "train", "search", *map(str, options)]
    subprocess.run(line, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    done = optuna.load_study(study_name=None, storage=Journal(run / STUDY_FOLDER).open()).trials
    times = np.array([(trial.datetime_start.timestamp(), trial.datetime_complete.timestamp()) for trial in done])
    return times - times.min()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=10, help="past 10, the two samplers may part ways")
    parser.add_argument("--epochs", type=int, default=3)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        one, two = (timetable(Path(name), jobs, given.trials, given.epochs) for jobs in (1, 2))
    busy = np.sort(two[:, 1])[-2]  # until the first worker finds no trial left
    shares = np.clip((busy - two[:, 0]) / np.ptp(two, axis=1), 0, 1)
    alone = shares @ np.diff(one[:, 1], prepend=0)  # what one job took for that much of the same trials
    print(f"{given.trials} trials: one job {one.max():.1f} s, two jobs {two.max():.1f} s, {one.max() / two.max():.2f}x")
    print(f"while both jobs have work: {alone / busy:.2f}x the trials of one (target: at least 1.7x)")
