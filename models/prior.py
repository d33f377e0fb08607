"""The particle prior: a learned table of centres, each blurred by a fixed sigma."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F


class Prior(nn.Module):
    """Centres are drawn uniformly or, given `classes`, with chances that each class learns."""

    sigma: Tensor

    def __init__(self, centres: int, latent: int, sigma_scale: float, classes: int = 0) -> None:
        super().__init__()
        self.table = nn.Parameter(torch.randn(centres, latent))
        self.preference = nn.Parameter(torch.zeros(classes, latent)) if classes else None
        start = self.centres().detach()
        nearest = torch.cdist(start, start).fill_diagonal_(torch.inf).amin(1)
        self.register_buffer("sigma", sigma_scale * nearest.quantile(0.5))

    def centres(self) -> Tensor:
        """The table (centres, latent), standardised per column."""
        return _standardised(self.table)

    def choose(self, pick: Tensor, classes: Tensor) -> tuple[Tensor, Tensor]:
        """The centre (n,) at each quantile `pick` of its one-hot class (n, classes), and the log of its chance."""
        assert self.preference is not None
        # In float64, so that every machine finds the same centre.
        liking = self.preference.double() @ _standardised(self.table.detach().double()).T
        # A gate levels off, so a class cannot pile its draws on the few centres that it likes most.
        log_chances = F.logsigmoid(liking).log_softmax(1)
        row = classes.argmax(1) if classes.shape[1] else 0
        # Class k's cumulative chances run from k to k + 1.
        edges, log_chances = log_chances.detach().exp().flatten().cumsum(0), log_chances.flatten()
        chosen = torch.searchsorted(edges[:-1], pick + row)
        return chosen % len(self.table), log_chances.index_select(0, chosen).to(self.table.dtype)

    def spread(self) -> Tensor:
        """A penalty on the raw table for columns that shrink or correlate."""
        centred = self.table - self.table.mean(0)
        covariance = centred.T @ centred / (len(centred) - 1)
        variance = covariance.diagonal()
        shrinkage = (1 - (variance + 1e-4).sqrt()).relu().mean()
        return shrinkage + (covariance - variance.diag()).square().sum() / len(variance)


def _standardised(table: Tensor) -> Tensor:
    centred = table - table.mean(0)
    return centred / ((centred.square().sum(0) / (len(table) - 1)).sqrt() + 1e-6)
