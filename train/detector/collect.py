"""Record a random policy to a file of transitions."""

import math
from pathlib import Path

import gymnasium as gym
import numpy as np
from rich.console import Console
from rich.progress import track

from latent_loops import Recorder
from report.runs.arrays import MAX_BYTES, write_arrays
from report.runs.errors import ReadoutError
from report.runs.files import replacing
from train.detector.environments import discrete_actions, make_env
from train.detector.rollout import random_actions
from train.detector.worlds import find_world

STATE_NAMES = {"Pendulum-v1": ("cos", "sin", "angular speed")}


def collect(name: str, steps: int, out: Path, seed: int, noop: int | None, hold: float | None) -> int:
    """Write `steps` transitions with observations as the environment gives them, and return the episodes' count."""
    if out.exists():
        raise ReadoutError(f"{out}: already exists; choose another --out")
    if world := find_world(name):
        noop, hold = world.noop if noop is None else noop, hold or world.hold
    with Recorder(make_env(name)) as env:
        _check(name, env, steps, noop)
        out.parent.mkdir(parents=True, exist_ok=True)
        with replacing(out) as file:  # opened first, so that a place that cannot be written costs no recording
            episodes = _play(env, steps, np.random.default_rng(seed), hold or 1.0)
            notes = {"env_id": np.array(name)} | ({} if noop is None else {"noop": np.array(noop)})
            notes |= {"state_names": np.array(STATE_NAMES[name])} if name in STATE_NAMES else {}
            write_arrays(file, env.arrays() | notes)
    return episodes


def _play(env: gym.Env, steps: int, rng: np.random.Generator, hold: float) -> int:
    actions, episodes, over = random_actions(env, rng, hold), 0, True
    for _ in track(range(steps), "recording", console=Console(stderr=True), transient=True):
        if over:
            env.reset(seed=int(rng.integers(2**31)))
            episodes += 1
        over = any(env.step(next(actions))[2:4])
    return episodes


def _check(name: str, env: gym.Env, steps: int, noop: int | None) -> None:
    if not isinstance(env.action_space, gym.spaces.Discrete | gym.spaces.Box):
        raise ReadoutError(f"{name}: actions must be discrete or a box of numbers, not {env.action_space}")
    if noop is not None and noop not in discrete_actions(name, env):
        raise ReadoutError(f"{name}: --noop {noop} is not one of its actions, {env.action_space}")
    space = env.observation_space
    step_bytes = 2 * math.prod(space.shape or ()) * np.dtype(space.dtype).itemsize + 64
    if steps * step_bytes > MAX_BYTES:
        raise ReadoutError(
            f"{name}: {steps:,} steps would unpack to more than {MAX_BYTES // 2**30} GiB; "
            f"record at most {MAX_BYTES // step_bytes:,}, or train with --env, which keeps pictures small"
        )
