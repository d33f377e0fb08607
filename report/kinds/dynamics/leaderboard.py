"""The models' order: by next-state error, or without predictions by SW1."""

from collections.abc import Sequence
from dataclasses import replace
from math import inf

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
RESIDUAL = replace(measures.RESIDUAL, format="#.3g")
FIGURES = (ERROR, measures.like(ERROR, "p95"), RELATIVE, SW1, FLOOR, measures.COVERAGE, RESIDUAL)


def relative(group: Group) -> float | None:
    errors, baseline = group.errors, group.nothing_moves
    return errors.mean / baseline.mean if errors and baseline and baseline.mean else None


def figures(group: Group) -> Row:
    """In the order of FIGURES."""
    errors, found = group.errors, group.match
    predicted = (errors.mean, float(errors.quantiles[95]), relative(group)) if errors else (None,) * 3
    return [*predicted, *((found.sw1, found.floor, found.coverage, found.residual) if found else (None,) * 4)]


def standings(study: Study, split: str) -> tuple[list[tuple[Model, Group]], list[tuple[Model, Group, str]]]:
    """Those that can be ranked, best first, and the others with the reason."""
    scored = [(model, group) for model in study.models if (group := model.group(split))]
    standard = scored[0][0]
    scored.sort(
        key=lambda pair: (pair[1].errors.mean if pair[1].errors else inf, pair[1].match.sw1 if pair[1].match else inf)
    )
    reasons = [(model, group, _objection(model, group, standard)) for model, group in scored]
    return [(model, group) for model, group, reason in reasons if not reason], [row for row in reasons if row[2]]


def _objection(model: Model, group: Group, standard: Model) -> str:
    if model.run and model.run.folder.status != "complete":
        return f"it is {model.run.folder.status}, not complete"
    if model.digest.real_hash != standard.digest.real_hash:
        return f"its real transitions differ from those of {standard.name}"
    return "" if group.errors or group.match else "it has no predictions or samples to score"


def leaderboard(study: Study, split: str) -> Sequence[Table]:
    ranked, apart = standings(study, split)
    tables = []
    if ranked:
        columns: Sequence[Measure] = (
            Measure("Rank", "d"),
            Measure("Model"),
            *FIGURES,
            Measure("Rows", ","),
            Measure("Hash"),
        )
        rows = [
            [place, _name(model), *figures(group), (group.errors or group).rows, model.source.pin]
            for place, (model, group) in enumerate(ranked, 1)
        ]
        first = ranked[0][1]
        baseline = first.nothing_moves if first.errors else None
        references = (
            [[None, "nothing moves", baseline.mean, float(baseline.quantiles[95]), 1.0, *[None] * 6]]
            if baseline
            else []
        )
        caption = f"Ranked by {'next-state error' if first.errors else 'joint SW1'}."
        tables.append(without_blanks(Table("leaderboard", f"Leaderboard: {split}", columns, rows, references, caption)))
    if apart:
        columns = (Measure("Model"), *(replace(measure, better=None) for measure in FIGURES), Measure("Reason"))
        rows = [[_name(model), *figures(group), reason] for model, group, reason in apart]
        tables.append(without_blanks(Table("not-comparable", "Not ranked", columns, rows)))
    return tables


def _name(model: Model) -> Cell:
    lost = [f"{what} not finite: {len(rows):,}" for what, rows in model.digest.not_finite.items()]
    return Cell(model.name, ", ".join(["supervised"] * model.is_control + model.source.remarks + lost))
