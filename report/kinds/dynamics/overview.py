"""The Overview page: the finding, the headline figures, a first plot, the leaderboard and the limits."""

from report.kinds.dynamics import panels
from report.kinds.dynamics.digest import MATCHED_A_GROUP, Group
from report.kinds.dynamics.finding import faults, finding
from report.kinds.dynamics.leaderboard import ERROR, RELATIVE, RESIDUAL, SW1, leaderboard, relative, standings
from report.kinds.dynamics.model import Model
from report.kinds.dynamics.study import Study
from report.kinds.transition.architecture import architectures
from report.kinds.transition.finding import cautions
from report.kinds.transition.measures import COVERAGE
from report.page import Bullets, Control, Controls, Figure, Section, Stat, Stats, Text


def overview(study: Study, samples: int | None) -> list[Section]:
    leader, group = standings(study).leader
    model, (x, y) = panels.model_control(study), panels.coordinate_controls(study)
    origin, aspect = panels.origin_control(study), "equal" if study.same_units else "fill"
    at = panels.Selection("0", "0", panels.SAMPLE, x.value, y.value, origin.value, aspect, 128, "off")
    plot, values = panels.plot(study, [model.value], at, (300, 240, 190))
    toy = Figure(
        "toy",
        "Real transitions beside the model's",
        panels.reading(study),
        plot,
        values,
        panels.parts(study, samples),
        files=("png", "pdf"),
    )

    verdict, tables = Text(finding(study), "finding"), leaderboard(study)
    notices = [Text(line, "notice") for line in (*(cautions(study.runs) if study.runs else ()), *faults(study))]
    stats, bounds = _stats(group), Bullets(_limits(study, leader, group))
    tiles = Stats(stats, leader.name * (len(study.models) > 1))
    sections = [Section("", [verdict, *notices, *[tiles] * bool(stats), Controls([model, x, y, origin]), toy, *tables])]
    if study.runs:
        run = Control("run", "Run", {run.key: run.name for run in study.runs})
        sections.append(Section("Architecture", [Controls([run]), architectures(study.runs, run)], appendix=True))
    return [*sections, Section("Method and limits", [bounds], appendix=True, copy=[verdict, *notices, *tables, bounds])]


def _stats(group: Group) -> list[Stat]:
    stats, share = [], relative(group)
    if group.errors:
        stats.append(
            Stat(ERROR, group.errors.mean, f"mean distance from the real next state, over {group.errors.rows:,} rows")
        )
    if share is not None and group.nothing_moves:
        stats.append(Stat(RELATIVE, share, f"predicting that the state stays is off by {group.nothing_moves.mean:.3g}"))
    if found := group.match:
        stats.append(Stat(SW1, found.sw1, f"distance to the real transitions; the floor is {found.floor:.3g}"))
        stats.append(Stat(COVERAGE, found.coverage, "of real transitions have a generated one nearby"))
        if found.residual is not None:
            stats.append(Stat(RESIDUAL, found.residual, "mean red connector of the samples"))
    return stats


def _limits(study: Study, leader: Model, group: Group) -> list[str]:
    limits = []
    if leader.run:
        episodes, rows = leader.run.summary.benchmark.episodes, leader.run.summary.benchmark.rows
        limits += [
            f"The run learned from {rows.get('train', 0):,} transitions in {episodes.get('train', 0):,} episodes. "
            f"Scores use a random {group.rows:,} of {rows.get('test', 0):,} held-out transitions, from "
            f"{episodes.get('test', 0):,} episodes.",
            "Each run is one seed. Its encoder is deterministic: it gives one outcome for each input.",
        ]
    else:
        found = leader.digest
        limits.append(
            f"{leader.name} was read as {found.rows:,} transitions, with {len(found.spread):,} values a state and "
            f"{found.action_size:,} an action."
        )
        limits.append("The file does not say what the model was trained on: only rows it never saw measure it fairly.")
        if group.errors:
            counts = f"{group.errors.rows:,} of the file's {leader.digest.rows:,}"
            limits.append(
                f"Next-state errors use every finite row{' of the split' * (len(study.splits) > 1)}: {counts}."
            )
        if group.match:
            limits.append(
                f"SW1 and coverage compare {group.match.rows:,} random samples with as many real rows, in standardised "
                f"coordinates, and the floor compares those with other real rows. A group uses at most "
                f"{MATCHED_A_GROUP}. Figures from different sample sizes do not compare."
            )
    conditional = {
        "The control is a plain supervised predictor of about the size of E and G3, trained on the same rows.": any(
            model.is_control for model in study.models
        ),
        "Errors are one step ahead and say nothing of a long rollout. They add up coordinates in their own units, so "
        "those with large values weigh most; the Compare page takes them apart.": bool(group.errors),
        "Where steps are short beside the spread of the states, the joint SW1 and coverage mostly measure the states. "
        "“Steps, in floors” gives the steps equal weight.": bool(group.match),
        "State + action is already a perfect prediction here, so a small error does not show learned physics.": (
            study.displacement
        ),
    }
    return limits + [limit for limit, applies in conditional.items() if applies]
