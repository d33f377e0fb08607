"""Transitions in panels that share their axes: a dot, an arrow, a square, and red between the last two."""

from collections.abc import Sequence
from dataclasses import dataclass

from report.expressions import SQUARE, Json, add, arrowheads, dots, join, segments, text, transpose
from report.figures.chart import axis, by_screen, key, layout
from report.theme import colour


@dataclass(frozen=True)
class Track:
    """One coordinate of some transitions: where each starts, its arrow, and the error from the arrow's tip."""

    start: Json
    step: Json
    error: Json

    @property
    def tip(self) -> Json:
        return add(self.start, self.step)

    @property
    def end(self) -> Json:
        return add(self.tip, self.error)


@dataclass(frozen=True)
class Panel:
    title: Json
    scores: Json
    x: Track
    y: Track
    overlay: tuple[Track, Track] | None = None  # in grey, underneath
    labels: Json = None  # a first line for each hover
    told: tuple[Track, Track] | None = None  # what a hover gives, where the marks are drawn elsewhere


@dataclass(frozen=True)
class Strip:
    """The panels of one run or file."""

    heading: Json
    panels: Sequence[Panel]


@dataclass(frozen=True)
class Frame:
    """What all panels share. Ranges are widened, never narrowed, to make the aspect equal."""

    titles: tuple[Json, Json]
    ranges: tuple[Json, Json]
    anchor: Json  # "x" for equal aspect, or False
    head_ranges: tuple[Json, Json]  # two ranges that are about equally long on screen
    legend: Sequence[Json]
    words: tuple[Json, Json, Json]  # what a hover calls the arrow, the square and the connector
    digits: str = ".4f"
    circle: Json = None  # x0, x1, y0, y1 of an obstacle


@dataclass(frozen=True)
class Grid:
    """Places panels of one size, in pixels: matched axes keep an equal aspect only then."""

    stacked: bool
    panel: int
    legend: int

    def height(self, strips: int, panels: int) -> int:
        return strips * self._strip(panels)

    def place(self, strip: int, strips: int, panel: int, panels: int) -> dict[str, Json]:
        column, columns = (0, 1) if self.stacked else (panel, panels)
        top = strip * self._strip(panels) + self._heading + (panel if self.stacked else 0) * self._row + TITLE
        height, width = self.height(strips, panels), (1 - GAP * (columns - 1)) / columns
        left = column * (width + GAP)
        return {
            "x": [left, min(left + width, 1)],
            "y": [1 - (top + self.panel) / height, 1 - top / height],
            "heading": 1 - strip * self._strip(panels) / height,
            "labelled": column == 0,
        }

    @property
    def _heading(self) -> int:
        return 58 if self.stacked else 26

    @property
    def _row(self) -> int:
        return TITLE + self.panel + TICKS

    def _strip(self, panels: int) -> int:
        return self._heading + self._row * (panels if self.stacked else 1)


TITLE, TICKS, GAP, LEFT = 38, 44, 0.014, 54


def legend(arrow: Json, square: Json, connector: Json) -> list[Json]:
    shaft = key(arrow, "blue", "triangle-right", 7) | {
        "mode": "lines+markers",
        "line": {"color": colour("blue"), "width": 1.5},
    }
    return [key("state", "blue", "circle"), shaft, key(square, "orange", "square"), key(connector, "red")]


def transitions(strips: Sequence[Strip], frame: Frame, heights: tuple[int, int, int] = (380, 270, 215)) -> Json:
    """`heights` are a panel's on a wide screen, on a narrow one and on paper."""
    grids = Grid(False, heights[0], 26), Grid(True, heights[1], 120), Grid(False, heights[2], 44)
    count = len(strips[0].panels)
    traces, shapes, notes = list(frame.legend), [], []
    axes: dict[str, Json] = {}
    for row, strip in enumerate(strips):
        for column, panel in enumerate(strip.panels):
            number = str(row * count + column + 1) if row or column else ""
            places = [grid.place(row, len(strips), column, count) for grid in grids]
            place = {name: by_screen(*(found[name] for found in places)) for name in places[0]}
            axes |= _axes(number, place, frame, [found["labelled"] for found in places])
            traces.append(_hover(number, panel, frame))
            shapes += _shapes(number, panel, frame)
            notes += _titles(number, panel)
        notes.append(
            _note(strip.heading, 13, "ink")
            | {"xref": "paper", "yref": "paper", "y": place["heading"], "yanchor": "top"}
        )
    whole = layout(by_screen(*(grid.height(len(strips), count) + grid.legend for grid in grids)))
    margin = {"l": LEFT, "r": 4, "t": 0, "b": by_screen(*(grid.legend for grid in grids)), "autoexpand": False}
    keys = {
        "orientation": "h",
        "x": 0,
        "y": 0,
        "yanchor": "top",
        "itemclick": False,
        "itemdoubleclick": False,
        "maxheight": 200,
    }
    return {
        "data": traces,
        "layout": whole | axes | {"margin": margin, "legend": keys, "shapes": shapes, "annotations": notes},
    }


