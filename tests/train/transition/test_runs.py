import json
import re
from pathlib import Path

import numpy as np
import pytest
import torch

import assets
from report.runs.errors import ReadoutError
from report.runs.folder import Run
from report.scores.summary import Summary
from train.recipes import load_recipe
from train.transition.config import TransitionConfig
from train.transition.trained import Trained

PUBLISHED = {
    "default": (True, "shared", 8, 1),
    "encoder_shared_state": (True, "shared", 8, 1),
    "encoder_separate": (True, "separate", 8, 1),
    "concat_class8_marginals": (False, "separate", 8, 1),
    "concat_class8": (False, "joint", 8, 1),
    "concat_class8_context2": (False, "joint", 8, 2),
    "concat_class8_context4": (False, "joint", 8, 4),
    "concat_class6_context2": (False, "joint", 6, 2),
    "concat_class4": (False, "joint", 4, 1),
    "concat_joint": (False, "joint", 1, 1),
}


@pytest.mark.parametrize("name", PUBLISHED)
def test_published_recipes(name):
    config = load_recipe(TransitionConfig, "transition", name)
    assert (config.encoder, config.critics, config.class_gain, config.context_gain) == PUBLISHED[name]
    assert (config.steps, config.batch, config.seed, config.samples) == (28_000, 256, 24002, 512)


@pytest.mark.slow
def test_the_smoke_run_with_no_recipe_named(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "test SW1" in cli("transition", "--steps", 2, "--device", "cpu")
    run = Run.open(Path("results/transition/default"))
    summary = run.read("summary.json", Summary)
    assert (summary.updates, summary.real_draws, summary.generator_parameters) == (2, 1024, 65_286)
    assert summary.benchmark == Run.open(assets.RUNS / "encoder_shared_state").read("summary.json", Summary).benchmark
    assert run.arrays("test_samples.npz")["x"].shape == (40 * 512, 6)
    assert "default  2/2" in Path("results/transition/live.log").read_text()
    with pytest.raises(ReadoutError, match="default-2"):
        cli("transition", "--steps", 2)


def test_the_run_folder(tiny_run):
    run = Run.open(tiny_run)
    arrays = [f"{split}_{kind}.npz" for split in ("train", "test") for kind in ("samples", "inference")]
    others = ["config.yaml", "metrics.jsonl", "summary.json", "inference.json", "audit.json", "final.pt"]
    assert set(run.manifest.files) == {*arrays, *others} == {path.name for path in tiny_run.iterdir()} - {"run.json"}
    samples, inference = run.arrays("test_samples.npz"), run.arrays("test_inference.npz")
    assert set(samples) == {"x", "real", "geom", "c", "tick", "group"}
    assert np.array_equal(
        inference["prediction"], np.hstack([samples["real"][:, :4], inference["reconstruction"][:, 4:]])
    )
    assert np.array_equal(inference["synthetic"][:, :4], samples["x"][:, :4])
    assert [row["step"] for row in run.metrics] == list(range(1, 21))
    assert list(run.metrics[-1]["g_terms"]) == ["joint", "state", "action", "next"]


def test_a_runs_config_repeats_it_and_another_seed_does_not(cli, tiny_run, tmp_path):
    def weights(name, *options):
        cli(
            "transition",
            "--config",
            tiny_run / "config.yaml",
            "--device",
            "cpu",
            "--out-dir",
            tmp_path / name,
            *options,
        )
        return Run.open(tmp_path / name).manifest.files["test_samples.npz"]

    assert weights("same") == Run.open(tiny_run).manifest.files["test_samples.npz"] != weights("other", "--seed", 1)


def test_a_run_without_an_encoder(cli, train):
    folder = train(encoder=False, critics="joint")
    assert not [*folder.glob("*inference*"), *folder.glob("audit*")]
    assert set(json.loads((folder / "summary.json").read_text())["networks"]) == {"G1", "G2", "G3", "prior", "D_joint"}
    assert "exactly" in cli("verify", folder)
    with pytest.raises(ReadoutError, match="no encoder"):
        cli("audit", folder)
    with pytest.raises(ReadoutError, match="no encoder"):
        Trained.load(folder / "final.pt").predict([0, 0], [0, 0])


def test_final_pt_predicts_what_the_run_saved(tiny_run):
    run, model = Run.open(tiny_run), Trained.load(tiny_run / "final.pt")
    rows = run.arrays("test_samples.npz")
    context = np.column_stack([rows["geom"], rows["tick"] / 63, np.eye(2)[rows["c"]]])
    predicted = model.predict(rows["real"][:, :2], rows["real"][:, 2:4], context)
    assert np.allclose(predicted, run.arrays("test_inference.npz")["prediction"][:, 4:], atol=1e-6)
    assert np.array_equal(model.sample(5, context[0], seed=1), model.sample(5, context[[0] * 5], seed=1))
    with pytest.raises(ReadoutError, match=r"context must have shape \(5, 6\)"):
        model.sample(5)


def test_a_damaged_final_pt_is_named(tiny_run, tmp_path):
    for content in (b"", b"hello world", b"G1", (tiny_run / "final.pt").read_bytes()[:5000]):
        (tmp_path / "damaged.pt").write_bytes(content)
        with pytest.raises(ReadoutError, match=r"damaged\.pt: not a file of plain weights"):
            Trained.load(tmp_path / "damaged.pt")


def test_other_weights_are_refused(tmp_path):
    torch.save({"weight": torch.zeros(1)}, tmp_path / "other.pt")
    with pytest.raises(ReadoutError, match=r"other\.pt: not a transition run"):
        Trained.load(tmp_path / "other.pt")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"stepz": 1}, "did you mean steps"),
        ({"ema": 1}, "ema"),
        ({"control": True, "encoder": False}, "needs encoder"),
        ({"preference_lr": 1}, "needs an energy_weight"),
    ],
)
def test_bad_settings(train, changes, message):
    with pytest.raises(ReadoutError, match=message):
        train(**changes)


def test_the_docs_lines_sample_and_predict(monkeypatch):
    monkeypatch.chdir(assets.ROOT.parent)
    (lines,) = re.findall(r"```python\n(.*?)```", Path("docs/transition-gan.md").read_text("utf-8"), re.S)
    exec(lines, names := {})
    state, next_state = names["state"], names["next_state"]
    assert np.abs(names["predicted"] - next_state).mean() < np.abs(state - next_state).mean() / 2
