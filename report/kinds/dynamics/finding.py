"""The Overview's words. Every number and every comparison is computed from the arrays."""

from collections.abc import Mapping

from report.kinds.dynamics.digest import EVERY, UNSPLIT, Group
from report.kinds.dynamics.leaderboard import relative, standings
from report.kinds.dynamics.model import Model
from report.kinds.dynamics.study import Study
from report.runs.splits import is_held_out, is_training

MARGIN = 1.2  # times the median, before a coordinate or a group is called the weakest


def finding(study: Study) -> str:
    board = standings(study)
    leader, group = board.leader
    where = "" if study.split == UNSPLIT else f" on the {study.split} split"
    sentences = []
    if group.errors:
        sentences += _predictions(leader, group, where)
        rivals = [(model, found.errors.mean) for model, found in board.ranked if found.errors and model is not leader]
        for rival, error in rivals[:1]:
            level = f"{error:.3g}" == f"{group.errors.mean:.3g}"
            standing = f"{'does better' if error < group.errors.mean else 'comes next'}, with {error:.3g}"
            sentences.append(f"{rival.name} {'is level with it' if level else standing}.")
        sentences += _weak_spots(study, leader)
    sampled = [(model, found.match) for model, found in [board.leader, *board.ranked] if found.match]
    for model, found in sampled[:1]:
        times = f", {found.sw1 / found.floor:.1f} times the floor," if found.floor else ""
        sentences.append(
            f"The samples of {model.name} have a joint SW1 of {found.sw1:.3g}{times} and cover {found.coverage:.0%} of "
            f"the real transitions{where * (not group.errors)}."
        )
        if found.step_ratio and found.step_ratio * found.floor > 2 * found.sw1:
            sentences.append(f"Their steps are much further off, at {found.step_ratio:.1f} times the floor.")
    finite = "finite " * any(what in leader.digest.not_finite for what in ("predictions", "samples"))
    nothing = (
        f"{leader.name} holds {group.rows:,} real transitions{where}, and no {finite}predictions or samples to score."
    )
    return " ".join(sentences) or nothing


def _predictions(model: Model, group: Group, where: str) -> list[str]:
    assert group.errors
    share, mean, most = relative(group), group.errors.mean, group.errors.quantiles[95]
    if share is None:
        against = ""
    elif share < 1:
        against = f", {share:.1%} of the error of assuming that nothing moves"
    else:
        against = f", {share:,.1f} times the error of assuming that nothing moves, so it is no better than that"
    sentences = [f"{model.name} predicts the next state{where} with a mean error of {mean:.3g}{against}."]
    if mean > MARGIN * most:
        sentences.append(f"A few rows make that mean: 95% have an error of at most {most:.3g}.")
    return sentences


def _weak_spots(study: Study, model: Model) -> list[str]:
    split, spots = model.digest.splits[study.split], []
    pairs = zip(study.names, split.coordinate_shares, strict=False)
    shares = {name: share for name, share in pairs if share is not None}
    if name := _standing_out(shares):
        size = f"{shares[name]:.1%} of" if shares[name] < 1 else f"{shares[name]:,.1f} times"
        spots.append(f"in {name} ({size} that coordinate's step)")
    errors = {label: group.errors.mean for label, group in split.groups.items() if label != EVERY and group.errors}
    if label := _standing_out(errors):
        spots.append(f"in group {label} (error {errors[label]:.3g})")
    return [f"{model.name} is weakest {' and '.join(spots)}."] if spots else []


def _standing_out(errors: Mapping[str, float]) -> str | None:
    order = sorted(errors, key=errors.__getitem__)
    return order[-1] if order and errors[order[-1]] > MARGIN * errors[order[(len(order) - 1) // 2]] else None


def faults(study: Study) -> list[str]:
    """What the files hold that no score includes, and what had to be guessed."""
    lines = []
    if len(study.splits) > 1 and not any(is_held_out(label) or is_training(label) for label in study.splits):
        lines.append(f"No split is labelled train or test, so the headline figures are of the smallest, {study.split}.")
    for model in study.models:
        for what, rows in model.digest.not_finite.items():
            first = f"row{'s' * (len(rows) > 1)} " + ", ".join(map(str, rows[:5])) + ", …" * (len(rows) > 5)
            found = f"NaN or infinity in {len(rows):,} of the {what} ({first})"
            lines.append(f"{model.name}: {found}. No score or figure includes those.")
        lines += [f"{model.name}: nothing reads the array {name}" for name in model.digest.unread]
    return lines
