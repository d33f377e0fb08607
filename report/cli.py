"""`python -m report`. Commands import what they need once they run, so that help is instant."""

import signal
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from report import TITLE
from report.runs.errors import ReadoutError, run_command

if TYPE_CHECKING:
    from report.library import Shelf

app = typer.Typer(
    help="Turn runs, or your own arrays, into reports.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

Runs = Annotated[
    list[Path] | None,
    typer.Argument(
        metavar="[RUN]...",
        help="Run folders, folders of them, or .npz files. Default: the runs under results/ and the sample runs.",
        show_default=False,
    ),
]


@app.command()
def bundle(
    runs: Runs = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Default: a new folder under bundles/.")] = None,
    formats: Annotated[str, typer.Option(help="Any of html, pdf and zip.")] = "html,pdf,zip",
    samples: Annotated[int | None, typer.Option(min=1, help="Carry at most this many samples a context.")] = None,
    title: Annotated[str, typer.Option(help="The report's title.")] = TITLE,
    notes: Annotated[Path | None, typer.Option(metavar="FILE.md", help="Your words, in Markdown, put first.")] = None,
) -> None:
    """Write an offline page, a PDF readout and a ZIP of both."""
    from report.export.bundle import FILES, make_bundle, size_advice
    from report.export.destination import check_destination, deliver
    from report.export.preface import Preface, read_notes
    from report.runs.files import free_name, printable
    from report.sources import slug

    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))  # close the browser on either
    kinds = formats.lower().replace(",", " ").split()
    if not kinds or not set(kinds) <= set(FILES):
        raise ReadoutError(f"--formats {formats}: choose from {', '.join(FILES)}")
    preface = Preface(printable(title), read_notes(notes) if notes else "")
    if out:
        check_destination(out, [FILES[kind] for kind in kinds])
    shelf = _read(runs)
    made = make_bundle(shelf, kinds, preface, samples)
    folder = out or free_name(Path("bundles", slug(preface.title)))
    deliver(folder, made.files)

    for name, content in made.files.items():
        print(f"{folder / name}  {len(content) / 1e6:.2f} MB")
    if older := [name for name in FILES.values() if name not in made.files and (folder / name).exists()]:
        print(f"Left as they were, and not part of this export: {', '.join(older)}")
    if advice := size_advice(shelf, made, samples):
        print(advice)
    if made.no_browser and set(kinds) != {"html"}:
        raise ReadoutError(f"the PDF, the ZIP and the pictures for scripts off are missing: {made.no_browser}")
    if made.no_browser:
        typer.echo(f"The pictures for scripts off are missing: {made.no_browser}", err=True)


@app.command()
def leaderboard(runs: Runs = None, json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False) -> None:
    """Rank the transition models that can be compared, and list the others apart. Detectors get their own tables."""
    from report.render.terminal import leaderboards_json, print_leaderboards

    boards = [(chapter.title, tables) for chapter in _read(runs).chapters() if (tables := chapter.leaderboard())]
    if not boards:
        raise ReadoutError(f"{', '.join(map(str, runs or [Path('results')]))}: nothing to rank")
    print(leaderboards_json(boards)) if json else print_leaderboards(boards)


def _read(runs: list[Path] | None) -> "Shelf":
    from report.library import whole_shelf

    shelf = whole_shelf(runs or [])
    for line in (line for chapter in shelf.chapters() for line in chapter.warnings()):
        typer.echo(f"warning: {line}", err=True)
    return shelf


def main() -> None:
    run_command(app)
