import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from report.scores import detector_online as online
from report.scores.detector import THRESHOLDS, Pairs, best_threshold, proxy, sweep
from report.scores.search_summary import spearman


def test_the_figures_of_a_worked_example():
    pairs = Pairs(noop=np.array([0.1, 0.1, 0.2, 0.5]), random=np.array([0.3, 0.4, 0.9, 1.4]))
    figures = proxy(pairs, 0.5, inverse_accuracy=0.8, forward_mse=0.1)
    assert (figures.precision, figures.recall, figures.margin_satisfaction) == (0.6, 0.75, 0.5)
    assert figures.f1 == pytest.approx(2 / 3)
    assert figures.composite == pytest.approx(0.35 * 2 / 3 + 0.09 + 0.075 + 0.1 + 0.08 + 0.05)
    assert (figures.band, figures.collapsed) == ("good", False)
    assert best_threshold(pairs) == 0.21


def test_a_constant_encoder_is_collapsed_though_its_band_is_moderate():
    figures = proxy(Pairs(np.zeros(9), np.zeros(9)), 0.01, 0.25, 0)
    assert (figures.band, figures.collapsed) == ("moderate", True)


def test_the_sweep_is_defined_where_nothing_is_detected():
    assert (THRESHOLDS[0], THRESHOLDS[-1]) == (0.01, 1.0)
    assert not sweep(Pairs(np.full(3, 1.5), np.full(3, 1.5))).precision.any()


@given(st.lists(st.sampled_from([0, 0.1, 0.2, 0.7, np.inf]), min_size=1, max_size=60), st.integers(0, 999))
def test_a_threshold_is_the_largest_within_its_budget(distances, budget):
    distances = np.array(distances)
    threshold = online.threshold_for_budget(distances, budget)
    assert 1000 * (distances < threshold).sum() <= budget * len(distances) < 1000 * (distances <= threshold).sum()


def test_an_alarm_before_the_onset_catches_nothing():
    alarms = [np.array([0, 1, 1, 0, 0], bool), np.array([1, 0, 0, 0, 1], bool)]
    delay = online.delays(alarms, np.array([2, 1]))
    assert delay.tolist() == [np.inf, 3]
    assert (online.caught(delay).value, online.median_delay(delay).value) == (0.5, 3)
    assert online.median_delay(delay[:1]) is None


def test_intervals_widen_for_clustered_alarms_and_stay_open_at_zero():
    quiet = np.zeros(100, bool)
    clustered = online.alarm_rate([np.arange(100) < 20] + [quiet] * 19)
    spread = online.alarm_rate([np.arange(100) < 1] * 20)
    assert clustered.value == spread.value == 10
    assert clustered.high > 1.5 * spread.high
    assert online.alarm_rate([quiet] * 20).high == pytest.approx(1.92, abs=0.01)


@pytest.mark.parametrize(("count", "total"), [(0, 7), (3, 7), (7, 7), (397, 400), (1, 20_000)])
def test_a_share_s_interval_agrees_with_scipy(count, total):
    share = online.share(count, total)
    expected = stats.binomtest(count, total).proportion_ci(method="wilson")
    assert (share.low, share.high) == pytest.approx(expected)
    assert 0 <= share.low <= share.value <= share.high <= 1


def test_rank_correlation_agrees_with_scipy_on_ties():
    a, noise = np.random.default_rng(0).integers(5, size=(2, 30))
    assert spearman(a, a**3 + 20 * noise) == pytest.approx(stats.spearmanr(a, a**3 + 20 * noise).statistic)
