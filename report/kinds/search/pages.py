"""A search's three pages: what it found, which parameters matter, and every trial."""

from report.figures.history import history
from report.figures.importances import importances
from report.figures.parallel import parallel
from report.figures.scales import Scale
from report.figures.slices import slices
from report.figures.trade_offs import objectives, precision_and_recall
from report.kinds.detector.tables import CAUGHT, COMPOSITE
from report.kinds.search.finding import cautions, finding, influence, relation, tally
from report.kinds.search.run import SearchRun
from report.kinds.search.tables import causes_table, settings_table, trial_table, unseen_table
from report.page import Block, Measure, Section, Stat, Stats, Table, Text

PURPOSE = "Each trial trains the loop detector with other settings. The first has those of the recipe."


def outcome(run: SearchRun) -> list[Section]:
    study, saved = run.study, run.summary.saved
    said = [Text(finding(run), "finding"), *(Text(caution, "notice") for caution in cautions(run))]
    sections = [Section("", [Text(PURPOSE), *said, _stats(run), *([history(study)] if study.trials else [])])]
    if study.best:
        tables: list[Table] = [*([unseen_table(saved)] if saved else []), settings_table(run, study.best)]
        sections.append(Section("The best trial", tables, copy=[*said, *tables]))
    if scores := [trial.scores for trial in study.trials if trial.scores]:
        both = any(score.caught is not None for score in scores)
        blocks: list[Block] = [Text(related)] if (related := relation(study)) else []
        blocks += [objectives(study)] if both else []
        sections.append(Section("How the scores relate", [*blocks, precision_and_recall(study, half=both)]))
    return sections


def parameters(run: SearchRun) -> list[Section]:
    study, shares = run.study, run.summary.importances
    blocks: list[Block] = [Text(influence(run), "finding"), *([importances(shares)] if shares else [])]
    if study.complete and run.summary.space:
        scales = {
            name: Scale.around(parameter, [trial.params[name] for trial in study.scored if name in trial.params])
            for name, parameter in run.summary.space.items()
        }
        blocks += [slices(study, scales), parallel(study, scales)]
    return [Section("", blocks)]


def trial_list(run: SearchRun) -> list[Section]:
    study = run.study
    stopped = [trial for trial in study.trials if trial.state in ("failed", "lost")]
    listing: Block = trial_table(run) if study.trials else Text("No trial has started yet.")
    return [Section("", [listing, *([causes_table(stopped)] if stopped else [])])]


def _stats(run: SearchRun) -> Stats:
    study, saved = run.study, run.summary.saved
    finished = sum(trial.is_finished for trial in study.trials)
    stats = [Stat(Measure("Trials"), f"{finished:,} of {run.folder.manifest.steps:,}", tally(study))]
    if study.best and study.best.scores:
        ours, theirs, where = study.best.scores, run.recipe and run.recipe.scores, "tuning"
        if saved and saved.number == study.best.number:
            ours, theirs, where = saved.scores, saved.recipe, "fresh"
        for measure, name in ((COMPOSITE, "composite"), (CAUGHT, "caught")):
            if (value := getattr(ours, name)) is not None:
                recipe = "collapsed" if theirs and theirs.collapsed else measure.text(getattr(theirs, name, None))
                stats.append(Stat(measure, value, f"trial {study.best.number}, on {where} episodes; recipe: {recipe}"))
    return Stats(stats)
