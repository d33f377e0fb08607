"""`train audit`: the audit of a finished run, shown and saved."""

import os
from collections.abc import Iterator
from pathlib import Path

from report.runs.errors import ReadoutError
from report.runs.files import replacing
from report.runs.manifest import MANIFEST, sha256
from report.runs.writer import RunWriter
from report.scores.summary import AUDIT, Audit
from train.transition.audit import audit_model
from train.transition.finished import Finished


def audit_run(path: Path, out: Path | None) -> Iterator[str]:
    finished = Finished.open(path)
    run, trained = finished.run, finished.trained
    if trained.model.encoder is None:
        raise ReadoutError(f"{path}: has no encoder, so it makes no predictions to audit")
    if out is not None and os.path.lexists(out) and (out.parent / MANIFEST).exists():
        raise ReadoutError(f"{out}: belongs to a run, and a run's files are never replaced")
    audit = audit_model(trained.model, trained.benchmark, finished.splits)
    yield from _lines(audit)
    if out is not None:
        out.parent.mkdir(parents=True, exist_ok=True)
        with replacing(out) as file:
            file.write(audit.model_dump_json(indent=1).encode() + b"\n")
        yield f"Wrote {out}"
    elif not run.has(AUDIT):
        writer = RunWriter(path, run.manifest)
        writer.save(AUDIT, audit)
        writer.save(
            MANIFEST, run.manifest.model_copy(update={"files": run.manifest.files | {AUDIT: sha256(path / AUDIT)}})
        )
        yield f"Added {path / AUDIT}"


def _lines(audit: Audit) -> Iterator[str]:
    yield f"Median response to moving the action by {audit.step:g}. True response: {audit.truth or 'unknown'}."
    for name, split in audit.splits.items():
        yield f"{name}: {split.switched:.1%} of probes switch centre, {split.saturated:.1%} of offsets are saturated"
        for predictor, response in (("encoder", split.encoder), ("control", split.control)):
            if response is not None:
                error = response.error_median, response.relative_error_median
                against = ", error {:.3g} ({:.1%} of the true response)".format(*error) if audit.truth else ""
                yield f"  {predictor}: size {response.size_median:.3g}{against}"
