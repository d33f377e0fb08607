"""The true response of the next state to the action, for the tasks where it is known."""

from collections.abc import Callable

import numpy as np

from report.scores.summary import Benchmark

STEP = 1e-4
PENDULUM = "Pendulum-v1"


def probes(given: np.ndarray, state_size: int) -> np.ndarray:
    """Rows of [state | action] (n, given) with each action coordinate moved up and down: (2, action, n, given)."""
    moves = STEP * np.eye(given.shape[1])[state_size:, None]
    return np.stack([given + moves, given - moves])


def central_difference(outcomes: np.ndarray) -> np.ndarray:
    """The responses (n, state, action) from the probes' next states (2, action, n, state)."""
    return ((outcomes[0] - outcomes[1]) / (2 * STEP)).transpose(1, 2, 0)


def truth(benchmark: Benchmark) -> tuple[str, Callable[[np.ndarray], np.ndarray]] | None:
    """The name of the known response, and the function from rows of [state | action] to it."""
    if benchmark.displacement:
        return "identity", lambda given: np.tile(np.eye(benchmark.state_size), (len(given), 1, 1))
    if benchmark.task == PENDULUM and (benchmark.state_size, benchmark.action_size) == (3, 1):
        return "simulator", _pendulum
    return None


def _pendulum(given: np.ndarray) -> np.ndarray:
    from gymnasium.envs.classic_control import PendulumEnv

    env = PendulumEnv()

    def step(row: np.ndarray) -> np.ndarray:
        env.state = np.array([np.arctan2(row[1], row[0]), row[2]])
        env.step(row[3:])
        angle, speed = env.state  # the observation is float32, too coarse for a difference this small
        return np.array([np.cos(angle), np.sin(angle), speed])

    return central_difference(np.apply_along_axis(step, -1, probes(given, 3)))
