"""The published method, pinned against plain autograd and point by point."""

import numpy as np
import pytest
import torch

from benchmarks.plain_transition import PlainGan
from tests.train.cuda import needs_cuda
from train.devices import use_device
from train.recipes import load_recipe
from train.transition.config import TransitionConfig
from train.transition.networks import count
from train.transition.objective import Batch, adversarial, critic_fakes, critic_loss, generator_loss
from train.transition.trainer import Trainer, rate

CPU = torch.device("cpu")


@pytest.fixture
def make(routes):
    def build(name="encoder_shared_state", device=CPU, **changes):
        return Trainer(load_recipe(TransitionConfig, "transition", name, **{"batch": 16} | changes), routes, device)

    return build


def batch_of(trainer):
    return trainer.batch(np.random.default_rng(0))


def reached(trainer, loss):
    """The parts whose parameters get a gradient from this loss."""
    model = trainer.model
    parts = dict(zip(("G1", "G2", "G3"), model.generators.heads, strict=True))
    parts |= {"query": model.encoder.query, "offset": model.encoder.offset, "prior": model.prior}
    parts |= {f"D_{name}": network for name, network in trainer.critics.networks.items()}
    found = {
        name: torch.autograd.grad(loss, list(part.parameters()), retain_graph=True, materialize_grads=True)
        for name, part in parts.items()
    }
    return {name for name, gradients in found.items() if any(gradient.any() for gradient in gradients)}


@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float64, 1e-9), (torch.float32, 1e-4)])
@pytest.mark.parametrize("name", ["encoder_shared_state", "encoder_separate"])
def test_losses_and_gradients_equal_plain_autograd(make, name, dtype, tolerance):
    trainer = make(name)
    torch.manual_seed(0)
    with torch.no_grad():  # so that the cap, the offset and the spread term are all at work
        for parameter in trainer.critics.parameters():
            parameter *= 3
        trainer.model.encoder.offset.weight.normal_()
        trainer.model.prior.table *= 0.9
    model, critics = trainer.model.to(dtype), trainer.critics.to(dtype)
    if dtype == torch.float64:  # the shared critic's constants were rounded to float32
        tolerance = 1e-5 if critics.shared else tolerance
    plain, (real, context, noise) = PlainGan(trainer), batch_of(trainer)
    batch = Batch(real, model.observe(context.observed.to(dtype)), noise._replace(blur=noise.blur.to(dtype)))
    assert critic_loss(model, critics, batch, trainer.config)[1]["penalty"] > 0.01

    for ours, theirs, module, twin in (
        (critic_loss, plain.critic_loss, critics, plain.critics),
        (generator_loss, plain.generator_loss, model, plain.model),
    ):
        loss, expected = ours(model, critics, batch, trainer.config)[0], theirs(batch)
        assert loss.item() == pytest.approx(expected.item(), rel=tolerance)
        gradients = torch.autograd.grad(loss, list(module.parameters()))
        for found, wanted in zip(gradients, torch.autograd.grad(expected, list(twin.parameters())), strict=True):
            assert (found - wanted).norm() <= tolerance * (wanted.norm() + 0.01)


def test_updates_equal_the_plain_optimisers_and_average(make):
    trainer = make()
    plain, start = PlainGan(trainer), [parameter.clone() for parameter in trainer.model.parameters()]
    for step in (1, 2):
        rng = np.random.default_rng([trainer.config.seed, step])
        plain.update(trainer.batch(rng), trainer.batch(rng))
        trainer.update(step)
    for ours, theirs in ((trainer.model, plain.model), (trainer.average, plain.average)):
        found, wanted = (
            torch.cat([(now - then).flatten() for now, then in zip(module.parameters(), start, strict=True)])
            for module in (ours, theirs)
        )
        assert (found - wanted).norm() < 0.02 * wanted.norm()


@pytest.mark.parametrize(
    ("name", "encoder", "critics"),
    [("encoder_shared_state", 42_688, 203_779), ("encoder_separate", 42_688, 238_084), ("concat_joint", 0, 135_169)],
)
def test_parameter_counts(make, name, encoder, critics):
    trainer = make(name)
    assert count(trainer.model.generators) == 65_286
    assert count(trainer.critics) == critics
    assert count(trainer.model) == 65_286 + 1024 * 32 + encoder


def test_both_arms_start_from_the_same_model(make):
    torch.testing.assert_close(make().model.state_dict(), make("encoder_separate").model.state_dict(), rtol=0, atol=0)


def test_the_encoder_never_sees_the_next_state(make):
    trainer = make()
    model, (real, context, _) = trainer.model, batch_of(trainer)
    hidden = real.clone()
    hidden[:, 4:] = torch.nan
    assert torch.equal(*(model.recode(rows, context, model.prior.centres()) for rows in (real, hidden)))


