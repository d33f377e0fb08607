"""Models that share a state space, and so a chapter and their axes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from report.kinds.dynamics.digest import EVERY
from report.kinds.dynamics.model import Model
from report.kinds.transition.run import TransitionRun
from report.page import Control
from report.runs.splits import held_out_first

SHORT = 0.1  # of a standard deviation: about five pixels


@dataclass(frozen=True)
class Study:
    models: Sequence[Model]

    @property
    def key(self) -> str:
        return self.models[0].key

    @property
    def title(self) -> str:
        if not self.runs:
            names = [model.name for model in self.models]
            return ", ".join(names[:2]) + f" and {len(names) - 2} more" * (len(names) > 2)
        task = self.runs[0].summary.benchmark.task
        return f"Transition GAN: {self.runs[0].name if task == 'data' else task}"

    @property
    def runs(self) -> list[TransitionRun]:
        return [model.run for model in self.models if model.run and not model.is_control]

    @property
    def displacement(self) -> bool:
        return self.models[0].digest.displacement

    @cached_property
    def names(self) -> tuple[str, ...]:
        numbered = tuple(f"state {index}" for index in range(len(self.models[0].digest.spread)))
        return next((model.digest.names for model in self.models if model.digest.names), numbered)

    @cached_property
    def splits(self) -> list[str]:
        found = (pair for model in self.models for pair in model.digest.splits.items())
        return held_out_first({label: split.groups[EVERY].rows for label, split in found})

    @property
    def split(self) -> str:
        return self.splits[0]

    @cached_property
    def groups(self) -> list[str]:
        found = (label for model in self.models for split in model.digest.splits.values() for label in split.groups)
        return list(dict.fromkeys([EVERY, *found]))

    @property
    def same_units(self) -> bool:
        """Assumed of a displacement whose coordinates spread alike, unless their names give different units."""
        spread = self.models[0].digest.spread
        units = {"".join(re.findall(r"[(\[].*[)\]]", name)) for name in self.names}
        return self.displacement and len(spread) > 1 and spread.max() <= 4 * spread.min() and len(units) == 1

    @property
    def short_steps(self) -> bool:
        """Whether steps in the first two coordinates would be lost among the states."""
        found = self.models[0].digest
        steps = next(iter(found.splits.values())).coordinate_steps
        return bool(steps[:2].any() and (steps[:2] < SHORT * found.spread[:2]).all())

    def split_control(self) -> Control:
        return Control("split", "Split", {str(index): split for index, split in enumerate(self.splits)})


def studies(models: Sequence[Model]) -> list[Study]:
    found: list[list[Model]] = []
    for model in models:
        home = next((members for members in found if all(_alike(model, other) for other in members)), None)
        found.append([model]) if home is None else home.append(model)
    return [Study(members) for members in found]


def _alike(a: Model, b: Model) -> bool:
    if a.run or b.run:
        return bool(a.run and b.run and a.run.summary.benchmark.hash == b.run.summary.benchmark.hash)
    x, y = a.digest, b.digest
    named_alike = x.names is None or y.names is None or x.names == y.names
    return len(x.spread) == len(y.spread) and x.displacement == y.displacement and named_alike
