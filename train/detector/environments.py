"""Make an environment from its name: one of ours, or any Gymnasium id."""

import importlib

import gymnasium as gym

from report.runs.errors import ReadoutError, blaming, nearest
from train.detector.worlds import NAMES, find_world


def make_env(name: str) -> gym.Env:
    """An environment whose observations are arrays."""
    if world := find_world(name):
        return world.make()
    _register(name)
    with blaming(name, f"no such environment{nearest(name, list(NAMES))}", gym.error.Error, ImportError):
        env = gym.make(name)
    space = env.observation_space
    if isinstance(space, gym.spaces.Box):
        return env
    if isinstance(space, gym.spaces.Dict) and {"image", "mission"} <= space.keys():  # MiniGrid's mission is text
        return gym.wrappers.TransformObservation(env, lambda observation: observation["image"], space["image"])
    with blaming(name, "its observations cannot be made into arrays", NotImplementedError, ValueError):
        return gym.wrappers.FlattenObservation(env)


def discrete_actions(name: str, env: gym.Env) -> range:
    space = env.action_space
    if not isinstance(space, gym.spaces.Discrete):
        raise ReadoutError(f"{name}: the loop detector needs discrete actions, not {space}")
    return range(int(space.start), int(space.start + space.n))


def _register(name: str) -> None:
    """These libraries add their ids only once they are imported."""
    if name.startswith("ALE/"):
        importlib.import_module("ale_py")
    elif name.startswith(("MiniGrid-", "BabyAI-")):
        importlib.import_module("minigrid")
    elif name.startswith("MinAtar/") and name not in gym.registry:
        importlib.import_module("minatar.gym").register_envs()
