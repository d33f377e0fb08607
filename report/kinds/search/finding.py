"""What a search found, in words."""

from collections import Counter

import numpy as np

from report.figures.trials import FORMATS, Study
from report.kinds.detector.finding import remarked
from report.kinds.detector.run import short_remark
from report.kinds.search.run import SearchRun
from report.scores.objectives import Objective
from report.scores.search_summary import Saved, Scores, spearman

NOISE: dict[Objective, float] = {"composite": 0.005, "caught": 0.01}  # smaller differences are not called gains
FEW = 100  # complete trials, under which importances are rough


def finding(run: SearchRun) -> str:
    study, recipe, objective = run.study, run.recipe, run.summary.objective
    count = sum(trial.is_finished for trial in study.trials)
    if not count:
        return f"No trial on {run.summary.source} has finished yet."
    opening = f"Of {count:,} trial{'s' * (count != 1)} on {run.summary.source}"
    if not (best := study.best) or not best.scores:
        return f"{opening}, none gave a usable encoder."
    if best.recipe:
        return f"{opening}, none beat the recipe's own settings, which have {_score(best.scores, objective)} in tuning."
    said = f"{opening}, trial {best.number} did best, with {_score(best.scores, objective)}"
    if recipe and recipe.can_win and recipe.scores:
        said += f" against the recipe's {recipe.scores.of(objective):{FORMATS[objective]}}"
    elif recipe and recipe.is_finished:
        said += f"; the recipe's own settings {study.standing(recipe)}"
    saved = run.summary.saved
    return f"{said}. {_unseen(saved, objective)}".strip() if saved and saved.number == best.number else f"{said}."


def cautions(run: SearchRun) -> list[str]:
    found = remarked(run.source.remarks + short_remark(run.summary.epochs))
    saved, best = run.summary.saved, run.study.best
    if best and not (saved and saved.number == best.number):
        found.append(f"Trial {best.number} has not been scored on fresh episodes yet, so its lead may be luck.")
    return found


def tally(study: Study) -> str:
    """Such as "28 complete, 2 failed"."""
    states = Counter("complete" if trial.can_win else study.standing(trial) for trial in study.trials)
    return ", ".join(f"{count:,} {state}" for state, count in states.most_common()) or "none has started"


def relation(study: Study) -> str:
    """How the two objectives go together. Nothing, where too few trials have both."""
    scores = [trial.scores for trial in study.complete if trial.scores and trial.scores.caught is not None]
    pairs = np.array([(s.composite, s.caught) for s in scores]).reshape(-1, 2)
    if len(pairs) < 5 or not np.ptp(pairs, axis=0).all():
        return ""
    rho = spearman(*pairs.T)
    strength = "much alike" if rho > 0.8 else "loosely alike" if rho > 0.4 else "differently"
    near = pairs[pairs[:, 0] >= pairs[:, 0].max() - 0.02, 1]
    said = f"The composite and loops caught rank the trials {strength} (Spearman's ρ is {rho:.2f})."
    spread = (
        f" The {len(near):,} trials within 0.02 of the highest composite catch {near.min():.1%} to {near.max():.1%}."
    )
    return said + spread * bool(np.ptp(near))


def influence(run: SearchRun) -> str:
    shares, count = run.summary.importances, len(run.study.complete)
    if not shares:
        return "Too few trials are complete, or they score too much alike, to say which parameters matter."
    leaders = [f"{name} ({shares[name]:.0%})" for name in sorted(shares, key=lambda name: -shares[name])[:2]]
    rough = f" With {count:,} complete trials, that is a rough guide." * (count < FEW)
    return f"The best trials stand out most in {' and '.join(leaders)}.{rough}"


def _unseen(saved: Saved, objective: Objective) -> str:
    if saved.recipe is None or saved.recipe.collapsed:
        return f"On episodes that the search never saw, it has {_score(saved.scores, objective)}."
    ours, theirs, form = saved.scores.of(objective), saved.recipe.of(objective), FORMATS[objective]
    lead = ours - theirs
    verdict = (
        "the two are level" if abs(lead) < NOISE[objective] else "the gain holds" if lead > 0 else "it falls behind"
    )
    said = f"On episodes that the search never saw, {verdict}: {ours:{form}} against {theirs:{form}}."
    caught, before = saved.scores.caught, saved.recipe.caught
    if objective == "composite" and caught is not None and before is not None:
        word = "about as many" if abs(caught - before) < NOISE["caught"] else "more" if caught > before else "fewer"
        compared = f"it catches {word} loops: {caught:.1%} against {before:.1%}"
        said += f" There {f'both catch {caught:.1%} of loops' if caught == before else compared}."
    return said


def _score(scores: Scores, objective: Objective) -> str:
    value = format(scores.of(objective), FORMATS[objective])
    return f"a composite of {value}" if objective == "composite" else f"{value} of loops caught"
