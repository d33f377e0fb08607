import pytest
import torch
from torch.nn import functional as F

from models.mlp import MLP


def plain(network, x):
    for layer in network.layers[:-1]:
        x = F.leaky_relu(F.linear(x, layer.weight, layer.bias), 0.2)
    return F.linear(x, network.layers[-1].weight, network.layers[-1].bias)


@pytest.fixture(params=[torch.float32, torch.float64])
def case(request):
    torch.manual_seed(0)
    return MLP(9, 32, 16, 24, 1).to(request.param), torch.randn(20, 9, dtype=request.param, requires_grad=True)


def test_outputs_and_gradients_equal_torchs_own(case):
    network, x = case
    ours, theirs = network(x), plain(network, x)
    torch.testing.assert_close(ours, theirs)
    inputs = [x, *network.parameters()]
    torch.testing.assert_close(*(torch.autograd.grad(y.sin().sum(), inputs) for y in (ours, theirs)))


def test_the_closed_form_slope_equals_a_double_backward_pass(case):
    network, x = case
    score = plain(network, x)
    expected = score, torch.autograd.grad(score.sum(), x, create_graph=True)[0]
    found = network.score_and_slope(x)
    torch.testing.assert_close(found, expected)
    losses = (score.sin().sum() + (50 * slope).cos().sum() for score, slope in (found, expected))
    torch.testing.assert_close(*(torch.autograd.grad(loss, list(network.parameters())) for loss in losses))


def test_a_smooth_network_has_no_kinks():
    torch.manual_seed(0)
    x = torch.linspace(-3, 3, 601)[:, None]
    with torch.no_grad():
        bends = [MLP(1, 8, 1, smooth=smooth)(x).diff(2, 0).abs().max() for smooth in (True, False)]
    assert bends[0] < 1e-4 < bends[1]
