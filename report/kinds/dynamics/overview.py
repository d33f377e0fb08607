"""The Overview page. Every number and every comparison in its words is computed from the arrays."""

from report.kinds.dynamics import panels
from report.kinds.dynamics.digest import EVERY, MATCHED_A_GROUP, UNSPLIT, Group
from report.kinds.dynamics.leaderboard import ERROR, RELATIVE, RESIDUAL, SW1, leaderboard, relative, standings
from report.kinds.dynamics.model import Model
from report.kinds.dynamics.study import Study
from report.kinds.transition.architecture import architectures
from report.kinds.transition.finding import cautions
from report.kinds.transition.measures import COVERAGE
from report.page import Bullets, Control, Controls, Figure, Section, Stat, Stats, Text


def overview(study: Study, samples: int | None) -> list[Section]:
    ranked, apart = standings(study, study.split)
    leader, group = (ranked or apart)[0][:2]
    model, (x, y) = panels.model_control(study), panels.coordinate_controls(study)
    at = panels.Selection(
        "0", "0", panels.SAMPLE, x.value, y.value, "equal" if study.same_units else "fill", 128, "off"
    )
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

    verdict, tables = Text(finding(study), "finding"), leaderboard(study, study.split)
    notices = [Text(line, "notice") for line in (*(cautions(study.runs) if study.runs else ()), *_not_finite(study))]
    stats, bounds = _stats(group), Bullets(_limits(study, leader, group))
    sections = [Section("", [verdict, *notices, *[Stats(stats)] * bool(stats), Controls([model, x, y]), toy, *tables])]
    if study.runs:
        run = Control("run", "Run", {run.key: run.name for run in study.runs})
        sections.append(Section("Architecture", [Controls([run]), architectures(study.runs, run)], appendix=True))
    return [*sections, Section("Method and limits", [bounds], appendix=True, copy=[verdict, *notices, *tables, bounds])]


def finding(study: Study) -> str:
    ranked, apart = standings(study, study.split)
    leader, group = (ranked or apart)[0][:2]
    where = "" if study.split == UNSPLIT else f" on the {study.split} split"
    sentences = []
    if group.errors:
        share = relative(group)
        against = "" if share is None else f", {share:.1%} of the error of assuming that nothing moves"
        against += ", so it is no better than that" * (share is not None and share >= 1)
        sentences.append(
            f"{leader.name} predicts the next state{where} with a mean error of {group.errors.mean:.3g}{against}."
        )
        sentences += [
            f"{rival.name} comes next, with {found.errors.mean:.3g}." for rival, found in ranked[1:2] if found.errors
        ]
        sentences += _weak_spots(study, leader)
    sampled = [(model, found.match) for model, found in ranked or [(leader, group)] if found.match]
    for model, found in sorted(sampled, key=lambda pair: pair[1].sw1)[:1]:
        times = f", {found.sw1 / found.floor:.1f} times the floor," if found.floor else ""
        sentences.append(
            f"The samples of {model.name} have a joint SW1 of {found.sw1:.3g}{times} and cover {found.coverage:.0%} of "
            f"the real transitions{where * (not group.errors)}."
        )
    return (
        " ".join(sentences)
        or f"{leader.name} holds {group.rows:,} real transitions{where}, and no predictions or samples to score."
    )


def _weak_spots(study: Study, model: Model) -> list[str]:
    split, spots = model.digest.splits[study.split], []
    shares = {name: share for name, share in zip(study.names, split.coordinate_shares, strict=False) if share}
    if len(shares) > 1:
        name = max(shares, key=shares.__getitem__)
        spots.append(f"in {name} ({shares[name]:.1%} of that coordinate's step)")
    errors = {label: group.errors.mean for label, group in split.groups.items() if label != EVERY and group.errors}
    if len(set(errors.values())) > 1:
        label = max(errors, key=errors.__getitem__)
        spots.append(f"in group {label} (error {errors[label]:.3g})")
    return [f"{model.name} is weakest {' and '.join(spots)}."] if spots else []


def _not_finite(study: Study) -> list[str]:
    lines = []
    for model in study.models:
        for what, rows in model.digest.not_finite.items():
            first = f"row{'s' * (len(rows) > 1)} " + ", ".join(map(str, rows[:5])) + ", …" * (len(rows) > 5)
            found = f"NaN or infinity in {len(rows):,} of the {what} ({first})"
            lines.append(f"{model.name}: {found}. No score or figure includes those.")
    return lines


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
            f"The run learned from {episodes.get('train', 0):,} episodes, and {episodes.get('test', 0):,} whole "
            f"episodes were held out. Scores use a random {group.rows:,} of their {rows.get('test', 0):,} transitions.",
            "Each run is one seed. Its encoder is deterministic: it gives one outcome for each input.",
        ]
    else:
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
        "State + action is already a perfect prediction here, so a small error does not show learned physics.": (
            study.displacement
        ),
    }
    return limits + [limit for limit, applies in conditional.items() if applies]
