"""The published encoder recipes in straightforward eager PyTorch: the yardstick for speed and for gradients.

One module call per term, autograd for the penalty, default Adam. It shares only its starting weights and its batches
with the trainer.
"""

import copy
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn.functional import layer_norm, mse_loss, softplus

from train.transition.objective import Batch
from train.transition.trainer import Trainer


def network(*widths: int) -> nn.Sequential:
    layers = nn.Sequential()
    for inputs, outputs in pairwise(widths):
        layers.extend([nn.Linear(inputs, outputs), nn.LeakyReLU(0.2)])
    return layers[:-1]


class PlainModel(nn.Module):
    def __init__(self, sigma: float) -> None:
        super().__init__()
        self.sigma = sigma
        self.table = nn.Parameter(torch.empty(1024, 32))
        self.g1, self.g2, self.g3 = (network(38, 128, 128, 2) for _ in range(3))
        self.trunk = network(10, 128, 128, 128)
        self.query = nn.Linear(128, 32)
        self.offset = nn.Linear(128, 32)

    def centres(self) -> Tensor:
        return (self.table - self.table.mean(0)) / (self.table.std(0) + 1e-6)

    def decode(self, z: Tensor, context: Tensor) -> Tensor:
        inputs = torch.cat([z, context[:, :4], 8 * context[:, 4:]], 1)
        return torch.cat([self.g1(inputs), self.g2(inputs), self.g3(inputs)], 1)

    def sample(self, batch: Batch) -> Tensor:
        return self.decode(self.centres()[batch.noise.pick] + self.sigma * batch.noise.blur, batch.context.observed)

    def encode(self, triple: Tensor, context: Tensor) -> Tensor:
        hidden = self.trunk(torch.cat([triple[:, :4], context[:, :4], 8 * context[:, 4:]], 1))
        query, centres = layer_norm(self.query(hidden), [32]), self.centres()
        frozen = centres.detach()
        distances = query.square().sum(1, keepdim=True) - 2 * query @ frozen.T + frozen.square().sum(1)
        soft = torch.softmax(-distances / 0.25, 1) @ frozen
        routed = centres[distances.argmin(1)] + soft - soft.detach()
        return routed + self.sigma * 3 * torch.tanh(self.offset(hidden) / 3)

    def spread(self) -> Tensor:
        covariance = self.table.T.cov()
        off_diagonal = covariance * (1 - torch.eye(32))
        return torch.relu(1 - torch.sqrt(self.table.var(0) + 1e-4)).mean() + off_diagonal.square().sum() / 32


class PlainGan:
    def __init__(self, trainer: Trainer) -> None:
        self.mean, self.std = trainer.model.mean, trainer.model.std
        self.shared = trainer.config.critics == "shared"
        self.model = PlainModel(trainer.model.prior.sigma.item()).to(self.mean.dtype)
        marginals = [network(8, 128, 128, 128, 1) for _ in range(2 if self.shared else 3)]
        self.critics = nn.ModuleList([network(12, 256, 256, 256, 1), *marginals]).to(self.mean.dtype)
        for ours, theirs in ((self.model, trainer.model), (self.critics, trainer.critics)):
            for parameter, source in zip(ours.parameters(), theirs.parameters(), strict=True):
                parameter.data.copy_(source)
        self.average = copy.deepcopy(self.model)
        table, *networks = self.model.parameters()
        self.generator_optimiser = torch.optim.Adam(
            [{"params": networks}, {"params": [table], "lr": 0.06, "betas": (0.5, 0.999)}], 6e-4, (0.0, 0.999)
        )
        self.critic_optimiser = torch.optim.Adam(self.critics.parameters(), 9e-4, (0.0, 0.999))

    def roles(self, triple: Tensor, context: Tensor) -> list[tuple[nn.Module, Tensor, Tensor]]:
        """The critic, input and context of the joint, state, action and next-state roles."""
        state, action, following = triple.split(2, 1)
        later = context
        if self.shared:
            mean, std = self.mean, self.std
            centre = (mean[:2] + mean[4:]) / 2
            scale = torch.sqrt((std[:2] ** 2 + std[4:] ** 2) / 2 + (mean[:2] - mean[4:]) ** 2 / 4)
            state = (state * std[:2] + mean[:2] - centre) / scale
            following = (following * std[4:] + mean[4:] - centre) / scale
            later = context + torch.tensor([0, 0, 0, 1 / 63, 0, 0])
        return [
            (self.critics[0], triple, context),
            (self.critics[1], state, context),
            (self.critics[2], action, context),
            (self.critics[1 if self.shared else 3], following, later),
        ]

    def critic_loss(self, batch: Batch) -> Tensor:
        half = len(batch.real) // 2
        with torch.no_grad():
            fake = self.model.sample(batch)
            fake[half:, 4:] = self.model.decode(
                self.model.encode(fake, batch.context.observed), batch.context.observed
            )[half:, 4:]
        loss = torch.zeros(())
        for real, generated in zip(
            self.roles(batch.real, batch.context.observed), self.roles(fake, batch.context.observed), strict=True
        ):
            loss = loss + softplus(score(*generated) - score(*real)).mean() + (penalty(*real) + penalty(*generated)) / 2
        return loss

    def adversarial(self, fake: Tensor, batch: Batch) -> Tensor:
        terms = []
        for real, generated in zip(
            self.roles(batch.real, batch.context.observed), self.roles(fake, batch.context.observed), strict=True
        ):
            terms.append(softplus(score(*real) - score(*generated)).mean())
        return terms[0] + (terms[1] + terms[2] + terms[3]) / 3

    def generator_loss(self, batch: Batch) -> Tensor:
        model, real, context = self.model, batch.real, batch.context.observed
        x = model.sample(batch)
        decoded = model.decode(model.encode(x, context), context)
        y = torch.cat([x[:, :4], decoded[:, 4:]], 1)
        return (
            (self.adversarial(x, batch) + self.adversarial(y, batch)) / 2
            + mse_loss(model.decode(model.encode(real, context), context), real)
            + mse_loss(decoded[:, :4], x[:, :4].detach())
            + model.spread()
        )

    def update(self, for_critics: Batch, for_generators: Batch) -> None:
        """One update at the full learning rates."""
        self.critics.requires_grad_(True)
        self.critic_optimiser.zero_grad()
        self.critic_loss(for_critics).backward()
        self.critic_optimiser.step()

        self.critics.requires_grad_(False)
        self.generator_optimiser.zero_grad()
        self.generator_loss(for_generators).backward()
        self.generator_optimiser.step()
        with torch.no_grad():
            for averaged, current in zip(self.average.parameters(), self.model.parameters(), strict=True):
                averaged.lerp_(current, 1 - 0.995)


def score(critic: nn.Module, x: Tensor, context: Tensor) -> Tensor:
    return critic(torch.cat([x, context], 1))


def penalty(critic: nn.Module, x: Tensor, context: Tensor) -> Tensor:
    x = x.clone().requires_grad_()
    (gradient,) = torch.autograd.grad(score(critic, x, context).sum(), x, create_graph=True)
    return torch.relu(gradient.norm(dim=1) - 1).square().mean()
