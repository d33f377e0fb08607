import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp

from report.runs.errors import ReadoutError
from report.runs.outputs import read_outputs
from report.runs.transitions import read_transitions
from tests.support import model_arrays, saved

LENGTHS = st.lists(st.integers(2, 6), min_size=1, max_size=5)
FLAGS = st.sampled_from(["terminals", "timeouts", "terminations", "truncations", "terminated", "truncated", "done"])


def episodes(lengths):
    """Observation t of episode e is (e, t), and the action taken there is 100 e + t."""
    observations = [np.c_[np.full(n + 1, e), np.arange(n + 1)].astype(float) for e, n in enumerate(lengths)]
    return observations, np.concatenate([100 * e + np.arange(n) for e, n in enumerate(lengths)])


def ends(lengths):
    return np.isin(np.arange(sum(lengths)), np.cumsum(lengths) - 1)


def assert_right(found, count):
    assert len(found.state) == count
    assert np.array_equal(found.next_state, found.state + np.array([0, 1]))
    assert np.array_equal(found.action, found.state @ [100, 1])
    assert np.array_equal(found.episode, found.state[:, 0])


@given(LENGTHS, st.none() | FLAGS)
def test_rows_with_next_observations(tmp_path, lengths, flag):
    seen, actions = episodes(lengths)
    arrays = {"observations": np.vstack([o[:-1] for o in seen]), "next_observations": np.vstack([o[1:] for o in seen])}
    path = saved(tmp_path / "a.npz", actions=actions, **arrays, **({flag: ends(lengths)} if flag else {}))
    assert_right(read_transitions(path), sum(lengths))


@given(LENGTHS, FLAGS)
def test_one_more_observation_than_actions_in_each_episode(tmp_path, lengths, flag):
    seen, actions = episodes(lengths)
    path = saved(tmp_path / "a.npz", observations=np.vstack(seen), actions=actions, **{flag: ends(lengths)})
    assert_right(read_transitions(path), sum(lengths))


@given(LENGTHS, FLAGS)
def test_without_next_observations_no_pair_crosses_an_end(tmp_path, lengths, flag):
    seen, actions = episodes(lengths)
    flags = {flag: ends(lengths).astype("f4")[:, None]}
    path = saved(tmp_path / "a.npz", observations=np.vstack([o[:-1] for o in seen]), actions=actions, **flags)
    assert_right(read_transitions(path), sum(lengths) - len(lengths))


@given(st.integers(1, 4), st.integers(2, 6), st.booleans(), st.sampled_from("CF"))
def test_episodes_by_steps(tmp_path, count, length, with_next, order):
    seen, actions = episodes([length] * count)
    seen = np.asarray(seen, order=order)
    arrays = {"state": seen[:, :-1], "next_state": seen[:, 1:]} if with_next else {"state": seen}
    found = read_transitions(
        saved(tmp_path / "a.npz", action=actions.reshape(count, -1), group=np.arange(count), **arrays)
    )
    assert_right(found, count * length)
    assert np.array_equal(found.extras["group"], found.episode)


def test_a_state_of_several_axes_is_not_taken_for_an_episode(tmp_path):
    state = np.zeros((100, 3, 4))
    found = read_transitions(saved(tmp_path / "a.npz", state=state, action=np.zeros((100, 2)), next_state=state))
    assert found.state.shape == state.shape


NAMES = "state action next_state terminals predicted_next_state generated_state generated_next_state group state_names"
ANY_ARRAY = hnp.arrays(
    st.sampled_from(["f4", "f8", "i8", "?", "U2"]), hnp.array_shapes(min_dims=0, max_dims=3, min_side=0, max_side=4)
)


@given(st.dictionaries(st.sampled_from(NAMES.split()), st.none() | ANY_ARRAY, max_size=3))
def test_any_arrays_load_consistently_or_are_refused(tmp_path, changes):
    arrays = {name: array for name, array in (model_arrays(4) | changes).items() if array is not None}
    try:
        found = read_outputs(saved(tmp_path / "a.npz", **arrays))
    except ReadoutError as error:
        assert "a.npz" in str(error)
    else:
        assert found.real.state.shape == found.real.next_state.shape
        assert len(found.real.action) == len(found.real) == len(found.row) > 0
        assert found.predicted is None or found.predicted.shape == found.real.state.shape


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"state": None, "obs": np.zeros(3)}, "lacks state .* found: .*obs"),
        ({"next_state": None, "predicted_next_state": None}, "lacks next_state"),
        ({"state": np.zeros((0, 3))}, "no rows"),
        ({"action": np.zeros(399)}, r"shapes disagree: state \(400, 3\), action \(399,\)"),
        ({"predicted_next_state": np.zeros((400, 2))}, r"predicted_next_state is \(400, 2\)"),
        ({"generated_state": np.zeros((9, 3))}, "no generated_next_state"),
        ({"group": np.zeros(7)}, r"group is \(7,\)"),
        ({"state_names": np.array(["x"])}, "1 names for 3 coordinates"),
        ({"observations": np.zeros((400, 3))}, "both observations and state"),
        ({"state": np.full((400, 3), "1")}, "must be rows of numbers"),
    ],
)
def test_bad_files_name_their_cause(tmp_path, change, cause):
    arrays = {name: array for name, array in (model_arrays() | change).items() if array is not None}
    with pytest.raises(ReadoutError, match=f"bad.npz: .*{cause}"):
        read_outputs(saved(tmp_path / "bad.npz", **arrays))


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
def test_a_dataset_written_by_minaris_collector(tmp_path, monkeypatch):
    import gymnasium
    import minari

    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    env, steps = minari.DataCollector(gymnasium.make("CartPole-v1")), []
    env.action_space.seed(0)
    for episode in range(3):
        observation, done = env.reset(seed=episode)[0], False
        while not done:
            action = env.action_space.sample()
            following, _, done, _, _ = env.step(action)
            steps.append((observation, action, following, episode))
            observation = following
    env.create_dataset("cartpole/random-v0")

    found = read_transitions(tmp_path / "cartpole/random-v0")
    for read, played in zip(
        (found.state, found.action, found.next_state, found.episode), zip(*steps, strict=True), strict=True
    ):
        assert np.array_equal(read, played)
