"""What a detector's figures say, in words. A difference is named only where the 95% intervals bear it out."""

from report.kinds.detector.run import DetectorRun
from report.scores.detector_summary import ClosedLoop, DetectorName, DetectorSummary, Estimate

CLOSE = 0.02  # composites nearer than this are called alike


def raw_name(summary: DetectorSummary) -> str:
    return "raw distance" if summary.encoder == "mlp" else "pixel distance"


def finding(summary: DetectorSummary) -> str:
    ours, where = summary.online.get("ours"), f"On {summary.source}"
    opening = "The encoder has collapsed: it gives every observation nearly the same point. " * summary.proxy.collapsed
    if ours is None:
        unknown = "Loops caught and false alarms are not measured: the run has no episodes known to be good or stuck."
        return f"{opening}{proxy_finding(summary)} {unknown}"
    alarms = f"raises {ours.false_alarms.value:,.1f} false alarms per 1,000 good steps"
    if ours.caught is None:
        unknown = "Loops caught are not measured, as the data has no ground truth."
        return f"{opening}{where}, the detector {alarms}. {unknown} {proxy_finding(summary)}"
    delay = f", a median of {_steps(ours.delay.value)} after they begin," if ours.delay else ""
    record = f"{where}, the detector catches {ours.caught.value:.1%} of loops{delay} and {alarms}."
    guarded = _guarded(summary.closed_loop) if summary.closed_loop else ""
    return opening + " ".join(filter(None, (record, _rivalry(summary, ours.caught), guarded)))


def proxy_finding(summary: DetectorSummary) -> str:
    proxy = summary.proxy
    standing = "which means nothing for a collapsed encoder" if proxy.collapsed else f"in the band “{proxy.band}”"
    beside: dict[str, list[str]] = {}
    for name, other in summary.baselines.items():
        if name != "classic":
            lead = proxy.composite - other.composite
            word = "about the same as" if abs(lead) < CLOSE else "above" if lead > 0 else "below"
            beside.setdefault(word, []).append(f"the {name} encoder's {other.composite:.2f}")
    return f"The composite score is {proxy.composite:.2f}, {standing}: {_grouped(beside)}."


def remarked(remarks: list[str]) -> list[str]:
    if remarks == ["sample run"]:
        return ["This is a sample run, shipped with latent-readout."]
    return [f"About this run: {'; '.join(remarks)}."] * bool(remarks)


def cautions(run: DetectorRun) -> list[str]:
    summary, found = run.summary, remarked(run.remarks)
    calibration, ours = summary.calibration, summary.online.get("ours")
    if calibration.source == "cautious":
        found.append("The threshold is a cautious one, from the training data. Train with --good FILE to calibrate it.")
    if calibration.is_deaf:
        found.append(
            f"Only {calibration.noop_recall:.0%} of NOOP steps stay under the threshold: an agent that waits will "
            "mostly go unnoticed."
        )
    flawed = summary.closed_loop.outcomes.get("flawed", {}).get("ours") if summary.closed_loop else None
    if flawed and flawed.gain.low <= 0:
        found.append(
            f"The guard waits for {calibration.patience} alarms, overrides {flawed.overrides:.1f} of the flawed "
            f"policy's steps in 1,000, and {'does it harm' if flawed.gain.high < 0 else 'brings it no clear gain'}."
        )
    if ours and ours.false_alarms.low > calibration.budget:
        found.append(f"False alarms on the test episodes exceed the budget of {calibration.budget:g} per 1,000 steps.")
    return found


def method(summary: DetectorSummary) -> str:
    calibration, train = summary.calibration, summary.sizes.get("train")
    learned = f" It learned from {train.steps:,} steps of {summary.source}, with no labels." if train else ""
    origin = (
        "was derived from the training data"
        if calibration.source == "cautious"
        else f"allows at most {calibration.budget:g} false alarm{'s' * (calibration.budget != 1)} per 1,000 steps on "
        f"{calibration.good_steps:,} good steps"
    )
    return (
        "An agent can get stuck: it pushes a wall, spins, or walks a small circle, while the rest of the picture "
        f"keeps changing. An encoder turns each observation into a point on a sphere.{learned} The detector sounds an "
        f"alarm when the agent is at one spot there {calibration.visits} times within {calibration.horizon} steps. Its "
        f"threshold for one spot, {calibration.threshold:.3g}, {origin}. The guard overrides the agent's action after "
        f"{calibration.patience} alarms without a reward."
    )


def limits(summary: DetectorSummary) -> list[str]:
    found = [
        "Training, choosing thresholds and reporting each have episodes of their own; a file with fewer than "
        "three is cut into stretches.",
        "These figures come from one training seed. Intervals cover the choice of test episodes, not that of the seed.",
        "The composite alone misleads: slow distractors barely move in one step, and random pairs are easy negatives.",
    ]
    ours = summary.online.get("ours")
    if summary.truth_names:
        found.append("The loops and both policies are scripted from the true state. A learned agent may differ.")
    if ours and ours.policy_alarms:
        found.append(
            f"An alarm is not a fault. On the good policy's unfiltered episodes, where it may wait or be held still, "
            f"the detector fires on {ours.policy_alarms.value / 1000:.1%} of steps."
        )
    return found


def _rivalry(summary: DetectorSummary, caught: Estimate) -> str:
    names: dict[DetectorName, str] = {"raw": raw_name(summary), "classic": "the classic recipe"}
    verdicts: dict[str, list[str]] = {"worse than": [], "not clearly different from": [], "better than": []}
    for name, title in names.items():
        if (record := summary.online.get(name)) and (other := record.caught):
            word = (
                "better than"
                if caught.low > other.high
                else "worse than"
                if caught.high < other.low
                else "not clearly different from"
            )
            verdicts[word].append(f"{title} ({other.value:.1%})")
    return f"At the same false-alarm budget, that is {said}." if (said := _grouped(verdicts)) else ""


def _grouped(verdicts: dict[str, list[str]]) -> str:
    return ", and ".join(f"{word} {' and '.join(titles)}" for word, titles in verdicts.items() if titles)


def _guarded(loop: ClosedLoop) -> str:
    effects = []
    for policy, guards in loop.outcomes.items():
        if {"none", "ours"} <= set(guards):
            before, after, gain = guards["none"].score.value, guards["ours"].score.value, guards["ours"].gain
            whose, change = f"a {policy} policy's {loop.score_name}", f"from {before:,.2f} to {after:,.2f}"
            if gain.low == gain.high == 0:
                effects.append(f"leaves {whose} at {before:,.2f}")
            elif gain.low <= 0 <= gain.high:
                effects.append(f"makes no clear difference to {whose} ({change})")
            else:
                effects.append(f"{'lifts' if gain.low > 0 else 'lowers'} {whose} {change}")
    lead = loop.lead_over_random
    word = "better than" if lead.low > 0 else "worse than" if lead.high < 0 else "not clearly different from"
    return f"The guard {' and '.join(effects)}, which is {word} overriding at random." if effects else ""


def _steps(count: float) -> str:
    return f"{count:g} step{'s' * (count != 1)}"
