"""What needs the exporter's browser: the bundle, and the current view as a PDF."""

import asyncio
from typing import Any

from dash import Dash, Input, Output, State, dcc, html, no_update

from report import TITLE
from report.export import FEWER_SAMPLES
from report.library import Shelf
from report.runs.errors import ReadoutError
from report.sources import slug
from viewer.catalogue import Catalogue

SAMPLES = [{"value": count, "label": str(count or "all")} for count in (0, *FEWER_SAMPLES)]


def export_panel() -> html.Div:
    form = [
        html.Summary("Export a bundle"),
        html.Fieldset([html.Legend("Runs and files"), dcc.Checklist(id="chosen", options=[], value=[])]),
        html.Label(["Title", dcc.Textarea(id="title", rows=1, placeholder=TITLE)]),
        html.Label(["Notes, in Markdown", dcc.Textarea(id="notes", rows=2)]),
        html.Fieldset([html.Legend("Samples a context"), dcc.RadioItems(SAMPLES, 0, id="carried", inline=True)]),
        html.Button("Download ZIP", id="export", className="primary"),
    ]
    outcome = html.P(id="outcome", role="status")
    return html.Div(
        [html.Details(form), outcome, dcc.Store(id="wanted-pdf"), dcc.Download(id="download")], className="export"
    )


def add_downloads(app: Dash, catalogue: Catalogue) -> None:
    answers = Output("download", "data", allow_duplicate=True), Output("outcome", "children", allow_duplicate=True)
    working = [
        (Output("export", "disabled"), True, False),
        (Output("export", "children"), "Exporting…", "Download ZIP"),
    ]
    form = State("chosen", "value"), State("title", "value"), State("notes", "value"), State("carried", "value")

    @app.callback(*answers, Input("export", "n_clicks"), *form, running=working, prevent_initial_call=True)
    def send_bundle(_: int, chosen: list[str], title: str | None, notes: str | None, samples: int) -> tuple[Any, str]:
        from report.export.bundle import make_bundle, size_advice
        from report.export.preface import Preface

        shelf = Shelf([entry for entry in catalogue.refresh().shelf.entries if entry.source.key in chosen], [])
        if not chosen or len(shelf.entries) < len(chosen):
            return no_update, "A chosen run can no longer be read." if chosen else "Choose at least one run."
        preface = Preface(" ".join((title or "").split()) or TITLE, notes or "")
        try:
            bundle = make_bundle(shelf, ["zip"], preface, samples or None)
        except ReadoutError as error:
            return no_update, f"The export failed: {error}"
        ((name, content),) = bundle.files.items()
        missing = f"This is the page alone, as {bundle.no_browser}" if bundle.no_browser else ""
        said = f"{len(content) / 1e6:.1f} MB. {size_advice(shelf, bundle, samples or None)} {missing}"
        return dcc.send_bytes(content, f"{slug(preface.title)}.{name.partition('.')[2]}"), said

    @app.callback(*answers, Input("wanted-pdf", "data"), prevent_initial_call=True)
    def send_pdf(wanted: dict[str, Any]) -> tuple[Any, str]:
        from report.export.pictures import figure_pdf

        _, page = catalogue.latest().find(wanted["page"])
        try:
            pdf = asyncio.run(figure_pdf(page, wanted["figure"], wanted["state"], wanted["width"], wanted["zoom"]))
        except ReadoutError as error:
            return no_update, f"The PDF failed: {error}"
        return dcc.send_bytes(pdf, f"{page.slug}-{wanted['figure']}.pdf"), ""
