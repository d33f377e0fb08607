"""The route task: a point passes over or under a round obstacle."""

import numpy as np

from models.layout import Layout
from report.scores.summary import Benchmark, Scaler, Scene, fingerprint
from train.transition.task import Split

NAME = "routes"
STEPS = 63
TICKS = (0, 16, 31, 46, 62)
UPPER_SHARE = (0.8, 0.3)
SCALER_DRAWS = 32_768
REFERENCE_SEED = 1
LAYOUT = Layout(state=2, action=2, features=4, classes=2, dt=1 / STEPS)


def _scenes(kind: str, *geometries: tuple[float, float, float]) -> tuple[Scene, ...]:
    return tuple(Scene(kind=kind, start=start, height=height, radius=radius) for start, height, radius in geometries)


SCENES = {
    "train": _scenes("train", (-0.2, -0.12, 0.22), (-0.2, 0.12, 0.32), (0.2, -0.12, 0.32), (0.2, 0.12, 0.22)),
    "test": _scenes("interpolation", (0, 0, 0.27), (-0.1, 0.06, 0.25), (0.1, -0.06, 0.29))
    + _scenes("extrapolation", (0.3, 0.18, 0.35)),
}
# Recipes are chosen on these, which no run reports.
VALIDATION = _scenes("interpolation", (0.05, 0.08, 0.3), (-0.12, -0.04, 0.24), (0.14, 0.02, 0.26)) + _scenes(
    "extrapolation", (-0.3, -0.18, 0.34)
)


def transitions(geom: np.ndarray, c: np.ndarray, tick: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """One real triple (n, 6) for each row's scene (n, 3), class (n,) and tick (n,)."""
    start, height, radius = geom.T
    side = np.where(rng.random(len(c)) < np.take(UPPER_SHARE, c), 1, -1)
    u = rng.uniform(-1, 1, (3, len(c)))
    t = np.stack([tick, tick + 1]) / STEPS
    arc = np.sin(np.pi * t)
    x = -1 + 2 * t + 0.06 * u[0] * arc
    y = start * (1 - t) + (height + side * (radius + 0.3) + 0.06 * u[1]) * arc**2
    y += 0.035 * u[2] * np.sin(2 * np.pi * t) * arc
    state, next_state = np.stack([x, y], -1)
    return np.hstack([state, next_state - state, next_state]).astype(np.float32)


def context(geom: np.ndarray, c: np.ndarray, tick: np.ndarray) -> np.ndarray:
    """What the networks observe (n, 6): start, height, radius, t and the one-hot class."""
    return np.column_stack([geom, tick / STEPS, np.eye(2)[c]]).astype(np.float32)


def references(scenes: tuple[Scene, ...], samples: int, rng: np.random.Generator) -> Split:
    """`samples` rows for each scene, class and evaluated tick, in the order of their groups."""
    group = np.arange(len(scenes) * 2 * len(TICKS)).repeat(samples)
    scene, c, moment = np.unravel_index(group, (len(scenes), 2, len(TICKS)))
    rows = np.array([each.geom for each in scenes])[scene], c, np.take(TICKS, moment)
    saved: dict[str, np.ndarray] = {"geom": rows[0].astype(np.float32), "c": c, "tick": rows[2], "group": group}
    return Split(transitions(*rows, rng), transitions(*rows, rng), context(*rows), saved)


class RouteTask:
    layout = LAYOUT

    def __init__(self, samples: int) -> None:
        self._geometries = np.array([scene.geom for scene in SCENES["train"]])
        for_scaler, *for_splits = np.random.default_rng(REFERENCE_SEED).spawn(3)
        scaler = Scaler.fit(self.draw(SCALER_DRAWS, for_scaler)[0])
        self.splits = {
            name: references(scenes, samples, rng)
            for (name, scenes), rng in zip(SCENES.items(), for_splits, strict=True)
        }
        self.benchmark = Benchmark(
            task=NAME,
            hash=fingerprint(scaler, [split.real for split in self.splits.values()]),
            state_names=("x", "y"),
            action_size=2,
            context_size=LAYOUT.context,
            displacement=True,
            scaler=scaler,
            scenes=SCENES,
            ticks=TICKS,
            upper_share=UPPER_SHARE,
        )

    def draw(self, n: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        geom = self._geometries[rng.integers(len(self._geometries), size=n)]
        rows = geom, rng.integers(2, size=n), rng.integers(STEPS, size=n)
        return transitions(*rows, rng), context(*rows)
