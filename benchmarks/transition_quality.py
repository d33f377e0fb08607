"""A recipe's figures as means over fresh reference draws, beside a perfect sampler's and the published best.

python -m benchmarks.transition_quality RUN...                  finished runs, on the test scenes
python -m benchmarks.transition_quality --train RECIPE [--set "steps: 2000, seed: 1"]... [--validation] [--plain]
"""

import argparse
import time
from pathlib import Path

import numpy as np
import torch
from ruamel.yaml import YAML

from benchmarks.plain_transition import PlainGan
from models.transition import TransitionModel
from report.scores.transitions import SplitScorer
from train.devices import use_device
from train.recipes import load_recipe
from train.transition.config import TransitionConfig
from train.transition.evaluation import run_paths
from train.transition.routes import SCENES, VALIDATION, RouteTask, references
from train.transition.trained import FINAL, Trained
from train.transition.trainer import Trainer

COLUMNS = ("SW1", "floor", "coverage", "extrap. cov.", "residual", "next error")
PUBLISHED = (0.08565, 0.03788, 0.277, 0.018, 0.01736, 0.01665)  # ParticleGAN's better encoder arm, figure by figure
PLAIN_UPDATES = 100


def figures(
    model: TransitionModel, config: TransitionConfig, task: RouteTask, options: argparse.Namespace
) -> np.ndarray:
    scenes = VALIDATION if options.validation else SCENES["test"]
    benchmark, rows = task.benchmark.model_copy(update={"scenes": {"fresh": scenes}}), []
    for draw in range(options.draws):
        split = references(scenes, config.samples, np.random.default_rng([2, draw]))
        outputs = run_paths(model, config, split, noise_seed=1 + draw)
        scorer = SplitScorer(benchmark, "fresh", outputs.samples)
        fit, floor = scorer.fit(outputs.samples["x"]), scorer.fit(split.second).overall.sw1
        error = scorer.prediction(outputs.inference).overall.next_error if outputs.inference else np.nan
        overall = fit.overall
        rows.append(
            (overall.sw1, floor, overall.coverage, fit.kinds["extrapolation"].coverage, overall.residual, error)
        )
    return np.mean(rows, 0)


def plain_seconds(task: RouteTask, device: torch.device) -> float:
    """The CPU time of the published run in plain PyTorch, scaled up from a few updates."""
    trainer, rng = Trainer(TransitionConfig(), task, device), np.random.default_rng(0)
    plain = PlainGan(trainer)
    plain.update(trainer.batch(rng), trainer.batch(rng))  # the first one also sets torch up
    began = time.process_time()
    for _ in range(PLAIN_UPDATES):
        plain.update(trainer.batch(rng), trainer.batch(rng))
    return (time.process_time() - began) / PLAIN_UPDATES * trainer.config.steps


def show(values: np.ndarray | tuple[float, ...], label: str) -> None:
    print("".join(f"{value:<14.4f}" for value in values) + f"{PUBLISHED[0] / values[0]:<10.2f}{label}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("runs", nargs="*", type=Path)
    parser.add_argument("--train", metavar="RECIPE")
    parser.add_argument("--set", action="append", help="settings to change; each --set is one training")
    parser.add_argument("--validation", action="store_true", help="score the validation scenes")
    parser.add_argument("--plain", action="store_true", help="also estimate the plain baseline's CPU time")
    parser.add_argument("--draws", type=int, default=8)
    options = parser.parse_args()

    device, task = use_device("cpu", 1), RouteTask(8)
    print("".join(f"{column:<14}" for column in COLUMNS) + "SW1 gain")
    show(PUBLISHED, "published")
    for run in options.runs:
        trained = Trained.load(run / FINAL)
        show(figures(trained.model, trained.config, task, options), run.name)
    for changes in (options.set or [""]) if options.train else []:
        config = load_recipe(TransitionConfig, "transition", options.train, **YAML(typ="safe").load(f"{{{changes}}}"))
        began = time.process_time()
        trainer = Trainer(config, task, device)
        for step in range(1, config.steps + 1):
            trainer.update(step)
        label = f"{time.process_time() - began:.0f} s of CPU  {changes}"
        show(figures(trainer.average, config, task, options), label)
    if options.plain:
        print(f"28,000 plain updates: {plain_seconds(task, device):.0f} s of CPU, from {PLAIN_UPDATES} of them")


if __name__ == "__main__":
    main()
