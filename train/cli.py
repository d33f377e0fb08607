"""`python -m train`. Commands import torch only once they run, so that help is instant."""

import typer

from report.runs.errors import run_command
from train.detector import commands as detector
from train.search import commands as search
from train.transition import commands as transition

app = typer.Typer(
    help="Train the transition GAN and the loop detector.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


@app.callback()
def _commands() -> None:
    pass


app.command()(transition.transition)
app.command()(transition.verify)
app.command()(transition.audit)
app.command()(detector.collect)
app.command()(detector.detector)
app.command()(search.search)


def main() -> None:
    run_command(app)
