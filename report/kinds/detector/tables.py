"""A detector's tables, each with its baselines."""

from dataclasses import replace

from report.kinds.detector.finding import raw_name
from report.kinds.detector.run import DetectorRun
from report.page import Cell, Measure, Row, Table, without_blanks
from report.scores.detector_summary import ClosedLoop, DetectorName, DetectorSummary, Estimate, Online, Proxy

DETECTOR = Measure("Detector")
COMPOSITE = Measure("Composite", ".3f", "higher")
CAUGHT = Measure("Loops caught", ".1%", "higher")
FALSE_ALARMS = Measure("False alarms", ",.1f", "lower", "per 1,000 steps of episodes that never loop.")
DELAY = Measure("Delay", "g", "lower", "median steps from a loop's start to the first alarm.")
FACING = Measure("Facings confused", ".1%", "lower", "pairs at one place, facing two ways, taken for one state.")
RECOGNISED = Measure("Recognised", ".1%", "higher", "pairs in one true state, from two episodes, taken for one state.")
POLICY = Measure("Alarms, good policy", ",.1f", None, "per 1,000 steps of unfiltered episodes, waiting included.")
OWN: tuple[DetectorName, ...] = ("ours", "window", "cautious")
INTERVALS = "Small figures are 95% intervals."


def titles(summary: DetectorSummary) -> dict[DetectorName, str]:
    return {
        "ours": "this detector",
        "window": "this encoder, window rule",
        "cautious": "this encoder, uncalibrated",
        "classic": "classic recipe",
        "classic_best_f1": "classic, best-F1 threshold",
        "raw": raw_name(summary),
        "hash": "observation hash",
        "oracle": "true state",
    }


def records(summary: DetectorSummary) -> tuple[dict[str, Online], dict[str, Online]]:
    """By title: those that use this run's encoder, and the others."""
    found = [(name, title, summary.online[name]) for name, title in titles(summary).items() if name in summary.online]
    ours, others = ({t: record for name, t, record in found if (name in OWN) == own} for own in (True, False))
    return ours, others


def encoders(summary: DetectorSummary) -> dict[str, Proxy]:
    order = sorted(summary.baselines.items(), key=lambda pair: -pair[1].composite)
    return {"this encoder": summary.proxy, **dict(order)}


def standings(run: DetectorRun) -> list[Table]:
    """For the command line's leaderboard."""
    tables = [online_table(run.summary)] if run.summary.online else []
    return [*tables, proxy_table(run.summary)]


def online_table(summary: DetectorSummary) -> Table:
    columns = {
        "caught": CAUGHT,
        "false_alarms": FALSE_ALARMS,
        "delay": DELAY,
        "facing_confusion": FACING,
        "recognised": RECOGNISED,
        "policy_alarms": POLICY,
    }
    ours, others = (
        [[title, *(_cell(getattr(record, name), m) for name, m in columns.items())] for title, record in part.items()]
        for part in records(summary)
    )
    caption = (
        f"{INTERVALS} The window rule matches runs of {summary.calibration.window} steps. The uncalibrated threshold "
        "is the cautious one that needs no good episodes."
    )
    return without_blanks(Table("online", "Along test episodes", (DETECTOR, *columns.values()), ours, others, caption))


def kinds_table(summary: DetectorSummary) -> Table:
    kinds = list(summary.online["ours"].caught_by_kind)

    def cell(record: Online, kind: str) -> Cell | None:
        caught, delay = record.caught_by_kind.get(kind), record.delay_by_kind.get(kind)
        return Cell(caught.value, "" if delay is None else f"delay {delay:g}") if caught else None

    ours, others = (
        [[title, *(cell(record, kind) for kind in kinds)] for title, record in part.items()]
        for part in records(summary)
    )
    columns = (DETECTOR, *(replace(CAUGHT, title=kind.capitalize(), format=".0%") for kind in kinds))
    return Table("kinds", "Loops caught, by kind", columns, ours, others, "The delay is the median, in steps.")


def closed_loop_table(loop: ClosedLoop) -> Table:
    score, gain = Measure(loop.score_name.capitalize(), ",.2f"), Measure("Change", "+,.2f")
    guards = {"none": "no guard", "ours": "this detector", "random": "random overrides"}
    rows: list[Row] = [
        [policy, guards[guard], _cell(o.score, score), None if guard == "none" else _cell(o.gain, gain), o.overrides]
        for policy, outcomes in loop.outcomes.items()
        for guard, o in outcomes.items()
    ]
    columns = Measure("Policy"), Measure("Guard"), score, gain, Measure("Overrides per 1,000", ",.1f")
    caption = (
        f"Means over {loop.episodes:,} episodes, with the same seeds in every row. Random overrides come at the "
        f"guard's own rate. {INTERVALS}"
    )
    return Table("closed-loop", "Inside an agent", columns, rows, caption=caption, sortable=False)


def proxy_table(summary: DetectorSummary) -> Table:
    columns = {
        "threshold": Measure("Threshold", ".2f", None, "that of the best F1 on other episodes."),
        "f1": Measure("F1", ".3f"),
        "precision": Measure("Precision", ".3f"),
        "recall": Measure("Recall", ".3f"),
        "margin_satisfaction": Measure("Margin satisfaction", ".3f", None, "random pairs beyond the threshold."),
        "inverse_accuracy": Measure("Inverse accuracy", ".3f", None, "actions told from a step's two points."),
        "forward_mse": Measure("Forward MSE", ".4f"),
        "fwd_quality": Measure("Forward quality", ".3f", None, "1 / (1 + 10 MSE)."),
    }
    rows: list[Row] = [
        [title, Cell(p.composite, "collapsed" if p.collapsed else p.band), *(getattr(p, name) for name in columns)]
        for title, p in encoders(summary).items()
    ]
    heads = Measure("Encoder"), replace(COMPOSITE, better=None), *columns.values()
    return Table("proxy", "The proxy evaluation", heads, rows[:1], rows[1:])


def probe_table(summary: DetectorSummary) -> Table:
    error = Measure("Median error", ".1f", "lower", "of the position, read from the nearest known point.")
    own: list[Row] = [["this encoder", value] for name, value in summary.probe_error.items() if name == "ours"]
    others: list[Row] = [[name, value] for name, value in summary.probe_error.items() if name != "ours"]
    return Table("probe", "Does a point say where the agent is?", (Measure("Encoder"), error), own, others)


def _cell(estimate: Estimate | None, measure: Measure) -> Cell | None:
    if estimate is None:
        return None
    interval = f"{measure.text(estimate.low)} to {measure.text(estimate.high)}"
    return Cell(estimate.value, interval if estimate.low < estimate.high else "")
