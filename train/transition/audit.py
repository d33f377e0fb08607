"""The action audit: how a frozen model's predicted next state responds when the action moves."""

import copy

import numpy as np
import torch

from models.transition import TransitionModel
from report.scores.summary import Audit, Benchmark, Response, SplitAudit
from train.transition.responses import STEP, central_difference, probes, truth
from train.transition.task import Split

ROWS = 1280  # a split's, shared equally among its contexts: 32 each on the route task
SATURATED = 2.9 / 3


@torch.no_grad()
def audit_model(model: TransitionModel, benchmark: Benchmark, splits: dict[str, Split]) -> Audit:
    exact = copy.deepcopy(model).cpu().double()  # in float32, rounding would be a visible part of the differences
    name, response = truth(benchmark) or (None, None)
    audits = {}
    for key, split in splits.items():
        groups = [np.flatnonzero(split.saved["group"] == group) for group in np.unique(split.saved["group"])]
        rows = np.concatenate([group[: ROWS // len(groups)] for group in groups])
        given = split.real[rows, : model.layout.given].astype(np.float64)
        audits[key] = _audit(exact, given, split.context[rows], response(given) if response else None)
    return Audit(step=STEP, truth=name, splits=audits)


def _audit(model: TransitionModel, given: np.ndarray, context: np.ndarray, true: np.ndarray | None) -> SplitAudit:
    assert model.encoder is not None
    layout, centres = model.layout, model.prior.centres()
    moved = probes(given, layout.state)
    # The rows themselves come first, then their probes.
    rows = torch.from_numpy(np.vstack([given, moved.reshape(-1, layout.given)]))
    contexts = model.observe(torch.from_numpy(context).double().repeat(1 + 2 * layout.action, 1))
    rows = model.standardise(rows, contexts)
    code = model.encode(rows, contexts, centres)
    ids = code.ids.view(-1, len(given))

    def response(next_state: torch.Tensor) -> Response:
        physical = model.physical(next_state, contexts)[len(given) :].numpy()
        return _compare(central_difference(physical.reshape(*moved.shape[:3], layout.state)), true)

    return SplitAudit(
        rows=len(given),
        true_size_median=None if true is None else np.median(_size(true)),
        encoder=response(model.generators(code.z, contexts)[:, layout.given :]),
        control=None if model.control is None else response(model.supervised(rows, contexts)),
        switched=(ids[1:] != ids[0]).double().mean().item(),
        saturated=(code.offset[: len(given)].abs() > SATURATED * model.encoder.bound).double().mean().item(),
    )


def _size(responses: np.ndarray) -> np.ndarray:
    return np.linalg.norm(responses, axis=(1, 2))


def _compare(found: np.ndarray, true: np.ndarray | None) -> Response:
    size = np.median(_size(found))
    if true is None:
        return Response(size_median=size)
    errors = _size(found - true)
    return Response(
        size_median=size,
        error_median=np.median(errors),
        error_mean=errors.mean(),
        error_p95=np.quantile(errors, 0.95),
        relative_error_median=np.median(errors / np.maximum(_size(true), 1e-12)),
    )
