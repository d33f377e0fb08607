"""Observations as small PNG files."""

import io

import numpy as np
from PIL import Image

FLATTEST = 4  # width over height: a vector's one row is repeated until it can be seen


def png(frame: np.ndarray, side: int = 1) -> bytes:
    """frame (h, w, 3) bytes, its pixels repeated until it is `side` wide, so that no renderer blurs them."""
    height, width, _ = frame.shape
    scale = max(side // width, 1)
    tall = scale * max(height, -(-width // FLATTEST))
    picture, out = Image.fromarray(frame).resize((scale * width, tall), Image.Resampling.NEAREST), io.BytesIO()
    picture.quantize(min(len(picture.getcolors(64) or range(64)), 64)).save(out, "png", optimize=True)
    return out.getvalue()
