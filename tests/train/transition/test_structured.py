import numpy as np
import pytest
import torch

import assets
from models.prior import Prior
from report.runs.folder import Run
from report.scores.summary import Inference, Summary
from train.recipes import load_recipe
from train.transition import routes as route
from train.transition.config import TransitionConfig
from train.transition.networks import count
from train.transition.objective import Batch, energy, generator_loss
from train.transition.trained import Trained
from train.transition.trainer import Trainer, draw_noise

TINY = {
    "trend": True,
    "trend_draws": 512,
    "preference_lr": 0.01,
    "energy_weight": 1,
    "critics": "joint",
    "real_loss": "l1",
}


@pytest.fixture(scope="module")
def trainer(routes):
    config = load_recipe(TransitionConfig, "transition", "structured", trend_draws=50_000)
    return Trainer(config, routes, torch.device("cpu"))


def test_the_recipe_keeps_to_the_benchmarks_rules(trainer):
    config, model = load_recipe(TransitionConfig, "transition", "structured"), trainer.model
    fitted = model.trend.coefficients.numel() + model.trend.scale.numel() + model.prior.preference.numel()
    assert 0.95 * 65_286 <= count(model.generators) <= count(model.generators) + fitted <= 1.05 * 65_286
    assert count(model.generators) == sum(count(head) for head in model.generators.heads)
    assert config.centres <= 1024
    assert config.real_draws(config.steps) == 512 * config.steps + 2**20 <= 14_336_000


def test_deviations_from_the_trend_are_standardised_and_reversible(trainer, routes):
    real, observed = map(torch.from_numpy, routes.draw(20_000, np.random.default_rng(9)))
    model = trainer.model
    context = model.observe(observed)
    deviations = model.standardise(real, context)
    assert deviations.mean(0).abs().max() < 0.05
    assert (deviations.std(0) - 1).abs().max() < 0.05
    assert model.trend.scale[0] < 0.05  # time all but fixes the first coordinate
    torch.testing.assert_close(model.physical(deviations, context), real)
    torch.testing.assert_close(model.physical(deviations[:, 4:], context), real[:, 4:])
    torch.testing.assert_close(model.standardise(real[:, :4], context), deviations[:, :4])


def test_generators_are_affine_in_the_scene_and_blind_to_the_class(trainer):
    geom = np.array([[-0.2, 0.1, 0.2], [0.1, 0.0, 0.3], [0.4, -0.1, 0.4]])
    context = trainer.model.observe(torch.from_numpy(route.context(geom, np.array([0, 1, 0]), np.full(3, 20))))
    left, middle, right = trainer.model.generators(torch.ones(3, 8), context)
    torch.testing.assert_close(middle, (left + right) / 2)
    assert not torch.allclose(left, right)


def test_each_class_draws_centres_at_its_own_chances():
    torch.manual_seed(0)
    prior = Prior(5, 3, 0.1, classes=2)
    prior.preference.data.normal_()
    gates = (prior.preference @ prior.centres().T).sigmoid().detach()
    chances = gates / gates.sum(1, keepdim=True)
    for c in (0, 1):
        ids, log_chance = prior.choose((torch.arange(1000.0).double() + 0.5) / 1000, torch.eye(2)[[c] * 1000])
        torch.testing.assert_close(ids.bincount(minlength=5) / 1000, chances[c], atol=1.1e-3, rtol=0)
        torch.testing.assert_close(log_chance.exp(), chances[c, ids])


def test_the_preference_term_reaches_only_the_preferences(trainer):
    batch = trainer.batch(np.random.default_rng(0))
    term = generator_loss(trainer.model, trainer.critics, batch, trainer.config)[1]["preference"]
    names, parameters = zip(*trainer.model.named_parameters(), strict=True)
    gradients = torch.autograd.grad(term, parameters, allow_unused=True)
    assert [name for name, gradient in zip(names, gradients, strict=True) if gradient is not None] == [
        "prior.preference"
    ]


def test_the_energy_score_is_least_at_the_real_spread(trainer, monkeypatch):
    """For normal samples of deviation s against standard normal rows, it is (sqrt(2 + 2s²) - s) / sqrt(pi)."""
    rng, n = np.random.default_rng(0), 20_000
    real, observed = torch.from_numpy(rng.standard_normal((n, 6), np.float32)), torch.eye(6)[[5] * n]
    batch = Batch(real, trainer.model.observe(observed), draw_noise(n, trainer.config, rng, torch.device("cpu")))
    for s in (0, 1, 2):
        monkeypatch.setattr(trainer.model, "sample", lambda noise, *_, s=s: s * noise.blur[:, :6])
        score = energy(trainer.model, batch, trainer.model.sample(batch.noise), None)["energy"]
        assert score.item() == pytest.approx((np.sqrt(2 + 2 * s**2) - s) / np.sqrt(np.pi), abs=0.01)


@pytest.mark.parametrize("context", [{}, {"context": np.arange(300.0) % 7}])
def test_the_same_structure_on_a_file(cli, train, episodes, tmp_path, context):
    np.savez(tmp_path / "mine.npz", **episodes, **context)
    folder = train("--data", tmp_path / "mine.npz", control=True, **TINY)
    assert "exactly" in cli("verify", folder)
    assert np.isfinite(Trained.load(folder / "final.pt").sample(3, [2.0] * len(context))[0]).all()


@pytest.mark.slow
def test_a_short_training_learns_each_classs_share_of_the_upper_route(cli, tmp_path):
    cli("transition", "--config", "structured", "--steps", 700, "--device", "cpu", "--out-dir", tmp_path / "run")
    assert Run.open(tmp_path / "run").read("summary.json", Summary).upper_share["test"] == pytest.approx(
        (0.8, 0.3), abs=0.12
    )


def test_the_shipped_run_meets_its_targets():
    run = Run.open(assets.RUNS / "structured")
    sampling = run.read("summary.json", Summary).sampling["test"]
    assert TransitionConfig(**run.config) == load_recipe(TransitionConfig, "transition", "structured")
    assert sampling.overall.sw1 <= 0.055
    assert sampling.overall.coverage >= 0.5
    assert sampling.kinds["extrapolation"].coverage >= 0.4
    assert sampling.overall.residual <= 0.0087
    assert run.read("inference.json", Inference).splits["test"].prediction.overall.next_error <= 0.0083
