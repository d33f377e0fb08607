"""Encoders: a batch of compact observations (n, ...) becomes points (n, latent_dim) on the unit sphere."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

Kind = Literal["mlp", "cnn", "keypoint"]
MAX_SYMBOLS = 16  # observations with no more different whole numbers than this are read as symbols
PATCH = 5  # the side, in compact pixels, of what the keypoint encoder sees of a sprite
FOREGROUND = 12  # a pixel belongs to a sprite when a channel is this far from the background's
WAVELENGTHS = (200.0, 16.0)  # in compact pixels: the longest tells far places apart, the shortest near ones


@dataclass(frozen=True)
class Architecture:
    kind: Kind
    shape: tuple[int, ...]  # of a compact observation
    hidden_dim: int
    latent_dim: int
    inputs: int = 0  # the MLP's, as `mlp_inputs` finds them
    symbolic: bool = False

    def build(self, linear: type[nn.Linear] = nn.Linear) -> "Encoder":
        """Training passes a faster `linear`. The weights fit either."""
        return {"mlp": MLPEncoder, "cnn": CNNEncoder, "keypoint": KeypointEncoder}[self.kind](self, linear)


class Encoder(nn.Module):
    layers: nn.Sequential

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        self.architecture = architecture

    def adapt(self, observations: Tensor) -> None:
        """Set the preprocessing from a sample of the training data."""
        raise NotImplementedError

    def inputs(self, observations: Tensor) -> Tensor:
        """The preprocessing that training can do once, ahead."""
        return observations

    def points(self, inputs: Tensor) -> Tensor:
        raise NotImplementedError

    def forward(self, observations: Tensor) -> Tensor:
        return self.points(self.inputs(observations))

    def one_at_a_time(self) -> Callable[[np.ndarray], np.ndarray]:
        """The fastest way to encode a single compact observation, with the weights as they are now."""

        @torch.inference_mode()
        def encode(observation: np.ndarray) -> np.ndarray:
            return self(torch.from_numpy(observation)[None])[0].numpy()

        return encode


class MLPEncoder(Encoder):
    """For vectors and grids. It reads only the entries that varied in training: it has learned nothing of the rest.

    A number is standardised. A symbol becomes one flag for each value but the entry's usual one, so that the agent
    and an obstacle are different inputs even where they share a channel.
    """

    entry: Tensor  # (inputs,) the place in the flat observation that each input reads
    value: Tensor  # the symbol that it flags, or the mean
    scale: Tensor

    def __init__(self, architecture: Architecture, linear: type[nn.Linear]) -> None:
        super().__init__(architecture)
        inputs, hidden = architecture.inputs, architecture.hidden_dim
        self.register_buffer("entry", torch.zeros(inputs, dtype=torch.long))
        self.register_buffer("value", torch.zeros(inputs))
        self.register_buffer("scale", torch.ones(inputs))
        self.layers = nn.Sequential(
            linear(inputs, hidden),
            nn.ReLU(inplace=True),
            linear(hidden, hidden),
            nn.ReLU(inplace=True),
            linear(hidden, architecture.latent_dim),
        )

    def adapt(self, observations: Tensor) -> None:
        entry, value, symbolic = mlp_inputs(observations)
        self.entry.copy_(entry)
        self.value.copy_(value)
        if not symbolic:
            self.scale.copy_(1 / observations.reshape(len(observations), -1)[:, entry].float().std(0))

    def inputs(self, observations: Tensor) -> Tensor:
        x = observations.reshape(len(observations), -1).float().index_select(1, self.entry)
        return (x == self.value).to(torch.uint8) if self.architecture.symbolic else (x - self.value) * self.scale

    def points(self, inputs: Tensor) -> Tensor:
        return F.normalize(self.layers(inputs.float()), dim=1)

    def one_at_a_time(self) -> Callable[[np.ndarray], np.ndarray]:
        """In NumPy, because torch's overhead on one row is several times the arithmetic."""
        w1, b1, w2, b2, w3, b3 = (parameter.detach().numpy() for parameter in self.layers.parameters())
        entry, value, symbolic = self.entry.numpy(), self.value.numpy(), self.architecture.symbolic
        rows = np.ascontiguousarray((w1 * self.scale.numpy()).T)

        def encode(observation: np.ndarray) -> np.ndarray:
            x = observation.take(entry).astype(np.float32)
            hidden = rows.compress(x == value, axis=0).sum(0) if symbolic else (x - value).dot(rows)
            z = w3.dot(np.maximum(w2.dot(np.maximum(hidden + b1, 0)) + b2, 0)) + b3
            return z / max(math.sqrt(z.dot(z)), 1e-12)

        return encode


def mlp_inputs(observations: Tensor) -> tuple[Tensor, Tensor, bool]:
    """From a sample (n, ...): each input's entry, its symbol or mean, and whether these are symbols."""
    x = observations.reshape(len(observations), -1).float()
    low, high = x.min(), x.max()
    if high - low >= MAX_SYMBOLS or not torch.equal(x, x.round()):
        entry = (x != x[0]).any(0).nonzero()[:, 0]
        return entry, x.mean(0)[entry], False
    symbols = low + torch.arange(int(high - low) + 1)
    counts = torch.stack([(x == symbol).sum(0, dtype=torch.int32) for symbol in symbols], 1)
    entry, symbol = counts.scatter(1, counts.argmax(1, keepdim=True), 0).nonzero().unbind(1)
    return entry, symbols[symbol], True


