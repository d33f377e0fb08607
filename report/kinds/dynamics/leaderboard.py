"""The models' order: by next-state error, or without predictions by SW1."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import inf
from statistics import mode, multimode

from report.kinds.dynamics.digest import Group
from report.kinds.dynamics.model import Model
from report.kinds.dynamics.study import Study
from report.kinds.transition import measures
from report.page import Cell, Measure, Row, Table, without_blanks

ERROR = replace(measures.NEXT_ERROR, format="#.3g")
RELATIVE = Measure(
    "Of “nothing moves”", ".1%", "lower", "that error over the error of predicting that the state stays."
)
SW1 = replace(measures.SW1, format="#.3g")
FLOOR = Measure("Floor", "#.3g", None, "SW1 between two draws of real transitions.")
STEP_RATIO = Measure(
    "Steps, in floors",
    ".1f",
    "lower",
    "SW1 over its floor, with next − state in place of the next state; 1 is perfect.",
)
RESIDUAL = replace(measures.RESIDUAL, format="#.3g")
FIGURES = (ERROR, measures.like(ERROR, "p95"), RELATIVE, SW1, FLOOR, STEP_RATIO, measures.COVERAGE, RESIDUAL)


@dataclass(frozen=True)
class Standings:
    ranked: list[tuple[Model, Group]]  # best first
    apart: list[tuple[Model, Group, str]]  # with the reason
    absent: list[Model]  # that lack the split

    @property
    def leader(self) -> tuple[Model, Group]:
        """The model that the pages open on. A control is only there to be compared with."""
        listed = self.ranked + [(model, group) for model, group, _ in self.apart]
        return min(listed, key=lambda pair: pair[0].is_control)


def relative(group: Group) -> float | None:
    errors, baseline = group.errors, group.nothing_moves
    return errors.mean / baseline.mean if errors and baseline and baseline.mean else None


def figures(group: Group) -> Row:
    """In the order of FIGURES."""
    errors, found = group.errors, group.match
    predicted = (errors.mean, float(errors.quantiles[95]), relative(group)) if errors else (None,) * 3
    if not found:
        return [*predicted, *[None] * 5]
    return [*predicted, found.sw1, found.floor, found.step_ratio, found.coverage, found.residual]


def standings(study: Study) -> Standings:
    """Only models that answered the same question are ranked."""
    scored = [(model, group) for model in study.models if (group := model.group(study.split))]
    usual = mode(model.digest.real_hash for model, _ in scored)
    standard = next(model for model, _ in scored if model.digest.real_hash == usual)
    reasons = {model: _unfit(model, group, standard) for model, group in scored}
    field = [(model, group) for model, group in scored if not reasons[model]]
    reasons |= _unequal_predictions(field) if any(group.errors for _, group in field) else _unequal_samples(field)
    scored.sort(
        key=lambda pair: (pair[1].errors.mean if pair[1].errors else inf, pair[1].match.sw1 if pair[1].match else inf)
    )
    return Standings(
        [(model, group) for model, group in scored if not reasons[model]],
        [(model, group, reasons[model]) for model, group in scored if reasons[model]],
        [model for model in study.models if model not in reasons],
    )


def _unfit(model: Model, group: Group, standard: Model) -> str:
    if model.run and model.run.folder.status != "complete":
        return f"it is {model.run.folder.status}, not complete"
    if model.digest.real_hash != standard.digest.real_hash:
        return f"its real transitions or splits differ from those of {standard.name}"
    return "" if group.errors or group.match else "it has no finite predictions or samples to score"


def _unequal_predictions(field: list[tuple[Model, Group]]) -> dict[Model, str]:
    """A model must not gain by failing on the hard rows."""
    lost = {tuple(model.digest.not_finite.get("predictions", ())) for model, group in field if group.errors}
    reasons = {}
    for model, group in field:
        if not group.errors:
            reasons[model] = "it has no predictions, and the rank is by those"
        elif group.errors.rows < group.rows and len(lost) > 1:
            reasons[model] = f"its error leaves out {group.rows - group.errors.rows:,} rows that are not finite"
    return reasons


def _unequal_samples(field: list[tuple[Model, Group]]) -> dict[Model, str]:
    """SW1 changes with the number of rows and of columns."""
    sizes = {model: (group.match.rows, group.match.columns) for model, group in field if group.match}
    usual = max(multimode(sizes.values()), default=(0, 0))
    reason = "its SW1 is over {:,} samples of {} values, not {:,} of {}"
    return {model: reason.format(*size, *usual) for model, size in sizes.items() if size != usual}


def leaderboard(study: Study) -> Sequence[Table]:
    found, tables = standings(study), []
    if found.ranked:
        columns = (Measure("Rank", "d"), Measure("Model"), *FIGURES, Measure("Rows", ","), Measure("Hash"))
        rows: list[Row] = [
            [place, _name(model), *figures(group), (group.errors or group.match or group).rows, model.source.pin]
            for place, (model, group) in enumerate(found.ranked, 1)
        ]
        first, references = found.ranked[0][1], []
        if first.errors and (still := first.nothing_moves):
            references = [[None, "nothing moves", still.mean, float(still.quantiles[95]), 1.0, *[None] * 7]]
        caption = f"Ranked by {'next-state error' if first.errors else 'joint SW1'}."
        tables.append(Table("leaderboard", f"Leaderboard: {study.split}", columns, rows, references, caption))
    if found.apart or found.absent:
        plain = (Measure("Model"), *(replace(measure, better=None) for measure in FIGURES), Measure("Reason"))
        rows = [[_name(model), *figures(group), reason] for model, group, reason in found.apart]
        rows += [[_name(model), *[None] * len(FIGURES), f"it has no {study.split} split"] for model in found.absent]
        tables.append(Table("not-comparable", "Not comparable", plain, rows))
    return [*map(without_blanks, tables)]


def _name(model: Model) -> Cell:
    lost = [f"{what} not finite: {len(rows):,}" for what, rows in model.digest.not_finite.items()]
    return Cell(model.name, ", ".join(["supervised"] * model.is_control + model.source.remarks + lost))
