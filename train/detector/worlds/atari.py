"""Atari games from their RGB frames, without sticky actions. The RAM gives the player's true position."""

import itertools
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import ale_py
import gymnasium as gym
import numpy as np

from train.detector.worlds.world import World, far_goal

HEADINGS = {"UP": (0, -1), "RIGHT": (1, 0), "DOWN": (0, 1), "LEFT": (-1, 0)}
WARM_UP = 5  # at most this many random moves, of eight steps each, vary the start
PERIODS = {"period 2": 2, "period 4": 4, "period 8": 8}


class SkipIntro(gym.Wrapper, gym.utils.RecordConstructorArgs):
    """Starts after the steps in which the game ignores the player, and after a short random walk."""

    def __init__(self, env: gym.Env, steps: int) -> None:
        gym.utils.RecordConstructorArgs.__init__(self, steps=steps)
        gym.Wrapper.__init__(self, env)
        env.reset(seed=0)
        for _ in range(steps):
            env.step(0)
        self._start = _ale(env).cloneState()

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> Any:
        if seed is not None:
            self.np_random = np.random.default_rng(seed)
        _ale(self).restoreState(self._start)
        walk = self.np_random.choice(list(_moves(self)), self.np_random.integers(WARM_UP + 1))
        for action in [0, *walk.repeat(8)]:
            observation, *_, info = self.env.step(action)
        return observation, info


@dataclass
class Atari(World):
    name: str
    env_id: str
    intro: int
    position_in_ram: tuple[int, int]
    low: tuple[int, int]
    high: tuple[int, int]

    noop = 0
    hold = 6.0
    truth_names = ("x", "y")
    loop_kinds = ("push a wall", *PERIODS)
    step_limit = 200
    waits_on_purpose = False  # it stands still only while losing a life, when an override does no harm

    def make(self) -> gym.Env:
        ale_py.ALEInterface.setLoggerMode(ale_py.LoggerMode.Error)
        return SkipIntro(gym.make(self.env_id, repeat_action_probability=0.0), self.intro)

    def truth(self, env: gym.Env) -> tuple[int, ...]:
        ram = _ale(env).getRAM()
        return tuple(int(ram[address]) for address in self.position_in_ram)

    def tour(self, env: gym.Env, rng: np.random.Generator) -> Iterator[int]:
        """Take the move that points most at the goal, among those that the emulator shows to lead somewhere new."""
        moves = _moves(env)
        trail: deque[tuple[int, ...]] = deque(maxlen=16)
        heading = np.zeros(2)
        while True:
            goal = far_goal(self.truth(env), self.low, self.high, rng)
            for _ in range(40):
                trail.append(here := self.truth(env))
                if np.abs(goal - here).sum() < 8:
                    break
                ranked = sorted(moves, key=lambda move: (moves[move] @ heading < 0, -moves[move] @ (goal - here)))
                action, there = ranked[0], here
                for move in ranked:
                    if (there := self._peek(env, move)) not in trail:
                        action = move
                        break
                heading = np.subtract(there, here)
                yield action

    def approach(self, kind: str, env: gym.Env, rng: np.random.Generator) -> Iterator[int]:
        if kind == "push a wall":
            action = int(rng.choice(list(_moves(env))))
            while self._peek(env, action) != self.truth(env):
                yield action

    def loop(self, kind: str, env: gym.Env, rng: np.random.Generator) -> Iterator[int]:
        moves = rng.permutation(list(_moves(env))).tolist()
        blocked = {move: self._peek(env, move) == self.truth(env) for move in moves}
        if kind == "push a wall":
            return itertools.repeat(max(moves, key=blocked.__getitem__))
        forth = max(moves, key=lambda move: _moves(env)[move] @ np.subtract(self._peek(env, move), self.truth(env)))
        back = min(moves, key=lambda move: _moves(env)[move] @ _moves(env)[forth])
        return itertools.cycle(np.repeat([forth, back], PERIODS[kind] // 2).tolist())

    def is_kind(self, kind: str, truth: np.ndarray) -> bool:
        """A player who loses a life stands frozen and then jumps, which is no cycle and no wall."""
        moved = np.diff(truth, axis=0).any(1)
        return not moved.any() if kind == "push a wall" else moved.mean() > 0.9

    def good(self, env: gym.Env, rng: np.random.Generator) -> Iterator[int]:
        return self.tour(env, rng)

    def flawed(self, env: gym.Env, rng: np.random.Generator) -> Iterator[int]:
        """Head straight for each goal, whatever is in the way."""
        moves = _moves(env)
        while True:
            goal = far_goal(self.truth(env), self.low, self.high, rng)
            while np.abs(offset := goal - self.truth(env)).sum() >= 8:
                yield list(moves)[np.argmax(np.array(list(moves.values())) @ offset)]

    def _peek(self, env: gym.Env, action: int) -> tuple[int, ...]:
        """Where an action would lead."""
        saved = _ale(env).cloneState()
        env.unwrapped.step(action)
        there = self.truth(env)
        _ale(env).restoreState(saved)
        return there


def _ale(env: gym.Env) -> Any:
    return env.get_wrapper_attr("ale")


def _moves(env: gym.Env) -> dict[int, np.ndarray]:
    meanings = env.get_wrapper_attr("get_action_meanings")()
    return {meanings.index(name): np.array(heading) for name, heading in HEADINGS.items()}


PACMAN = Atari("pacman", "ALE/MsPacman-v5", intro=66, position_in_ram=(10, 16), low=(18, 2), high=(158, 158))
SEAQUEST = Atari("atari-seaquest", "ALE/Seaquest-v5", intro=32, position_in_ram=(70, 97), low=(21, 22), high=(134, 108))
