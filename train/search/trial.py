"""One trial: choose its settings, train them with the detector's own loop, and score them."""

from collections.abc import Callable

import optuna
import torch
from pydantic import ValidationError

from report.scores.detector_summary import Online, Proxy
from report.scores.search_summary import Scores
from train.detector.config import DetectorConfig
from train.detector.data import Data
from train.detector.fit import Trainer, fit
from train.detector.networks import Networks
from train.detector.online import caught_at_budget
from train.detector.proxy import evaluate_proxy
from train.search.config import SPACE, SearchConfig
from train.session import Diverged

PRUNING_CHECKS = 3  # stretches of training; a trial may be stopped after each but the last
FAILURES = (Diverged, torch.OutOfMemoryError)  # of the settings, not of the search


def choose(trial: optuna.Trial, config: SearchConfig) -> DetectorConfig:
    """A queued trial brings its settings; Optuna is still asked for them, so that its sampler learns from them."""
    params = trial.user_attrs.get("params", {})
    for name, parameter in SPACE.items():
        if name in params and not parameter.holds(params[name]):
            continue
        if parameter.choices:
            params[name] = trial.suggest_categorical(name, parameter.choices)
        else:
            params[name] = trial.suggest_float(name, parameter.low, parameter.high, log=parameter.log)
    trial.set_user_attr("params", params)
    return config.with_params(params)


def run_trial(
    trial: optuna.Trial,
    settings: DetectorConfig,
    config: SearchConfig,
    data: Data,
    device: torch.device,
    on_epoch: Callable[[], object],
) -> float:
    """The objective's value. A failure leaves its cause on the trial."""
    checks = {settings.epochs * k // PRUNING_CHECKS for k in range(1, PRUNING_CHECKS)} if config.prune else set()

    def after_epoch(trainer: Trainer, losses: dict[str, float]) -> None:
        on_epoch()
        if trainer.epoch in checks:
            scores = score(trainer.networks, data)
            trial.report(scores.of(config.objective), trainer.epoch)
            if trial.should_prune() and not trial.user_attrs.get("recipe"):
                trial.set_user_attr("scores", scores.model_dump())
                trial.set_user_attr("cause", f"under the median after epoch {trainer.epoch}")
                raise optuna.TrialPruned

    try:
        scores = score(fit(settings, data, device, after_epoch), data)
    except FAILURES as error:
        trial.set_user_attr("cause", str(error) if isinstance(error, Diverged) else "out of memory")
        raise
    trial.set_user_attr("scores", scores.model_dump())
    return scores.of(config.objective)


def score(networks: Networks, data: Data) -> Scores:
    """Thresholds are chosen on `data.calibration`, and the figures come from `data.test`."""
    try:
        proxy = evaluate_proxy(networks, data).figures
    except ValidationError:
        raise Diverged("its scores are not finite") from None
    return scores_of(proxy, caught_at_budget(networks, data))


def scores_of(proxy: Proxy, online: Online | None) -> Scores:
    figures = proxy.model_dump(include=set(Scores.model_fields))
    if online and online.caught:
        figures |= {"caught": online.caught.value, "false_alarms": online.false_alarms.value}
    return Scores(**figures)
