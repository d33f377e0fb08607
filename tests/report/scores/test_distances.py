import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import KDTree
from scipy.stats import wasserstein_distance

from report.scores import distances as d


@given(st.integers(1, 40), st.integers(1, 40), st.integers(1, 7), st.booleans())
def test_sw1_agrees_with_scipy(n, m, size, equal):
    rng = np.random.default_rng([n, m, size])
    a, b = rng.normal(size=(n, size)), rng.normal(1, 2, (n if equal else m, size))
    expected = np.mean([wasserstein_distance(a @ v, b @ v) for v in d.directions(size)])
    assert d.sw1(a, b) == pytest.approx(expected)


def test_sw1_of_a_shift_on_the_line_is_the_shift():
    a = np.random.default_rng(0).normal(size=(50, 1))
    assert d.sw1(a, a[::-1]) == 0
    assert d.sw1(a, a + 0.3) == pytest.approx(0.3)


def test_directions_are_unit_vectors():
    assert np.linalg.norm(d.directions(6), axis=1) == pytest.approx(np.ones(128))


def test_nearest_agrees_with_a_tree_across_chunks_and_far_from_the_origin():
    a, b = np.random.default_rng(0).normal(1e7, 1, (2, 1100, 3))
    assert d.nearest(a, b) == pytest.approx(KDTree(b).query(a)[0])
    assert d.nearest(a) == pytest.approx(KDTree(a).query(a, 2)[0][:, 1])


def test_a_dropped_mode_costs_coverage_and_strays_cost_precision():
    mode = np.arange(10.0)[:, None]
    both = np.vstack([mode, mode + 100])
    assert d.coverage_and_precision(mode, both) == (0.5, 1)
    assert d.coverage_and_precision(both, mode) == (1, 0.5)


def test_spread_ratio_and_residuals():
    real = np.random.default_rng(0).normal(size=(30, 4))
    assert d.spread_ratio(2 * real + 1, real) == pytest.approx(4)
    assert d.residuals(np.array([[1, 1, 1, 0, 5, 5], [0, 0, 1, 2, 1, 2]])).tolist() == [5, 0]


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_displacement_is_judged_at_the_arrays_precision(dtype):
    state, action = np.random.default_rng(0).normal(size=(2, 100, 2))
    parts = [part.astype(dtype) for part in (state, action, state + action)]
    assert d.is_displacement(*parts)
    parts[2][7, 1] += 100 * np.finfo(dtype).eps
    assert not d.is_displacement(*parts)
    assert not d.is_displacement(state, action[:, :1], state + action)


def test_float32_data_cast_up_keeps_its_own_precision():
    state, action = np.random.default_rng(0).normal(size=(2, 100, 2)).astype(np.float32)
    parts = [part.astype(np.float64) for part in (state, action, state + action)]
    assert d.is_displacement(*parts)
    parts[2][7, 1] = np.float32(parts[2][7, 1] + 1e-4)
    assert not d.is_displacement(*parts)


def test_whole_numbers_held_as_floats_are_exact():
    state, action = np.full((5, 1), 1e7), np.ones((5, 1))
    assert d.is_displacement(state, action, state + 1)
    assert not d.is_displacement(state, action, state + 2)
