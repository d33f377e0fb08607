"""From an encoder to a detector: the thresholds of its rules, the guard's patience, and its ways out."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import torch
from torch.nn import functional as F

from latent_loops.encoder import Encoder
from latent_loops.exits import Exits
from latent_loops.rule import Rule, strain
from report.scores.detector_online import threshold_for_budget
from train.detector.config import DetectorConfig
from train.detector.data import Data
from train.detector.episodes import END, Episodes
from train.detector.networks import encode
from train.detector.proxy import pair_distances

# As shares of the distance that a typical action moves the point.
CAUTIOUS, CEILING = 0.2, 0.5
STRIDE_ROWS, EXIT_UPDATES = 10_000, 1500
UNCALIBRATED_PATIENCE, LEAST_PATIENCE = 32, 4
PATIENT_SHARE, PATIENCE_ROOM = 0.98, 1.25  # the guard outwaits this share of the good policy's episodes, with room

View = Callable[[Episodes], np.ndarray]
"""How a detector sees episodes: one point (rows, ...) an observation."""


@dataclass(frozen=True)
class Calibrated:
    visits: Rule
    window: Rule
    cautious: Rule
    patience: int


def latent_view(encoder: Encoder) -> View:
    """Each set of episodes is encoded once, however many rules are tried on it."""
    seen: dict[int, tuple[Episodes, np.ndarray]] = {}

    def view(episodes: Episodes) -> np.ndarray:
        if id(episodes) not in seen:  # holding the episodes keeps their id from being reused
            seen[id(episodes)] = episodes, encode(encoder, episodes.observation)
        return seen[id(episodes)][1]

    return view


def deciding_distances(view: View, rule: Rule, episodes: Episodes) -> list[np.ndarray]:
    """For each episode, (rows,): what `LoopDetector.step` would give as `distance`."""
    points = view(episodes)
    return [rule.deciding(rule.distances(_varying(points[span]))) for span in episodes.spans]


def at_budget(view: View, rule: Rule, good: Episodes, budget: float, ceiling: float) -> Rule:
    """`rule` with the largest threshold, up to `ceiling`, that keeps to the budget on these good episodes."""
    deciding = np.concatenate([episode[1:] for episode in deciding_distances(view, rule, good)])
    return replace(rule, threshold=min(threshold_for_budget(deciding, budget), ceiling))


def calibrate(view: View, config: DetectorConfig, data: Data) -> Calibrated:
    """No threshold exceeds most of one stride: past that, neighbouring states merge, whatever the budget allows."""
    stride, good = _stride(view, data), data.calibration.good
    cautious = Rule(CAUTIOUS * stride, config.visits, config.horizon)
    visits, window = cautious, replace(cautious, window=config.window)
    if good is not None:
        fitted = partial(at_budget, view, good=good, budget=config.false_alarm_budget, ceiling=CEILING * stride)
        visits, window = fitted(visits), fitted(window)
    policy = data.calibration.policy
    return Calibrated(visits, window, cautious, _patience(view, visits, policy) if policy else UNCALIBRATED_PATIENCE)


def fit_exits(view: View, rule: Rule, config: DetectorConfig, data: Data) -> Exits:
    """Learn, from the training steps, which actions moved the point past the threshold and did not end in failure."""
    train, points = data.train, view(data.train)
    steps = train.steps
    moved = pair_distances(points, np.stack([steps, steps + 1], 1)) >= rule.threshold
    failed = (train.remaining[steps] == 1) & (train.reward[steps] <= 0)
    columns = points[steps], train.action[steps, None] - data.actions.start, (moved & ~failed)[:, None]
    z, action, label = map(torch.from_numpy, columns)
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(config.seed)
        exits = Exits(config.latent_dim, data.actions)
        batches = torch.randint(len(steps), (min(EXIT_UPDATES, config.epochs * config.updates_per_epoch), 256))
    optimiser = torch.optim.Adam(exits.parameters(), 1e-2, fused=True)
    for rows in batches:
        optimiser.zero_grad()
        F.binary_cross_entropy_with_logits(exits(z[rows]).gather(1, action[rows]), label[rows].float()).backward()
        optimiser.step()
    return exits


def _stride(view: View, data: Data) -> float:
    """The median distance between the ends of the training steps that are not NOOPs.

    Where most actions do nothing either, that is near zero. So it is at least half the median of the liveliest action.
    """
    action = data.train.action[:-1]
    acts = np.flatnonzero((action != data.noop) & (action != END))[:STRIDE_ROWS]
    points = view(data.train.take(slice(acts[-1] + 2)))
    moved, taken = pair_distances(points, np.stack([acts, acts + 1], 1)), action[acts]
    liveliest = max(np.median(moved[taken == one]) for one in np.unique(taken))
    return float(max(np.median(moved), liveliest / 2))


def _patience(view: View, rule: Rule, policy: Episodes) -> int:
    longest = []
    for span, deciding in zip(policy.spans, deciding_distances(view, rule, policy), strict=True):
        counts = [0]
        for looping, reward in zip(deciding[1:] < rule.threshold, policy.reward[span][:-1], strict=True):
            counts.append(strain(counts[-1], looping, reward))
        longest.append(max(counts))
    return max(math.ceil(PATIENCE_ROOM * np.quantile(longest, PATIENT_SHARE, method="higher")) + 1, LEAST_PATIENCE)


def _varying(points: np.ndarray) -> np.ndarray:
    """(steps, d) floats. Most of a raw observation never changes, and adds nothing to a distance."""
    flat = points.reshape(len(points), -1)
    return flat.compress((flat != flat[0]).any(0), axis=1).astype(np.float32)
