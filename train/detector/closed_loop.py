"""What the guard does to a good and a flawed policy, beside no guard and beside overrides at random."""

from dataclasses import dataclass
from typing import Any

import gymnasium as gym
import numpy as np

from latent_loops import LoopDetector, LoopGuard
from report.scores.detector_online import mean
from report.scores.detector_summary import ClosedLoop, GuardName, Outcome, PolicyName
from train.detector.worlds.world import Script, World


class RandomOverrides(gym.Wrapper):
    """Overrides a share `rate` of all steps, blind to loops. Like the guard, it avoids the proposed action and NOOP."""

    def __init__(self, env: gym.Env, rate: float, noop: int) -> None:
        super().__init__(env)
        assert isinstance(env.action_space, gym.spaces.Discrete)
        self._rate, self._moves = rate, np.setdiff1d(np.arange(env.action_space.n), noop)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> Any:
        self._rng = np.random.default_rng(None if seed is None else [seed, 2])
        return self.env.reset(seed=seed, options=options)

    def step(self, action: Any) -> Any:
        overridden = self._rng.random() < self._rate
        *result, info = self.env.step(self._rng.choice(self._moves[self._moves != action]) if overridden else action)
        return *result, {**info, "loop": {"overridden": overridden}}


@dataclass(frozen=True)
class Trial:
    scores: np.ndarray  # (episodes,)
    rate: float  # overrides a step


def closed_loop(world: World, detector: LoopDetector, episodes: int, rng: np.random.Generator) -> ClosedLoop:
    seeds = rng.integers(2**31, size=episodes).tolist()
    scripts: dict[PolicyName, Script] = {"good": world.good, "flawed": world.flawed}
    trials: dict[PolicyName, dict[GuardName, Trial]] = {}
    with world.make() as env:
        for name, script in scripts.items():
            ours = _trial(world, LoopGuard(env, detector), script, seeds)
            blind = _trial(world, RandomOverrides(env, ours.rate, detector.noop), script, seeds)
            trials[name] = {"none": _trial(world, env, script, seeds), "ours": ours, "random": blind}
    return ClosedLoop(
        score_name=world.score_name,
        episodes=episodes,
        outcomes={
            policy: {guard: _outcome(trial, guards["none"]) for guard, trial in guards.items()}
            for policy, guards in trials.items()
        },
        lead_over_random=mean(trials["flawed"]["ours"].scores - trials["flawed"]["random"].scores),
    )


def _trial(world: World, env: gym.Env, script: Script, seeds: list[int]) -> Trial:
    scores, overridden = [], []
    for seed in seeds:
        env.reset(seed=seed)
        actions, rewards = script(env, np.random.default_rng([seed, 1])), []
        for _ in range(world.step_limit):
            _, reward, terminated, truncated, info = env.step(next(actions))
            rewards.append(reward)
            overridden.append("loop" in info and info["loop"]["overridden"])
            if terminated or truncated:
                break
        scores.append(world.score(np.array(rewards)))
    return Trial(np.array(scores), float(np.mean(overridden)))


def _outcome(trial: Trial, unguarded: Trial) -> Outcome:
    return Outcome(score=mean(trial.scores), gain=mean(trial.scores - unguarded.scores), overrides=1000 * trial.rate)
