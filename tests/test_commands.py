import pytest

from report.export.offline import store
from report.library import whole_shelf
from report.render import markup
from tests.support import ARMS, STORED, command, refused


def imported(result):
    return {line.rpartition("|")[2].strip().split(".")[0] for line in result.stderr.splitlines()}


@pytest.mark.parametrize(
    "line", ["viewer --help", "viewer --nope", "report bundle --help", "train --help", "train detector --nope"]
)
def test_help_and_usage_errors_load_nothing_heavy(line):
    found = imported(command(*line.split(), env={"PYTHONPROFILEIMPORTTIME": "1"}))
    assert "typer" in found
    assert not found & {"torch", "dash", "numpy", "optuna"}


@pytest.mark.slow
def test_an_export_never_imports_torch(tmp_path):
    result = command(
        "report",
        "bundle",
        ARMS[0],
        "--formats",
        "html",
        "--out",
        tmp_path,
        env={"PYTHONPROFILEIMPORTTIME": "1"},
        check=True,
    )
    assert "kaleido" in imported(result)
    assert "torch" not in imported(result)


@pytest.mark.slow
@pytest.mark.parametrize("program", ["viewer", "report bundle", "train transition --data"])
@pytest.mark.parametrize(("content", "cause"), [(None, "no such file"), (b"", "empty, cut short")])
def test_bad_input_gets_a_line_and_no_traceback(tmp_path, program, content, cause):
    if content is not None:
        (tmp_path / "mine.npz").write_bytes(content)
    assert f"mine.npz: {cause}" in refused(command(*program.split(), "mine.npz", cwd=tmp_path, timeout=120)).lower()


@pytest.mark.parametrize(
    "folder", [path.parent for path in sorted(STORED.rglob("run.json"))], ids=lambda path: path.name
)
def test_stored_runs_of_every_kind_and_format_open_whole(folder):
    chapters = whole_shelf([folder]).chapters()
    assert len(chapters) > 1
    for chapter in chapters:
        for page in chapter.pages:
            assert "<figure" in markup.page_html(chapter, page, {})
    assert store(chapters).contents
