"""The Compare page: the errors by size, by coordinate, by split and by group."""

from functools import partial

from report.figures.error_shares import LABELLED, error_shares
from report.figures.error_sizes import error_sizes
from report.kinds.dynamics.digest import EVERY
from report.kinds.dynamics.leaderboard import ERROR, FIGURES, RELATIVE, figures
from report.kinds.dynamics.study import Study
from report.kinds.transition.encoder import encoder_sections
from report.kinds.transition.measures import like
from report.kinds.transition.training import training_section
from report.page import Block, Control, Controls, Measure, Row, Section, Static, Switch, Table, Text, without_blanks


def compare(study: Study) -> list[Section]:
    split = study.split_control()
    blocks: list[Block] = [
        _by_split(study),
        *_plots(study),
        Controls([split]),
        Switch("parts", (split,), partial(_parts, study)),
    ]
    if not study.runs:
        return [Section("", blocks)]
    named = Control("part", "Split", {"test": "Test", "train": "Train"}, widget="buttons")
    return [
        Section("", blocks),
        *encoder_sections(study.runs, named, show_control=True),
        training_section(study.key, study.runs),
    ]


def _by_split(study: Study) -> Table:
    found = [(model, split, group) for model in study.models for split in study.splits if (group := model.group(split))]
    rows: list[Row] = [[model.name, split, group.rows, *figures(group)] for model, split, group in found]
    columns = (Measure("Model"), Measure("Split"), Measure("Rows", ","), *FIGURES)
    return without_blanks(Table("splits", "Each split", columns, rows, marks_best=False))


def _plots(study: Study) -> list[Block]:
    """Of the first split."""
    sizes, shares, baseline = {}, {}, None
    for model in study.models:
        if (group := model.group(study.split)) and group.errors and group.nothing_moves:
            split = model.digest.splits[study.split]
            sizes[model.name], baseline = group.errors.quantiles, baseline or group.nothing_moves
            shares[model.name] = split.coordinate_shares
    if not baseline:
        return []
    return [error_sizes(sizes, baseline.quantiles, study.split), error_shares(shares, study.names, study.split)]


def _parts(study: Study, index: str) -> list[Static]:
    name = study.splits[int(index)]
    by_coordinate: list[Row] = []
    by_group: list[Row] = []
    for model in study.models:
        if split := model.digest.splits.get(name):
            who = model.name if len(study.models) > 1 else None
            if split.coordinate_errors is not None:
                columns = (
                    study.names,
                    split.coordinate_errors.tolist(),
                    split.coordinate_steps.tolist(),
                    split.coordinate_shares,
                )
                found = list(zip(*columns, strict=True))
                if len(found) > LABELLED:  # too many to read through, so the worst come first
                    found.sort(key=lambda row: -(row[3] or 0))
                by_coordinate += [[who, *row] for row in found]
            by_group += [
                [who, label, group.rows, *figures(group)] for label, group in split.groups.items() if label != EVERY
            ]
    tables = []
    if by_coordinate:
        measures = (like(ERROR, "Mean absolute error"), Measure("Nothing moves", "#.3g"), RELATIVE)
        tables.append(
            Table(
                f"coordinates-{index}",
                f"By coordinate: {name}",
                (Measure("Model"), Measure("Coordinate"), *measures),
                by_coordinate,
                marks_best=False,
            )
        )
    if by_group:
        heads = (Measure("Model"), Measure("Group"), Measure("Rows", ","), *FIGURES)
        tables.append(Table(f"groups-{index}", f"By group: {name}", heads, by_group, marks_best=False))
    return [*map(without_blanks, tables)] or [
        Text("Without predictions or groups there is nothing more to take apart.")
    ]
