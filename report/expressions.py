"""Values that depend on a page's controls.

A figure is Plotly's JSON with expressions in it. The page script evaluates them (assets/script/expressions.js),
so every decision is made here in Python and the script knows nothing of what it draws.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

Json = Any  # JSON, with arrays, `Packed` arrays and expressions allowed anywhere in it
Parts = Mapping[str, Callable[[], Json]]  # data by key, built only when a reader or an export asks for it
ALL = "all"
SQUARE = {"fillrule": "nonzero"}  # Plotly has no line caps for shapes; pages square the `dots` of one with this


@dataclass(frozen=True, eq=False)
class Expression:
    operation: str
    of: tuple[Json, ...]

    __iter__ = None  # indexing never runs out

    def __getitem__(self, key: Json) -> "Expression":
        return pick(key, self)


@dataclass(frozen=True, eq=False)
class Packed:
    """Finite values (n,) that the offline page may round to multiples of `step`. Zero stays zero."""

    values: np.ndarray
    step: float


def named(name: str) -> Expression:
    """A control's value, one of the figure's `values`, `theme` (light, dark) or `screen` (wide, narrow, paper)."""
    return Expression("named", (name,))


def pick(key: Json, options: Json) -> Expression:
    """`options[key]`, of a list or a dictionary. The other options are not evaluated."""
    return Expression("pick", (key, options))


def load(*key: Json) -> Expression:
    """The part whose key is these pieces, joined by slashes."""
    return Expression("load", key)


def rows(tables: Json, which: Json, limit: Json, skip: Json = 0) -> Expression:
    """Up to `limit` rows of `tables[which]`, or of each table if `which` is ALL. A table maps names to columns."""
    return Expression("rows", (tables, which, limit, skip))


def join(*lists: Json) -> Expression:
    return Expression("join", lists)


def text(*pieces: Json) -> Expression:
    return Expression("text", pieces)


def add(a: Json, b: Json) -> Expression:
    """Two columns, added row by row."""
    return Expression("add", (a, b))


def transpose(*columns: Json) -> Expression:
    return Expression("transpose", columns)


def span(*columns: Json, padding: float = 0) -> Expression:
    """The range of all their values, widened at each end by this share of it."""
    return Expression("span", (padding, *columns))


def dots(x: Json, y: Json) -> Expression:
    """A shape's path of round dots. One path is one DOM node, however many marks it holds."""
    return Expression("dots", (x, y))


def segments(x0: Json, y0: Json, x1: Json, y1: Json) -> Expression:
    """A shape's path of straight lines. Those of no length are left out."""
    return Expression("segments", (x0, y0, x1, y1))


def arrowheads(x0: Json, y0: Json, x1: Json, y1: Json, x_range: Json, y_range: Json) -> Expression:
    """A shape's path of heads for `segments`, undistorted where the two ranges are equally long on screen."""
    return Expression("arrowheads", (x0, y0, x1, y1, x_range, y_range))
