"""Guard a briefly trained Stable-Baselines3 agent that acts greedily, and so may dither for ever.

    pip install ".[train]" stable-baselines3
    python examples/guard_a_learned_policy.py [STEPS] [SEED] [EPISODES]

It takes about half a minute, and uses the sample detector for MiniGrid.
"""

import sys

import gymnasium as gym
import numpy as np
from stable_baselines3 import PPO

import assets
from latent_loops import LoopDetector, LoopGuard
from train.detector.environments import make_env

STEP_LIMIT = 200


class Compass(gym.ObservationWrapper):
    """What the agent sees: its place, its heading and whether the cell ahead is taken. The guard sees it all."""

    def __init__(self, env: gym.Env) -> None:
        super().__init__(env)
        self.observation_space = gym.spaces.Box(-1, 1, (7,))

    def observation(self, observation: np.ndarray) -> np.ndarray:
        grid = self.unwrapped
        ahead = grid.grid.get(*grid.front_pos)
        blocked = ahead is not None and ahead.type != "goal"
        return np.float32([*(np.array(grid.agent_pos) / 8 - 1), *np.eye(4)[grid.agent_dir], blocked])


def task(env: gym.Env) -> gym.Env:
    return gym.wrappers.TimeLimit(Compass(env), STEP_LIMIT)


def evaluate(agent: PPO, env: gym.Env, episodes: int) -> str:
    outcomes, overrides = [], 0
    for seed in range(episodes):
        observation, _ = env.reset(seed=seed)
        terminated = truncated = False
        while not (terminated or truncated):
            action, _ = agent.predict(observation, deterministic=True)
            observation, reward, terminated, truncated, info = env.step(int(action))
            overrides += "loop" in info and info["loop"]["overridden"]
        outcomes.append("reached the goal" if reward > 0 else "crashed" if terminated else "ran out of time")
    shares = (
        f"{outcomes.count(name) / episodes:4.0%} {name}" for name in ("reached the goal", "crashed", "ran out of time")
    )
    return f"{', '.join(shares)}; {overrides} overrides"


def main(steps: int = 30_000, seed: int = 0, episodes: int = 100) -> None:
    agent = PPO("MlpPolicy", task(make_env("minigrid")), n_steps=1024, batch_size=256, seed=seed, device="cpu")
    agent.learn(steps)
    detector = LoopDetector.load(assets.RUNS / "detector_minigrid")
    print("unguarded:", evaluate(agent, task(make_env("minigrid")), episodes))
    print("guarded:  ", evaluate(agent, task(LoopGuard(make_env("minigrid"), detector, seed=0)), episodes))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
