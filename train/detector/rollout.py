"""Play scripted policies: random ones to train on, and tours and loops to test on."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import gymnasium as gym
import numpy as np

from latent_loops.frames import compact
from train.detector.episodes import END, Episodes, LoopEpisodes
from train.detector.worlds.world import Script, World

TRUE_VISITS, TRUE_HORIZON = 3, 32  # a step truly loops on the third visit to a state within 32 steps
TOUR_STEPS, SHORTEST_TOUR = 100, 20
LEAD_IN = (20, 50)
LOOP_STEPS = 40


def truly_looping(truth: np.ndarray) -> np.ndarray:
    """(steps, parts) true states of one episode -> (steps,) bool."""
    same = (truth[:, None] == truth[None]).all(-1)
    return (np.tril(same) & ~np.tril(same, -TRUE_HORIZON)).sum(1) >= TRUE_VISITS


def random_actions(env: gym.Env, rng: np.random.Generator, hold: float) -> Iterator[int]:
    """Uniform actions, each kept for a geometric number of steps with mean `hold`."""
    env.action_space.seed(int(rng.integers(2**31)))
    while True:
        yield from itertools.repeat(env.action_space.sample(), rng.geometric(1 / hold))


@dataclass(frozen=True)
class Player:
    """Plays episodes, each seeded from `rng`."""

    env: gym.Env
    rng: np.random.Generator
    world: World | None = None

    def episode(self, script: Script, limit: int) -> Episodes:
        seed = int(self.rng.integers(2**31))
        observation, _ = self.env.reset(seed=seed)
        observations, truths = [compact(np.array(observation))], [self._truth()]
        actions, rewards = [], []
        for action in itertools.islice(script(self.env, np.random.default_rng([seed, 1])), limit):
            observation, reward, terminated, truncated, _ = self.env.step(action)
            observations.append(compact(np.array(observation)))
            truths.append(self._truth())
            actions.append(action)
            rewards.append(float(reward))
            if terminated or truncated:
                break
        return Episodes(
            np.stack(observations),
            np.array([*actions, END], np.int64),
            np.array([*rewards, 0], np.float32),
            np.array(truths, np.int16),
        )

    def steps(self, script: Script, steps: int, limit: int) -> Episodes:
        """Exactly `steps` transitions, in episodes of at most `limit`."""
        played = []
        while steps > 0:
            played.append(self.episode(script, min(steps, limit)))
            steps -= len(played[-1]) - 1
        return Episodes.join(played)

    def _truth(self) -> tuple[int, ...]:
        return self.world.truth(self.env) if self.world else ()


def good_tours(player: Player, world: World, steps: int) -> Episodes:
    """At least `steps` steps of tours that never truly loop."""
    kept = []
    while steps > 0:
        tour = player.episode(partial(_tour_until_stuck, world), TOUR_STEPS)
        if len(tour) > SHORTEST_TOUR and not truly_looping(tour.truth).any():
            kept.append(tour)
            steps -= len(tour) - 1
    return Episodes.join(kept)


def loop_episodes(player: Player, world: World, count: int) -> LoopEpisodes:
    """Episodes of each kind in turn, kept if they last all 40 looping steps and truly loop in those alone."""
    kinds = list(itertools.islice(itertools.cycle(world.loop_kinds), count))
    kept, onsets = zip(*(_loop_episode(player, world, kind) for kind in kinds), strict=True)
    return LoopEpisodes(Episodes.join(kept), np.array(onsets), np.array(kinds))


def _loop_episode(player: Player, world: World, kind: str) -> tuple[Episodes, int]:
    onset: int | None

    def script(env: gym.Env, rng: np.random.Generator) -> Iterator[int]:
        nonlocal onset
        tour = itertools.islice(world.tour(env, rng), int(rng.integers(*LEAD_IN, endpoint=True)))
        trail = [world.truth(env)]
        for action in itertools.chain(tour, world.approach(kind, env, rng)):
            yield action
            if _revisits(trail, world.truth(env)):
                return
        onset = len(trail) - 1
        yield from itertools.islice(world.loop(kind, env, rng), LOOP_STEPS)

    while True:
        onset = None
        episode = player.episode(script, 2 * TOUR_STEPS)
        if onset is None or len(episode) != onset + LOOP_STEPS + 1:
            continue
        if truly_looping(episode.truth).any() and world.is_kind(kind, episode.truth[onset:]):
            return episode, onset


def _tour_until_stuck(world: World, env: gym.Env, rng: np.random.Generator) -> Iterator[int]:
    """A tour that has looped will be thrown away, so there is no point in playing on."""
    trail = [world.truth(env)]
    for action in world.tour(env, rng):
        yield action
        if _revisits(trail, world.truth(env)):
            return


def _revisits(trail: list[tuple[int, ...]], state: tuple[int, ...]) -> bool:
    trail.append(state)
    return trail[-TRUE_HORIZON:].count(state) >= TRUE_VISITS