def test_which_term_reaches_which_network(make):
    trainer = make()
    parts = trainer.model, trainer.critics, batch_of(trainer), trainer.config
    assert reached(trainer, critic_loss(*parts)[0]) == {"D_joint", "D_state", "D_action"}
    terms = generator_loss(*parts)[1]
    expected = {
        "spread": {"prior"},
        "real_mse": {"G1", "G2", "G3", "query", "offset", "prior"},
        "synthetic_mse": {"G1", "G2", "query", "offset", "prior"},
        "g_terms.state": {"G1", "prior", "D_state"},
        "g_terms.action": {"G2", "prior", "D_action"},
        "g_terms.next": {"G3", "prior", "D_state"},
        "g_terms.joint": {"G1", "G2", "G3", "prior", "D_joint"},
        "g_loss": {"G1", "G2", "G3", "query", "offset", "prior", "D_joint", "D_state", "D_action"},
    }
    assert {name: reached(trainer, terms[name]) for name in expected} == expected


def test_role_weights_and_the_loss_without_an_encoder(make):
    trainer = make("concat_class8_marginals")
    loss, terms = generator_loss(trainer.model, trainer.critics, batch_of(trainer), trainer.config)
    joint, *marginals = (terms[f"g_terms.{role}"] for role in ("joint", "state", "action", "next"))
    torch.testing.assert_close(loss, joint + sum(marginals) / 3 + terms["spread"])


def test_g_terms_are_the_sampled_paths_and_g_loss_is_the_mean_of_both(make):
    trainer = make()
    batch = batch_of(trainer)
    x, y = batch.real + 1, batch.real + torch.tensor([1, 1, 1, 1, 9, 9])
    both, terms = adversarial(trainer.critics, batch, x, y)
    (first, own), (second, _) = (adversarial(trainer.critics, batch, rows, None) for rows in (x, y))
    torch.testing.assert_close((both, terms), ((first + second) / 2, own))


def test_the_shared_critic_sees_a_next_state_as_the_next_ticks_state(make):
    trainer = make()
    model, critics, (real, context, _) = trainer.model, trainer.critics, batch_of(trainer)
    later, context = model.standardise(model.physical(real, context).roll(2, 1), context), context.observed
    one_tick = torch.tensor([0, 0, 0, 1 / 63, 0, 0])
    torch.testing.assert_close(critics.view("next", real, context), critics.view("state", later, context + one_tick))
    assert torch.equal(critics.view("joint", real, context), torch.cat([real, context], 1))


def test_the_critics_fakes_are_half_sampled_and_half_composed(make):
    trainer = make()
    model, batch = trainer.model, batch_of(trainer)
    changed = critic_fakes(model, batch) != model.sample(batch.noise, batch.context, model.prior.centres())
    assert changed[8:, 4:].all()
    assert changed.sum() == 8 * 2


def test_an_update_draws_two_real_batches_and_leaves_sigma_alone(make, routes, monkeypatch):
    trainer, drawn, draw = make(), [], routes.draw
    monkeypatch.setattr(routes, "draw", lambda n, rng: drawn.append(draw(n, rng)) or drawn[-1])
    sigma, table = trainer.model.prior.sigma.item(), trainer.model.prior.table.clone()
    for step in (1, 2, 3):
        trainer.update(step)
    assert [len(real) for real, _ in drawn] == [16] * 6
    assert len({real.tobytes() for real, _ in drawn}) == 6
    assert trainer.model.prior.sigma == trainer.average.prior.sigma == sigma == pytest.approx(0.131, abs=0.003)
    assert not torch.equal(table, trainer.model.prior.table)


def test_rates_hold_and_then_fall_along_a_cosine():
    config = TransitionConfig(steps=1000)
    assert [rate(step, config) for step in (0, 600, 800, 1000)] == pytest.approx([1, 1, 0.525, 0.05])


@pytest.mark.slow
@pytest.mark.parametrize("name", ["encoder_shared_state", "structured"])
def test_the_losses_never_read_the_device(make, name):
    """Meta tensors hold no values, so anything that would wait for a GPU fails on them."""
    trainer = make(name)
    real, context, noise = batch_of(trainer)
    batch = Batch(real.to("meta"), *(type(parts)(*(part.to("meta") for part in parts)) for parts in (context, noise)))
    for loss in (critic_loss, generator_loss):
        loss(trainer.model.to("meta"), trainer.critics.to("meta"), batch, trainer.config)[0].backward()
    assert all(parameter.grad.is_meta for parameter in trainer.model.parameters())


@needs_cuda
@pytest.mark.parametrize("name", ["encoder_shared_state", "encoder_separate", "structured"])
def test_an_update_on_cuda_equals_the_cpus_and_never_waits(make, name):
    here, there = make(name), make(name, use_device("cuda", 1))
    torch.testing.assert_close(there.update(1), here.update(1), check_device=False, rtol=1e-3, atol=1e-5)
    torch.cuda.set_sync_debug_mode("error")
    try:
        there.update(2)
    finally:
        torch.cuda.set_sync_debug_mode("default")
