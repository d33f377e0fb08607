"""A transition run from start to finish: updates, logs, checkpoints and the final files."""

from pathlib import Path
from typing import Any

import numpy as np
import torch

from report.runs.manifest import SUMMARY
from report.runs.writer import check_folder
from report.scores.summary import AUDIT, INFERENCE, Summary
from train.session import Diverged, Session, check_finite, training
from train.transition.audit import audit_model
from train.transition.config import TransitionConfig
from train.transition.dataset import DataTask
from train.transition.evaluation import run_paths, score
from train.transition.networks import describe_critics, describe_model
from train.transition.objective import Terms
from train.transition.routes import RouteTask
from train.transition.task import Task
from train.transition.trained import FINAL, final_contents
from train.transition.trainer import Trainer

CHECKPOINTS = 10
MIN_CHECKPOINT_GAP = 100
MAX_LOG_GAP = 100


def load_task(config: TransitionConfig) -> Task:
    if config.data is None:
        return RouteTask(config.samples)
    return DataTask(Path(config.data), config.held_out, config.samples)


def train_transition(config: TransitionConfig, folder: Path, device: torch.device, resume: bool = False) -> Summary:
    check_folder(folder, "transition", config, resume)
    task = load_task(config)
    trainer, data = Trainer(config, task, device), task.benchmark.model_dump_json()
    log_gap = int(np.clip(config.steps // 100, 1, MAX_LOG_GAP))
    checkpoint_gap = max(config.steps // CHECKPOINTS, MIN_CHECKPOINT_GAP)

    with training(folder, "transition", config, data, steps=config.steps, device=device, resume=resume) as session:
        done, state = session.restore()
        if state is not None:
            trainer.load_state_dict(state)
        pending: list[Terms] = []
        for step in range(done + 1, config.steps + 1):
            pending.append(trainer.update(step))
            if step % log_gap == 0 or step % checkpoint_gap == 0 or step == config.steps:
                session.log(step, _mean_terms(pending, step))
                pending.clear()
            if step % checkpoint_gap == 0 and step < config.steps:
                _publish(session, trainer, step)
                session.checkpoint(step, trainer.state_dict())

        summary = _publish(session, trainer, config.steps)
        if config.encoder:
            session.writer.save(AUDIT, audit_model(trainer.average, task.benchmark, task.splits))
        session.save_torch(FINAL, final_contents(trainer))
    return summary


def _mean_terms(pending: list[Terms], step: int) -> dict[str, Any]:
    """The means since the last line of the log, nested at the dots in their names. Only here is the device read."""
    names = list(pending[0])
    values = torch.stack([term for terms in pending for term in terms.values()]).view(len(pending), -1).cpu().double()
    for number, row in enumerate(values.tolist(), step - len(pending) + 1):
        check_finite(number, dict(zip(names, row, strict=True)))
    means: dict[str, Any] = {}
    for name, mean in zip(names, values.mean(0).tolist(), strict=True):
        family, _, role = name.rpartition(".")
        (means.setdefault(family, {}) if family else means)[role] = float(f"{mean:.6g}")
    return means


def _publish(session: Session, trainer: Trainer, step: int) -> Summary:
    """Save the averaged model's arrays and figures as they stand, so that the viewer can follow the run."""
    config, task, writer = trainer.config, trainer.task, session.writer
    outputs = {name: run_paths(trainer.average, config, split) for name, split in task.splits.items()}
    for output in outputs.values():
        for name, array in (output.samples | output.inference).items():
            if not np.isfinite(array).all():
                raise Diverged(f"the array {name} stopped being finite at step {step}")
    figures = score(task.benchmark, task.splits, outputs)
    for name, output in outputs.items():
        writer.save_arrays(f"{name}_samples.npz", output.samples)
        if output.inference:
            writer.save_arrays(f"{name}_inference.npz", output.inference)
    if figures.inference:
        writer.save(INFERENCE, figures.inference)
    summary = Summary(
        benchmark=task.benchmark,
        sampling=figures.sampling,
        upper_share=figures.upper_share,
        networks=describe_model(trainer.model) | describe_critics(trainer.critics),
        sigma=trainer.model.prior.sigma.item(),
        updates=step,
        real_draws=config.real_draws(step),
        seconds=round(writer.seconds, 1),
    )
    writer.save(SUMMARY, summary)
    session.note(f"{step}/{config.steps}  test SW1 {summary.sampling['test'].overall.sw1:.4f}")
    return summary
