"""Tell pictures from other observations, and shrink them to the size that the encoders work at."""

import math

import numpy as np

MIN_SIDE = 32  # anything smaller is a grid of symbols
MAX_SIDE = 112
MAX_CHANNELS = 16


def is_image(shape: tuple[int, ...], dtype: np.dtype | str) -> bool:
    """Whether this is a byte picture: (H, W), (H, W, C) or (C, H, W)."""
    if np.dtype(dtype) != np.uint8 or len(shape) not in (2, 3):
        return False
    height, width, channels = _channels_last(np.broadcast_to(0, shape)).shape
    return min(height, width) >= MIN_SIDE and channels <= MAX_CHANNELS


def compact(observation: np.ndarray) -> np.ndarray:
    """What an encoder is given: a picture as (h, w, C) block means, at most 112 a side; anything else as it is."""
    if not is_image(observation.shape, observation.dtype):
        return observation
    image = _channels_last(observation)
    block = math.ceil(max(image.shape[:2]) / MAX_SIDE)
    height, width = image.shape[0] // block, image.shape[1] // block
    rows = image[: height * block, : width * block].reshape(height, block, -1).sum(1, dtype=np.uint32)
    # Summing shifted copies of whole rows, then picking, is several times faster than a sum over a short inner axis.
    channels = image.shape[2]
    length = rows.shape[1] - (block - 1) * channels
    sums = np.zeros_like(rows)
    for shift in range(0, block * channels, channels):
        sums[:, :length] += rows[:, shift : shift + length]
    means = (sums // block**2).astype(np.uint8)
    return means.reshape(height, -1, channels).take(np.arange(0, width * block, block), axis=1)


def _channels_last(image: np.ndarray) -> np.ndarray:
    if image.ndim == 2:
        return image[..., None]
    return np.moveaxis(image, 0, -1) if image.shape[0] < image.shape[2] else image
