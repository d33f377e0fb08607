"""The one training loop of every recipe, and of the search."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch

from latent_loops.encoder import MLPEncoder
from train.detector.config import DetectorConfig
from train.detector.data import Data
from train.detector.networks import Batch, Networks
from train.session import check_finite

NEAR_STEPS = (2, 8)
CHUNK = 1024
WARM_UP = 0.15  # the share of updates over which the one-cycle rate rises


class Trainer:
    """An epoch's batches and rates follow from the seed and its number, so weights and Adam are the whole state."""

    def __init__(self, config: DetectorConfig, data: Data, device: torch.device) -> None:
        self.config, self.data, self.device = config, data, device
        self.networks = Networks(config, data).to(device)
        self.optimiser = torch.optim.Adam(self.networks.parameters(), config.lr, fused=True)
        self.epoch = 0
        self._inputs = torch.from_numpy(data.train.observation).to(device)
        self._drift = torch.ones((), device=device)
        if isinstance(encoder := self.networks.encoder, MLPEncoder):
            self._inputs = torch.cat([encoder.inputs(chunk) for chunk in self._inputs.split(CHUNK)])
            self._drift = _drift(self._inputs, data) if config.w_sparse else self._drift

    @property
    def step(self) -> int:
        return self.epoch * self.config.updates_per_epoch

    def train_epoch(self, on_update: Callable[[int], None] = lambda step: None) -> dict[str, float]:
        """The epoch's mean of each term, and of their weighted sum `loss`. Raises `Diverged` if one is not finite."""
        history: list[torch.Tensor] = []
        for step, batch in enumerate(self._batches(), self.step):
            terms = self.networks.losses(batch)
            values = torch.stack(list(terms.values()))
            if not history:
                weights = values.new_tensor([getattr(self.config, f"w_{name}") for name in terms])
            self.optimiser.param_groups[0]["lr"] = self._rate(step)
            self.optimiser.zero_grad()
            values.dot(weights).backward()
            self.optimiser.step()
            history.append(values.detach())
            on_update(step + 1)
        table = torch.stack(history)
        for step, row in enumerate(table.tolist(), self.step + 1):  # afterwards, so that a GPU never has to wait
            check_finite(step, dict(zip(terms, row, strict=True)))
        self.epoch += 1
        largest = {f"the size of {name}": float(p.detach().abs().max()) for name, p in self.networks.named_parameters()}
        check_finite(self.step, largest)
        return {"loss": float(table.mean(0) @ weights), **dict(zip(terms, table.mean(0).tolist(), strict=True))}

    def state(self) -> dict[str, Any]:
        return {"epoch": self.epoch, "networks": self.networks.state_dict(), "adam": self.optimiser.state_dict()}

    def restore(self, state: dict[str, Any]) -> None:
        self.epoch = state["epoch"]
        self.networks.load_state_dict(state["networks"])
        self.optimiser.load_state_dict(state["adam"])

    def _batches(self) -> Iterator[Batch]:
        config, train = self.config, self.data.train
        rng = np.random.default_rng([config.seed, self.epoch, 1])
        first = rng.choice(train.steps, (config.updates_per_epoch, config.batch_size))
        ahead = rng.integers(*NEAR_STEPS, first.shape, endpoint=True)
        has_later = ahead <= train.remaining[first]
        rows = np.hstack([first, first + 1, *([first + ahead * has_later] if config.w_near else [])])
        action = train.action[first]
        columns = rows, action - self.data.actions.start, np.float32(action == self.data.noop), np.float32(has_later)
        for chosen, acted, waits, lasts in zip(
            *(torch.from_numpy(column).to(self.device) for column in columns), strict=True
        ):
            yield Batch(self._inputs.index_select(0, chosen), acted, waits, lasts, self._drift)

    def _rate(self, step: int) -> float:
        if self.config.schedule == "constant":
            return self.config.lr
        done = (step + 0.5) / (self.config.epochs * self.config.updates_per_epoch)
        return self.config.lr * min(done / WARM_UP, math.cos(math.pi / 2 * max(done - WARM_UP, 0) / (1 - WARM_UP)) ** 2)


def _drift(inputs: torch.Tensor, data: Data) -> torch.Tensor:
    """(inputs,) from 0 to 1: each input's mean change on a NOOP, over that on the other steps.

    Near 0 for what the agent moves; near 1 for ghosts and timers, which the sparsity term then presses out.
    """
    steps = data.train.steps
    waits = data.train.action[steps] == data.noop

    def change(chosen: np.ndarray) -> torch.Tensor:
        chunks = torch.from_numpy(chosen).split(CHUNK)
        totals = [(inputs[rows + 1].float() - inputs[rows]).abs().sum(0) for rows in chunks]
        return torch.stack(totals).sum(0) / len(chosen)

    idle, acting = change(steps[waits]), change(steps[~waits])
    return torch.where(idle < acting, idle / acting, 1)


def fit(
    config: DetectorConfig,
    data: Data,
    device: torch.device,
    on_epoch: Callable[[Trainer, dict[str, float]], None] = lambda trainer, losses: None,
) -> Networks:
    """Train for `config.epochs`, with no run folder. `on_epoch` may raise to stop."""
    trainer = Trainer(config, data, device)
    while trainer.epoch < config.epochs:
        on_epoch(trainer, trainer.train_epoch())
    return trainer.networks
