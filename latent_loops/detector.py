"""The online detector, and the one file that holds it."""

import copy
import math
import pickle
from dataclasses import asdict, dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import numpy as np
import torch

from latent_loops.encoder import Architecture, Encoder
from latent_loops.exits import Exits
from latent_loops.frames import compact
from latent_loops.rule import Rule

FILE, FORMAT = "detector.pt", 1
RuleName = Literal["visits", "window"]


@dataclass(frozen=True, slots=True)
class Reading:
    looping: bool
    visits: int
    """Times that the agent has been here within the rule's horizon, this one included."""
    period: int
    """Steps since the last visit, or 0 on the first."""
    distance: float
    """The distance that decided: under the threshold exactly when `looping`. Infinite early in an episode."""


class LoopDetector:
    """Call `reset` when an episode begins, then `step` with every observation, the first one included."""

    def __init__(
        self, encoder: Encoder, exits: Exits, rule: Rule, shape: tuple[int, ...], noop: int, patience: int
    ) -> None:
        self.encoder, self.exits, self.rule = encoder, exits, rule
        self.shape, self.noop, self.patience = shape, noop, patience
        self._encode = encoder.one_at_a_time()
        self.reset()

    @classmethod
    def load(cls, path: str | PathLike[str], rule: RuleName = "visits") -> "LoopDetector":
        """From a run folder, or its detector.pt. Each of the two rules comes with its own calibrated threshold."""
        file = Path(path, FILE) if Path(path).is_dir() else Path(path)
        with file.open("rb") as stream:
            try:
                saved = torch.load(stream, map_location="cpu", weights_only=True)
            except (pickle.UnpicklingError, RuntimeError, EOFError, OSError, LookupError) as error:
                raise ValueError(f"{file}: damaged, or not a file of plain weights") from error
        if not isinstance(saved, dict) or not {"format", "rules"} <= saved.keys():
            raise ValueError(f"{file}: not a loop detector")
        if saved["format"] > FORMAT:
            raise ValueError(f"{file}: format {saved['format']} is newer than this version reads ({FORMAT})")
        if rule not in saved["rules"]:
            raise ValueError(f"no rule {rule!r}; choose from {', '.join(saved['rules'])}")
        with torch.random.fork_rng(devices=[]):  # loading must not disturb the agent's own random numbers
            encoder = Architecture(**saved["architecture"]).build()
            exits = Exits(encoder.architecture.latent_dim, range(*saved["actions"]))
        encoder.load_state_dict(saved["weights"])
        exits.load_state_dict(saved["exits"])
        return cls(encoder, exits, Rule(**saved["rules"][rule]), saved["shape"], saved["noop"], saved["patience"])

    def contents(self, window: Rule) -> dict[str, Any]:
        """What `torch.save` writes to detector.pt: tensors and plain values only. `window` is the second rule."""
        return {
            "format": FORMAT,
            "architecture": asdict(self.encoder.architecture),
            "weights": dict(self.encoder.state_dict()),
            "exits": dict(self.exits.state_dict()),
            "rules": {"visits": asdict(self.rule), "window": asdict(window)},
            "shape": self.shape,
            "actions": (self.exits.actions.start, self.exits.actions.stop),
            "noop": self.noop,
            "patience": self.patience,
        }

    def reset(self) -> None:
        self._points = np.full((self.rule.horizon - 1, self.encoder.architecture.latent_dim), np.inf, np.float32)
        self._recent = np.full((self.rule.window, self.rule.horizon - 1), np.inf, np.float32)
        self._steps = 0

    def encode(self, observation: Any) -> np.ndarray:
        """An observation, as the environment gives it -> its point (latent_dim,) on the unit sphere."""
        observation = np.asarray(observation)
        if observation.shape != self.shape:
            raise ValueError(f"the detector was trained on observations of shape {self.shape}, not {observation.shape}")
        if self.encoder.architecture.kind != "mlp" and observation.dtype != np.uint8:
            raise ValueError(f"the detector was trained on uint8 pictures, not {observation.dtype}")
        point = self._encode(compact(observation))
        if not math.isfinite(point[0]):
            raise ValueError("the observation holds values that are not finite")
        return point

    def step(self, observation: Any) -> Reading:
        point = self.encode(observation)
        gaps = self._points - point
        distances = np.sqrt(np.vecdot(gaps, gaps))
        self._points[1:] = self._points[:-1]
        self._points[0] = point
        if self.rule.window > 1:
            self._recent[self._steps % self.rule.window] = distances
            self._steps += 1
            distances = self._recent.sum(0) / self.rule.window
        lags = (distances < self.rule.threshold).nonzero()[0]
        visits, period = len(lags) + 1, int(lags[0]) + 1 if len(lags) else 0
        return Reading(visits >= self.rule.visits, visits, period, float(self.rule.deciding(distances)))

    def ways_out(self) -> np.ndarray:
        """The actions that, going by the training data, lead away from the last observation."""
        return self.exits.open_at(self._points[0])

    def fresh(self) -> "LoopDetector":
        """A detector with the same weights and a history of its own."""
        twin = copy.copy(self)
        twin.reset()
        return twin

    def __getstate__(self) -> dict[str, Any]:
        """Vector environments send detectors to other processes, where the encoding function is made again."""
        return {name: value for name, value in vars(self).items() if name != "_encode"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _encode=state["encoder"].one_at_a_time())
