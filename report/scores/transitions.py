"""Every figure of a transition run, from the arrays that it saves."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import numpy as np

from report.scores.distances import coverage_and_precision, residuals, spread_ratio, sw1
from report.scores.summary import Benchmark, Breakdown, Fit, Prediction, Routing, Sampling, SplitInference

T = TypeVar("T")
Arrays = Mapping[str, np.ndarray]


class SplitScorer:
    """Scores one split. `samples` holds `real` and `group` and, on the route task, `c`, `tick` and `geom`."""

    def __init__(self, benchmark: Benchmark, split: str, samples: Arrays) -> None:
        self.benchmark, self.samples = benchmark, samples
        self.scenes = benchmark.scenes.get(split, ())
        self.real = benchmark.scaler.standardise(samples["real"])
        self.rows = [np.flatnonzero(samples["group"] == group) for group in np.unique(samples["group"])]
        given = benchmark.state_size + benchmark.action_size
        self.blocks = {
            "state": slice(0, benchmark.state_size),
            "action": slice(benchmark.state_size, given),
            "next": slice(given, None),
        }

    def sampling(self, x: np.ndarray, second: np.ndarray) -> Breakdown[Sampling]:
        """The sampling path's figures. `second` is another reference draw, row for row."""
        generated, other = self.benchmark.scaler.standardise(x), self.benchmark.scaler.standardise(second)
        rng, extras = np.random.default_rng(0), []
        for rows in self.rows:
            real = self.real[rows]
            shuffled = np.hstack([other[rng.permutation(rows), block] for block in self.blocks.values()])
            marginals = {f"sw1_{name}": sw1(generated[rows, b], real[:, b]) for name, b in self.blocks.items()}
            extras.append({**marginals, "floor": sw1(other[rows], real), "shuffled": sw1(shuffled, real)})
        fit = self._fit(x)
        return self._breakdown(lambda groups: Sampling(**fit(groups), **_means(extras, groups)))

    def fit(self, x: np.ndarray) -> Breakdown[Fit]:
        fit = self._fit(x)
        return self._breakdown(lambda groups: Fit(**fit(groups)))

    def upper_share(self, x: np.ndarray) -> tuple[float, ...]:
        """Per class, the share of states that are above the obstacle's centre at the middle tick."""
        ticks, samples = self.benchmark.ticks, self.samples
        middle, above = samples["tick"] == ticks[len(ticks) // 2], x[:, 1] > samples["geom"][:, 1]
        return tuple(float(above[middle & (samples["c"] == c)].mean()) for c in np.unique(samples["c"]))

    def prediction(self, inference: Arrays) -> Breakdown[Prediction]:
        real = self.samples["real"].astype(np.float64)
        state, action, next_state = self.blocks.values()

        def error(guess: np.ndarray, block: slice) -> np.ndarray:
            return np.linalg.norm(guess - real[:, block], axis=1)

        errors = {
            "next_error": error(inference["prediction"][:, next_state], next_state),
            "state_error": error(inference["reconstruction"][:, state], state),
            "action_error": error(inference["reconstruction"][:, action], action),
            "nothing_moves": error(real[:, state], next_state),
            "analytic_error": residuals(real) if self.benchmark.displacement else None,
            "control_error": error(inference["control"], next_state) if "control" in inference else None,
        }

        def figures(groups: np.ndarray) -> Prediction:
            means: dict[str, Any] = {name: self._pooled(values, groups) for name, values in errors.items()}
            for name in ("next_error", "control_error"):
                means[f"{name}_p95"] = self._pooled(errors[name], groups, 0.95)
            return Prediction(**means)

        return self._breakdown(figures)

    def inference(self, inference: Arrays) -> SplitInference:
        return SplitInference(
            prediction=self.prediction(inference),
            composition=self.fit(inference["synthetic"]),
            real_routing=routing(inference["real_ids"]),
            synthetic_routing=routing(inference["synthetic_ids"]),
        )

    def _fit(self, x: np.ndarray) -> Callable[[np.ndarray], dict[str, Any]]:
        """Scores each context once, and returns the function that gives the fields of a Fit for any of them."""
        generated, scores = self.benchmark.scaler.standardise(x), []
        for rows in self.rows:
            pair = generated[rows], self.real[rows]
            coverage, precision = coverage_and_precision(*pair)
            scores.append(
                {"sw1": sw1(*pair), "coverage": coverage, "precision": precision, "spread_ratio": spread_ratio(*pair)}
            )
        lengths = residuals(x) if self.benchmark.displacement else None
        return lambda groups: {
            **_means(scores, groups),
            "residual": self._pooled(lengths, groups),
            "residual_median": self._pooled(lengths, groups, 0.5),
            "residual_p95": self._pooled(lengths, groups, 0.95),
        }

    def _pooled(self, values: np.ndarray | None, groups: np.ndarray, quantile: float | None = None) -> float | None:
        """The mean, or a quantile, of the values in those groups' rows."""
        if values is None:
            return None
        chosen = values[np.concatenate([self.rows[group] for group in groups])]
        return float(chosen.mean() if quantile is None else np.quantile(chosen, quantile))

    def _breakdown(self, figures: Callable[[np.ndarray], T]) -> Breakdown[T]:
        groups = np.arange(len(self.rows))
        classes = self.samples["c"][[rows[0] for rows in self.rows]] if self.scenes else np.array([])
        kinds = np.repeat([scene.kind for scene in self.scenes], len(groups) // max(len(self.scenes), 1))
        return Breakdown(
            overall=figures(groups),
            classes=tuple(figures(groups[classes == c]) for c in np.unique(classes)),
            kinds={str(kind): figures(groups[kinds == kind]) for kind in dict.fromkeys(kinds)},
            contexts=tuple(figures(one) for one in np.split(groups, len(groups))),
        )


def _means(scores: list[dict[str, float]], groups: np.ndarray) -> dict[str, float]:
    return {name: float(np.mean([scores[group][name] for group in groups])) for name in scores[0]}


def routing(ids: np.ndarray) -> Routing:
    """How the rows are spread over the centres that E chose for them."""
    centres, counts = np.unique(ids, return_counts=True)
    shares = counts / counts.sum()
    return Routing(
        used=len(centres),
        effective=float(np.exp(-shares @ np.log(shares))),
        counts=dict(zip(centres.tolist(), counts.tolist(), strict=True)),
    )
