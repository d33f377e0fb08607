"""The encoder with its training heads, and the objective that trains them."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from latent_loops.encoder import Architecture, Encoder, KeypointEncoder, Kind, mlp_inputs
from latent_loops.frames import MIN_SIDE, is_image
from models.detector import ControlModel, ForwardModel, InverseModel, local_flow
from models.mlp import Linear
from report.runs.errors import ReadoutError
from train.detector.config import DetectorConfig
from train.detector.data import Data

SAMPLE_VALUES = 40_000_000  # of the training data that sets the preprocessing
CHUNK_VALUES = 4_000_000  # encoded at a time


@dataclass(frozen=True)
class Batch:
    inputs: Tensor  # (2n or 3n, ...): each step's first, then their next, then, for `w_near`, a later one
    action: Tensor  # (n,), counted from 0
    waits: Tensor  # (n,) 1 where the action is the NOOP
    has_later: Tensor  # (n,) 1 where the episode lasts until the later observation
    drift: Tensor  # for each input: how much of its change comes about without the agent


class Networks(nn.Module):
    def __init__(self, config: DetectorConfig, data: Data) -> None:
        """Untrained, with weights that follow from the seed, and preprocessing set from the training episodes."""
        super().__init__()
        self.config = config
        observations, actions = data.train.observation, len(data.actions)
        count = min(len(observations), max(SAMPLE_VALUES // observations[0].size, 100))
        sample = torch.from_numpy(observations[np.random.default_rng(0).permutation(len(observations))[:count]])
        architecture = _architecture(config, data, sample)
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(config.seed)
            self.encoder = architecture.build(Linear)
            self.inverse_model = InverseModel(config.latent_dim, config.hidden_dim_inverse, actions)
            self.forward_model = ForwardModel(config.latent_dim, config.hidden_dim_forward, actions)
            self.control_model = ControlModel(actions) if config.w_control else None
        self.encoder.adapt(sample)

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        """The terms whose weight `w_NAME` is above zero, unweighted, from one pass through the encoder."""
        config, n, terms = self.config, len(batch.action), {}
        if self.control_model is not None and isinstance(self.encoder, KeypointEncoder):
            attention = self.encoder.attend(batch.inputs)
            keypoints = attention.keypoints()
            flow = local_flow(attention.places, attention.weights, attention.shape, n)
            moved = keypoints[n : 2 * n] - keypoints[:n]
            guesses = self.control_model.from_flow(flow), self.control_model.from_displacement(moved)
            terms["control"] = F.cross_entropy(torch.cat(guesses), batch.action.repeat(2))
            points = self.encoder.embed(keypoints.detach())  # the other terms would reward any lively sprite
        else:
            points = self.encoder.points(batch.inputs)
        z, z_next, *later = points.split(n)

        if config.w_inverse:
            terms["inverse"] = F.cross_entropy(self.inverse_model(z, z_next), batch.action)
        if config.w_forward:
            terms["forward"] = F.mse_loss(self.forward_model(z, batch.action), z_next, reduction="sum") / n
        if config.w_margin:
            terms["margin"] = _BatchMargin.apply(z, config.margin)
        if config.w_still or config.w_move:
            step = _distance(z, z_next)
            terms["still"] = _mean(step, batch.waits)
            terms["move"] = _mean(_hinge(config.move_margin, step), 1 - batch.waits)
        if config.w_near:
            terms["near"] = _mean(_hinge(config.near_margin, _distance(z, later[0])), batch.has_later)
        if config.w_sparse:
            weight = next(self.encoder.layers.parameters()).flatten(1)
            terms["sparse"] = ((weight.square().sum(0) + 1e-12).sqrt() * batch.drift).sum()
        return terms


@torch.inference_mode()
def encode(encoder: Encoder, observations: np.ndarray) -> np.ndarray:
    """(n, ...) -> (n, latent_dim)."""
    device = next(encoder.parameters()).device
    chunks = torch.from_numpy(observations).split(max(min(CHUNK_VALUES // observations[0].size, 1024), 1))
    return torch.cat([encoder(chunk.to(device)) for chunk in chunks]).cpu().numpy()


class _BatchMargin(torch.autograd.Function):
    """The mean of relu(margin - distance)² over all pairs of different points (n, d) on the unit sphere.

    The gradient is written out, since autograd would keep and revisit half a dozen n×n arrays.
    """

    @staticmethod
    def forward(ctx: torch.autograd.function.FunctionCtx, z: Tensor, margin: float) -> Tensor:
        distance = (z @ z.T).mul_(-2).add_(2).clamp_(min=1e-6).sqrt_()
        shortfall = (margin - distance).relu_().fill_diagonal_(0).flatten()
        pairs = len(z) * (len(z) - 1)
        loss = shortfall.dot(shortfall) / pairs
        push = shortfall.view_as(distance).div_(distance)
        ctx.save_for_backward((push @ z - push.sum(1, keepdim=True) * z) * (4 / pairs))
        return loss

    @staticmethod
    def backward(ctx: torch.autograd.function.BackwardCFunction, outer: Tensor) -> tuple[Tensor, None]:
        return outer * ctx.saved_tensors[0], None


def _distance(a: Tensor, b: Tensor) -> Tensor:
    return torch.linalg.vector_norm(a - b, dim=1)


def _hinge(margin: float, distance: Tensor) -> Tensor:
    return F.relu(margin - distance).square()


def _mean(values: Tensor, chosen: Tensor) -> Tensor:
    return values.dot(chosen) / chosen.sum().clamp(min=1)


def _architecture(config: DetectorConfig, data: Data, sample: Tensor) -> Architecture:
    if (sample == sample[0]).all():
        raise ReadoutError(f"{data.name}: the observations never change")
    design = Architecture(_kind(config, data), tuple(sample.shape[1:]), config.hidden_dim, config.latent_dim)
    if design.kind != "mlp":
        return design
    entry, _, symbolic = mlp_inputs(sample)
    return replace(design, inputs=len(entry), symbolic=symbolic)


def _kind(config: DetectorConfig, data: Data) -> Kind:
    pictures = is_image(data.shape, data.train.observation.dtype)
    if config.encoder == "auto":
        return "cnn" if pictures else "mlp"
    if config.encoder != "mlp" and not pictures:
        raise ReadoutError(
            f"{data.name}: the {config.encoder} encoder needs uint8 pictures of at least {MIN_SIDE} pixels a side, "
            f"not {data.train.observation.dtype} of shape {data.shape}"
        )
    return config.encoder
