"""What a page is. The viewer, the offline file and the PDF all render these descriptions.

Every string here is plain text, and stays text wherever it is shown.
"""

import itertools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from report.expressions import Expression, Json, Parts, named

State = Mapping[str, str]  # controls' values by name


@dataclass(frozen=True)
class Control:
    name: str
    label: str
    options: Mapping[str, str]  # value: label
    default: str = ""  # the first option unless given
    widget: Literal["menu", "buttons", "slider"] = "menu"
    keeps_zoom: bool = False
    also_sets: Mapping[str, State] = field(default_factory=dict)  # what choosing a value does to other controls

    @property
    def initial(self) -> str:
        return self.default or next(iter(self.options))

    @property
    def has_choice(self) -> bool:
        return len(self.options) > 1

    @property
    def value(self) -> Expression:
        return named(self.name)


@dataclass(frozen=True)
class Controls:
    """A row of controls. Any figure or switch of the page may depend on them; one with no choice is hidden."""

    items: Sequence[Control]


@dataclass(frozen=True)
class Text:
    text: str
    style: Literal["body", "finding", "notice"] = "body"


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


@dataclass(frozen=True)
class Measure:
    """A table's column or a headline figure: how it is printed and what it means."""

    title: str
    format: str = ""  # as for format(); none for a column of words
    better: Literal["lower", "higher"] | None = None
    meaning: str = ""

    def text(self, value: object) -> str:
        if value is None or (isinstance(value, float) and math.isnan(value)):
            return "–"
        return value if isinstance(value, str) else format(value, self.format).removesuffix(".")


@dataclass(frozen=True)
class Stat:
    measure: Measure
    value: float | str
    beside: str  # what to judge it against


@dataclass(frozen=True)
class Stats:
    items: Sequence[Stat]
    whose: str = ""  # where the page is about several runs


@dataclass(frozen=True)
class Cell:
    """A table's value, where it needs more than its number."""

    value: float | str | None
    note: str = ""  # small, under the value: an interval, a remark
    shade: float | None = None  # 0 to 1, for a heat map
    opens: State | None = None  # a click sets these controls


Row = Sequence[Cell | float | str | None]


@dataclass(frozen=True)
class Table:
    name: str  # unique in its page; names the CSV file
    title: str
    columns: Sequence[Measure]
    rows: Sequence[Row]
    references: Sequence[Row] = ()  # floors and baselines: kept last, and never marked as best
    caption: str = ""
    half: bool = False  # shares its line with another half
    sortable: bool = True
    marks_best: bool = True  # off where the rows do not compete


def without_blanks(table: Table) -> Table:
    """A figure that is undefined for every row is left out."""
    kept = [i for i in range(len(table.columns)) if any(row[i] is not None for row in table.rows)]
    rows, references = ([[row[i] for i in kept] for row in part] for part in (table.rows, table.references))
    return replace(table, columns=[table.columns[i] for i in kept], rows=rows, references=references)


@dataclass(frozen=True)
class Still:
    """A setting of the controls that is shown where there are none: on paper, and with scripts off."""

    state: State = field(default_factory=dict)
    title: str = ""


@dataclass(frozen=True)
class Figure:
    name: str  # unique in its page; names its files
    title: str
    caption: str
    plot: Json  # Plotly's {"data": ..., "layout": ...}
    values: Mapping[str, Json] = field(default_factory=dict)  # for `named`: evaluated once a drawing, if needed
    parts: Parts = field(default_factory=dict)  # for `load`; keys are shared by all pages
    stills: Sequence[Still] = (Still(),)
    files: Sequence[Literal["png", "svg", "pdf"]] = ()  # of its first still, in the ZIP
    half: bool = False


@dataclass(frozen=True)
class Diagram:
    name: str
    title: str
    caption: str
    dot: str  # Graphviz source


@dataclass(frozen=True)
class Shot:
    images: Sequence[bytes]  # PNG, side by side
    caption: str


@dataclass(frozen=True)
class Gallery:
    title: str
    caption: str
    shots: Sequence[Shot]


Static = Text | Bullets | Stats | Table | Diagram | Gallery


@dataclass(frozen=True)
class Switch:
    """Blocks that depend on controls. `build` takes the controls' values in order."""

    name: str
    controls: Sequence[Control]
    build: Callable[..., Sequence[Static]]
    stills: Sequence[Still] = (Still(),)

    def at(self, state: State) -> Sequence[Static]:
        return self.build(*(state.get(control.name, control.initial) for control in self.controls))

    def settings(self) -> Iterator[tuple[str, ...]]:
        return itertools.product(*(control.options for control in self.controls))


Block = Static | Controls | Figure | Switch


@dataclass(frozen=True)
class Section:
    title: str  # none for the one that opens a page
    blocks: Sequence[Block]
    appendix: bool = False  # on paper it follows the chapter's last page
    copy: Sequence[Text | Bullets | Table] = ()  # a button copies these as Markdown


@dataclass(frozen=True, eq=False)
class Page:
    slug: str  # unique in the report
    title: str
    build: Callable[[], Sequence[Section]]

    @cached_property
    def sections(self) -> Sequence[Section]:
        return self.build()

    @property
    def blocks(self) -> list[Block]:
        return [block for section in self.sections for block in section.blocks]

    @property
    def controls(self) -> list[Control]:
        return [control for block in self.blocks if isinstance(block, Controls) for control in block.items]

    @property
    def figures(self) -> list[Figure]:
        return [block for block in self.blocks if isinstance(block, Figure)]

    @cached_property
    def printed(self) -> list[Block]:
        """The blocks, with each switch replaced by what its stills show."""
        return [shown for block in self.blocks for shown in printed(block)]


def printed(block: Block) -> Sequence[Block]:
    return (
        [shown for still in block.stills for shown in block.at(still.state)] if isinstance(block, Switch) else [block]
    )


@dataclass(frozen=True)
class Chapter:
    """The pages about one subject: a benchmark and its runs, a detector, a search."""

    title: str
    pages: Sequence[Page]
    sources: Sequence[str]  # keys of the runs and files that it shows
    leaderboard: Callable[[], Sequence[Table]] = tuple
    warnings: Callable[[], Sequence[str]] = tuple  # for the terminal too, so that the author sees them before mailing
