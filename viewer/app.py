"""The Dash app. Its callbacks send pages; the script that the offline file also runs draws them."""

import re
from typing import Any

import flask
from dash import Dash, Input, Output, dcc, html
from markupsafe import Markup

from report import TITLE
from report.provenance import alerts
from report.render import markup
from report.render.packing import pack
from report.runs.errors import ReadoutError
from viewer.catalogue import Catalogue
from viewer.downloads import add_downloads, export_panel

LOCAL_HOSTS = ["127.0.0.1", "localhost"]  # any other name could be a web page's, rebound to this machine


class ModernDash(Dash):
    """Without Dash's polyfill for old browsers, which makes Plotly's drawing take nearly twice as long."""

    def interpolate_index(self, *arguments: Any, **pieces: Any) -> str:
        page = super().interpolate_index(*arguments, **pieces)
        return re.sub(r'<script src="[^"]*/polyfill@[^"]*"></script>', "", page)


def create_app(catalogue: Catalogue) -> Dash:
    server = flask.Flask(__name__, static_folder=None)
    server.config["TRUSTED_HOSTS"] = LOCAL_HOSTS
    look = {"fonts": markup.fonts(), "styles": markup.stylesheet("screen", "viewer"), "icon": markup.icon()}
    index = markup.render("viewer.html", title=TITLE, script=markup.script("tables", "pages", "viewer"), **look)
    options: dict[str, Any] = {"server": server, "include_assets_files": False, "enable_mcp": False}
    app = ModernDash(__name__, index_string=index, update_title=None, **options)
    app.layout = _layout()
    add_downloads(app, catalogue)
    app.clientside_callback("(view) => { window.showView(view); }", Input("view", "data"))

    @app.callback(Output("view", "data"), Input("wanted", "data"), prevent_initial_call=True)
    def send_view(wanted: dict[str, Any]) -> dict[str, Any]:
        """The page's HTML is left out while the tab already shows this version of it."""
        edition = catalogue.refresh()
        chapter, page = edition.find(wanted["slug"])
        gone = [f"There is no page {wanted['slug']} among these runs"] if wanted["slug"] not in ("", page.slug) else []
        view = {
            "ticket": wanted["ticket"],
            "version": edition.version(chapter, page),
            "navigation": markup.navigation_html(edition.chapters),
            "alerts": markup.alerts_html(gone + alerts(edition.shelf.sources, edition.shelf.problems)),
            "sources": [{"value": source.key, "label": source.name} for source in edition.shelf.sources],
            "chosen": list(chapter.sources),
        }
        if view["version"] == wanted["version"]:
            return view
        try:
            return view | {"page": markup.page_html(chapter, page)}
        except ReadoutError as error:
            return view | {"failure": Markup('<p class="failure">{}</p>').format(error)}

    @server.get("/part/<slug>")
    def send_part(slug: str) -> flask.Response:
        parts = markup.page_parts(catalogue.latest().find(slug)[1])
        try:
            if (key := flask.request.args.get("key", "")) not in parts:
                raise ReadoutError("Its run is no longer there.")
            return flask.Response(pack(parts[key](), exact=True), mimetype="application/octet-stream")
        except ReadoutError as error:
            return flask.Response(str(error), 409, mimetype="text/plain")

    @server.get("/plotly.js")
    def send_plotly() -> flask.Response:
        return flask.send_file(markup.plotly_js())

    return app


def _layout() -> html.Div:
    theme: dict[str, Any] = {"data-action": "theme", "aria-label": "Switch between light and dark"}
    pages: dict[str, Any] = {"aria-label": "Pages"}
    brand = html.Div([html.H1(TITLE), html.Button(className="theme", **theme)], className="brand")
    side = html.Header([brand, html.Nav(id="navigation", **pages), export_panel()], className="side")
    said = "The viewer has stopped, so this page is no longer updated. It goes on when the viewer is started again."
    stopped = html.P(said, id="stopped", className="notice", role="status", hidden=True)
    main = html.Main([stopped, html.Div(id="alerts"), html.Div(id="page")])
    return html.Div([side, main, dcc.Store(id="wanted"), dcc.Store(id="view")], className="shell")
