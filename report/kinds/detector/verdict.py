"""The Verdict page: does it find loops, does it leave a good agent alone, and does it beat simpler ways?"""

from report.figures.composite import composite
from report.figures.rivals import rivals
from report.kinds.detector import tables
from report.kinds.detector.architecture import architecture
from report.kinds.detector.finding import cautions, finding, limits, method, raw_name
from report.kinds.detector.run import DetectorRun
from report.page import Block, Bullets, Measure, Section, Stat, Stats, Table, Text
from report.scores.detector_summary import DetectorSummary

PURPOSE = (
    "A loop detector watches an agent's observations for signs that it is stuck. A guard then overrides its action."
)


def verdict(run: DetectorRun) -> list[Section]:
    summary = run.summary
    said, notices = Text(finding(summary), "finding"), [Text(caution, "notice") for caution in cautions(run)]
    opening: list[Block] = [Text(PURPOSE), said, *notices, _stats(summary)]
    if summary.online and all(record.caught for record in summary.online.values()):
        opening.append(rivals(*tables.records(summary), summary.calibration.budget))
    else:
        opening.append(composite(tables.encoders(summary)))
    evidence: list[Table] = [tables.closed_loop_table(summary.closed_loop)] if summary.closed_loop else []
    evidence += [tables.online_table(summary)] if summary.online else []
    description, bounds = Text(method(summary)), Bullets(limits(summary))
    copied: list[Text | Bullets | Table] = [description, said, *notices, *evidence, tables.proxy_table(summary), bounds]
    return [
        Section("", [*opening, *evidence]),
        Section("How it works", [description, architecture(summary)], copy=copied),
        Section("Limits", [bounds]),
    ]


def _stats(summary: DetectorSummary) -> Stats:
    stats, proxy, rule = [], summary.proxy, summary.calibration
    ours, raw, oracle = summary.online.get("ours"), summary.online.get("raw"), summary.online.get("oracle")
    if ours and ours.caught:
        beside = (
            f"{raw_name(summary)} catches {raw.caught.value:.1%}" if raw and raw.caught else "of the scripted loops"
        )
        stats.append(Stat(tables.CAUGHT, ours.caught.value, beside))
    if ours:
        beside = f"per 1,000 good steps; the budget is {rule.budget:g}"
        stats.append(Stat(tables.FALSE_ALARMS, ours.false_alarms.value, beside))
    if ours and ours.delay:
        least = f"; the true state needs {oracle.delay.value:g}" if oracle and oracle.delay else ""
        stats.append(Stat(tables.DELAY, ours.delay.value, f"steps{least}"))
    if not (ours and ours.caught):
        waits = Measure("Waits recognised", ".1%", "higher")
        stats.append(Stat(waits, rule.noop_recall, f"of NOOP steps stay under the threshold of {rule.threshold:.3g}"))
    baselines = ", ".join(f"{name} {p.composite:.2f}" for name, p in summary.baselines.items() if name != "classic")
    score = Measure("Composite", ".2f", "higher")
    if proxy.collapsed:
        return Stats([*stats, Stat(score, "collapsed", f"{proxy.composite:.2f}; {baselines}")])
    return Stats([*stats, Stat(score, proxy.composite, f"{proxy.band}; {baselines}")])
