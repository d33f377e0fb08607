"""summary.json of a detector run. Its figures come from the test episodes; thresholds were chosen on others."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

PAIRS, LATENT, TIMELINES, MISTAKES = "pairs.npz", "latent.npz", "timelines.npz", "mistakes.npz"

DetectorName = Literal["ours", "window", "cautious", "classic", "classic_best_f1", "hash", "raw", "oracle"]
GuardName = Literal["none", "ours", "random"]
PolicyName = Literal["good", "flawed"]


class Figures(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Estimate(Figures):
    """With its 95% interval."""

    value: float
    low: float
    high: float


class Proxy(Figures):
    threshold: float
    f1: float
    precision: float
    recall: float
    margin_satisfaction: float
    inverse_accuracy: float
    forward_mse: float
    fwd_quality: float
    composite: float
    band: Literal["poor", "weak", "moderate", "good", "excellent"]
    spread: float
    """The median distance of random pairs."""
    collapsed: bool
    pairs: int
    """Of each kind."""


class Calibration(Figures):
    """What detector.pt holds."""

    source: Literal["scripted", "good file", "cautious"]
    """Good episodes from the environment's script or from `--good`; or none, and a threshold from the training data."""
    threshold: float
    window_threshold: float
    cautious_threshold: float
    budget: float
    """False alarms allowed per 1,000 good steps."""
    good_steps: int
    visits: int
    horizon: int
    window: int
    patience: int
    """Alarms without a reward before the guard overrides."""
    noop_recall: float
    """The share of NOOP pairs under `threshold`. Near 0, even an agent that stands still goes unnoticed."""

    @property
    def is_deaf(self) -> bool:
        return self.noop_recall < 0.05


class Online(Figures):
    """One detector's record. A figure is None where the run has no ground truth for it."""

    threshold: float
    false_alarms: Estimate
    """Per 1,000 good steps."""
    caught: Estimate | None = None
    delay: Estimate | None = None
    caught_by_kind: dict[str, Estimate] = {}
    delay_by_kind: dict[str, float | None] = {}
    facing_confusion: Estimate | None = None
    """The share of same-place, other-facing pairs that count as one state."""
    recognised: Estimate | None = None
    """The share of same-state pairs from different episodes that count as one state."""
    policy_alarms: Estimate | None = None
    """Per 1,000 steps of a good policy's unfiltered episodes, in which it may wait on purpose."""


class Outcome(Figures):
    score: Estimate
    gain: Estimate
    """Over the same policy unguarded, on the same seeds."""
    overrides: float
    """Per 1,000 steps."""


class ClosedLoop(Figures):
    score_name: str
    episodes: int
    outcomes: dict[PolicyName, dict[GuardName, Outcome]]
    lead_over_random: Estimate
    """The flawed policy's score under our guard, less that under random overrides, on the same seeds."""


class Size(Figures):
    episodes: int
    steps: int


class Network(Figures):
    layers: list[str]
    """From input to output, in words."""
    parameters: int


class DetectorSummary(Figures):
    source: str
    """The environment, or the data file's name."""
    observation_shape: tuple[int, ...]
    actions: int
    noop: int
    truth_names: tuple[str, ...]
    """The columns of `truth` in latent.npz; none without ground truth."""
    data_sha256: str
    """Of the training and calibration episodes."""
    sizes: dict[str, Size]
    encoder: Literal["mlp", "cnn", "keypoint"]
    networks: dict[Literal["encoder", "inverse", "forward", "control"], Network]
    loss_weights: dict[str, float]
    proxy: Proxy
    baselines: dict[Literal["constant", "untrained", "classic"], Proxy]
    calibration: Calibration
    online: dict[DetectorName, Online]
    """Empty without good episodes."""
    probe_error: dict[Literal["ours", "untrained", "classic", "chance"], float]
    """The median error, in the truth's units, of reading the position from the nearest calibration point."""
    closed_loop: ClosedLoop | None
