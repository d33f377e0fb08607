"""What a transition run's summary.json, inference.json and audit.json hold.

SW1, coverage, precision and the spread ratio are standardised, and are means over contexts. Residuals and errors are
physical, and their quantiles pool the rows. A figure that the data leave undefined is None.
"""

import hashlib
from collections.abc import Iterable
from typing import Generic, Self, TypeVar

import numpy as np
from pydantic import BaseModel, ConfigDict

INFERENCE, AUDIT = "inference.json", "audit.json"
T = TypeVar("T")


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Scaler(Record):
    """The mean and standard deviation of each column."""

    mean: tuple[float, ...]
    std: tuple[float, ...]

    @classmethod
    def fit(cls, rows: np.ndarray) -> Self:
        """A column that never varies keeps its units."""
        mean, std = rows.mean(0, dtype=np.float64), rows.std(0, dtype=np.float64)
        std = np.where(np.ptp(rows, axis=0) > 0, std, 1)
        return cls(mean=mean.astype(np.float32).tolist(), std=std.astype(np.float32).tolist())

    def standardise(self, rows: np.ndarray) -> np.ndarray:
        return (rows - np.array(self.mean)) / np.array(self.std)


class Scene(Record):
    kind: str  # train, interpolation or extrapolation
    start: float
    height: float
    radius: float

    @property
    def geom(self) -> tuple[float, float, float]:
        return self.start, self.height, self.radius


class Benchmark(Record):
    """What a run was scored on. Runs are comparable when `task` and `hash` agree."""

    task: str  # "routes", the id of the environment that the data came from, or "data"
    hash: str  # of the references and the scaler
    state_names: tuple[str, ...]
    action_size: int
    context_size: int
    displacement: bool  # whether real rows satisfy next = state + action
    scaler: Scaler
    # The route task only. A row's group is 10 * scene + 5 * class + the index of its tick.
    scenes: dict[str, tuple[Scene, ...]] = {}  # by split
    ticks: tuple[int, ...] = ()
    upper_share: tuple[float, ...] = ()  # the target of each class
    # Runs on a file only.
    data_sha256: str | None = None  # of all its transitions as read
    context_scaler: Scaler | None = None
    episodes: dict[str, int] = {}  # by split
    rows: dict[str, int] = {}  # by split; the saved arrays hold a sample of them

    @property
    def state_size(self) -> int:
        return len(self.state_names)


def fingerprint(scaler: Scaler, references: Iterable[np.ndarray]) -> str:
    """A hash that ignores differences below 1e-6, such as those between two maths libraries."""
    digest = hashlib.sha256()
    for values in (scaler.mean, scaler.std, *references):
        digest.update((np.asarray(values, np.float64).round(6) + 0.0).astype("<f8").tobytes())
    return digest.hexdigest()


class Breakdown(Record, Generic[T]):
    overall: T
    classes: tuple[T, ...]  # empty without classes
    kinds: dict[str, T]  # by the kind of scene; empty without scenes
    contexts: tuple[T, ...]  # by group; a run on a file has one


class Fit(Record):
    """How well generated triples match the real ones."""

    sw1: float
    coverage: float
    precision: float
    spread_ratio: float
    residual: float | None
    residual_median: float | None
    residual_p95: float | None


class Sampling(Fit):
    sw1_state: float
    sw1_action: float
    sw1_next: float
    floor: float  # SW1 between two reference draws
    shuffled: float  # the same with one draw's blocks shuffled among its rows


class Network(Record):
    widths: tuple[int, ...]  # input first; the prior's are (centres, latent)
    parameters: int


class Summary(Record):
    """summary.json"""

    benchmark: Benchmark
    sampling: dict[str, Breakdown[Sampling]]  # by split
    upper_share: dict[str, tuple[float, ...]]  # by split, then class; empty off the route task
    # G1, G2, G3, prior and D_joint; where the run has them E, control, D_state, D_action and D_next.
    # E's last width is that of each of its two heads. Without D_next, D_state plays both roles.
    networks: dict[str, Network]
    sigma: float
    updates: int
    real_draws: int
    seconds: float

    @property
    def generator_parameters(self) -> int:
        return sum(network.parameters for name, network in self.networks.items() if name.startswith("G"))

    @property
    def critic_parameters(self) -> int:
        return sum(network.parameters for name, network in self.networks.items() if name.startswith("D_"))


class Prediction(Record):
    """Mean lengths of the errors on real input."""

    next_error: float
    next_error_p95: float
    state_error: float
    action_error: float
    nothing_moves: float  # the mean real step: the error of predicting that the state stays
    analytic_error: float | None  # of state + action
    control_error: float | None  # of the supervised control
    control_error_p95: float | None


class Routing(Record):
    used: int
    effective: float  # exp(entropy) of the counts
    counts: dict[int, int]  # rows by centre, for the centres in use


class SplitInference(Record):
    prediction: Breakdown[Prediction]
    composition: Breakdown[Fit]
    real_routing: Routing
    synthetic_routing: Routing


class Inference(Record):
    """inference.json"""

    splits: dict[str, SplitInference]


class Response(Record):
    """A predictor's response to the action, d(next state)/d(action), by Frobenius norm."""

    size_median: float
    # Distances from the true response, where it is known.
    error_median: float | None = None
    error_mean: float | None = None
    error_p95: float | None = None
    relative_error_median: float | None = None  # of each row's error over the size of its true response


class SplitAudit(Record):
    rows: int
    true_size_median: float | None
    encoder: Response
    control: Response | None
    switched: float  # share of probes that land on another centre than their row
    saturated: float  # share of offset coordinates beyond 29/30 of their bound (2.9 of 3 sigma)


class Audit(Record):
    """audit.json"""

    step: float  # each action coordinate moves by plus and minus this
    truth: str | None  # "identity", "simulator", or None when the true response is unknown
    splits: dict[str, SplitAudit]
