import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from latent_loops import LoopGuard, Recorder
from report.runs.transitions import read_transitions

WAIT, LEFT, RIGHT, WAVE = range(4)


def insist(env, action, steps, seed=0):
    """What the guard reports while the agent proposes one action."""
    env.reset(seed=seed)
    return [env.step(action)[4]["loop"] for _ in range(steps)]


def overrides(reports):
    return [(step, report["action"]) for step, report in enumerate(reports) if report["overridden"]]


def test_a_moving_agent_is_left_alone(corridor, make_detector):
    reports = insist(LoopGuard(corridor(), make_detector()), RIGHT, 11)
    assert not any(report["looping"] or report["overridden"] for report in reports)


def test_a_stuck_agent_is_led_out_once_patience_is_spent(corridor, make_detector):
    env = LoopGuard(corridor(), make_detector())
    reports = insist(env, LEFT, 6)
    assert [report["looping"] for report in reports[:5]] == [False, True, True, True, True]
    assert overrides(reports) == [(5, RIGHT)]
    assert env.unwrapped.place == 1
    assert overrides(insist(LoopGuard(corridor(), make_detector(), patience=9), LEFT, 11)) == [(10, RIGHT)]


def test_waiting_that_pays_is_not_overridden(corridor, make_detector):
    reports = insist(LoopGuard(corridor(pay_for_waving=1), make_detector()), WAVE, 50)
    assert reports[-1]["looping"]
    assert overrides(reports) == []


def test_with_no_known_way_out_it_waits_and_then_tries_something(corridor, make_detector):
    ((step, action),) = overrides(insist(LoopGuard(corridor(), make_detector(leads=(0, 0, 0, 0))), LEFT, 15))
    assert step == 13
    assert action in (RIGHT, WAVE)


def test_the_mask_binds_even_when_it_leaves_nothing(corridor, make_detector):
    def guarded(mask):
        return overrides(insist(LoopGuard(corridor(), make_detector(), action_mask=lambda env: mask), LEFT, 100))

    assert {action for _, action in guarded([1, 1, 0, 1])} == {WAVE}
    assert guarded([0, 1, 0, 0]) == guarded([0, 0, 0, 0]) == []
    with pytest.raises(ValueError, match="4 truth values"):
        guarded([1])


def test_actions_need_not_start_at_zero(corridor, make_detector):
    env = LoopGuard(corridor(first_action=-1), make_detector(first_action=-1))
    assert overrides(insist(env, LEFT - 1, 6)) == [(5, RIGHT - 1)]


def test_the_seeds_fix_the_overrides(corridor, make_detector):
    def chosen(seed, reset_seed):
        env = LoopGuard(corridor(), make_detector(leads=(0, 0, 1, 1)), seed=seed)
        return overrides(insist(env, LEFT, 300, reset_seed))

    assert chosen(1, None) == chosen(1, None) != chosen(2, None)
    assert chosen(None, 1) == chosen(None, 1) != chosen(None, 2)


@pytest.mark.filterwarnings("ignore:.*different from the unwrapped")
def test_it_passes_the_checker_and_is_remade_from_its_spec(corridor, make_detector):
    env = LoopGuard(gym.make(gym.envs.registration.EnvSpec("Corridor-v0", corridor)), make_detector(), seed=3)
    check_env(env, skip_render_check=True)
    assert overrides(insist(gym.make(env.spec), LEFT, 6)) == [(5, RIGHT)]


@pytest.mark.parametrize("vector", [gym.vector.SyncVectorEnv, gym.vector.AsyncVectorEnv])
def test_environments_of_a_vector_keep_their_own_histories(corridor, make_detector, vector):
    detector = make_detector()
    envs = vector([lambda: LoopGuard(corridor(), detector)] * 2)
    envs.reset(seed=0)
    reports = [envs.step(np.array([LEFT, RIGHT]))[4]["loop"] for _ in range(30)]  # the second ends and restarts
    envs.close()
    assert np.any([report["looping"] for report in reports], axis=0).tolist() == [True, False]
    assert reports[5]["overridden"].tolist() == [True, False]


@pytest.mark.parametrize(("name", "message"), [("Pendulum-v1", "discrete"), ("CartPole-v1", "shape")])
def test_an_environment_that_does_not_fit_is_refused(make_detector, name, message):
    with pytest.raises(ValueError, match=message):
        LoopGuard(gym.make(name), make_detector())


def test_a_recording_keeps_abandoned_episodes_apart(corridor, tmp_path):
    env = Recorder(corridor())
    for action, steps in ((WAIT, 2), (RIGHT, 11), (WAVE, 1)):
        env.reset()
        for _ in range(steps):
            env.step(action)
    env.save(tmp_path / "good.npz")
    found = read_transitions(tmp_path / "good.npz")
    assert found.episode.tolist() == [0] * 2 + [1] * 11 + [2]
    assert found.next_state.argmax(1).tolist() == [0, 0, *range(1, 12), 0]
    assert found.extras["rewards"].sum() == 1
