"""The two losses of an update, with the terms that are logged."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import mse_loss, softplus

from models.critics import Critics
from models.transition import Noise, TransitionModel
from models.trend import Context
from train.transition.config import TransitionConfig

Terms = dict[str, Tensor]


class Batch(NamedTuple):
    """Real triples in the networks' coordinates, their contexts, and the noise of one fake for each."""

    real: Tensor
    context: Context
    noise: Noise


@torch.no_grad()
def critic_fakes(model: TransitionModel, batch: Batch) -> Tensor:
    """Sampled triples; with an encoder, the second half are composed."""
    centres = model.prior.centres()
    fake = model.sample(batch.noise, batch.context, centres)
    if model.encoder is not None:
        half = slice(len(fake) // 2, None)
        fake[half] = model.compose(fake[half], model.recode(fake[half], batch.context.rows(half), centres))
    return fake


def critic_loss(
    model: TransitionModel, critics: Critics, batch: Batch, config: TransitionConfig
) -> tuple[Tensor, Terms]:
    """The sum over roles of the pair loss and the cap penalty."""
    rows, context = torch.cat([batch.real, critic_fakes(model, batch)]), batch.context.observed.repeat(2, 1)
    pairs, caps = {}, []
    for role in critics.roles:
        score, slope = critics.score_and_slope(role, rows, context)
        real, fake = score.chunk(2)
        pairs[f"d_terms.{role}"] = softplus(fake - real).mean()
        caps.append((slope - config.cap).relu().square().mean())
    penalty = torch.stack(caps).sum()
    loss = sum(pairs.values(), penalty)
    return loss, {**pairs, "penalty": penalty, "d_loss": loss}


def adversarial(critics: Critics, batch: Batch, x: Tensor, y: Tensor | None) -> tuple[Tensor, Terms]:
    """(A(x) + A(y)) / 2 with A = joint + mean(marginals), or A(x) alone, and each role's term on x."""
    context = batch.context.observed
    one = x, context
    both = one if y is None else (torch.cat([x, y]), context.repeat(2, 1))
    terms, weighted = {}, []
    for role in critics.roles:
        with torch.no_grad():
            real = critics.score(role, batch.real, context)
        # y repeats x's state and action, so those two roles would only score the same rows twice.
        fake = critics.score(role, *(one if role in ("state", "action") else both))
        paths = softplus(real.T - fake.view(-1, len(x))).mean(1)
        terms[f"g_terms.{role}"] = paths[0]
        weighted.append(paths.mean() if role == "joint" else paths.mean() / 3)
    return torch.stack(weighted).sum(), terms


def energy(model: TransitionModel, batch: Batch, x: Tensor, centres: Tensor) -> Terms:
    """Column by column, |x - real| - |x - x'| / 2 for a second sample x' in the same context.

    Its mean is least when each column has the real distribution in every context, however finely that varies.
    """
    other = Noise(*(part.roll(1, 0) for part in batch.noise))
    twin = model.sample(other, batch.context, centres)
    miss, twin_miss, apart = ((a - b).abs().mean(1) for a, b in ((x, batch.real), (twin, batch.real), (x, twin)))
    terms = {"energy": (miss + twin_miss - apart).mean() / 2}
    if model.prior.preference is not None:  # choosing a centre has no slope: this is the score-function gradient
        cost = (miss - apart).detach()
        terms["preference"] = ((cost - cost.mean()) * model.choose(batch.noise, batch.context)[1]).mean()
    return terms


def reconstruction(model: TransitionModel, found: Tensor, real: Tensor, config: TransitionConfig) -> Tensor:
    if config.real_loss == "mse":
        return mse_loss(found, real)
    # Columns that barely deviate from the trend would drown the rest: go halfway back to the plain coordinates.
    return ((found - real).abs() * (model.trend.scale.sqrt() if model.trend else 1)).mean()


def generator_loss(
    model: TransitionModel, critics: Critics, batch: Batch, config: TransitionConfig
) -> tuple[Tensor, Terms]:
    """The loss of G, E and the prior."""
    real, context, given = batch.real, batch.context, model.layout.given
    centres = model.prior.centres()
    x, y = model.sample(batch.noise, context, centres), None
    terms = {"spread": model.prior.spread()}
    loss = terms["spread"]

    if model.encoder is not None:
        real_again, x_again = model.recode(torch.cat([real, x]), context.twice(), centres).chunk(2)
        y = model.compose(x, x_again)
        error = terms[f"real_{config.real_loss}"] = reconstruction(model, real_again, real, config)
        terms["synthetic_mse"] = mse_loss(x_again[:, :given], x[:, :given].detach())
        loss = loss + config.real_weight * error + terms["synthetic_mse"]
    if model.control is not None:
        terms["control_mse"] = mse_loss(model.supervised(real, context), real[:, given:])
        loss = loss + terms["control_mse"]
    if config.energy_weight:
        scores = energy(model, batch, x, centres)
        terms |= scores
        loss = loss + config.energy_weight * sum(scores.values())

    fooling, roles = adversarial(critics, batch, x, y)
    return loss + fooling, {**terms, **roles, "g_loss": fooling}
