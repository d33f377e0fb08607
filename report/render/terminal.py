"""Leaderboards for a terminal, and as JSON."""

import json
import re
import sys
from collections.abc import Sequence

import rich.box
import rich.console
import rich.table
from rich.text import Text

from report.page import Row, Table
from report.render.tables import cells

Boards = Sequence[tuple[str, Sequence[Table]]]  # each benchmark's title and tables


def print_leaderboards(boards: Boards) -> None:
    console = rich.console.Console()
    for title, tables in boards:
        for table in tables:
            shown = rich.table.Table(
                title=_plain(f"{title}: {table.title}"), title_justify="left", box=rich.box.SIMPLE_HEAD
            )
            for measure in table.columns:
                shown.add_column(_plain(measure.title), justify="right" if measure.format else "left")
            for row in (*table.rows, *table.references):
                pairs = zip(table.columns, cells(row), strict=True)
                shown.add_row(*(_plain(m.text(c.value) + (f" ({c.note})" if c.note else "")) for m, c in pairs))
            # Wider than the terminal rather than cut short: a figure with digits missing misleads.
            console.width = console.measure(shown, options=console.options.update(width=sys.maxsize)).maximum
            console.print(shown)


def leaderboards_json(boards: Boards) -> str:
    listed = []
    for title, tables in boards:
        board: dict[str, object] = {"benchmark": title, "leaderboard": [], "not_comparable": [], "references": []}
        for table in tables:
            board[_key(table.name)] = [_record(table, row) for row in table.rows]
            if table.references:
                board["references"] = [_record(table, row) for row in table.references]
        listed.append(board)
    return json.dumps(listed, indent=1)


def _record(table: Table, row: Row) -> dict[str, object]:
    pairs = list(zip(table.columns, cells(row), strict=True))
    remarks = "; ".join(cell.note for _, cell in pairs if cell.note)
    return {_key(measure.title): cell.value for measure, cell in pairs} | {"remarks": remarks}


def _key(title: str) -> str:
    return re.sub(r"\W+", "_", title.lower()).strip("_")


def _plain(text: str) -> Text:
    """Neither Rich's markup nor a terminal's escape codes."""
    return Text("".join(character if character.isprintable() else " " for character in text))
