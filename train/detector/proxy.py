"""The proxy evaluation of trained networks, and of the two encoders that always stand beside them."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from latent_loops.encoder import Architecture, Encoder
from report.scores import detector as scores
from report.scores.detector_summary import Proxy
from train.detector.data import Data
from train.detector.episodes import Episodes
from train.detector.networks import Networks, encode

HEAD_UPDATES, HEAD_ROWS = 500, 10_000  # to fit a baseline's heads


@dataclass(frozen=True)
class ProxyResult:
    figures: Proxy
    calibration: scores.Pairs
    test: scores.Pairs


def evaluate_proxy(networks: Networks, data: Data) -> ProxyResult:
    """Choose the threshold on the calibration episodes, and score it on the test episodes."""
    chosen, reported = data.calibration.random, data.test.random
    points = encode(networks.encoder, reported.observation)
    calibration = _pairs(encode(networks.encoder, chosen.observation), chosen, data.noop)
    test = _pairs(points, reported, data.noop)
    with torch.inference_mode():
        z, action, z_next = _transitions(points, reported, data, networks)
        accuracy = (networks.inverse_model(z, z_next).argmax(1) == action).float().mean()
        error = F.mse_loss(networks.forward_model(z, action), z_next)
    figures = scores.proxy(test, scores.best_threshold(calibration), float(accuracy), float(error))
    return ProxyResult(figures, calibration, test)


def untrained(like: Networks, data: Data) -> Networks:
    """The encoder as training found it. Its heads are fitted, so that the score is the encoder's alone."""
    return _with_fitted_heads(Networks(like.config, data).to(like.device), data)


def constant(like: Networks, data: Data) -> Networks:
    """An encoder that sends everything to one point."""
    networks = Networks(like.config, data).to(like.device)
    networks.encoder = _Constant(like.encoder.architecture).to(like.device)
    return _with_fitted_heads(networks, data)


def pair_rows(episodes: Episodes, noop: int) -> tuple[np.ndarray, np.ndarray]:
    """The rows (n, 2) of every NOOP step's ends, and of as many random pairs of different steps."""
    waits, rng = np.flatnonzero(episodes.action == noop), np.random.default_rng(0)
    first = rng.integers(len(episodes), size=len(waits))
    second = (first + rng.integers(1, len(episodes), size=len(waits))) % len(episodes)
    return np.stack([waits, waits + 1], 1), np.stack([first, second], 1)


def pair_distances(points: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """points (rows, ...) and pairs of rows (n, 2) -> (n,)."""
    gaps = points[rows[:, 0]].astype(np.float32) - points[rows[:, 1]]
    return np.linalg.norm(gaps.reshape(len(rows), points[0].size), axis=1)


def _pairs(points: np.ndarray, episodes: Episodes, noop: int) -> scores.Pairs:
    return scores.Pairs(*(pair_distances(points, rows) for rows in pair_rows(episodes, noop)))


def _transitions(points: np.ndarray, episodes: Episodes, data: Data, networks: Networks) -> list[Tensor]:
    steps = episodes.steps[episodes.steps < len(points) - 1]
    columns = points[steps], episodes.action[steps] - data.actions.start, points[steps + 1]
    return [torch.from_numpy(column).to(networks.device) for column in columns]


def _with_fitted_heads(networks: Networks, data: Data) -> Networks:
    config, rng = networks.config, np.random.default_rng(0)
    points = encode(networks.encoder, data.train.observation[:HEAD_ROWS])
    columns = _transitions(points, data.train, data, networks)
    heads = [*networks.inverse_model.parameters(), *networks.forward_model.parameters()]
    optimiser = torch.optim.Adam(heads, 3e-3, fused=True)
    updates = min(HEAD_UPDATES, config.epochs * config.updates_per_epoch)
    for rows in torch.from_numpy(rng.integers(len(columns[0]), size=(updates, 256))):
        z, action, z_next = (column[rows] for column in columns)
        loss = F.cross_entropy(networks.inverse_model(z, z_next), action)
        optimiser.zero_grad()
        (loss + F.mse_loss(networks.forward_model(z, action), z_next)).backward()
        optimiser.step()
    return networks


class _Constant(Encoder):
    def __init__(self, architecture: Architecture) -> None:
        super().__init__(architecture)
        self.point = torch.nn.Parameter(torch.eye(architecture.latent_dim)[0], requires_grad=False)

    def forward(self, observations: Tensor) -> Tensor:
        return self.point.expand(len(observations), -1)
