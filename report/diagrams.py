"""Architecture diagrams: built with `graphviz`, laid out by the Graphviz inside pygraphviz's wheel."""

import os
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

import graphviz

from report.theme import light

_LAYOUT = threading.Lock()  # Graphviz keeps global state, and the viewer answers in threads


def graph(direction: str = "LR") -> graphviz.Digraph:
    font = {"fontname": "Helvetica", "fontcolor": light("ink")}
    spacing = {"nodesep": "0.25", "ranksep": "0.4", "pad": "0.1"}
    return graphviz.Digraph(
        graph_attr={"rankdir": direction, "bgcolor": "transparent", "fontsize": "13", **font, **spacing},
        node_attr={"shape": "box", "style": "rounded,filled", "fontsize": "12", "margin": "0.16,0.08", **font},
        edge_attr={"color": light("muted"), "arrowsize": "0.6", "fontsize": "11", **font},
    )


def label(*lines: str) -> str:
    """Lines of plain text: Graphviz reads <…>, backslashes and entities."""
    return graphviz.nohtml("\\n".join(graphviz.escape(line).replace("&", "&amp;") for line in lines))


def box(diagram: graphviz.Digraph, name: str, *lines: str, ink: str = "") -> None:
    """A network, in blue, orange, green or purple; without an ink, data."""
    fill = f"{ink}-tint" if ink else "surface"
    diagram.node(name, label(*lines), color=light(ink or "grey"), fillcolor=light(fill))


@contextmanager
def _quiet() -> Iterator[None]:
    """The wheel's own Fontconfig complains, from C, about a newer system's configuration."""
    kept = os.dup(2)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(kept, 2)
        os.close(kept)


@lru_cache(maxsize=64)
def to_svg(dot: str) -> str:
    import pygraphviz

    with _LAYOUT, _quiet():
        svg = pygraphviz.AGraph(string=dot).draw(format="svg", prog="dot").decode()
    # Titles would show as tooltips of node names, and ids would clash between two diagrams on a page.
    return re.sub(r'<title>.*?</title>\n?|<!--.*?-->\n?|(?<=<g) id="\w+"', "", svg[svg.index("<svg") :])
