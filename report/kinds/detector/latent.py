"""The Latent space page: the proxy evaluation, the map, and the training curves."""

from report.figures.composite import composite
from report.figures.curves import curves
from report.figures.latent_map import latent_map
from report.figures.threshold import confusion, histograms, slider, sweep_curves
from report.kinds.detector.finding import proxy_finding
from report.kinds.detector.run import DetectorRun
from report.kinds.detector.tables import encoders, probe_table, proxy_table
from report.page import Block, Controls, Section, Text

METHOD = (
    "The composite asks whether a threshold on distance can tell the two ends of a step that does nothing (a NOOP) "
    "from two random steps. That is easy, so read it beside the baselines: a high score alone vouches for nothing."
)


def latent(run: DetectorRun) -> list[Section]:
    summary, pairs, log = run.summary, run.pairs(), run.folder.metrics
    threshold, own = slider(summary.proxy.threshold), summary.calibration.threshold
    choice = Text(
        f"The best F1 on the calibration episodes came at {summary.proxy.threshold:.2f}. The detector itself uses "
        f"{own:.3g}, which is set to find loops without false alarms, not to score well here."
    )
    views = histograms(pairs, threshold, own), confusion(pairs, threshold), sweep_curves(pairs, threshold)
    probe: list[Block] = [probe_table(summary)] if summary.probe_error else []
    logged = [name for row in log[-1:] for name in row if name not in ("step", "epoch", "loss")]
    terms = {"loss": "weighted loss"} | {name: f"{name} term" for name in logged if name.isidentifier()}
    training = curves(
        run.key, {run.source.name: log}, terms, "Means over each epoch. The loss is the weighted sum of the terms."
    )
    opening: list[Block] = [
        Text(proxy_finding(summary), "finding"),
        Text(METHOD),
        composite(encoders(summary)),
        proxy_table(summary),
    ]
    return [
        Section("", opening),
        Section("The threshold", [choice, Controls([threshold]), *views]),
        Section("The map", [*latent_map(*run.latent()), *probe]),
        Section("Training", training),
    ]
