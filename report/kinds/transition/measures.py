"""The figures of a transition model: each one's name, format, direction and meaning."""

from dataclasses import replace

from report.page import Measure

RUN = Measure("Run")
SW1 = Measure("Joint SW1", ".4f", "lower", "sliced Wasserstein distance between generated and real transitions.")
COVERAGE = Measure("Coverage", ".1%", "higher", "share of real transitions with a generated one nearby.")
PRECISION = Measure("Precision", ".1%", "higher", "share of generated transitions with a real one nearby.")
RESIDUAL = Measure("Residual", ".4f", "lower", "mean length of the red connector, next − state − action.")
NEXT_ERROR = Measure(
    "Next-state error", ".4f", "lower", "mean distance from the real next state to the one predicted from real input."
)
SPREAD = Measure("Spread ratio", ".2f", None, "generated over real variance; 1 is right.")


def like(measure: Measure, title: str, meaning: str = "") -> Measure:
    """The same quantity on other rows."""
    return replace(measure, title=title, meaning=meaning)


def scores_line(sw1: float | None, coverage: float | None, residual: float | None) -> str:
    """A panel's figures, without those that are undefined."""
    figures = (("SW1", sw1, ".3g"), ("coverage", coverage, ".0%"), ("residual", residual, ".3g"))
    return " · ".join(f"{name} {value:{form}}" for name, value, form in figures if value is not None)
