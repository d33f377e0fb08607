"""What tests of the report and the viewer share: commands, files to give them, and runs to damage."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np

import assets
from report.page import Bullets, Diagram, Figure, Stats, Table, Text
from report.render.tables import to_markdown
from report.runs.manifest import sha256

STORED = Path(__file__).parent / "stored"
ARMS = [assets.RUNS / "encoder_shared_state", assets.RUNS / "encoder_separate"]
PUBLISHED = [*ARMS, assets.RUNS / "concat_class8_marginals"]
HOSTILE = "</script><b>R&D</b> %{x} {{7*7}} =1+1 雪 \\N $a$"


def command(module, *arguments, env=None, **options):
    line = [sys.executable, "-m", module, *map(str, arguments)]
    return subprocess.run(line, capture_output=True, encoding="utf-8", env=os.environ | (env or {}), **options)


def refused(result):
    """The message of a command that ended as bad input must: a line or two, and no traceback."""
    assert result.returncode != 0
    assert 1 <= len(result.stderr.strip().splitlines()) <= 2, result.stderr
    return result.stderr


def model_arrays(n=400, size=3, seed=0):
    """A model whose predictions are off by exactly 0.1 in the first coordinate, and by 0.5 in group b."""
    rng = np.random.default_rng(seed)
    state, group = rng.normal(size=(n, size)), np.array(["a", "b"])[np.arange(n) % 2]
    next_state = 0.5 * state + rng.normal(size=(n, size))
    predicted = next_state.copy()
    predicted[:, 0] += np.where(group == "b", 0.5, 0.1)
    real = {"state": state, "action": rng.integers(3, size=n), "next_state": next_state}
    return real | {"predicted_next_state": predicted, "group": group}


def saved(path, **arrays):
    np.savez(path, **arrays)
    return path


def copy_run(run, to, **manifest):
    shutil.copytree(run, to)
    edit_json(to / "run.json", lambda fields: fields.update(manifest))
    return to


def edit_json(path, change):
    fields = json.loads(path.read_text("utf-8"))
    change(fields)
    path.write_text(json.dumps(fields), "utf-8")


def rehash(run):
    """As if the run had written its files the way they are now."""
    edit_json(run / "run.json", lambda fields: fields["files"].update({n: sha256(run / n) for n in fields["files"]}))


def outline(page):
    """A page's description, without its arrays."""
    lines = [f"control {c.label}: {' | '.join(c.options.values())} (first {c.initial})" for c in page.controls]
    for block in page.printed:
        match block:
            case Text() | Bullets() | Table():
                lines += to_markdown([block]).splitlines()
            case Stats():
                lines += [f"{s.measure.title} {s.measure.text(s.value)}: {s.beside}" for s in block.items]
            case Figure():
                lines.append(f"figure {block.title}, stills {[dict(still.state) for still in block.stills]}")
            case Diagram():
                lines.append(f"diagram {block.title}")
    return "\n".join(lines)
