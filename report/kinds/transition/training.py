"""How the runs were trained: the settings that differ, and the curves."""

import reprlib
from collections.abc import Sequence

from report.figures.curves import curves
from report.kinds.transition.measures import RUN
from report.kinds.transition.run import TransitionRun
from report.page import Block, Measure, Section, Table

ROLES = {"joint": "joint", "state": "state", "action": "action", "next": "next-state"}
TERMS = {
    "g_loss": "generator loss",
    "d_loss": "critic loss",
    "real_mse": "squared error on real input",
    "real_l1": "absolute error on real input",
    "control_mse": "squared error of the control",
    "energy": "energy score",
    "preference": "class preference loss",
    "synthetic_mse": "squared error on sampled input",
    "penalty": "gradient cap penalty",
    "spread": "prior spread",
    **{f"g_terms.{role}": f"generator loss, {name} critic" for role, name in ROLES.items()},
}
PRIVATE = ("data",)  # a path on the author's machine


def training_section(key: str, runs: Sequence[TransitionRun]) -> Section:
    caption = "Adversarial losses show the balance between generators and critics, not the quality of the samples."
    blocks: list[Block] = [*curves(key, {run.name: run.folder.metrics for run in runs}, TERMS, caption)]
    configs = [{str(name): _shown(value) for name, value in run.folder.config.items()} for run in runs]
    names = dict.fromkeys(name for config in configs for name in config if name not in PRIVATE)
    differing = [name for name in names if len({config.get(name) for config in configs}) > 1]
    if differing:
        table: list[list[str | None]] = [
            [RUN.title, *differing],
            *([run.name, *map(config.get, differing)] for run, config in zip(runs, configs, strict=True)),
        ]
        if len(runs) < len(differing):  # the longer side runs down the page
            table = [list(row) for row in zip(*table, strict=True)]
            table[0][0] = "Setting"
        blocks.insert(
            0, Table("settings", "Settings that differ", [Measure(str(title)) for title in table[0]], table[1:])
        )
    return Section("Training", blocks)


def _shown(value: object) -> str | None:
    match value:
        case None | str():
            return value
        case bool():
            return str(value).lower()
        case float():
            return f"{value:g}"
    return reprlib.repr(value)  # bounded: YAML's aliases can nest without end
