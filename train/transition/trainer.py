"""One update of the transition GAN, and the state that updates change."""

import copy
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.optim import Adam

from models.transition import Noise
from train.transition.config import TransitionConfig
from train.transition.networks import build_critics, build_model
from train.transition.objective import Batch, Terms, critic_loss, generator_loss
from train.transition.task import Task
from train.transition.trend_fit import fit_trend

STATEFUL = ("model", "average", "critics", "generator_optimiser", "critic_optimiser")


def rate(step: int, config: TransitionConfig) -> float:
    """The share of the full learning rates once `step` updates are done."""
    past_hold = step / config.steps - config.hold
    if past_hold <= 0:
        return 1
    return config.final_rate + (1 - config.final_rate) * (1 + math.cos(math.pi * past_hold / (1 - config.hold))) / 2


def send(array: np.ndarray, device: torch.device) -> Tensor:
    """The array on the device, without waiting for the work queued there."""
    tensor = torch.from_numpy(array)
    return tensor if device.type == "cpu" else tensor.pin_memory().to(device, non_blocking=True)


def draw_noise(n: int, config: TransitionConfig, rng: np.random.Generator, device: torch.device) -> Noise:
    pick = rng.random(n) if config.preference_lr else rng.integers(config.centres, size=n)
    blur = rng.standard_normal((n, config.latent), np.float32)
    return Noise(send(pick, device), send(blur, device))


class Trainer:
    """An update's randomness follows from the seed and its number alone, so no generator has to be saved."""

    def __init__(self, config: TransitionConfig, task: Task, device: torch.device) -> None:
        self.config, self.task, self.device = config, task, device
        # Once it has freed a block this large, glibc keeps an update's temporaries in place of faulting them in anew.
        torch.empty(30 * 2**20, dtype=torch.uint8)
        self.model = build_model(config, task.layout, task.benchmark.scaler)
        if self.model.trend is not None:
            fit_trend(self.model.trend, task, config.trend_draws, np.random.default_rng([config.seed, 0]))
        self.model.to(device)
        self.critics = build_critics(config, task.layout, task.benchmark.scaler).to(device)
        self.average = copy.deepcopy(self.model).requires_grad_(False)
        self._fast: list[Tensor] = list(self.model.parameters())
        self._slow: list[Tensor] = list(self.average.parameters())

        prior = self.model.prior
        networks = [value for name, value in self.model.named_parameters() if not name.startswith("prior.")]
        groups = [
            _group(networks, config.generator_lr, config.generator_momentum),
            _group([prior.table], config.prior_lr, 0.5),
        ]
        if prior.preference is not None:
            groups.append(_group([prior.preference], config.preference_lr, 0.5))
        self.generator_optimiser = Adam(groups, fused=True)
        self.critic_optimiser = Adam([_group(list(self.critics.parameters()), config.critic_lr, 0.0)], fused=True)

    def batch(self, rng: np.random.Generator) -> Batch:
        real, observed = (send(rows, self.device) for rows in self.task.draw(self.config.batch, rng))
        context, noise = self.model.observe(observed), draw_noise(self.config.batch, self.config, rng, self.device)
        return Batch(self.model.standardise(real, context), context, noise)

    def update(self, step: int) -> Terms:
        """Update number `step`, counted from 1. The terms stay on the device."""
        rng, share = np.random.default_rng([self.config.seed, step]), rate(step - 1, self.config)
        self.critics.requires_grad_(True)
        loss, critic_terms = critic_loss(self.model, self.critics, self.batch(rng), self.config)
        _descend(self.critic_optimiser, loss, share)

        self.critics.requires_grad_(False)
        loss, generator_terms = generator_loss(self.model, self.critics, self.batch(rng), self.config)
        _descend(self.generator_optimiser, loss, share)
        with torch.no_grad():
            torch._foreach_lerp_(self._slow, self._fast, 1 - self.config.ema)
        return {name: term.detach() for name, term in (critic_terms | generator_terms).items()}

    def state_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name).state_dict() for name in STATEFUL}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        for name in STATEFUL:
            getattr(self, name).load_state_dict(state[name])


def _group(parameters: Sequence[Tensor], peak: float, momentum: float) -> dict[str, Any]:
    return {"params": parameters, "peak": peak, "betas": (momentum, 0.999)}


def _descend(optimiser: Adam, loss: Tensor, share: float) -> None:
    for group in optimiser.param_groups:
        group["lr"] = group["peak"] * share
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()
