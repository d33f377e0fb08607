"""A search's tables."""

from collections.abc import Sequence

from report.kinds.detector.tables import CAUGHT, COMPOSITE, FALSE_ALARMS
from report.kinds.search.finding import tally
from report.kinds.search.run import SearchRun
from report.page import Cell, Measure, Row, Table, without_blanks
from report.scores.search_summary import Parameter, Saved, Scores, Trial

LEADERS = 10
SCORES = COMPOSITE, CAUGHT, FALSE_ALARMS


def standings(run: SearchRun) -> list[Table]:
    """For the command line's leaderboard."""
    study = run.study
    leaders = sorted(study.complete, key=lambda trial: (trial is study.best, study.value(trial)), reverse=True)
    rows: list[Row] = [[trial.number, study.standing(trial), *_scores(trial.scores)] for trial in leaders[:LEADERS]]
    columns = Measure("Trial", "d"), Measure("State"), *SCORES
    return [without_blanks(Table("leaders", "The best trials", columns, rows))] if rows else []


def trial_table(run: SearchRun) -> Table:
    study, space = run.study, run.summary.space
    columns = [Measure("Trial", "d"), Measure("State"), *SCORES]
    columns += [Measure(name.replace("_", " "), "g" if p.choices else ".3g") for name, p in space.items()]
    rows: list[Row] = [
        [
            trial.number,
            Cell(study.standing(trial), "recipe" * (trial.recipe and study.standing(trial) != "recipe")),
            *_scores(trial.scores if trial.can_win or trial.state == "pruned" else None),
            *map(trial.params.get, space),
            trial.seconds,
        ]
        for trial in study.trials
    ]
    caption = "Scores are from the tuning episodes."
    if any(trial.state == "pruned" for trial in study.trials):
        caption += " A pruned trial's are from when it was stopped."
    return without_blanks(
        Table("trials", f"All trials: {tally(study)}", [*columns, Measure("Seconds", ",.0f")], rows, caption=caption)
    )


def causes_table(trials: Sequence[Trial]) -> Table:
    rows: list[Row] = [[str(trial.number), trial.state, trial.cause] for trial in trials]
    caption = "A lost trial is tried again under a new number, and does not count towards the total."
    columns = Measure("Trial"), Measure("State"), Measure("Cause")
    return Table("causes", "Failed and lost trials", columns, rows, caption=caption)


def settings_table(run: SearchRun, best: Trial) -> Table:
    recipe = run.recipe.params if run.recipe else {}
    rows: list[Row] = [
        [name, recipe.get(name), best.params.get(name), _range(p)] for name, p in run.summary.space.items()
    ]
    columns = (
        Measure("Parameter"),
        Measure("Recipe", ".4g"),
        Measure(f"Trial {best.number}", ".4g"),
        Measure("Searched"),
    )
    caption = "The run folder's best/config.yaml repeats the saved trial."
    return Table("settings", "The best trial's settings", columns, rows, caption=caption, sortable=False)


def unseen_table(saved: Saved) -> Table:
    rows: list[Row] = [[f"trial {saved.number}", *_scores(saved.scores)], ["recipe", *_scores(saved.recipe)]]
    caption = "The best of many trials is partly lucky, so both were trained again and scored on fresh episodes."
    if saved.scores == saved.recipe:  # the recipe won
        rows, caption = rows[1:], "It was trained again and scored on fresh episodes."
    table = Table("unseen", "On episodes that the search never saw", (Measure("Settings"), *SCORES), rows, (), caption)
    return without_blanks(table)


def _scores(scores: Scores | None) -> Row:
    if scores is None:
        return [None] * len(SCORES)
    return [Cell(scores.composite, "collapsed" * scores.collapsed), scores.caught, scores.false_alarms]


def _range(parameter: Parameter) -> str:
    span = f"{parameter.low:g} to {parameter.high:g}{', log' * parameter.log}"
    return (", ".join(map(str, parameter.choices)) or span).replace(" ", "\u00a0")
