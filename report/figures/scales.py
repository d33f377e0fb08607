"""Where a parameter's values lie along an axis: on a log scale where it was searched on one, and choices in order."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from report.scores.search_summary import Parameter


@dataclass(frozen=True)
class Scale:
    """The searched range, widened to hold a recipe that lies outside it."""

    parameter: Parameter

    @classmethod
    def around(cls, parameter: Parameter, values: Iterable[float]) -> "Scale":
        if parameter.choices:
            return cls(Parameter(choices=tuple(sorted({*parameter.choices, *map(int, values)}))))
        ends = [parameter.low, parameter.high, *(value for value in values if value > 0 or not parameter.log)]
        return cls(Parameter(low=min(ends), high=max(ends), log=parameter.log))

    def share(self, value: float | None) -> float | None:
        """From 0 to 1. None for a value that the axis cannot show, such as zero on a log scale."""
        p = self.parameter
        if value is None or not p.holds(value):
            return None
        if p.choices:
            return p.choices.index(int(value)) / max(len(p.choices) - 1, 1)
        low, here, high = (math.log(x) if p.log else x for x in (p.low, value, p.high))
        return round((here - low) / (high - low), 4)

    @property
    def ticks(self) -> dict[float, str]:
        """Values, with their labels."""
        p = self.parameter
        if p.choices:
            return {choice: str(choice) for choice in p.choices}
        if not p.log:
            return {value: f"{value:.2g}" for value in (p.low, float(f"{(p.low + p.high) / 2:.2g}"), p.high)}
        powers = range(math.ceil(math.log10(p.low) - 1e-9), math.floor(math.log10(p.high) + 1e-9) + 1)
        return {float(f"1e{power}"): f"{10.0**power:g}" if abs(power) < 3 else f"1e{power}" for power in powers}
