"""The Overview's words. Every number and every comparison is computed from the runs."""

from collections.abc import Sequence

from report.kinds.transition.leaderboard import NOISE, Board
from report.kinds.transition.run import TransitionRun


def finding(board: Board) -> str:
    leader, rivals = board.runs[0], board.ranked[1:]
    test, inside, beyond = leader.test.overall, leader.test.kinds["interpolation"], leader.test.kinds["extrapolation"]
    if not rivals:
        standing = "scores"
    elif rivals[0].test.overall.sw1 - test.sw1 < NOISE:
        standing = f"is first of {len(board.ranked)} runs, within noise of {rivals[0].name}, with"
    else:
        standing = f"is first of {len(board.ranked)} runs, with"
    change = beyond.sw1 - inside.sw1
    trend = "about as well" if abs(change) < NOISE else "worse" if change > 0 else "better"
    sentences = [
        f"{leader.name} {standing} a joint SW1 of {test.sw1:.3f} on the test scenes, "
        f"{test.sw1 / test.floor:.1f} times the floor of {test.floor:.3f}, "
        f"and covers {test.coverage:.0%} of the real transitions.",
        f"Beyond the training scenes it does {trend} ({beyond.sw1:.3f} against {inside.sw1:.3f} between them), "
        f"and covers {beyond.coverage:.0%} there.",
    ]
    widest = max(rivals, key=lambda run: run.test.overall.coverage, default=leader)
    if round(widest.test.overall.coverage, 3) > round(test.coverage, 3):
        sentences.append(f"{widest.name} covers more: {widest.test.overall.coverage:.1%} against {test.coverage:.1%}.")
    return " ".join(sentences)


def cautions(runs: Sequence[TransitionRun]) -> list[str]:
    """What kind of runs these are, where that changes how to read them."""
    if all(run.remarks == ["sample run"] for run in runs):
        return [
            f"{'This is a sample run' if len(runs) == 1 else 'These are sample runs'}, shipped with latent-readout."
        ]
    remarked = [f"{run.name}: {', '.join(run.remarks)}." for run in runs if set(run.remarks) - {"sample run"}]
    more = [f"And {len(remarked) - 3} more, marked in the tables."] if len(remarked) > 3 else []
    return [" ".join(remarked[:3] + more)] if remarked else []


def method(runs: Sequence[TransitionRun]) -> str:
    encoder = "An encoder maps a state and an action back to a latent, so the third generator can also predict. "
    return (
        "A point travels around an obstacle, over or under it. Three independent generators turn one shared latent "
        f"draw into a state, an action and a next state. {encoder * any(run.inference for run in runs)}The models "
        "learn on four scenes and are scored on four others. The method and the task are ParticleGAN's."
    )


def limits(runs: Sequence[TransitionRun]) -> list[str]:
    encoded = [run for run in runs if run.inference]
    shared = {"D_next" not in run.summary.networks for run in encoded if "D_state" in run.summary.networks}
    trended = [run.name for run in runs if run.has_trend]
    conditional = {
        "Samples at different times are unrelated draws: joining them does not make a trajectory.": True,
        "On this task state + action is already a perfect prediction. A small next-state error shows that the networks "
        "agree with each other, not that they learned physics.": bool(encoded),
        "The encoder is deterministic: it gives one outcome for each input.": bool(encoded),
        "Runs with an encoder get paired supervision and parameters that the others lack.": 0
        < len(encoded)
        < len(runs),
        "The shared and separate state critics differ in weight sharing, scaler and time alignment at once, so a gain "
        "belongs to no single one of those.": len(shared) == 2,
        f"Each run is one seed, and a difference in SW1 under about {NOISE} is noise. The leader on SW1 may lose on "
        "coverage or residual.": True,
        f"Built into {', '.join(trended)}: that routes are smooth in time and affine in the scene's geometry. That is "
        "a fact of this task, and on another it may not be.": bool(trended),
        "Extrapolation is measured on one scene, and it is where ParticleGAN's published recipes fail.": True,
        "Test scenes that were used to choose a recipe are a development benchmark, not an untouched test.": True,
        "Training times describe a run and compare nothing.": True,
    }
    return [limit for limit, applies in conditional.items() if applies]
