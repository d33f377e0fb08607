import numpy as np
import pytest
import torch

from models.mlp import MLP
from train.transition.audit import audit_model
from train.transition.config import TransitionConfig
from train.transition.networks import build_model
from train.transition.responses import truth


@pytest.fixture
def model(routes):
    return build_model(TransitionConfig(centres=16), routes.layout, routes.benchmark.scaler)


def test_a_model_that_ignores_the_action_and_one_that_adds_it(routes, model):
    model.control = MLP(10, 2)
    with torch.no_grad():
        model.encoder.trunk.layers[0].weight[:, 2:4] = 0
        model.control.layers[0].weight[:, 2:4] = torch.diag(model.std[2:4] / model.std[4:])
    found = audit_model(model, routes.benchmark, routes.splits).splits["test"]
    assert (found.rows, found.switched, found.saturated) == (320, 0, 0)
    assert (found.encoder.error_median, found.encoder.relative_error_median) == pytest.approx((2**0.5, 1))
    assert found.control.error_p95 < 1e-6


def test_saturated_offsets_are_counted_by_coordinate(routes, model):
    with torch.no_grad():
        model.encoder.offset.bias[:8] = torch.tensor([-9.0, 9.0]).repeat(4)
        model.encoder.offset.bias[8:] = 5  # 2.79 sigma
    assert audit_model(model, routes.benchmark, routes.splits).splits["test"].saturated == 0.25


def test_the_pendulums_response_follows_its_equations(routes):
    pendulum = {"task": "Pendulum-v1", "displacement": False, "state_names": ("cos", "sin", "speed"), "action_size": 1}
    name, response = truth(routes.benchmark.model_copy(update=pendulum))
    # At rest and upright, torque adds 3 dt to the speed and 3 dt² to the angle. At the speed limit it adds nothing.
    found = response(np.array([[1.0, 0, 0, 0], [0, 1, 8, 1]]))
    assert name == "simulator"
    assert found[..., 0] == pytest.approx(np.array([[0, 0.0075, 0.15], [0, 0, 0]]), abs=1e-6)
    assert truth(routes.benchmark.model_copy(update=pendulum | {"task": "data"})) is None
