"""MiniGrid's DynamicObstacles, 16×16 and fully observed, with a NOOP added."""

import itertools
from collections.abc import Iterator
from typing import Any

import gymnasium as gym
import numpy as np
from minigrid.core.constants import OBJECT_TO_IDX
from minigrid.wrappers import FullyObsWrapper, ImgObsWrapper

from train.detector.worlds.world import World, far_goal

LEFT, RIGHT, FORWARD, WAIT = range(4)
SIZE = 16
GOAL = (SIZE - 2, SIZE - 2)
HEADINGS = ((1, 0), (0, 1), (-1, 0), (0, -1))
CYCLES = ((LEFT, RIGHT), (LEFT, LEFT, RIGHT, RIGHT), (FORWARD, LEFT, LEFT), (FORWARD, RIGHT))  # periods 2, 4, 6, 8
FLAW_RATE = 0.1
COLOURS = {"wall": (100, 108, 120), "ball": (70, 140, 240), "goal": (60, 190, 110)}
FLOOR, AGENT = (18, 22, 30), (245, 90, 70)


class WithNoop(gym.Wrapper, gym.utils.RecordConstructorArgs):
    """Adds action 3: the obstacles move and the agent does not. The task takes any spare action for a left turn."""

    def __init__(self, env: gym.Env) -> None:
        gym.utils.RecordConstructorArgs.__init__(self)
        gym.Wrapper.__init__(self, env)
        self.action_space = gym.spaces.Discrete(4)

    def step(self, action: Any) -> Any:
        if action != WAIT:
            return self.env.step(action)
        grid: Any = self.unwrapped
        grid.agent_dir = (grid.agent_dir + 1) % 4  # the left turn undoes this
        return self.env.step(LEFT)


class MiniGrid(World):
    name = "minigrid"
    noop = WAIT
    hold = 1.0
    truth_names = ("x", "y", "facing")
    # Walking into a wall ends this task and nothing can be fired, so both of those loops are spent standing still.
    loop_kinds = ("face a wall", "spin", "stand still", "cycle")
    score_name = "success"
    step_limit = 200

    def make(self) -> gym.Env:
        # From the usual corner start, a random policy would never see most of the room.
        env = gym.make("MiniGrid-Dynamic-Obstacles-16x16-v0", agent_start_pos=None)
        return ImgObsWrapper(FullyObsWrapper(WithNoop(env)))

    def truth(self, env: gym.Env) -> tuple[int, ...]:
        grid: Any = env.unwrapped
        return int(grid.agent_pos[0]), int(grid.agent_pos[1]), int(grid.agent_dir)

    def tour(self, env: gym.Env, rng: np.random.Generator) -> Iterator[int]:
        while True:
            goal = tuple(far_goal(self.truth(env), (1, 1), (SIZE - 3, SIZE - 3), rng))
            while self.truth(env)[:2] != goal:
                yield self._towards(env, goal)

    def approach(self, kind: str, env: gym.Env, rng: np.random.Generator) -> Iterator[int]:
        while kind == "face a wall" and _ahead(env) != "wall":
            yield _advance(env)

    def loop(self, kind: str, env: gym.Env, rng: np.random.Generator) -> Iterator[int]:
        turn = int(rng.choice((LEFT, RIGHT)))
        pattern = {"spin": (turn,), "cycle": CYCLES[rng.integers(len(CYCLES))]}.get(kind, (WAIT,))
        for action in itertools.cycle(pattern):
            while action == FORWARD and _ahead(env) == "ball":
                yield WAIT
            yield action

    def good(self, env: gym.Env, rng: np.random.Generator) -> Iterator[int]:
        while True:
            yield self._towards(env, GOAL)

    def flawed(self, env: gym.Env, rng: np.random.Generator) -> Iterator[int]:
        mistaken = rng.random((SIZE, SIZE, 4)) < FLAW_RATE
        for action in self.good(env, rng):
            yield LEFT if mistaken[self.truth(env)] else action

    def score(self, rewards: np.ndarray) -> float:
        return float(rewards.max() > 0)

    def picture(self, observation: np.ndarray) -> np.ndarray:
        cells = np.full((SIZE, SIZE, 3), FLOOR, np.uint8)
        for name, colour in COLOURS.items():
            cells[OBJECT_TO_IDX[name] == observation[..., 0].T] = colour
        picture = cells.repeat(3, 0).repeat(3, 1)
        x, y = np.argwhere(observation[..., 0] == OBJECT_TO_IDX["agent"])[0]
        arrow = np.rot90([[1, 0, 0], [1, 1, 1], [1, 0, 0]], -int(observation[x, y, 2])).astype(bool)
        picture[3 * y : 3 * y + 3, 3 * x : 3 * x + 3][arrow] = AGENT
        return picture

    def _towards(self, env: gym.Env, goal: tuple[int, ...]) -> int:
        """Go on while that brings the goal nearer; else turn to a heading that does, or let an obstacle pass."""
        x, y, facing = self.truth(env)
        useful = [dx * (goal[0] - x) + dy * (goal[1] - y) > 0 for dx, dy in HEADINGS]
        if useful[facing] and _ahead(env) in (None, "goal"):
            return FORWARD
        if useful[(facing + 1) % 4]:
            return RIGHT
        return WAIT if useful[facing] and not useful[facing - 1] else LEFT


def _ahead(env: gym.Env) -> str | None:
    grid: Any = env.unwrapped
    cell = grid.grid.get(*grid.front_pos)
    return cell and cell.type


def _advance(env: gym.Env) -> int:
    return WAIT if _ahead(env) == "ball" else FORWARD
