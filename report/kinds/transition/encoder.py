"""What runs with an encoder add to a comparison: prediction, composition, routing and the action audit."""

from collections.abc import Mapping, Sequence
from functools import partial

from report.figures.routing import routing
from report.kinds.transition.measures import COVERAGE, NEXT_ERROR, RESIDUAL, RUN, SW1, like
from report.kinds.transition.run import TransitionRun
from report.page import Control, Controls, Measure, Row, Section, Static, Switch, Table, without_blanks
from report.scores.summary import Audit, Inference

TRUTHS = {"identity": "The true response is the identity.", "simulator": "The true response is the simulator's."}


def encoder_sections(runs: Sequence[TransitionRun], split: Control, show_control: bool = False) -> list[Section]:
    encoded = {run.name: run.inference for run in runs if run.inference}
    audited = {run.name: run.audit for run in runs if run.audit}
    if not encoded:
        return []
    counts = {name: inference.splits["test"].real_routing.counts for name, inference in encoded.items()}
    sections = [
        Section(
            "Through the encoder",
            [*[Controls([split])] * show_control, Switch("encoder", (split,), partial(_paths, encoded))],
        ),
        Section("Routing", [Switch("routing", (split,), partial(_routing, encoded)), routing(counts)]),
    ]
    return sections + [Section("Action audit", [Switch("audit", (split,), partial(_audit, audited))])] * bool(audited)


def _paths(encoded: Mapping[str, Inference], split: str) -> list[Static]:
    columns = (
        RUN,
        NEXT_ERROR,
        like(NEXT_ERROR, "p95"),
        like(NEXT_ERROR, "State error", "of the reconstruction, as for the action."),
        like(NEXT_ERROR, "Action error"),
        like(SW1, "Composed SW1", "of samples whose next state was made again through the encoder."),
        like(COVERAGE, "Composed coverage"),
        like(RESIDUAL, "Composed residual"),
    )
    rows: list[Row] = []
    for name, inference in encoded.items():
        p, c = inference.splits[split].prediction.overall, inference.splits[split].composition.overall
        rows.append(
            [name, p.next_error, p.next_error_p95, p.state_error, p.action_error, c.sw1, c.coverage, c.residual]
        )
    baselines = {"nothing moves": p.nothing_moves, "state + action": p.analytic_error}
    references = [[name, error, *[None] * 6] for name, error in baselines.items() if error is not None]
    return [
        without_blanks(
            Table(f"encoder-{split}", f"Prediction and composition, {split} split", columns, rows, references)
        )
    ]


def _routing(encoded: Mapping[str, Inference], split: str) -> list[Static]:
    columns = (
        RUN,
        Measure("Centres used, real input", ","),
        Measure("Effective, real input", ".1f", None, "exp(entropy) of how often each centre is chosen."),
        Measure("Centres used, sampled input", ","),
        Measure("Effective, sampled input", ".1f"),
    )
    rows: list[Row] = []
    for name, inference in encoded.items():
        real, sampled = inference.splits[split].real_routing, inference.splits[split].synthetic_routing
        rows.append([name, real.used, real.effective, sampled.used, sampled.effective])
    caption = "This describes routing, not what a centre means."
    return [Table(f"routing-{split}", f"Use of the prior's centres, {split} split", columns, rows, caption=caption)]


def _audit(audited: Mapping[str, Audit], split: str) -> list[Static]:
    columns = (
        RUN,
        Measure("Response error", ".3g", "lower", "median Frobenius distance from the true response."),
        Measure("p95", ".3g", "lower"),
        Measure(
            "Relative error", ".1%", "lower", "the same over the true response's size; ignoring the action gives 100%."
        ),
        Measure("Response size", ".3g"),
        Measure("Switches", ".1%", None, "share of nudges that move the input to another centre."),
        Measure("Saturated", ".1%", None, "share of the encoder's offsets that are at their bound."),
    )
    rows: list[Row] = []
    for name, audit in audited.items():
        found = audit.splits[split]
        for label, r, rest in (
            (name, found.encoder, (found.switched, found.saturated)),
            (f"{name}: control", found.control, (None, None)),
        ):
            if r:
                rows.append([label, r.error_median, r.error_p95, r.relative_error_median, r.size_median, *rest])
    caption = (
        f"Each action coordinate is nudged by ±{audit.step:g}, and the predicted next state's response is measured. "
        f"{TRUTHS.get(audit.truth or '', 'The true response is unknown.')} The audit never enters the rank"
        f"{', as those inputs lie off the training data' * (audit.truth == 'identity')}."
    )
    return [
        without_blanks(
            Table(f"audit-{split}", f"Response to the action, {split} split", columns, rows, caption=caption)
        )
    ]
