"""A whole detector run: train, calibrate, judge, and write the folder."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from rich.console import Console

from latent_loops.detector import FILE, LoopDetector
from latent_loops.rule import Rule
from report.runs.manifest import SUMMARY
from report.runs.writer import check_folder
from report.scores import detector_summary as stored
from report.scores.detector_summary import Calibration, DetectorName, DetectorSummary, Online
from train.detector import describe, exhibits, online, proxy
from train.detector.calibrate import Calibrated, View, calibrate, fit_exits, latent_view
from train.detector.closed_loop import closed_loop
from train.detector.config import DetectorConfig
from train.detector.data import Data, load_data, stream
from train.detector.fit import Trainer
from train.detector.networks import Networks
from train.detector.worlds import NAMES
from train.recipes import load_recipe
from train.session import Session, training


def train_detector(
    config: DetectorConfig,
    folder: Path,
    device: torch.device,
    resume: bool = False,
    load: Callable[[DetectorConfig], Data] = load_data,
) -> DetectorSummary:
    """Write an ordinary run. A caller that already holds the episodes passes a `load` that returns them."""
    recipes = [config, *_classic_beside(config)]
    steps = sum(recipe.epochs * recipe.updates_per_epoch for recipe in recipes)
    check_folder(folder, "detector", config, resume)
    # Before the folder is taken, so that bad input leaves nothing behind.
    with Console(stderr=True).status("gathering episodes"):
        data = load(config)
    trainers = [Trainer(recipe, data, device) for recipe in recipes]
    fingerprint = describe.fingerprint(data)
    with training(folder, "detector", config, fingerprint, steps=steps, device=device, resume=resume) as session:
        _train(session, trainers)
        networks, *classic = (trainer.networks for trainer in trainers)
        return _conclude(session, networks, classic[0] if classic else None, data, fingerprint)


def _classic_beside(config: DetectorConfig) -> list[DetectorConfig]:
    """It is only of use where there are good episodes to compare the two on."""
    updates = config.evaluation.classic_updates
    if not (updates and (config.good or config.env in NAMES)):
        return []
    shared: dict[str, Any] = {"seed": config.seed, "epochs": config.epochs, "updates_per_epoch": updates}
    return [load_recipe(DetectorConfig, "detector", "classic", **shared)]


def _train(session: Session, trainers: list[Trainer]) -> None:
    """One after the other. Only the first, the run's own, is logged."""
    _, saved = session.restore()
    if saved is not None:
        for trainer, state in zip(trainers, saved["trainers"], strict=True):
            trainer.restore(state)
    done = 0
    for trainer in trainers:
        session.phase("training" if trainer is trainers[0] else "training classic, to compare")
        while trainer.epoch < trainer.config.epochs:
            losses = trainer.train_epoch(lambda step, done=done: session.advance(done + step))  # type: ignore[misc]
            if trainer is trainers[0]:
                session.log(trainer.step, {"epoch": trainer.epoch, **losses})
            session.checkpoint(done + trainer.step, {"trainers": [t.state() for t in trainers]})
        done += trainer.step
    session.advance(done)


def _conclude(
    session: Session, networks: Networks, classic: Networks | None, data: Data, fingerprint: str
) -> DetectorSummary:
    config, view = networks.config, latent_view(networks.encoder)
    session.phase("calibrating")
    rules = calibrate(view, config, data)
    encoder = networks.encoder.architecture.build()  # on the CPU, and with plain layers
    encoder.load_state_dict(networks.encoder.state_dict())
    exits = fit_exits(view, rules.visits, config, data)
    detector = LoopDetector(encoder, exits, rules.visits, data.shape, data.noop, rules.patience)
    session.save_torch(FILE, detector.contents(rules.window))

    session.phase("scoring")
    result = proxy.evaluate_proxy(networks, data)
    others: dict[Any, Networks] = {
        "constant": proxy.constant(networks, data),
        "untrained": proxy.untrained(networks, data),
    }
    others |= {"classic": classic} if classic else {}
    baselines = {name: proxy.evaluate_proxy(other, data).figures for name, other in others.items()}
    views = {name: latent_view(other.encoder) for name, other in others.items() if name != "constant"}
    beside = (views["classic"], baselines["classic"].threshold) if classic else None
    records = _online(view, rules, beside, config, data)

    guarded = None
    if data.world:
        session.phase("guarding policies")
        guarded = closed_loop(data.world, detector, config.evaluation.policy_episodes, stream(config, "closed loop"))

    summary = DetectorSummary(
        source=data.name,
        observation_shape=data.shape,
        actions=len(data.actions),
        noop=data.noop,
        truth_names=data.world.truth_names if data.world else (),
        data_sha256=fingerprint,
        sizes=describe.sizes(data),
        encoder=networks.encoder.architecture.kind,
        networks=describe.layers(networks, data),
        loss_weights={name[2:]: weight for name, weight in config if name.startswith("w_") and weight},
        proxy=result.figures,
        baselines=baselines,
        calibration=_calibration(rules, result.test.noop, config, data),
        online=records,
        probe_error=_probes({"ours": view, **views}, data),
        closed_loop=guarded,
    )
    shown = exhibits.Exhibits(view, rules.visits, data)
    session.writer.save_arrays(stored.PAIRS, exhibits.pairs(result))
    session.writer.save_arrays(stored.LATENT, shown.latent())
    session.writer.save_arrays(stored.TIMELINES, shown.timelines())
    session.writer.save_arrays(stored.MISTAKES, shown.mistakes())
    session.writer.save(SUMMARY, summary)
    return summary


def _online(
    view: View, rules: Calibrated, classic: tuple[View, float] | None, config: DetectorConfig, data: Data
) -> dict[DetectorName, Online]:
    if data.test.good is None:
        return {}
    ours: dict[DetectorName, tuple[View, Rule]] = {
        "ours": (view, rules.visits),
        "window": (view, rules.window),
        "cautious": (view, rules.cautious),
    }
    detectors = ours | online.rivals(config, data, classic)
    return {name: online.judge(seen, rule, data.test) for name, (seen, rule) in detectors.items()}


def _probes(views: dict[str, View], data: Data) -> dict[Any, float]:
    if data.world is None:
        return {}
    rng = np.random.default_rng(0)
    views = {**views, "chance": lambda episodes: rng.random((len(episodes), 1))}
    return {name: online.probe_error(view, data) for name, view in views.items()}


def _calibration(rules: Calibrated, noop_distances: np.ndarray, config: DetectorConfig, data: Data) -> Calibration:
    good = data.calibration.good
    return Calibration(
        source="good file" if config.good else "scripted" if good else "cautious",
        threshold=rules.visits.threshold,
        window_threshold=rules.window.threshold,
        cautious_threshold=rules.cautious.threshold,
        budget=config.false_alarm_budget,
        good_steps=len(good.steps) if good else 0,
        visits=config.visits,
        horizon=config.horizon,
        window=config.window,
        patience=rules.patience,
        noop_recall=float(np.mean(noop_distances < rules.visits.threshold)),
    )
