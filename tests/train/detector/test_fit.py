from dataclasses import replace

import numpy as np
import pytest
import torch

from train.detector.calibrate import calibrate, latent_view
from train.detector.config import DetectorConfig
from train.detector.data import Data, HeldOut, load_data
from train.detector.episodes import END, Episodes
from train.detector.fit import Trainer, fit
from train.detector.networks import Batch, Networks
from train.detector.online import caught_at_budget
from train.detector.proxy import constant, evaluate_proxy
from train.recipes import load_recipe
from train.session import Diverged

CPU = torch.device("cpu")


def test_classic_is_three_losses_and_they_match_their_formulas(data):
    config = load_recipe(DetectorConfig, "detector", "classic")
    networks = Networks(config, data)
    inputs, action = networks.encoder.inputs(torch.from_numpy(data.train.observation[::90][:16])), torch.arange(8) % 6
    terms = networks.losses(Batch(inputs, action, *torch.ones(3, 8)))
    z, z_next = networks.encoder.points(inputs).split(8)
    expected = {
        "inverse": -networks.inverse_model(z, z_next).log_softmax(1)[range(8), action].mean(),
        "forward": (networks.forward_model(z, action) - z_next).square().sum(1).mean(),
        "margin": (1 - torch.pdist(z)).relu().square().mean(),
    }
    assert terms.keys() == expected.keys()
    weight = networks.encoder.layers[0].weight
    for name, term in terms.items():
        ours, theirs = (torch.autograd.grad(loss, weight, retain_graph=True)[0] for loss in (term, expected[name]))
        torch.testing.assert_close(term, expected[name], rtol=1e-3, atol=1e-6)
        torch.testing.assert_close(ours, theirs, rtol=1e-2, atol=1e-2 * float(theirs.abs().max()))


def test_no_pair_crosses_an_episode_s_end(tiny, data):
    marked = replace(data, train=replace(data.train, observation=np.float32(data.train.episode[:, None])))
    for batch in Trainer(tiny, marked, CPU)._batches():
        first, following, later = batch.inputs.split(tiny.batch_size)
        assert torch.equal(first, following)
        assert torch.equal(first, later)


def test_training_and_calibration_never_read_the_truth(tiny, data):
    def blind(episodes):
        return replace(episodes, truth=episodes.truth[:, :0])

    held = data.calibration
    unknown = replace(
        data,
        train=blind(data.train),
        calibration=HeldOut(blind(held.random), blind(held.good), None, blind(held.policy)),
        test=None,
        world=None,
    )
    rules = [calibrate(latent_view(fit(tiny, d, CPU).encoder), tiny, d) for d in (data, unknown)]
    assert rules[0] == rules[1]


def test_actions_that_do_nothing_leave_the_threshold_usable(tiny):
    config = tiny.model_copy(update={"env": "MiniGrid-Empty-5x5-v0", "noop": 6})  # and three more are idle here
    data = load_data(config)
    view, held = latent_view(Networks(config, data).encoder), data.test.random
    moved = np.linalg.norm(np.diff(view(held), axis=0), axis=1)
    turns, waits = (moved[held.action[:-1] == action] for action in (0, 6))
    assert waits.max() < calibrate(view, config, data).cautious.threshold < np.median(turns)


def test_a_diverging_run_names_the_term_and_the_step(tiny, data):
    with pytest.raises(Diverged, match=r"\w+ became (nan|inf) at step [23]$"):
        fit(tiny.model_copy(update={"lr": 1e30}), data, CPU)


def test_the_constant_encoder_is_called_collapsed(tiny, data):
    networks = fit(tiny, data, CPU)
    assert evaluate_proxy(constant(networks, data), data).figures.collapsed
    assert not evaluate_proxy(networks, data).figures.collapsed


@pytest.mark.slow
def test_the_default_recipe_catches_the_loops_that_an_untrained_encoder_misses():
    sizes = {"random_steps": 1000, "good_steps": 5000, "loop_episodes": 100, "policy_episodes": 2}
    config = DetectorConfig(env="seaquest", seed=7, train_steps=40_000, epochs=6, evaluation=sizes)
    data = load_data(config)
    trained = caught_at_budget(fit(config, data, CPU), data)
    assert trained.caught.value >= 0.97
    assert trained.false_alarms.value <= 3
    assert caught_at_budget(Networks(config, data), data).caught.value < 0.7


@pytest.mark.slow
def test_the_keypoint_finds_the_steered_sprite_among_wanderers():
    rng, moves = np.random.default_rng(0), np.array([[0, 0], [0, 1], [0, -1], [1, 0], [-1, 0]])
    actions = rng.integers(5, size=(3000, 4))  # the first sprite's are the agent's
    places = np.zeros((3000, 4, 2), int) + rng.integers(30, size=(4, 2))
    frames = np.zeros((3000, 32, 32, 3), np.uint8)
    for step in range(3000):
        places[step] = np.clip(places[step - 1] + moves[actions[step - 1]], 0, 30)
        for (row, column), colour in reversed(
            [*zip(places[step], (0x5080A0, 0xFF0000, 0xFFFF00, 0xFFFFFF), strict=True)]
        ):
            frames[step, row : row + 2, column : column + 2] = tuple(colour.to_bytes(3))
    episodes = Episodes(frames, np.append(actions[:-1, 0], END), np.zeros(3000), np.zeros((3000, 0)))
    data = Data("sprites", (32, 32, 3), range(5), 0, None, episodes, HeldOut(episodes), HeldOut(episodes))
    encoder = fit(load_recipe(DetectorConfig, "detector", "pixels", epochs=4, batch_size=64), data, CPU).encoder
    found = encoder.attend(torch.from_numpy(frames[:500])).keypoints().detach().numpy()
    assert np.quantile(np.linalg.norm(found - places[:500, 0] - 0.5, axis=1), 0.9) < 1