def _axes(number: str, place: dict[str, Json], frame: Frame, labelled: list[bool]) -> dict[str, Json]:
    look = {"automargin": False, "showline": True, "mirror": True, "nticks": 6}
    y_title = by_screen(*(frame.titles[1] if shown else "" for shown in labelled))
    x = axis(frame.titles[0]) | look | {"domain": place["x"], "anchor": f"y{number}", "tickangle": 0}
    x["ticklabeloverflow"] = "hide past domain"  # or the labels of neighbouring panels collide
    y = axis(y_title) | look | {"domain": place["y"], "anchor": f"x{number}", "showticklabels": place["labelled"]}
    if number:
        return {f"xaxis{number}": x | {"matches": "x"}, f"yaxis{number}": y | {"matches": "y"}}
    return {
        "xaxis": x | {"range": frame.ranges[0]},
        "yaxis": y | {"range": frame.ranges[1], "scaleanchor": frame.anchor},
    }


def _hover(number: str, panel: Panel, frame: Frame) -> Json:
    """A trace that draws nothing. Marks are paths, since a marker costs a DOM node."""
    x, y = panel.x, panel.y
    pairs = [
        f": (%{{customdata[{i}]:{frame.digits}}}, %{{customdata[{i + 1}]:{frame.digits}}})" for i in range(0, 8, 2)
    ]
    lines = [piece for word, pair in zip(("state", *frame.words), pairs, strict=True) for piece in ("<br>", word, pair)]
    u, v = panel.told or (x, y)
    values = transpose(u.start, v.start, u.step, v.step, u.end, v.end, u.error, v.error)
    return {
        "xaxis": f"x{number}",
        "yaxis": f"y{number}",
        "x": join(x.start, x.end),
        "y": join(y.start, y.end),
        "mode": "none",
        "showlegend": False,
        "customdata": join(values, values),
        "hovertext": None if panel.labels is None else join(panel.labels, panel.labels),
        "hovertemplate": text(
            *(lines[1:] if panel.labels is None else ["<b>%{hovertext}</b>", *lines]), "<extra></extra>"
        ),
    }


def _shapes(number: str, panel: Panel, frame: Frame) -> list[Json]:
    on = {"xref": f"x{number}", "yref": f"y{number}", "layer": "between"}

    def path(name: str, marks: Json, ink: str, width: float, opacity: float = 1) -> dict[str, Json]:
        return on | {
            "name": name,
            "type": "path",
            "path": marks,
            "opacity": opacity,
            "line": {"color": colour(ink), "width": width},
        }

    def arrows(x: Track, y: Track) -> Json:
        ends = x.start, y.start, x.tip, y.tip
        return text(segments(*ends), arrowheads(*ends, *frame.head_ranges))

    shapes = []
    if frame.circle is not None:
        bounds = {side: frame.circle[side] for side in ("x0", "x1", "y0", "y1")}
        shapes.append(
            on | bounds | {"name": "obstacle", "type": "circle", "fillcolor": colour("line"), "line": {"width": 0}}
        )
    if panel.overlay:
        x, y = panel.overlay
        shapes += [
            path("overlay arrows", arrows(x, y), "grey", 1, 0.4),
            path("overlay states", dots(x.start, y.start), "grey", 4.5, 0.55),
        ]
    x, y = panel.x, panel.y
    return [
        *shapes,
        path("arrows", arrows(x, y), "blue", 1, 0.55),
        path("states", dots(x.start, y.start), "blue", 4.5),
        path("next states", dots(x.end, y.end), "orange", 4) | SQUARE,
        path("connectors", segments(x.tip, y.tip, x.end, y.end), "red", 1.2, 0.9),
    ]


def _titles(number: str, panel: Panel) -> list[Json]:
    above = {"xref": f"x{number} domain", "yref": f"y{number} domain", "y": 1, "yanchor": "bottom"}
    title = _note(text("<b>", panel.title, "</b>"), 12, "ink") | above | {"yshift": 16}
    return [title, _note(panel.scores, 11, "muted") | above | {"yshift": 1}]


def _note(words: Json, size: int, ink: str) -> dict[str, Json]:
    font = {"size": size, "color": colour(ink)}
    return {"text": words, "font": font, "x": 0, "xanchor": "left", "align": "left", "showarrow": False}
