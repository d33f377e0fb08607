"""MinAtar's Seaquest, with its sticky actions and its observations as they come."""

import itertools
from collections.abc import Iterator
from typing import Any

import gymnasium as gym
import minatar.gym
import numpy as np

from train.detector.worlds.world import World, far_goal

WAIT, LEFT, UP, RIGHT, DOWN, FIRE = range(6)
MOVES = {WAIT: (0, 0), LEFT: (-1, 0), UP: (0, -1), RIGHT: (1, 0), DOWN: (0, 1), FIRE: (0, 0)}
CYCLES = (
    (UP, DOWN),
    (LEFT, UP, RIGHT, DOWN),
    (LEFT, LEFT, UP, RIGHT, RIGHT, DOWN),
    (LEFT, LEFT, UP, UP, RIGHT, RIGHT, DOWN, DOWN),
)
ENV_ID = "MinAtar/Seaquest-v0"
FLAW_RATE = 0.08
LOW_OXYGEN = 40
WATER = (12, 24, 44)
COLOURS = (  # by channel
    (255, 214, 70),  # the submarine's front
    (190, 140, 30),  # and back
    (255, 250, 210),  # its bullets
    (44, 62, 92),  # trails
    (255, 150, 190),  # enemy bullets
    (70, 200, 140),  # fish
    (235, 80, 80),  # enemy submarines
    (170, 190, 210),  # oxygen
    (70, 110, 200),  # divers on board
    (90, 160, 255),  # divers
)


class FreshStart(gym.Wrapper, gym.utils.RecordConstructorArgs):
    """MinAtar lets an action stick across a reset, so a seed alone would not fix an episode."""

    def __init__(self, env: gym.Env) -> None:
        gym.utils.RecordConstructorArgs.__init__(self)
        gym.Wrapper.__init__(self, env)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> Any:
        self.get_wrapper_attr("game").last_action = WAIT
        return self.env.reset(seed=seed, options=options)


class Seaquest(World):
    name = "seaquest"
    noop = WAIT
    hold = 1.5
    truth_names = ("x", "y", "facing")
    loop_kinds = ("push a wall", "spin", "fire on the spot", "cycle")
    step_limit = 500

    def make(self) -> gym.Env:
        if ENV_ID not in gym.registry:
            minatar.gym.register_envs()
        return FreshStart(gym.make(gym.spec(ENV_ID), disable_env_checker=True))

    def truth(self, env: gym.Env) -> tuple[int, ...]:
        game = _game(env)
        return game.sub_x, game.sub_y, int(game.sub_or)

    def tour(self, env: gym.Env, rng: np.random.Generator) -> Iterator[int]:
        while True:
            goal = tuple(far_goal(self.truth(env), (0, 1), (9, 8), rng))
            while self.truth(env)[:2] != goal:
                yield _safest(_game(env), rng.permutation(_towards(_game(env), goal)).tolist())

    def approach(self, kind: str, env: gym.Env, rng: np.random.Generator) -> Iterator[int]:
        while kind == "push a wall" and _game(env).sub_x not in (0, 9) and _game(env).sub_y != 8:
            yield _nearest_wall(_game(env))

    def loop(self, kind: str, env: gym.Env, rng: np.random.Generator) -> Iterator[int]:
        patterns = {
            "push a wall": (_nearest_wall(_game(env)),),
            "spin": (LEFT, RIGHT),
            "fire on the spot": (FIRE,),
            "cycle": CYCLES[rng.integers(len(CYCLES))],
        }
        return itertools.cycle(patterns[kind])

    def good(self, env: gym.Env, rng: np.random.Generator) -> Iterator[int]:
        while True:
            yield _safest(_game(env), _wishes(_game(env)))

    def flawed(self, env: gym.Env, rng: np.random.Generator) -> Iterator[int]:
        mistaken = rng.random((10, 9, 2)) < FLAW_RATE
        for action in self.good(env, rng):
            yield FIRE if mistaken[self.truth(env)] else action

    def picture(self, observation: np.ndarray) -> np.ndarray:
        picture = np.full((10, 10, 3), WATER, np.uint8)
        for channel in (3, 2, 4, 5, 6, 7, 8, 9, 1, 0):
            picture[observation[..., channel].astype(bool)] = COLOURS[channel]
        return picture


def _game(env: gym.Env) -> Any:
    return env.get_wrapper_attr("game").env


def _towards(game: Any, goal: tuple[int, ...]) -> list[int]:
    return [move for move, (dx, dy) in MOVES.items() if dx * (goal[0] - game.sub_x) + dy * (goal[1] - game.sub_y) > 0]


def _nearest_wall(game: Any) -> int:
    return min((game.sub_x, LEFT), (9 - game.sub_x, RIGHT), (8 - game.sub_y, DOWN))[1]


def _wishes(game: Any) -> list[int]:
    """Surface when short of air, keep a diver on board, hunt the nearest enemy, and otherwise lie in wait."""
    x, y = game.sub_x, game.sub_y

    def nearest(things: list[list[int]]) -> tuple[int, ...]:
        return tuple(min(things, key=lambda thing: abs(thing[0] - x) + 2 * abs(thing[1] - y))[:2])

    if game.diver_count > 0 and game.oxygen < LOW_OXYGEN:
        return [UP]
    if game.diver_count < 1 and game.divers:
        return _towards(game, nearest(game.divers))
    if enemies := game.e_fish + game.e_subs:
        column, row = nearest(enemies)
        if row != y:
            return _towards(game, (x, row))
        return [FIRE] if (column > x) == game.sub_or else _towards(game, (column, y))
    return _towards(game, (5, 4)) or [WAIT]


def _safest(game: Any, wishes: list[int]) -> int:
    """The first wish, or failing that any action, that cannot end the game in the next step or two."""
    danger = set()
    for x, y, rightwards, *_ in game.e_fish + game.e_subs:
        danger |= {(x, y), (x + (1 if rightwards else -1), y)}
    for x, y, rightwards in game.e_bullets:
        danger |= {(x + step * (1 if rightwards else -1), y) for step in range(3)}
    for action in [*wishes, *MOVES]:
        x, y = min(max(game.sub_x + MOVES[action][0], 0), 9), min(game.sub_y + MOVES[action][1], 8)
        if (x, y) not in danger and (y > 0 or game.diver_count > 0):
            return action
    return FIRE
