"""The palette, for the style sheets, the figures and the diagrams."""

from report.expressions import Expression, named, pick

FONT = "Inter, system-ui, -apple-system, 'Segoe UI', Helvetica, Arial, sans-serif"

# name: (light, dark). Blue, orange and red are the marks of a transition; red always means an error.
PALETTE = {
    "page": ("#f6f7f9", "#0f1319"),
    "surface": ("#ffffff", "#171c24"),
    "ink": ("#18202c", "#e8ecf2"),
    "muted": ("#566072", "#a0aab9"),
    "line": ("#dde1e8", "#2d3541"),
    "grid": ("#edf0f4", "#222934"),
    "grey": ("#9aa3b1", "#6f7a8a"),
    "blue": ("#1f62d0", "#6ca6ff"),
    "orange": ("#ee9412", "#ffb347"),
    "red": ("#d81b3c", "#ff5470"),
    "green": ("#0d8467", "#40cba5"),
    "purple": ("#7a48cc", "#b694f7"),
    "cyan": ("#1597b8", "#59cde9"),
    "brown": ("#8c5a2b", "#c99a6b"),
    "blue-tint": ("#e8f0fd", "#1a2b47"),
    "orange-tint": ("#fdf2df", "#3a2c16"),
    "green-tint": ("#e3f5ef", "#14332c"),
    "purple-tint": ("#f1eafc", "#2b2243"),
}
SERIES = ("blue", "orange", "green", "purple", "cyan", "brown")


def light(name: str) -> str:
    return PALETTE[name][0]


def colour(name: str) -> Expression:
    """A figure's colour, in the reader's theme."""
    return pick(named("theme"), dict(zip(("light", "dark"), PALETTE[name], strict=True)))
