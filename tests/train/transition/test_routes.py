import numpy as np
import pytest

from train.transition.routes import SCENES, VALIDATION, transitions


def draw(c, tick, n=20_000):
    geom = np.tile([0.2, -0.12, 0.32], (n, 1))
    return transitions(geom, np.full(n, c), np.full(n, tick), np.random.default_rng(0))


def test_routes_run_from_the_start_to_the_goal():
    assert np.allclose(draw(0, 0)[:, :2], [-1, 0.2])
    assert np.allclose(draw(1, 62)[:, 4:], [1, 0])


@pytest.mark.parametrize(("c", "share"), [(0, 0.8), (1, 0.3)])
def test_the_class_sets_the_side_and_the_obstacle_the_clearance(c, share):
    x = draw(c, 31)
    height = x[:, 1] - (0.2 * 32 / 63 - 0.12)
    assert (height > 0).mean() == pytest.approx(share, abs=0.01)
    assert (np.abs(height).min(), np.abs(height).max()) == pytest.approx((0.56, 0.68), abs=0.003)
    assert np.allclose(x[:, :2] + x[:, 2:4], x[:, 4:], atol=1e-6)


def test_training_draws_use_every_training_context_and_no_other(routes):
    real, context = routes.draw(20_000, np.random.default_rng(0))
    assert len(np.unique(context, axis=0)) == 4 * 2 * 63
    assert np.allclose(np.unique(context[:, :3], axis=0), [scene.geom for scene in SCENES["train"]])
    assert np.linalg.norm(real[:, 2:4], axis=1).mean() == pytest.approx(0.04, abs=0.003)


def test_groups_are_numbered_by_scene_class_and_tick(routes):
    saved = routes.splits["test"].saved
    scene = np.abs(saved["geom"][:, None] - [scene.geom for scene in SCENES["test"]]).sum(2).argmin(1)
    moment = np.searchsorted([0, 16, 31, 46, 62], saved["tick"])
    assert np.array_equal(saved["group"], 10 * scene + 5 * saved["c"] + moment)
    assert np.bincount(saved["group"]).tolist() == [8] * 40


def test_validation_scenes_are_their_own():
    assert not {scene.geom for scene in VALIDATION} & {scene.geom for split in SCENES.values() for scene in split}
