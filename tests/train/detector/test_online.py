from dataclasses import replace

import numpy as np
import pytest

from train.detector.data import Data, HeldOut
from train.detector.episodes import END, Episodes
from train.detector.online import probe_error, rivals


def test_the_probe_is_exact_for_the_position_and_at_chance_for_noise(data):
    assert probe_error(lambda episodes: episodes.truth[:, :2], data) == 0
    assert probe_error(lambda episodes: np.random.default_rng(len(episodes)).random((len(episodes), 2)), data) > 2


@pytest.mark.parametrize(("pixel", "brightness"), [([200, 0, 0], 59.8), ([0, 200, 0], 117.4), ([10, 20, 30, 60], 30)])
def test_pixel_distance_compares_brightness(tiny, pixel, brightness):
    frames = np.full((5, 32, 32, len(pixel)), pixel, np.uint8)
    episodes = Episodes(frames, np.array([0, 1, 0, 1, END]), np.zeros(5), np.zeros((5, 0)))
    held = HeldOut(episodes)
    data = Data("frames", frames.shape[1:], range(2), 0, None, episodes, replace(held, good=episodes), held)
    view, _ = rivals(tiny, data, None)["raw"]
    assert view(episodes) == pytest.approx(np.full((5, 32, 32), brightness))
