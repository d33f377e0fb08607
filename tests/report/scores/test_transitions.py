import numpy as np
import pytest

from report.scores.summary import Scaler, fingerprint
from report.scores.transitions import SplitScorer, routing
from train.transition.routes import RouteTask


@pytest.fixture(scope="module")
def scored():
    task = RouteTask(32)
    split = task.splits["test"]
    return SplitScorer(task.benchmark, "test", {"real": split.real, **split.saved}), split


def test_the_references_score_perfectly_and_a_second_draw_scores_the_floor(scored):
    scorer, split = scored
    same = scorer.sampling(split.real, split.second).overall
    assert (same.sw1, same.sw1_action, same.coverage, same.precision, same.spread_ratio) == (0, 0, 1, 1, 1)
    assert same.residual < 1e-6
    assert scorer.fit(split.second).overall.sw1 == same.floor < same.shuffled


def test_an_error_in_one_context_shows_in_its_own_rows_of_the_table(scored):
    scorer, split = scored
    x = split.real.copy()
    x[split.saved["group"] == 37, 4:] += [0.3, 0.4]  # the extrapolation scene, class 1
    found = scorer.sampling(x, split.second)
    residuals = [part.residual for part in (found.overall, *found.classes, *found.kinds.values(), found.contexts[37])]
    assert residuals == pytest.approx([0.5 / 40, 0, 0.5 / 20, 0, 0.5 / 10, 0.5], abs=1e-6)
    assert list(found.kinds) == ["interpolation", "extrapolation"]
    assert [group for group, context in enumerate(found.contexts) if context.sw1 > 0] == [37]
    assert found.overall.sw1_state == found.overall.sw1_action == 0 < found.overall.sw1_next


def test_prediction_errors_are_physical_lengths(scored):
    scorer, split = scored
    real = split.real
    arrays = {"prediction": real + np.array([0, 0, 0, 0, 3, 4]), "reconstruction": real + np.array([1, 0, 0, 2, 9, 9])}
    found = scorer.prediction(arrays | {"control": real[:, :2]}).overall
    assert (found.next_error, found.next_error_p95, found.state_error, found.action_error) == pytest.approx(
        (5, 5, 1, 2)
    )
    assert found.control_error == found.nothing_moves == pytest.approx(np.linalg.norm(real[:, 2:4], axis=1).mean())
    assert found.analytic_error < 1e-6
    assert scorer.prediction(arrays).overall.control_error is None


def test_upper_share_reads_the_middle_tick(scored):
    scorer, split = scored
    x = split.real.copy()
    x[:, 1] = np.where((split.saved["tick"] == 31) & (split.saved["c"] == 1), 1, -1)
    assert scorer.upper_share(x) == (0, 1)


def test_routing():
    found = routing(np.array([7, 3, 7, 3]))
    assert (found.used, found.effective, found.counts) == (2, pytest.approx(2), {3: 2, 7: 2})


def test_a_constant_column_keeps_its_units():
    assert Scaler.fit(np.array([[0.1, 0], [0.1, 4]])).std == (1, 2)


def test_the_fingerprint_ignores_rounding_but_not_a_change():
    scaler, rows = Scaler(mean=[0], std=[1]), np.zeros((3, 1))
    assert fingerprint(scaler, [rows]) == fingerprint(scaler, [rows - 1e-12]) != fingerprint(scaler, [rows + 1e-4])
    assert fingerprint(scaler, [rows]) != fingerprint(Scaler(mean=[0], std=[2]), [rows])
