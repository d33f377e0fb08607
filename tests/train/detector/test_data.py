import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from report.runs.errors import ReadoutError
from train.detector.config import DetectorConfig
from train.detector.data import has_sprites, load_data
from train.detector.episodes import END, Episodes
from train.detector.recording import read_recording, split_episodes
from train.detector.rollout import Player, good_tours, loop_episodes, truly_looping
from train.detector.worlds import NAMES, find_world


def numbered(lengths):
    action = np.concatenate([[0] * steps + [END] for steps in lengths])
    return Episodes(np.arange(len(action)), action, np.zeros(len(action)), np.zeros((len(action), 0)))


@given(st.lists(st.integers(1, 60), min_size=1, max_size=12).filter(lambda lengths: sum(lengths) >= 20))
def test_sets_share_no_observation_and_invent_no_step(lengths):
    episodes = numbered(lengths)
    parts = split_episodes(episodes, (0.8, 0.1, 0.1), np.random.default_rng(0))
    assert sorted(np.concatenate([part.observation for part in parts])) == list(episodes.observation)
    for part in parts:
        assert len(part.steps)
        assert (part.observation[part.steps + 1] == part.observation[part.steps] + 1).all()
        assert np.isin(part.observation[part.steps], episodes.steps).all()
        if len(lengths) >= 3:
            assert part.remaining.tolist() == episodes.remaining[part.observation].tolist()


def test_a_file_s_transitions_survive_in_any_order(arrays, tmp_path):
    order = np.r_[1000:3000, np.random.default_rng(0).permutation(1000)]
    np.savez(tmp_path / "mixed.npz", **{name: a[order] if a.ndim else a for name, a in arrays.items()})
    episodes = read_recording(tmp_path / "mixed.npz").episodes
    np.testing.assert_array_equal(episodes.observation[episodes.steps], arrays["state"][order])
    np.testing.assert_array_equal(episodes.observation[episodes.steps + 1], arrays["next_state"][order])
    np.testing.assert_array_equal(episodes.action[episodes.steps], arrays["action"][order])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda a: {"action": np.maximum(a["action"], 1)}, "no NOOP steps"),
        (lambda a: {"action": a["action"] % 2 * 2, "noop": np.array(1)}, "no NOOP steps"),
        (lambda a: {"action": a["action"] * 0}, "only NOOP steps"),
        (lambda a: {"noop": np.array("none")}, "never guessed"),
        (lambda a: {"action": a["action"] / 7}, "whole number"),
        (lambda a: {"action": a["action"] * 10**6}, "the limit"),
        (lambda a: {"state": np.where(a["state"], np.nan, 0)}, "not finite"),
        (lambda a: {name: array[:5] for name, array in a.items() if array.ndim}, "only 5 transitions"),
    ],
)
def test_unusable_data_is_named_with_the_cause(arrays, tmp_path, change, message):
    np.savez(tmp_path / "bad.npz", **arrays | change(arrays))
    with pytest.raises(ReadoutError, match=rf"bad\.npz.*{message}"):
        load_data(DetectorConfig(data=str(tmp_path / "bad.npz")))


def test_tuning_never_meets_the_test_episodes(data):
    tuning = data.for_tuning()
    assert len(tuning.calibration.good) + len(tuning.test.good) == len(data.calibration.good)
    assert len(tuning.calibration.random) + len(tuning.test.random) == len(data.calibration.random)
    assert tuning.test.loops is data.calibration.loops
    assert not np.array_equal(data.calibration.random.action, data.test.random.action)


def test_only_pictures_with_a_still_background_count_as_sprites(tmp_path):
    def judged(frames):
        np.savez(tmp_path / "frames.npz", state=frames[:-1], next_state=frames[1:], action=np.arange(30) % 2)
        return has_sprites(DetectorConfig(data=str(tmp_path / "frames.npz")))

    noise = np.random.default_rng(0).integers(256, size=(31, 40, 40, 3), dtype=np.uint8)
    assert judged(noise * (noise > 252))
    assert not judged(noise)
    assert not has_sprites(DetectorConfig(env="CartPole-v1"))


def test_a_true_loop_is_three_visits_in_32_steps():
    def loops(gap):
        return truly_looping(np.array([0, 0, *range(1, gap), 0])[:, None])[-1]

    assert loops(30)
    assert not loops(31)


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_scripts_loop_when_they_should_and_only_then(name):
    world = find_world(name)
    player = Player(world.make(), np.random.default_rng(0), world)
    good, loops = good_tours(player, world, 100), loop_episodes(player, world, 4)
    assert not any(truly_looping(good.truth[span]).any() for span in good.spans)
    assert tuple(loops.kind) == world.loop_kinds
    for span, onset in zip(loops.episodes.spans, loops.onset, strict=True):
        looping = truly_looping(loops.episodes.truth[span])
        assert len(looping) == onset + 41
        assert looping.argmax() > onset >= 20
    assert world.picture(good.observation[0]).shape[2] == 3


@pytest.mark.slow
def test_a_player_frozen_by_a_lost_life_does_not_set_the_guard_s_patience():
    sizes = {"random_steps": 100, "good_steps": 100, "loop_episodes": 8, "policy_episodes": 2}
    data = load_data(DetectorConfig(env="pacman", train_steps=200, evaluation=sizes))

    def loops(policy):
        return any(truly_looping(policy.truth[span]).any() for span in policy.spans)

    assert loops(data.test.policy)
    assert not loops(data.calibration.policy)


def test_minigrid_s_noop_moves_the_obstacles_alone():
    world = find_world("minigrid")
    waited = Player(world.make(), np.random.default_rng(0), world).episode(lambda env, rng: [world.noop] * 5, 5)
    assert (waited.truth == waited.truth[0]).all()
    assert (waited.observation[0] != waited.observation[-1]).any()
