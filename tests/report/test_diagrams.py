from xml.etree import ElementTree

from report.diagrams import box, graph, to_svg
from tests.support import HOSTILE


def test_labels_stay_text_and_no_system_dot_is_needed(monkeypatch):
    monkeypatch.setenv("PATH", "")
    diagram, lines = graph(), [HOSTILE, '<"quoted" &amp; \\', "<b>"]
    box(diagram, "a", *lines)
    texts = ElementTree.fromstring(to_svg(diagram.source)).iter("{http://www.w3.org/2000/svg}text")
    assert [text.text for text in texts] == lines
