import pickle
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import assets
import latent_loops
from latent_loops import LoopDetector, Rule

PLACES = np.eye(12, dtype=np.float32)


def walk(detector, places):
    detector.reset()
    return [detector.step(PLACES[place]) for place in places]


def test_the_third_visit_is_a_loop_with_its_period(make_detector):
    readings = walk(make_detector(), [0, 1, 2, 0, 1, 2, 0])
    assert [r.looping for r in readings] == [False] * 6 + [True]
    assert [r.visits for r in readings] == [1, 1, 1, 2, 2, 2, 3]
    assert [r.period for r in readings] == [0, 0, 0, 3, 3, 3, 3]
    assert (readings[0].distance, readings[-1].distance) == (np.inf, 0)


def test_visits_are_forgotten_past_the_horizon_and_on_reset(make_detector):
    detector = make_detector(horizon=5)
    assert walk(detector, [0, 1, 0, 2, 0])[-1].looping
    assert not walk(detector, [0, 1, 0, 2, 3, 0])[-1].looping
    assert walk(detector, [0])[0].visits == 1


def test_the_window_rule_ignores_a_crossing_and_finds_a_cycle(make_detector):
    crossing = [1, 0, 2, 3, 0, 4, 5, 0]
    assert walk(make_detector(), crossing)[-1].looping
    assert not any(r.looping for r in walk(make_detector(window=2), crossing))
    assert [r.looping for r in walk(make_detector(window=2), [0, 1, 2] * 3)].index(True) == 7


@given(st.lists(st.integers(0, 4), min_size=1, max_size=40), st.integers(2, 4), st.integers(4, 9), st.integers(1, 4))
def test_scoring_a_whole_episode_agrees_with_stepping(make_detector, places, visits, horizon, window):
    detector = make_detector(visits=visits, horizon=horizon, window=window)
    points = detector.encoder(torch.from_numpy(PLACES[places])).detach().numpy()
    whole = detector.rule.deciding(detector.rule.distances(points))
    readings = walk(detector, places)
    np.testing.assert_allclose([r.distance for r in readings], whole, atol=1e-5)
    assert [r.looping for r in readings] == list(whole < detector.rule.threshold)


def test_memory_does_not_grow_with_the_episode(make_detector):
    detector = make_detector()
    before = len(pickle.dumps(detector))
    walk(detector, np.arange(2000) % 12)
    assert len(pickle.dumps(detector)) == before


def test_a_saved_detector_loads_either_rule_and_leaves_the_random_state_alone(make_detector, tmp_path):
    detector = make_detector()
    torch.save(detector.contents(replace(detector.rule, window=3)), tmp_path / "detector.pt")
    state = torch.get_rng_state()
    assert walk(LoopDetector.load(tmp_path), [0, 1] * 4) == walk(detector, [0, 1] * 4)
    assert LoopDetector.load(str(tmp_path / "detector.pt"), rule="window").rule.window == 3
    assert torch.equal(state, torch.get_rng_state())


@pytest.mark.parametrize(
    ("content", "message"),
    [({"format": 2, "rules": {}}, "newer"), ({"weights": 1}, "not a loop detector"), (Rule(1), "plain weights")],
)
def test_other_files_are_refused(tmp_path, content, message):
    torch.save(content, tmp_path / "detector.pt")
    with pytest.raises(ValueError, match=message):
        LoopDetector.load(tmp_path)


def test_an_observation_of_another_shape_is_refused(make_detector):
    with pytest.raises(ValueError, match=r"\(12,\), not \(3,\)"):
        make_detector().step(np.zeros(3))


@pytest.mark.slow
def test_the_package_and_one_file_are_all_that_an_agent_needs(tmp_path):
    shutil.copytree(latent_loops.__path__[0], tmp_path / "latent_loops")
    shutil.copy(assets.RUNS / "detector_seaquest" / "detector.pt", tmp_path)
    code = (
        "import sys; sys.modules.update(models=None, train=None, report=None, assets=None)\n"
        "import numpy, latent_loops\n"
        "detector = latent_loops.LoopDetector.load('detector.pt')\n"
        "print([detector.step(numpy.zeros((10, 10, 10), bool)).looping for _ in range(3)])"
    )
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.strip() == "[False, False, True]", done.stderr
