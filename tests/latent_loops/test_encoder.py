import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from latent_loops.encoder import Architecture, mlp_inputs
from latent_loops.frames import compact, is_image


def adapted(kind, sample):
    entry, _, symbolic = mlp_inputs(sample)
    encoder = Architecture(kind, tuple(sample.shape[1:]), 16, 8, len(entry), symbolic).build()
    encoder.adapt(sample)
    return encoder


@pytest.mark.parametrize(
    ("kind", "shape", "high", "dtype"),
    [
        ("mlp", (5,), 1000, np.float64),
        ("mlp", (), 50, np.int64),
        ("mlp", (4, 4, 3), 11, np.uint8),
        ("mlp", (4, 4, 2), 2, bool),
        ("cnn", (33, 45, 3), 256, np.uint8),
        ("keypoint", (33, 45, 1), 256, np.uint8),
    ],
)
def test_one_at_a_time_gives_the_batch_s_points_on_the_sphere(kind, shape, high, dtype):
    sample = np.random.default_rng(0).integers(high, size=(20, *shape)).astype(dtype)
    encoder = adapted(kind, torch.from_numpy(sample))
    points = encoder(torch.from_numpy(sample)).detach().numpy()
    single = [encoder.one_at_a_time()(np.asarray(observation)) for observation in sample]
    np.testing.assert_allclose(single, points, atol=1e-4)
    np.testing.assert_allclose(np.linalg.norm(points, axis=1), 1, atol=1e-5)


def test_symbols_become_flags_for_all_but_the_usual_value():
    entry, value, symbolic = mlp_inputs(torch.tensor([[1, 7], [1, 7], [6, 7], [10, 7]]))
    assert (entry.tolist(), value.tolist(), symbolic) == ([0, 0], [6, 10], True)


def test_the_keypoint_is_the_lone_sprite_and_an_empty_frame_is_harmless():
    frames = torch.full((5, 40, 50, 3), 90, dtype=torch.uint8)
    frames[0, 0, 49, 2], frames[2, 31, 7, 0] = 200, 0
    keypoints = adapted("keypoint", frames).attend(frames[:3]).keypoints()
    assert keypoints.tolist() == [[0, 49], [0, 0], [31, 7]]


@given(st.integers(32, 350), st.integers(32, 350), st.sampled_from([1, 3, 4]))
def test_a_picture_shrinks_to_its_block_means_whichever_axis_holds_the_channels(height, width, channels):
    image = np.random.default_rng(0).integers(256, size=(height, width, channels), dtype=np.uint8)
    block = -(-max(height, width) // 112)
    h, w = height // block, width // block
    means = image[: h * block, : w * block].reshape(h, block, w, block, channels).sum((1, 3)) // block**2
    np.testing.assert_array_equal(compact(image), means)
    np.testing.assert_array_equal(compact(np.moveaxis(image, 2, 0)), means)


def test_grids_and_float_arrays_are_not_pictures():
    assert is_image((84, 84), "uint8")
    assert not is_image((16, 16, 3), "uint8")
    assert not is_image((84, 84, 3), "float32")
