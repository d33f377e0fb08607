"""Tables and text as CSV and Markdown."""

import csv
import io
import re
from collections.abc import Sequence

from report.page import Bullets, Cell, Row, Table, Text

PRINTED_ROWS = 100


def cells(row: Row) -> list[Cell]:
    return [cell if isinstance(cell, Cell) else Cell(cell) for cell in row]


def best(table: Table) -> list[float | None]:
    """Each column's best value, where it has a direction and its rows differ."""
    columns = zip(*map(cells, table.rows), strict=True) if table.rows else [() for _ in table.columns]
    found = []
    for measure, column in zip(table.columns, columns, strict=True):
        values = {c.value for c in column if not isinstance(c.value, str | None) and c.value == c.value}
        found.append(
            (min if measure.better == "lower" else max)(values)
            if table.marks_best and measure.better and len(values) > 1
            else None
        )
    return found


def to_csv(table: Table) -> bytes:
    """Values at full precision, with a column for notes where there are any."""
    rows = [cells(row) for row in (*table.rows, *table.references)]
    noted = [any(row[index].note for row in rows) for index in range(len(table.columns))]
    header = [Cell(measure.title, f"{measure.title} (note)") for measure in table.columns]
    text = io.StringIO()
    for row in (header, *rows):
        fields = [f for cell, note in zip(row, noted, strict=True) for f in (cell.value, cell.note)[: 1 + note]]
        csv.writer(text).writerow(map(_inert, fields))
    return text.getvalue().encode("utf-8-sig")  # without the mark, Excel misreads accents


def _inert(value: object) -> object:
    """A spreadsheet runs text that starts like a formula."""
    formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if formula else value


def to_markdown(blocks: Sequence[Text | Bullets | Table]) -> str:
    return "\n\n".join(map(_markdown, blocks)) + "\n"


def _markdown(block: Text | Bullets | Table) -> str:
    match block:
        case Text():
            return escape_markdown(block.text)
        case Bullets():
            return "\n".join(f"- {escape_markdown(item)}" for item in block.items)
    lines = [[escape_markdown(m.title) for m in block.columns], ["---:" if m.format else "---" for m in block.columns]]
    for row in (*block.rows, *block.references):
        pairs = zip(block.columns, cells(row), strict=True)
        lines.append([escape_markdown(m.text(c.value) + (f" ({c.note})" if c.note else "")) for m, c in pairs])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def escape_markdown(text: str) -> str:
    return re.sub(r"[\\`*\[\]<>|&~$]|^[#+-]|\b_|_\b", r"\\\g<0>", " ".join(text.split()))
