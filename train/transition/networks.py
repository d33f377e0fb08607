"""The networks that a config describes."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor, nn

from models.critics import Critics
from models.encoder import Encoder
from models.generators import BasisGenerators, ConcatGenerators, Generators
from models.layout import Layout
from models.mlp import MLP
from models.prior import Prior
from models.transition import TransitionModel
from models.trend import Trend
from report.scores.summary import Network, Scaler
from train.transition.config import TransitionConfig


@contextmanager
def _seeded(config: TransitionConfig, part: str) -> Iterator[None]:
    """Each part starts from its own seed, so recipes that share a part start from the same one."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(int(np.random.default_rng([config.seed, *part.encode()]).integers(2**32)))
        yield


def _tensors(scaler: Scaler) -> tuple[Tensor, Tensor]:
    return torch.tensor(scaler.mean), torch.tensor(scaler.std)


def count(module: nn.Module) -> int:
    return sum(parameter.numel() for parameter in module.parameters())


def build_model(config: TransitionConfig, layout: Layout, scaler: Scaler) -> TransitionModel:
    gain = torch.tensor([config.context_gain] * layout.features + [config.class_gain] * layout.classes).float()
    trend = Trend(layout, config.trend_degree) if config.trend else None
    encoder, control, smooth = None, None, config.smooth
    with _seeded(config, "prior"):
        prior = Prior(
            config.centres, config.latent, config.sigma_scale, max(layout.classes, 1) * (config.preference_lr > 0)
        )
    with _seeded(config, "generators"):
        shape = layout, config.latent, config.generator_width
        generators: Generators = (
            BasisGenerators(*shape, trend.basis_size, smooth) if trend else ConcatGenerators(*shape, gain, smooth)
        )
    if config.encoder:
        with _seeded(config, "encoder"):
            encoder = Encoder(layout, config.latent, config.encoder_width, gain, config.offset_bound, trend, smooth)
        if config.control:
            with _seeded(config, "control"):
                control = _matched(layout, count(encoder) + count(generators.heads[2]), smooth)
    return TransitionModel(layout, *_tensors(scaler), trend, prior, generators, encoder, control)


def _matched(layout: Layout, parameters: int, smooth: bool) -> MLP:
    """A predictor with three hidden layers and about this many parameters."""
    inputs = layout.given + layout.context
    width = max(1, round(np.roots([2, inputs + layout.state + 3, layout.state - parameters]).max()))
    return MLP(inputs, width, width, width, layout.state, smooth=smooth)


def build_critics(config: TransitionConfig, layout: Layout, scaler: Scaler) -> Critics:
    with _seeded(config, "critics"):
        return Critics(layout, config.critics, config.joint_width, config.marginal_width, *_tensors(scaler))


def describe_model(model: TransitionModel) -> dict[str, Network]:
    """Each network's layer widths and size, by its name in the summary."""
    networks = {f"G{number}": _described(head) for number, head in enumerate(model.generators.heads, 1)}
    networks["prior"] = Network(widths=model.prior.table.shape, parameters=count(model.prior))
    if model.encoder is not None:
        widths = (*model.encoder.trunk.widths, model.encoder.query.out_features)
        networks["E"] = Network(widths=widths, parameters=count(model.encoder))
    if model.control is not None:
        networks["control"] = _described(model.control)
    return networks


def describe_critics(critics: Critics) -> dict[str, Network]:
    return {f"D_{role}": _described(network) for role, network in critics.networks.items()}


def _described(network: nn.Module) -> Network:
    return Network(widths=network.widths, parameters=count(network))
