"""`python -m train`. Commands import torch only once they run, so that help is instant."""

import typer

from report.runs.errors import run_command

app = typer.Typer(
    help="Train the transition GAN and the loop detector.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


@app.callback()
def _commands() -> None:
    pass


def main() -> None:
    run_command(app)
