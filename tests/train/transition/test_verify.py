import json

import numpy as np
import pytest
import torch

import assets
from report.runs.errors import ReadoutError
from report.runs.folder import Run
from tests.support import STORED
from train.transition.trained import Trained


def transition_runs(folder):
    return [path.parent for path in sorted(folder.glob("*/final.pt"))]


def change_array(folder, file, name, change):
    with np.load(folder / file) as saved:
        arrays = dict(saved)
    arrays[name] = change(arrays[name]).astype(arrays[name].dtype)
    np.savez(folder / file, **arrays)


def test_exact_where_it_was_trained(cli, copied_run):
    assert "22 arrays replay exactly" in cli("verify", copied_run, "--exact")


@pytest.mark.slow
@pytest.mark.parametrize("folder", transition_runs(assets.RUNS) + transition_runs(STORED), ids=lambda path: path.name)
def test_shipped_and_stored_runs(cli, folder):
    assert "verified" in cli("verify", folder)


def test_the_stored_run_of_format_1_still_opens_and_predicts():
    run = Run.open(STORED / "transition_1")
    assert (run.manifest.format, run.status) == (1, "complete")
    rows = run.arrays("test_samples.npz")
    context = np.column_stack([rows["geom"], rows["tick"] / 63, np.eye(2)[rows["c"]]])
    predicted = Trained.load(run.file("final.pt")).predict(rows["real"][:, :2], rows["real"][:, 2:4], context)
    assert np.allclose(predicted, run.arrays("test_inference.npz")["prediction"][:, 4:], atol=1e-5)


@pytest.mark.parametrize(
    ("file", "name"),
    [("test_samples.npz", name) for name in ("x", "real", "tick")]
    + [("train_inference.npz", name) for name in ("prediction", "reconstruction", "synthetic", "real_ids")],
)
def test_a_changed_last_row_is_caught_by_its_hash_and_then_by_the_replay(cli, copied_run, reseal, file, name):
    change_array(copied_run, file, name, lambda rows: np.concatenate([rows[:-1], rows[-1:] + 1]))
    with pytest.raises(ReadoutError, match=f"{file}: does not match its hash"):
        cli("verify", copied_run)
    reseal(copied_run)
    with pytest.raises(ReadoutError, match=f"{file}: {name} differs"):
        cli("verify", copied_run)


@pytest.mark.parametrize(("change", "message"), [(lambda x: x * np.nan, "by nan"), (lambda x: x[1:], "shape")])
def test_a_broken_array(cli, copied_run, reseal, change, message):
    change_array(copied_run, "test_samples.npz", "x", change)
    reseal(copied_run)
    with pytest.raises(ReadoutError, match=message):
        cli("verify", copied_run)


def test_another_machines_rounding_passes_but_is_not_exact(cli, copied_run, reseal):
    change_array(copied_run, "test_inference.npz", "reconstruction", lambda x: np.nextafter(x, 9))
    reseal(copied_run)
    assert "replay within" in cli("verify", copied_run)
    with pytest.raises(ReadoutError, match="not exact"):
        cli("verify", copied_run, "--exact")


@pytest.mark.parametrize(
    ("file", "figure"),
    [
        ("summary.json", "sampling.test.overall.sw1"),
        ("summary.json", "sampling.train.kinds.train.floor"),
        ("summary.json", "sigma"),
        ("inference.json", "splits.test.prediction.overall.next_error"),
        ("audit.json", "splits.test.switched"),
    ],
)
def test_a_changed_figure(cli, copied_run, reseal, file, figure):
    figures = branch = json.loads((copied_run / file).read_text())
    *keys, last = figure.split(".")
    for key in keys:
        branch = branch[key]
    branch[last] += 1e-5
    (copied_run / file).write_text(json.dumps(figures))
    reseal(copied_run)
    with pytest.raises(ReadoutError, match=f"{file}: {figure} is"):
        cli("verify", copied_run)


@pytest.mark.parametrize("weight", ["generators.heads.2.layers.2.bias", "encoder.offset.bias", "prior.table"])
def test_a_changed_weight(cli, copied_run, reseal, weight):
    saved = torch.load(copied_run / "final.pt", weights_only=True)
    saved["model"][weight].view(-1)[0] += 0.5
    torch.save(saved, copied_run / "final.pt")
    reseal(copied_run)
    with pytest.raises(ReadoutError, match="differs from its replay"):
        cli("verify", copied_run)


def test_an_edited_config_is_only_noted(cli, copied_run):
    (copied_run / "config.yaml").write_text("steps: 1")
    assert "config.yaml was edited" in cli("verify", copied_run)


def test_audit_leaves_a_run_alone_or_adds_what_it_lacks(cli, copied_run, reseal, tmp_path):
    before = {path: path.read_bytes() for path in copied_run.iterdir()}
    assert "True response: identity" in cli("audit", copied_run)
    cli("audit", copied_run, "--out", tmp_path / "new" / "audit.json")
    assert (tmp_path / "new" / "audit.json").read_bytes() == before[copied_run / "audit.json"]
    with pytest.raises(ReadoutError, match="never replaced"):
        cli("audit", copied_run, "--out", copied_run / "summary.json")
    assert before == {path: path.read_bytes() for path in copied_run.iterdir()}

    manifest = Run.open(copied_run).manifest
    (copied_run / "audit.json").unlink()
    reseal(copied_run)
    assert "Added" in cli("audit", copied_run)
    assert Run.open(copied_run).manifest == manifest
