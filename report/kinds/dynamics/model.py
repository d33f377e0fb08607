"""The models in a source: one in a user's file; in a run, the GAN and its supervised control."""

from dataclasses import dataclass, replace

import numpy as np

from report.kinds.dynamics.digest import EVERY, Digest, Group, digest
from report.kinds.transition.run import SPLITS, TransitionRun, read_run
from report.runs.outputs import Outputs, Triples, read_outputs
from report.sources import Source


@dataclass(frozen=True, eq=False)
class Model:
    key: str
    name: str
    source: Source
    digest: Digest
    run: TransitionRun | None = None
    is_control: bool = False

    def group(self, split: str, label: str = EVERY) -> Group | None:
        return self.digest.splits[split].groups.get(label) if split in self.digest.splits else None


def models_of(source: Source) -> list[Model]:
    if not source.run:
        return [Model(source.key, source.name, source, digest(read_outputs(source.path), source.path))]
    run = read_run(source)
    return _trained(run) if run and not run.summary.benchmark.scenes else []


def _trained(run: TransitionRun) -> list[Model]:
    benchmark, saved = run.summary.benchmark, [run.triples(split) for split in SPLITS]
    paths = {path: np.concatenate([split[path] for split in saved]) for path in saved[0]}
    cuts = [benchmark.state_size, benchmark.state_size + benchmark.action_size]
    counts = [len(split["real"]) for split in saved]
    outputs = Outputs(
        Triples(*np.split(paths["real"], cuts, axis=1)),
        paths["row"],
        benchmark.state_names,
        split=np.repeat(SPLITS, counts),
    )
    predicted = paths["prediction"][:, cuts[1] :] if run.inference else None
    own = digest(
        replace(outputs, predicted=predicted, generated=Triples(*np.split(paths["sampling"], cuts, axis=1))),
        run.folder.path,
    )

    splits = {}
    for name, count in zip(SPLITS, counts, strict=True):  # the run scored its samples against a second draw of its own
        f, split = run.summary.sampling[name].overall, own.splits[name]
        whole = split.groups[EVERY]
        scored = whole.match and replace(
            whole.match, rows=count, sw1=f.sw1, floor=f.floor, coverage=f.coverage, precision=f.precision
        )
        splits[name] = replace(split, groups={EVERY: replace(whole, match=scored)})
    models = [Model(run.key, run.name, run.source, replace(own, splits=splits), run)]
    if "control" in paths:
        control = digest(replace(outputs, predicted=paths["control"]), run.folder.path)
        models.append(Model(f"{run.key}~control", f"{run.name} (control)", run.source, control, run, is_control=True))
    return models
