"""The episodes of a run: one set to train on, one to choose thresholds on, and one to report."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from latent_loops.encoder import FOREGROUND
from latent_loops.frames import is_image
from report.runs.errors import ReadoutError
from train.detector.config import DetectorConfig, Evaluation
from train.detector.environments import discrete_actions, make_env
from train.detector.episodes import Episodes, LoopEpisodes
from train.detector.recording import Recording, read_recording, split_episodes
from train.detector.rollout import Player, good_tours, loop_episodes, random_actions
from train.detector.worlds import World, find_world

EPISODE_LIMIT = 1000  # of the random policy, so that every set has several episodes
GLANCE, SPRITE_SHARE = 300, 0.15
STREAMS = ("train", "calibration", "test", "closed loop", "files")


@dataclass(frozen=True)
class HeldOut:
    random: Episodes
    good: Episodes | None = None
    """Episodes on which any alarm is false."""
    loops: LoopEpisodes | None = None
    policy: Episodes | None = None
    """A good policy's episodes, none left out: it may wait on purpose."""


@dataclass(frozen=True)
class Data:
    name: str
    shape: tuple[int, ...]
    """Of an observation as the environment gives it."""
    actions: range
    noop: int
    world: World | None
    train: Episodes
    calibration: HeldOut
    test: HeldOut

    def for_tuning(self) -> "Data":
        """The calibration set in two halves. Settings chosen on these have never met the test set."""
        held, rng = self.calibration, np.random.default_rng(0)
        random = split_episodes(held.random, (0.5, 0.5), rng)
        good = split_episodes(held.good, (0.5, 0.5), rng) if held.good else (None, None)
        halves = replace(self, calibration=HeldOut(random[0], good[0]), test=HeldOut(random[1], good[1], held.loops))
        return _checked(halves)


def stream(config: DetectorConfig, name: str) -> np.random.Generator:
    """Each set of episodes has random numbers of its own, so the size of one never changes another."""
    return np.random.default_rng([config.seed, STREAMS.index(name)])


def has_sprites(config: DetectorConfig) -> bool:
    """Whether the observations are pictures that are mostly a still background, judged from a few hundred."""
    if config.data:
        seen = read_recording(Path(config.data)).episodes.observation
    else:
        with make_env(str(config.env)) as env:
            if not is_image(env.observation_space.shape or (), str(env.observation_space.dtype)):
                return False
            discrete_actions(str(config.env), env)
            seen = _random(Player(env, np.random.default_rng(0)), GLANCE).observation
    if not is_image(seen.shape[1:], seen.dtype):
        return False
    sample = seen[:: max(len(seen) // GLANCE, 1)].astype(np.int16)
    return bool((np.abs(sample - np.median(sample, axis=0)) >= FOREGROUND).any(-1).mean() < SPRITE_SHARE)


def load_data(config: DetectorConfig) -> Data:
    """Read `config.data`, or play `config.env`. The same settings always give the same episodes."""
    good = read_recording(Path(config.good)) if config.good else None
    data = _from_file(config, Path(config.data)) if config.data else _from_env(config, str(config.env))
    return _checked(_with_good(data, good, config) if good else data)


def _from_file(config: DetectorConfig, path: Path) -> Data:
    recording = read_recording(path)
    noop = _noop(path, config.noop, recording.noop, recording.actions)
    train, calibration, test = split_episodes(recording.episodes, (0.8, 0.1, 0.1), stream(config, "files"))
    return Data(path.name, recording.shape, recording.actions, noop, None, train, HeldOut(calibration), HeldOut(test))


def _from_env(config: DetectorConfig, name: str) -> Data:
    world = find_world(name)
    with make_env(name) as env:
        actions = discrete_actions(name, env)
        noop = _noop(name, config.noop, world.noop if world else None, actions)
        players = [Player(env, stream(config, part), world) for part in ("train", "calibration", "test")]
        train = _random(players[0], config.train_steps)
        calibration, test = (_held_out(player, config.evaluation) for player in players[1:])
    if world and not world.waits_on_purpose:
        calibration = replace(calibration, policy=calibration.good)
    return Data(name, env.observation_space.shape or (), actions, noop, world, train, calibration, test)


def _random(player: Player, steps: int) -> Episodes:
    hold = player.world.hold if player.world else 1.0
    return player.steps(partial(random_actions, hold=hold), steps, EPISODE_LIMIT)


def _held_out(player: Player, sizes: Evaluation) -> HeldOut:
    random, world = _random(player, sizes.random_steps), player.world
    if world is None:
        return HeldOut(random)
    good, loops = good_tours(player, world, sizes.good_steps), loop_episodes(player, world, sizes.loop_episodes)
    policy = [player.episode(world.good, world.step_limit) for _ in range(sizes.policy_episodes)]
    return HeldOut(random, good, loops, Episodes.join(policy))


def _with_good(data: Data, good: Recording, config: DetectorConfig) -> Data:
    """A user's good episodes set the threshold and the patience. Without ground truth, half of them are the test."""
    if good.shape != data.shape or good.episodes.observation.shape[1:] != data.train.observation.shape[1:]:
        found = f"{good.shape} {good.episodes.observation.dtype}"
        raise ReadoutError(f"{config.good}: observations are {found}, not {data.shape} {data.train.observation.dtype}")
    if data.world:
        return replace(data, calibration=replace(data.calibration, good=good.episodes, policy=good.episodes))
    chosen, reported = split_episodes(good.episodes, (0.5, 0.5), stream(config, "files"))
    calibration = replace(data.calibration, good=chosen, policy=chosen)
    return replace(data, calibration=calibration, test=replace(data.test, good=reported))


def _noop(source: object, given: int | None, known: int | None, actions: range) -> int:
    noop = known if given is None else given
    if noop is None:
        raise ReadoutError(f"{source}: say which action does nothing, with --noop N; it is never guessed")
    if noop not in actions:
        raise ReadoutError(f"{source}: no NOOP steps: --noop is {noop}, and actions are {actions[0]} to {actions[-1]}")
    return noop


def _checked(data: Data) -> Data:
    parts = {"training": data.train, "calibration": data.calibration.random, "test": data.test.random}
    for name, part in parts.items():
        waits = part.action[part.steps] == data.noop
        if waits.all() or not waits.any():
            raise ReadoutError(
                f"{data.name}: {'only' if waits.any() else 'no'} NOOP steps (action {data.noop}) in the {name} "
                "episodes; the detector needs steps that wait and steps that act"
            )
    return data
