import csv
import io

from markdown_it import MarkdownIt

from report.export.preface import Preface
from report.page import Cell, Measure, Table, Text, without_blanks
from report.render.tables import best, to_csv, to_markdown
from tests.support import HOSTILE

COLUMNS = Measure("Name"), Measure("Error", ".1f", "lower"), Measure("Share", ".0%", "higher"), Measure("Unused", "d")
TABLE = Table(
    "t", "T", COLUMNS, [["=1+1", -0.123456, 0.5, None], [Cell("b", "@note"), 2.0, 0.7, None]], [["floor", -9, 1, 0]]
)


def test_csv_keeps_precision_and_runs_no_formula():
    assert list(csv.reader(io.StringIO(to_csv(TABLE).decode("utf-8-sig")))) == [
        ["Name", "Name (note)", "Error", "Share", "Unused"],
        ["'=1+1", "", "-0.123456", "0.5", ""],
        ["b", "'@note", "2.0", "0.7", ""],
        ["floor", "", "-9", "1", "0"],
    ]


def test_the_best_follows_the_direction_and_ignores_references():
    assert best(TABLE) == [None, -0.123456, 0.7, None]


def test_undefined_figures_are_left_out():
    assert [measure.title for measure in without_blanks(TABLE).columns] == ["Name", "Error", "Share"]


def test_markdown_shows_text_as_typed():
    text = f"# {HOSTILE} *a* _b_ [c](d) encoder_shared_state"
    (_, inline, _) = MarkdownIt().parse(to_markdown([Text(text)]))
    assert [(token.type, token.content) for token in inline.children] == [("text", text)]


def test_notes_are_markdown_without_html_or_images():
    html = Preface(notes="# Why\n\n**bold** <b>raw</b> ![x](http://localhost/x.png) [y](javascript:alert(1))").html
    assert html.startswith("<h2>Why</h2>\n<p><strong>bold</strong> &lt;b&gt;raw&lt;/b&gt;")
    assert "<img" not in html
    assert 'href="javascript' not in html