class CNNEncoder(Encoder):
    """For any picture (h, w, C)."""

    mean: Tensor

    def __init__(self, architecture: Architecture, linear: type[nn.Linear]) -> None:
        super().__init__(architecture)
        height, width, channels = architecture.shape
        self.register_buffer("mean", torch.zeros(architecture.shape))
        self.layers = nn.Sequential(
            nn.Conv2d(channels, 16, 4, stride=4),
            nn.ReLU(inplace=True),
            nn.Conv2d(16, 32, 4, stride=2, padding=1),
            nn.ReLU(inplace=True),
            nn.Flatten(),
            linear(32 * (height // 8) * (width // 8), architecture.hidden_dim),
            nn.ReLU(inplace=True),
            linear(architecture.hidden_dim, architecture.latent_dim),
        )

    def adapt(self, observations: Tensor) -> None:
        self.mean.copy_(observations.float().mean(0))

    def points(self, inputs: Tensor) -> Tensor:
        x = inputs.to(torch.float32, copy=True).sub_(self.mean).div_(64)
        return F.normalize(self.layers(x.permute(0, 3, 1, 2)), dim=1)


@dataclass(frozen=True)
class Attention:
    places: Tensor  # (pixels, 3): frame, row and column, in that order
    weights: Tensor  # (pixels,), adding up to 1 in each frame
    shape: tuple[int, ...]  # frames, height, width

    def keypoints(self) -> Tensor:
        """(frames, 2): the weighted mean row and column. A frame that is all background gives (0, 0)."""
        weighted = self.weights[:, None] * self.places[:, 1:]
        return weighted.new_zeros(self.shape[0], 2).index_add(0, self.places[:, 0], weighted)


class KeypointEncoder(Encoder):
    """For sprites on a still background: the point depends on nothing but where one sprite is.

    A small convolutional network scores the patch around each pixel that differs from the background. The softmax
    of those scores weighs the pixels' coordinates into one keypoint, and waves of that keypoint put it on the sphere.
    """

    background: Tensor
    frequencies: Tensor

    def __init__(self, architecture: Architecture, linear: type[nn.Linear]) -> None:
        super().__init__(architecture)
        hidden = architecture.hidden_dim
        self.register_buffer("background", torch.zeros(architecture.shape, dtype=torch.uint8))
        self.register_buffer("frequencies", _frequencies(architecture.latent_dim // 2))
        inputs = PATCH**2 * architecture.shape[2]
        # The number of patches differs at every call, and the faster `linear` plans anew for each shape.
        self.layers = nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(inplace=True), nn.Linear(hidden, 1))

    def adapt(self, observations: Tensor) -> None:
        self.background.copy_(observations.median(0).values)

    def foreground(self, images: Tensor) -> Tensor:
        """(n, h, w, C) -> (n, h, w) bool."""
        far = torch.maximum(images, self.background) - torch.minimum(images, self.background) >= FOREGROUND
        mask = far[..., 0].clone()
        for channel in range(1, far.shape[-1]):  # far faster than `any` over a short last axis
            mask |= far[..., channel]
        return mask

    def attend(self, images: Tensor) -> "Attention":
        """(n, h, w, C) -> the softmax over each frame's foreground."""
        places = self.foreground(images).nonzero()
        frame, row, column = places.unbind(1)
        edge, channels = PATCH // 2, images.shape[3]
        padded = F.pad(images, (0, 0, edge, edge, edge, edge)).flatten(2)
        patches = padded.unfold(1, PATCH, 1).unfold(2, PATCH * channels, channels)[frame, row, column]
        scores = self.layers(patches.flatten(1).float().sub_(128).div_(64))[:, 0]
        peaks = scores.new_zeros(len(images)).scatter_reduce(0, frame, scores.detach(), "amax", include_self=False)
        weights = (scores - peaks[frame]).exp()
        totals = scores.new_zeros(len(images)).index_add(0, frame, weights)
        return Attention(places, weights / totals.index_select(0, frame), images.shape[:3])

    def embed(self, keypoints: Tensor) -> Tensor:
        phases = keypoints @ self.frequencies
        return torch.cat([phases.cos(), phases.sin()], 1) / math.sqrt(phases.shape[1])

    def points(self, inputs: Tensor) -> Tensor:
        return self.embed(self.attend(inputs).keypoints())


def _frequencies(count: int) -> Tensor:
    """(2, count): perpendicular pairs of waves, so that a small move counts alike in every direction."""
    index = torch.arange(count)
    longest, shortest = WAVELENGTHS
    wavelength = longest * (shortest / longest) ** (index // 2 / max((count - 1) // 2, 1))
    angle = index % 2 * math.pi / 2 + index // 2 * math.pi / 5
    return torch.stack([angle.cos(), angle.sin()]) * 2 * math.pi / wavelength
