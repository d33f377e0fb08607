"""The shipped detectors, on episodes that they have never seen."""

import re
import runpy

import numpy as np
import pytest

import assets
from latent_loops import LoopDetector, LoopGuard
from report.runs.transitions import read_transitions
from train.detector.calibrate import latent_view
from train.detector.closed_loop import closed_loop
from train.detector.data import HeldOut
from train.detector.online import judge
from train.detector.rollout import Player, good_tours, loop_episodes
from train.detector.worlds import find_world

pytestmark = pytest.mark.slow


def sample(name):
    return LoopDetector.load(assets.RUNS / f"detector_{name}".replace("-", "_"))


@pytest.mark.parametrize(
    ("name", "steps", "loops", "caught", "delay"),
    [
        ("minigrid", 4000, 100, 0.97, 6),
        ("seaquest", 4000, 200, 0.97, 6),
        ("pacman", 4000, 40, 0.85, 12),
        ("atari-seaquest", 1000, 12, 0.85, 12),  # its good tours are slow to draw
    ],
)
def test_loops_are_caught_with_few_false_alarms(name, steps, loops, caught, delay):
    world, detector = find_world(name), sample(name)
    player = Player(world.make(), np.random.default_rng(2027), world)
    good = good_tours(player, world, steps)
    figures = judge(
        latent_view(detector.encoder), detector.rule, HeldOut(good, good, loop_episodes(player, world, loops))
    )
    assert figures.false_alarms.value <= 2
    assert figures.caught.value >= caught
    assert figures.delay.value <= delay
    assert "facing" not in world.truth_names or figures.facing_confusion.value <= 0.01


@pytest.mark.parametrize(("name", "factor"), [("minigrid", 2), ("seaquest", 1.2)])
def test_the_guard_helps_a_flawed_policy_and_spares_a_good_one(name, factor):
    outcomes = closed_loop(find_world(name), sample(name), 100, np.random.default_rng(2027)).outcomes
    good, flawed = ({guard: outcome.score.value for guard, outcome in row.items()} for row in outcomes.values())
    assert good["ours"] >= 0.98 * good["none"]
    assert flawed["ours"] > max(flawed["random"], factor * flawed["none"])
    assert outcomes["flawed"]["random"].overrides == pytest.approx(outcomes["flawed"]["ours"].overrides, rel=0.25)


def test_the_guard_frees_ms_pac_man_from_walls():
    world, detector = find_world("pacman"), sample("pacman")
    flawed = closed_loop(world, detector, 3, np.random.default_rng(2027)).outcomes["flawed"]
    assert flawed["ours"].overrides > 30

    def places(env):
        """How many she reaches while each move in turn is held."""
        seen = set()
        for move in range(1, 5):
            env.reset(seed=move)
            for _ in range(100):
                env.step(move)
                seen.add((move, world.truth(env)))
        return len(seen)

    with world.make() as env:
        assert places(LoopGuard(env, detector)) > 2 * places(env)


def test_the_example_guards_a_learned_policy(capsys):
    example = runpy.run_path(str(assets.ROOT.parent / "examples" / "guard_a_learned_policy.py"))
    example["main"](steps=1024, episodes=3)
    unguarded, guarded = capsys.readouterr().out.splitlines()
    assert unguarded.endswith("; 0 overrides")
    assert not guarded.endswith("; 0 overrides")


def test_the_manual_s_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = (assets.ROOT.parent / "docs" / "loop-detector.md").read_text("utf-8")
    for block in re.findall(r"^```python\n(.*?)^```", page, re.M | re.S):
        exec(block, {})
    assert read_transitions(tmp_path / "good.npz").episode.max() == 29
