"""The detector's training loop beside a plain DataLoader-and-Adam loop: same data, networks, losses and settings.

python benchmarks/detector_training.py
"""

import time
from collections.abc import Callable
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.utils.data import DataLoader, RandomSampler, TensorDataset

from train.detector.config import DetectorConfig
from train.detector.data import Data, load_data
from train.detector.fit import fit
from train.devices import use_device
from train.recipes import load_recipe

SMALL = {"random_steps": 500, "good_steps": 100, "loop_episodes": 8, "policy_episodes": 2}


def network(*widths: int) -> nn.Sequential:
    layers = [layer for a, b in pairwise(widths) for layer in (nn.Linear(a, b), nn.ReLU())]
    return nn.Sequential(*layers[:-1])


def plain(config: DetectorConfig, data: Data) -> None:
    train, actions, latent = data.train, len(data.actions), config.latent_dim
    x, steps = torch.from_numpy(train.observation).flatten(1).float(), train.steps
    x -= x.mean(0)
    later = steps + np.minimum(np.random.default_rng(0).integers(2, 9, len(steps)), train.remaining[steps])
    dataset = TensorDataset(
        torch.from_numpy(train.action[steps]), x[steps], x[steps + 1], *[x[later]] * bool(config.w_near)
    )
    sampler = RandomSampler(dataset, True, config.updates_per_epoch * config.batch_size)
    encoder = network(x.shape[1], config.hidden_dim, config.hidden_dim, latent)
    inverse = network(2 * latent, config.hidden_dim_inverse, actions)
    forward = network(latent + actions, config.hidden_dim_forward, latent)
    optimiser = torch.optim.Adam([*encoder.parameters(), *inverse.parameters(), *forward.parameters()], config.lr)

    def hinge(margin: float, distance: Tensor) -> Tensor:
        return F.relu(margin - distance).square().mean()

    for _ in range(config.epochs):
        for action, *observations in DataLoader(dataset, config.batch_size, sampler=sampler):
            z, z_next, *z_later = (F.normalize(encoder(batch), dim=1) for batch in observations)
            predicted = z + forward(torch.cat([z, F.one_hot(action, actions).float()], 1))
            loss = config.w_inverse * F.cross_entropy(inverse(torch.cat([z, z_next], 1)), action)
            loss += config.w_forward * (predicted - z_next).square().sum(1).mean()
            loss += config.w_margin * hinge(config.margin, torch.cdist(z, z))
            if config.w_near:
                step, waits = (z - z_next).norm(dim=1), action == data.noop
                loss += config.w_still * step[waits].mean() + config.w_move * hinge(config.move_margin, step[~waits])
                loss += config.w_near * hinge(config.near_margin, (z - z_later[0]).norm(dim=1))
                loss += config.w_sparse * encoder[0].weight.norm(dim=0).sum()
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()


def seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


if __name__ == "__main__":
    for recipe in ("default", "classic"):
        config = load_recipe(DetectorConfig, "detector", recipe, env="seaquest", epochs=10, evaluation=SMALL)
        data = load_data(config)
        torch.set_num_threads(1)
        torch.set_flush_denormal(False)
        theirs = seconds(plain, config, data)
        ours = seconds(fit, config, data, use_device("cpu", 1))
        print(f"{recipe:8} plain {theirs:5.1f} s   ours {ours:5.1f} s   {theirs / ours:.2f}x")
