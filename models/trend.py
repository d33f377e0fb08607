"""Smooth functions of the context, and the data's trend along them."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from models.layout import Layout


class Context(NamedTuple):
    """What the networks are told about n rows. The last three are empty (n, 0) in a model without a trend."""

    observed: Tensor  # (n, context): the features and the one-hot class
    time: Tensor  # (n, 1), or (n, 0) on a task without time
    affine: Tensor  # (n, affine size): 1 and the other features
    basis: Tensor  # (n, basis size): each polynomial of time, times each column of `affine`

    def twice(self) -> "Context":
        return Context(*(torch.cat([part, part]) for part in self))

    def rows(self, rows: slice) -> "Context":
        return Context(*(part[rows] for part in self))


class Trend(nn.Module):
    """A least-squares fit of the standardised triple to the context's basis. Its buffers are set before training."""

    degrees: Tensor
    feature_mean: Tensor
    feature_std: Tensor
    coefficients: Tensor
    scale: Tensor  # each column's standard deviation about the trend

    def __init__(self, layout: Layout, degree: int) -> None:
        super().__init__()
        self.layout = layout
        self.time_size = int(layout.timed)
        self.affine_size = 1 + layout.features - self.time_size
        self.register_buffer("degrees", torch.arange(1.0 + degree * self.time_size), persistent=False)
        self.basis_size = len(self.degrees) * self.affine_size
        self.register_buffer("feature_mean", torch.zeros(layout.features))
        self.register_buffer("feature_std", torch.ones(layout.features))
        self.register_buffer("coefficients", torch.zeros(self.basis_size, layout.triple))
        self.register_buffer("scale", torch.ones(layout.triple))

    def expand(self, observed: Tensor) -> Context:
        """Standardise the features, and build the basis from Chebyshev polynomials of time."""
        raw, classes = observed.split([self.layout.features, self.layout.classes], 1)
        features = (raw - self.feature_mean) / self.feature_std
        others, time = features.split([self.affine_size - 1, self.time_size], 1)
        affine = basis = torch.cat([raw.new_ones(len(raw), 1), others], 1)
        if self.layout.timed:
            angle = torch.acos((2 * raw[:, -1:] - 1).clamp(-1, 1))
            # Higher degrees count for less, so that the generators learn the coarse shape first.
            polynomials = torch.cos(self.degrees * angle) / (1 + self.degrees)
            basis = (polynomials[:, :, None] * affine[:, None]).flatten(1)
        return Context(torch.cat([features, classes], 1), time, affine, basis)


def combine(coefficients: Tensor, functions: Tensor) -> Tensor:
    """Row by row, k linear combinations (n, k) of m functions (n, m), from coefficients (n, k * m)."""
    return (coefficients.unflatten(1, (-1, functions.shape[1])) * functions[:, None]).sum(2)
