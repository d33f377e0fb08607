"""final.pt: a trained model that samples and predicts in physical units."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import ArrayLike

from models.layout import Layout
from models.transition import TransitionModel
from models.trend import Context
from report.runs.errors import ReadoutError, blaming
from report.scores.summary import Benchmark
from train.session import load_torch
from train.transition.config import TransitionConfig
from train.transition.networks import build_model
from train.transition.trainer import Trainer, draw_noise

FINAL = "final.pt"


def final_contents(trainer: Trainer) -> dict[str, Any]:
    return {
        "config": trainer.config.model_dump(exclude={"data"}),
        "layout": asdict(trainer.task.layout),
        "benchmark": trainer.task.benchmark.model_dump(),
        "model": {name: value.cpu() for name, value in trainer.average.state_dict().items()},
        "critics": {name: value.cpu() for name, value in trainer.critics.state_dict().items()},
    }


@dataclass(frozen=True)
class Trained:
    """A context is one row for all, or one for each. The route task's is (start, height, radius, t, one-hot class)."""

    config: TransitionConfig
    benchmark: Benchmark
    model: TransitionModel

    @classmethod
    def load(cls, path: str | Path) -> Self:
        saved = load_torch(Path(path))
        with blaming(path, "not a transition run's final.pt", KeyError, TypeError, ValueError, RuntimeError):
            config, benchmark = TransitionConfig(**saved["config"]), Benchmark(**saved["benchmark"])
            model = build_model(config, Layout(**saved["layout"]), benchmark.scaler)
            model.load_state_dict(saved["model"])
        return cls(config, benchmark, model.requires_grad_(False))

    def sample(self, n: int, context: ArrayLike = (), seed: int | None = None) -> tuple[np.ndarray, ...]:
        """n states, actions and next states from the prior."""
        noise = draw_noise(n, self.config, np.random.default_rng(seed), self.model.mean.device)
        told = self._context(context, n)
        triple = self.model.physical(self.model.sample(noise, told, self.model.prior.centres()), told)
        return tuple(triple[:, block].numpy() for block in self.model.layout.blocks.values())

    def predict(self, state: ArrayLike, action: ArrayLike, context: ArrayLike = ()) -> np.ndarray:
        """The next states (n, state) of states (n, state) and actions (n, action), through E and G3."""
        model, layout = self.model, self.model.layout
        if model.encoder is None:
            raise ReadoutError("this run has no encoder, so it can sample but not predict")
        state = _rows("state", state, layout.state)
        given = torch.from_numpy(np.hstack([state, _rows("action", action, layout.action, len(state))]))
        told = self._context(context, len(state))
        triple = model.recode(model.standardise(given, told), told, model.prior.centres())
        return model.physical(triple, told)[:, layout.given :].numpy()

    def _context(self, context: ArrayLike, n: int) -> Context:
        rows = _rows("context", context, self.model.layout.context, n)
        scaler = self.benchmark.context_scaler
        return self.model.observe(torch.tensor(scaler.standardise(rows) if scaler else rows, dtype=torch.float32))


def _rows(name: str, values: ArrayLike, size: int, n: int | None = None) -> np.ndarray:
    given = np.asarray(values, np.float32)
    rows = given.reshape(-1, 1) if size == 1 and given.ndim < 2 else np.atleast_2d(given)
    if rows.shape[1:] != (size,) or (n is not None and len(rows) not in (1, n)):
        raise ReadoutError(f"{name} must have shape ({n or 'n'}, {size}), not {given.shape}")
    return np.broadcast_to(rows, (len(rows) if n is None else n, size))
