"""A detector step's cost beside the environment's own step, early and late in an episode.

python benchmarks/detector_step.py
"""

import time

import numpy as np
import torch

import assets
from latent_loops import LoopDetector
from train.detector.environments import make_env

STEPS, LONG_EPISODE = 3000, 30_000


def compare(name: str) -> None:
    """The two take turns, as in an agent, so that neither has the caches to itself."""
    detector, env = LoopDetector.load(assets.RUNS / f"detector_{name}"), make_env(name)
    env.action_space.seed(0)
    env.reset(seed=0)
    times = []
    for _ in range(LONG_EPISODE):  # the detector is never reset
        action = env.action_space.sample()
        start = time.perf_counter()
        observation, _, terminated, truncated, _ = env.step(action)
        between = time.perf_counter()
        detector.step(observation)
        times.append((between - start, time.perf_counter() - between))
        if terminated or truncated:
            env.reset()
    (theirs, early), (_, late) = (1e6 * np.median(part, axis=0) for part in (times[:STEPS], times[-STEPS:]))
    print(
        f"{name:9} environment {theirs:4.0f} µs   detector {early:4.0f} µs ({early / theirs:.2f}x), "
        f"and {late:.0f} µs after {LONG_EPISODE:,} steps"
    )


if __name__ == "__main__":
    torch.set_num_threads(1)
    for name in ("minigrid", "seaquest", "pacman"):
        compare(name)
