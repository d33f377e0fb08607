"""A part as bytes, as assets/script/parts.js reads them: gzip of JSON, a zero byte, then the `Packed` arrays.

The arrays are whole numbers of steps above their least value, stored as four planes, low bytes first.
The high planes are nearly empty, so each value costs about as many bits as its range has steps.
"""

import gzip
import json
import math

import numpy as np

from report.expressions import Expression, Json, Packed


def pack(part: Json, *, exact: bool) -> bytes:
    """`exact` ignores the arrays' steps, and keeps 31 bits of each range."""
    arrays: list[np.ndarray] = []
    text = json.dumps(_plain(part, arrays, exact), separators=(",", ":"), allow_nan=False)
    planes = np.concatenate([np.empty(0, "<u4"), *arrays]).view(np.uint8).reshape(-1, 4).T
    return gzip.compress(text.encode() + b"\0" + planes.tobytes(), compresslevel=1 if exact else 6, mtime=0)


def _plain(node: Json, arrays: list[np.ndarray], exact: bool) -> Json:
    match node:
        case float():
            return node if math.isfinite(node) else None
        case Expression():
            return {"$": node.operation, "of": _plain(node.of, arrays, exact)}
        case dict():
            return {key: _plain(value, arrays, exact) for key, value in node.items()}
        case list() | tuple():
            return [_plain(item, arrays, exact) for item in node]
        case Packed():
            counts, least, step = _quantise(node.values.astype(np.float64), 0 if exact else node.step)
            arrays.append(counts)
            return {"$": "packed", "of": [len(counts), least, step]}
        case np.ndarray() | np.generic():
            return _plain(node.tolist(), arrays, exact)
    return node


def _quantise(values: np.ndarray, step: float) -> tuple[np.ndarray, float, float]:
    """Counts, the least of them before the shift, and the step: values ≈ (counts + least) · step."""
    if not len(values):
        return np.empty(0, "<u4"), 0, 1
    fits = max(values.max() / 2**31 - values.min() / 2**31, np.abs(values).max() / 2**52, 1e-300)
    step = step if step >= fits else 2.0 ** math.ceil(math.log2(fits))  # a power of two keeps whole numbers whole
    steps = np.rint(values / step)
    return (steps - steps.min()).astype("<u4"), float(steps.min()), float(step)
