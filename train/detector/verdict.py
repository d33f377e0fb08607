"""What the command line says when a detector run ends."""

from report.scores.detector_summary import DetectorSummary


def verdict(summary: DetectorSummary) -> str:
    proxy, calibration = summary.proxy, summary.calibration
    beside = ", ".join(f"{name} {other.composite:.2f}" for name, other in summary.baselines.items())
    standing = "the encoder COLLAPSED, whatever its score" if proxy.collapsed else proxy.band
    origin = f"calibrated to a false-alarm budget of {calibration.budget:g} in 1,000 good steps"
    if calibration.source == "cautious":
        origin = "a cautious one from the training data; --good FILE would calibrate it"
    lines = [
        f"composite {proxy.composite:.2f} ({standing}); {beside}",
        f"threshold {calibration.threshold:.3g}, {origin}",
    ]
    if ours := summary.online.get("ours"):
        lines.append(f"{ours.false_alarms.value:.1f} false alarms per 1,000 good test steps")
        if ours.caught and ours.delay:
            lines[-1] += f"; {ours.caught.value:.1%} of loops caught, with a median delay of {ours.delay.value:g} steps"
    if calibration.is_deaf:
        lines.append(f"warning: only {calibration.noop_recall:.0%} of NOOP steps are under the threshold.")
        if calibration.source == "good file":
            lines.append("If the good episodes themselves loop, by waiting on purpose, raise false_alarm_budget.")
    return "\n".join(lines)
