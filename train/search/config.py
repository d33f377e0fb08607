"""What a search varies, and the settings that it keeps."""

from collections.abc import Mapping

from pydantic import Field

from report.scores.objectives import Objective
from report.scores.search_summary import Parameter
from train.detector.config import DetectorConfig

WEIGHT = Parameter(low=0.1, high=10, log=True)
SPACE = {
    "lr": Parameter(low=1e-5, high=5e-3, log=True),
    "margin": Parameter(low=0.05, high=2.0),
    "w_margin": WEIGHT,
    "w_inverse": WEIGHT,
    "w_forward": WEIGHT,
    "latent_dim": Parameter(choices=(8, 16, 32)),
    "hidden_dim_inverse": Parameter(choices=(16, 32, 64, 128)),
    "hidden_dim_forward": Parameter(choices=(128, 256, 512)),
    "batch_size": Parameter(choices=(64, 128, 256)),
    "updates_per_epoch": Parameter(choices=(100, 250, 500)),
}


class SearchConfig(DetectorConfig):
    """The recipe that the search starts from, and how it searches."""

    objective: Objective = "composite"
    prune: bool = False
    trials: int = Field(30, ge=1, description="the study's total: the one setting that may change")

    @property
    def own_params(self) -> dict[str, float]:
        return {name: getattr(self, name) for name in SPACE}

    def with_params(self, params: Mapping[str, float]) -> DetectorConfig:
        return DetectorConfig.model_validate(self.model_dump(include=set(DetectorConfig.model_fields)) | dict(params))
