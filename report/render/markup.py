"""A page as HTML, with the parts that its script asks for."""

import base64
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

import assets
from report import diagrams, theme
from report.expressions import Json, Parts
from report.page import Chapter, Page, Switch, printed
from report.render import tables

Pictures = Mapping[tuple[str, str], Sequence[str]]  # by page and figure, one a still: SVG, or a PNG's address
SHARED_SCRIPTS = ("parts", "expressions", "figures")


def data_uri(content: bytes, kind: str) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


@cache
def _templates() -> jinja2.Environment:
    loader = jinja2.FileSystemLoader([assets.ROOT / "templates", assets.ROOT / "styles"])
    environment = jinja2.Environment(
        loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    environment.globals |= {"tables": tables, "theme": theme, "printed": printed, "zip": zip}
    environment.filters |= {
        "data_uri": data_uri,
        "kind": lambda block: type(block).__name__,
        "svg": lambda dot: Markup(diagrams.to_svg(dot)),
    }
    return environment


def render(template: str, **context: Any) -> str:
    return _templates().get_template(template).render(context)


def _macros() -> Any:
    return _templates().get_template("blocks.html").module


def page_html(chapter: Chapter, page: Page, pictures: Pictures | None = None) -> Markup:
    """With pictures, or an empty mapping, it is also readable with scripts off."""
    return _macros().article(chapter, page, pictures or {}, scripted=pictures is None)


def navigation_html(chapters: Sequence[Chapter]) -> Markup:
    return _macros().navigation(chapters)


def alerts_html(lines: Sequence[str]) -> Markup:
    return _macros().alerts(lines)


def page_parts(page: Page) -> Parts:
    """All that the script may load for the page: its description, its figures' data, its switches' blocks."""
    parts: dict[str, Callable[[], Json]] = {f"page/{page.slug}": partial(describe, page)}
    for figure in page.figures:
        parts |= figure.parts
    for switch in (block for block in page.blocks if isinstance(block, Switch)):
        for values in switch.settings():
            parts["/".join((page.slug, switch.name, *values))] = partial(_switched, page, switch, values)
    return parts


def describe(page: Page) -> Json:
    controls = {
        control.name: {
            "initial": control.initial,
            "options": list(control.options.items()),
            "keepsZoom": control.keeps_zoom,
            "alsoSets": {value: dict(state) for value, state in control.also_sets.items()},
        }
        for control in page.controls
    }
    figures = {figure.name: {"plot": figure.plot, "values": dict(figure.values)} for figure in page.figures}
    return {"controls": controls, "figures": figures}


def _switched(page: Page, switch: Switch, values: Sequence[str]) -> str:
    return "".join(_macros().static(block, page) for block in switch.build(*values))


@cache
def fonts() -> str:
    faces = {weight: (assets.ROOT / "fonts" / f"inter-{weight}.woff2").read_bytes() for weight in (400, 600)}
    return render("fonts.css", faces=faces)


@cache
def stylesheet(*names: str) -> Markup:
    return Markup("".join(render(f"{name}.css") for name in ("palette", "blocks", *names)))


@cache
def script(*names: str) -> Markup:
    """The shared script and these files of assets/script, in one scope."""
    files = (assets.ROOT / "script" / f"{name}.js" for name in (*SHARED_SCRIPTS, *names))
    return Markup('(() => {\n"use strict";\n' + "\n".join(file.read_text("utf-8") for file in files) + "})();\n")


def plotly_js() -> Path:
    """The plotly.js that plotly.py carries."""
    import plotly

    return Path(plotly.__file__).parent / "package_data" / "plotly.min.js"


def icon() -> str:
    return data_uri((assets.ROOT / "icon.svg").read_bytes(), "image/svg+xml")
