"""The particle prior: a learned table of centres, each blurred by a fixed sigma."""

import torch
from torch import Tensor, nn


class Prior(nn.Module):
    sigma: Tensor

    def __init__(self, centres: int, latent: int, sigma_scale: float) -> None:
        super().__init__()
        self.table = nn.Parameter(torch.randn(centres, latent))
        start = self.centres().detach()
        nearest = torch.cdist(start, start).fill_diagonal_(torch.inf).amin(1)
        self.register_buffer("sigma", sigma_scale * nearest.quantile(0.5))

    def centres(self) -> Tensor:
        """The table (centres, latent), standardised per column."""
        centred = self.table - self.table.mean(0)
        std = (centred.square().sum(0) / (len(centred) - 1)).sqrt()
        return centred / (std + 1e-6)

    def spread(self) -> Tensor:
        """A penalty on the raw table for columns that shrink or correlate."""
        centred = self.table - self.table.mean(0)
        covariance = centred.T @ centred / (len(centred) - 1)
        variance = covariance.diagonal()
        shrinkage = (1 - (variance + 1e-4).sqrt()).relu().mean()
        return shrinkage + (covariance - variance.diag()).square().sum() / len(variance)
