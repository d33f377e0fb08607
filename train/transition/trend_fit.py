"""Fitting a model's trend to training draws, once, before the first update."""

import numpy as np
import torch

from models.trend import Trend
from report.scores.summary import Scaler
from train.transition.task import Task

CHUNK = 32_768
MIN_SCALE = 1e-3  # a column that the context determines is not blown up into rounding noise


def fit_trend(trend: Trend, task: Task, draws: int, rng: np.random.Generator) -> None:
    """Least squares by the normal equations, a chunk at a time."""
    size = trend.basis_size
    moments = np.zeros((size + task.layout.triple,) * 2)
    for start in range(0, draws, CHUNK):
        real, context = task.draw(min(CHUNK, draws - start), rng)
        if start == 0:
            scaler = Scaler.fit(context[:, : task.layout.features])
            trend.feature_mean, trend.feature_std = torch.tensor(scaler.mean), torch.tensor(scaler.std)
        basis = trend.expand(torch.from_numpy(context)).basis.numpy()
        columns = np.hstack([basis, task.benchmark.scaler.standardise(real)])
        moments += columns.T @ columns / draws
    coefficients = np.linalg.lstsq(moments[:size, :size], moments[:size, size:], rcond=1e-10)[0]
    variance = moments.diagonal()[size:] - (coefficients * moments[:size, size:]).sum(0)
    trend.coefficients.copy_(torch.from_numpy(coefficients))
    trend.scale.copy_(torch.from_numpy(np.sqrt(np.maximum(variance, MIN_SCALE**2))))
