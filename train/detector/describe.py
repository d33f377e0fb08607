"""What a run was made of, in the words and numbers of its summary."""

import hashlib
import math
from typing import Any

import numpy as np
from torch import nn

from latent_loops.encoder import PATCH, Encoder
from report.scores.detector_summary import Network, Size
from train.detector.data import Data
from train.detector.networks import Networks


def fingerprint(data: Data) -> str:
    """SHA-256 of all that training and calibration read."""
    digest = hashlib.sha256()
    for episodes in filter(None, (data.train, data.calibration.random, data.calibration.good)):
        digest.update(np.ascontiguousarray(episodes.observation).data)
        digest.update(episodes.action.data)
    return digest.hexdigest()


def sizes(data: Data) -> dict[str, Size]:
    test = data.test
    sets = {
        "train": data.train,
        "calibration": data.calibration.random,
        "calibration good": data.calibration.good,
        "test": test.random,
        "test good": test.good,
        "test loops": test.loops and test.loops.episodes,
        "test policy": test.policy,
    }
    return {name: Size(episodes=len(found.spans), steps=len(found.steps)) for name, found in sets.items() if found}


def layers(networks: Networks, data: Data) -> dict[Any, Network]:
    heads = {"inverse": networks.inverse_model, "forward": networks.forward_model, "control": networks.control_model}
    found = {"encoder": _network(networks.encoder, _encoder_layers(networks.encoder, data.shape))}
    return found | {name: _network(head, list(map(str, head.net.widths))) for name, head in heads.items() if head}


def _network(module: nn.Module, words: list[str]) -> Network:
    return Network(layers=words, parameters=sum(parameter.numel() for parameter in module.parameters()))


def _encoder_layers(encoder: Encoder, shape: tuple[int, ...]) -> list[str]:
    design = encoder.architecture
    given, shrunk = ("×".join(map(str, sides)) for sides in (shape, design.shape))
    start = [given, *([f"shrink to {shrunk}"] if shrunk != given else [])]
    if design.kind == "keypoint":
        middle = ["foreground", f"conv {PATCH}×{PATCH}, {design.hidden_dim}", "conv 1×1, 1", "spatial softmax", "x, y"]
    else:
        middle = [f"flatten {math.prod(design.shape)}"] if design.kind == "mlp" and len(design.shape) > 1 else []
        for layer in list(encoder.layers)[:-1]:
            if isinstance(layer, nn.Conv2d):
                middle.append(f"conv {layer.kernel_size[0]}×{layer.kernel_size[1]}, {layer.out_channels}")
            elif isinstance(layer, nn.Linear):
                middle.append(str(layer.out_features))
    return [*start, *middle, f"unit sphere, {design.latent_dim}"]
