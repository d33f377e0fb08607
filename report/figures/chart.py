"""The look that every figure shares, as pieces of Plotly's JSON."""

from collections.abc import Sequence

from report.expressions import Expression, Json, named, pick
from report.theme import FONT, colour

ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "%": "&#37;", "$": "&#36;"})


def literal(text: str) -> str:
    """Users' text, for a label or a hover: Plotly reads tags, %{…} and $…$ in them."""
    return text.translate(ENTITIES)


def by_screen(wide: Json, narrow: Json, paper: Json) -> Expression:
    return pick(named("screen"), {"wide": wide, "narrow": narrow, "paper": paper})


def axis(title: Json = "") -> dict[str, Json]:
    return {
        "title": {"text": title, "standoff": 8, "font": {"size": 12, "color": colour("muted")}},
        "tickfont": {"size": 11, "color": colour("muted")},
        "gridcolor": colour("grid"),
        "linecolor": colour("line"),
        "zeroline": False,
        "automargin": True,
    }


def layout(height: Json = 320) -> dict[str, Json]:
    """Add axes to it with `|`."""
    return {
        "height": height,
        "margin": {"l": 8, "r": 12, "t": 12, "b": 8},
        "font": {"family": FONT, "size": 12, "color": colour("ink")},
        "paper_bgcolor": colour("surface"),
        "plot_bgcolor": colour("surface"),
        "legend": {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"},
        "hovermode": "closest",
        "hoverlabel": {
            "bgcolor": colour("surface"),
            "bordercolor": colour("grey"),
            "font": {"family": FONT, "size": 12, "color": colour("ink")},
            "align": "left",
            "namelength": -1,
        },
        "modebar": {"bgcolor": colour("surface"), "color": colour("grey"), "activecolor": colour("ink")},
        "dragmode": by_screen("zoom", False, False),  # on a phone a drag must scroll the page
    }


def chart(traces: Json | Sequence[Json], x: dict[str, Json], y: dict[str, Json], height: Json = 320) -> dict[str, Json]:
    """A plot with one pair of axes."""
    return {"data": traces, "layout": layout(height) | {"xaxis": x, "yaxis": y}}


def line(name: Json, x: Json, y: Json, ink: str, dash: str = "solid") -> dict[str, Json]:
    mode = "markers" if isinstance(x, list) and len(x) == 1 and x != [None] else "lines"  # one point makes no line
    return {"name": name, "x": x, "y": y, "mode": mode, "line": {"color": colour(ink), "width": 2, "dash": dash}}


def key(name: str, ink: str, symbol: str = "", size: int = 8) -> dict[str, Json]:
    """A legend entry for marks that are not a trace: a symbol, or without one a line."""
    if not symbol:
        return line(name, [None], [None], ink) | {"showlegend": True}
    marker = {"color": colour(ink), "symbol": symbol, "size": size}
    return {"name": name, "x": [None], "y": [None], "mode": "markers", "marker": marker, "showlegend": True}
