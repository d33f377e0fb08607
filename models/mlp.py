"""Plain networks whose matrix products take the fastest route on each device."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

LEAK = 0.2
_ONEDNN = torch.backends.mkldnn.is_available()


def _product(x: Tensor, weight: Tensor, bias: Tensor | None = None, leaky: bool = False) -> Tensor:
    """`x @ weight.T + bias`, outside autograd. On a CPU oneDNN is up to twice as fast as torch's default BLAS."""
    if _ONEDNN and x.is_cpu and x.dtype == torch.float32 and min(*weight.shape, x.shape[0]) >= 8:
        after = ("leaky_relu", [LEAK]) if leaky else ("none", [])
        return torch.ops.mkldnn._linear_pointwise.default(x, weight, bias, *after, "")
    return F.leaky_relu_(F.linear(x, weight, bias), LEAK) if leaky else F.linear(x, weight, bias)


def _weight_gradient(delta: Tensor, x: Tensor) -> Tensor:
    """`delta.T @ x`. The first operand gets copied, so the narrower one goes first."""
    if x.shape[1] < delta.shape[1]:
        return _product(x.T, delta.T).T.contiguous()
    return _product(delta.T, x.T)


def _gated(x: Tensor, activation: Tensor) -> Tensor:
    """`x` times the slope of the LeakyReLU that gave `activation`."""
    return torch.ops.aten.leaky_relu_backward.default(x, activation, LEAK, True)


def _layer_inputs(x: Tensor, weights: Sequence[Tensor], biases: Sequence[Tensor | None]) -> list[Tensor]:
    inputs = [x]
    for weight, bias in zip(weights[:-1], biases[:-1], strict=True):
        inputs.append(_product(inputs[-1], weight, bias, leaky=True))
    return inputs


class _Layers(torch.autograd.Function):
    """Linear layers with LeakyReLU between them, as one node of the graph. `parameters` is weight, bias, weight, ..."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, *parameters: Tensor) -> Tensor:
        weights, biases = parameters[::2], parameters[1::2]
        inputs = _layer_inputs(x, weights, biases)
        ctx.save_for_backward(*weights, *inputs)
        return _product(inputs[-1], weights[-1], biases[-1])

    @staticmethod
    def backward(ctx: Any, delta: Tensor) -> tuple[Tensor | None, ...]:
        saved, (wants_x, *wants) = ctx.saved_tensors, ctx.needs_input_grad
        depth = len(saved) // 2
        gradients: list[Tensor | None] = [None] * len(wants)
        for layer in reversed(range(depth)):
            weight, x = saved[layer], saved[depth + layer]
            if wants[2 * layer]:
                gradients[2 * layer] = _weight_gradient(delta, x)
            if wants[2 * layer + 1]:
                gradients[2 * layer + 1] = delta.sum(0)
            if layer:
                delta = _gated(_product(delta, weight.T), x)
        return _product(delta, weight.T) if wants_x else None, *gradients


def linear(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """`F.linear` for x (n, in), differentiable once."""
    return _Layers.apply(x, weight, bias)


class Linear(nn.Linear):
    def forward(self, x: Tensor) -> Tensor:
        return linear(x, self.weight, self.bias)


class _ScoreAndSlope(torch.autograd.Function):
    """A scalar network's output and its input gradient, both differentiable in the parameters.

    The network is piecewise linear. With `delta` the gradient of the score at a layer's output, that layer's weight
    gradient is `delta.T @ (d_score * input + tangent)`, where `tangent` is `d_slope` pushed forward through the same
    gates. So a loss with a gradient penalty costs four products a layer and no double backward pass.
    """

    @staticmethod
    def forward(ctx: Any, x: Tensor, *parameters: Tensor) -> tuple[Tensor, Tensor]:
        weights, biases = parameters[::2], parameters[1::2]
        inputs = _layer_inputs(x, weights, biases)
        score = _product(inputs[-1], weights[-1], biases[-1])

        deltas, slope = [torch.ones_like(score)], weights[-1].expand(len(x), -1)
        for weight, activation in zip(weights[-2::-1], inputs[:0:-1], strict=True):
            deltas.insert(0, _gated(slope, activation))
            slope = _product(deltas[0], weight.T)
        ctx.layers = list(zip(weights, inputs, deltas, strict=True))
        return score, slope

    @staticmethod
    def backward(ctx: Any, d_score: Tensor, d_slope: Tensor) -> tuple[Tensor | None, ...]:
        gradients, tangent = [], d_slope.contiguous()
        for index, (_, x, delta) in enumerate(ctx.layers):
            if index:
                tangent = _gated(_product(tangent, ctx.layers[index - 1][0]), x)
            gradients += [_weight_gradient(delta, torch.addcmul(tangent, d_score, x)), (d_score.T @ delta)[0]]
        return None, *gradients


class MLP(nn.Module):
    """Linear layers of the given widths, with LeakyReLU between them or, if `smooth`, SiLU."""

    def __init__(self, *widths: int, smooth: bool = False) -> None:
        super().__init__()
        self.widths, self.smooth = widths, smooth
        self.layers = nn.ModuleList(Linear(a, b) for a, b in pairwise(widths))

    def _flat(self) -> list[Any]:
        """`parameters()`, without its slow walk of the modules."""
        return [part for layer in self.layers for part in (layer.weight, layer.bias)]

    def forward(self, x: Tensor) -> Tensor:
        if not self.smooth:
            return _Layers.apply(x, *self._flat())
        *hidden, last = self.layers
        for layer in hidden:
            x = F.silu(layer(x))
        return last(x)

    def score_and_slope(self, x: Tensor) -> tuple[Tensor, Tensor]:
        """For one output: the scores (n, 1) and their gradients in x (n, in). No gradient flows back to x."""
        assert not self.smooth, "the closed form needs a piecewise linear network"
        return _ScoreAndSlope.apply(x, *self._flat())
