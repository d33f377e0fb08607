"""`python -m viewer`. Dash is imported only once the command runs, so that help is instant."""

from typing import Annotated

import typer

from report.cli import Runs
from report.runs.errors import run_command

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.command()
def view(
    runs: Runs = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="If it is busy, a free one is taken.")] = 8050,
    browser: Annotated[bool, typer.Option(help="Open the viewer in your browser.")] = True,
) -> None:
    """Inspect runs, or your own arrays, in the browser."""
    from viewer.server import serve

    serve(runs or [], port, browser)


def main() -> None:
    run_command(app)
