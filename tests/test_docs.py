"""The commands and examples that the docs show."""

import gzip
import importlib
import re
import shlex
import shutil
import subprocess
import urllib.request

import pypdf
import pytest
import typer

import assets
from tests.browser.reader import viewer
from tests.support import ARMS, command, model_arrays

ROOT = assets.ROOT.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def fenced(page, *languages):
    return re.findall(rf"^```({'|'.join(languages)})\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def words(line):
    return shlex.split(line.replace("python start.py", "python -m"), comments=True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_commands_parse(page):
    for target in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target
    for _, block in fenced(page, "bash"):
        for line in re.findall(r"python (?:-m|start\.py) (?:viewer|report|train)\b[^&|\n]*", block.replace("\\\n", "")):
            _, _, program, *arguments = words(line)
            cli = typer.main.get_command(importlib.import_module(f"{program}.cli").app)
            if program != "viewer":
                cli = cli.commands[arguments.pop(0)]
            cli.make_context(program, arguments)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["docs/viewer.md", "docs/your-data.md", "README.md"])
def test_the_examples_run(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "assets").symlink_to(assets.ROOT)
    arrays = model_arrays()
    yours = arrays | {"model": lambda state, action: arrays["predicted_next_state"]}  # what the README leaves to you
    for language, block in fenced(ROOT / name, "python", "bash"):
        if language == "python":
            exec(block, yours)
            continue
        for line in block.splitlines():
            match words(line):
                case ["python", "-m", "viewer", *arguments]:
                    with viewer(*arguments) as address, urllib.request.urlopen(address) as response:
                        assert response.status == 200
                case ["python", "-m", "report", *arguments]:
                    command("report", *arguments, check=True)
                case ["echo", *_]:
                    subprocess.run(line, shell=True, check=True)
                case other:  # the trainers' own tests run theirs, shortened
                    assert other[2] in ("test", "train"), line
    assert len(list(tmp_path.glob("bundles/*/bundle.zip"))) == 1


@pytest.mark.slow
def test_a_new_figure_takes_one_file_and_one_line(tmp_path):
    ((_, source), (_, line)) = fenced(ROOT / "docs/architecture.md", "python", "text")
    shutil.copytree(ROOT / "report", tmp_path / "report")
    (tmp_path / "report/figures/route_shares.py").write_text(source, "utf-8")
    compare = tmp_path / "report/kinds/transition/compare.py"
    compare.write_text(
        re.sub(r"^FIGURES = .*\n", lambda found: found[0] + line, compare.read_text("utf-8"), flags=re.M), "utf-8"
    )

    command("report", "bundle", *ARMS, "--formats", "html,pdf", "--out", "out", cwd=tmp_path, check=True)
    assert 'data-figure="route-shares"' in (tmp_path / "out/index.html").read_text("utf-8")
    assert any(
        "share on the upper route" in page.extract_text()
        for page in pypdf.PdfReader(tmp_path / "out/readout.pdf").pages
    )
    with (
        viewer(*ARMS, cwd=tmp_path) as address,
        urllib.request.urlopen(f"{address}part/compare?key=page/compare") as part,
    ):
        assert b"share on the upper route" in gzip.decompress(part.read())
