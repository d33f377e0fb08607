"""Run detectors along held-out episodes, and score them against the truth."""

from dataclasses import replace

import numpy as np
import torch

from latent_loops.frames import is_image
from latent_loops.rule import Rule
from report.scores import detector_online as scores
from report.scores.detector_summary import DetectorName, Estimate, Online
from train.detector.calibrate import View, at_budget, calibrate, deciding_distances, latent_view
from train.detector.config import DetectorConfig
from train.detector.data import Data, HeldOut
from train.detector.episodes import Episodes
from train.detector.networks import Networks
from train.detector.proxy import pair_distances
from train.detector.rollout import TRUE_HORIZON, TRUE_VISITS

EXACT = 1e-12  # under it, two observations are the same, as their hashes would be
PAIRS, PROBE_CHUNK = 3000, 256
LUMA = [0.299, 0.587, 0.114]
NO_CEILING = float(np.finfo(np.float32).max)


def judge(view: View, rule: Rule, test: HeldOut) -> Online:
    assert test.good is not None
    figures = Online(threshold=rule.threshold, false_alarms=_rate(view, rule, test.good))
    if test.loops is None:
        return figures
    delay = scores.delays(_alarms(view, rule, test.loops.episodes), test.loops.onset)
    kinds = {str(kind): delay[test.loops.kind == kind] for kind in dict.fromkeys(test.loops.kind)}
    medians = {kind: scores.median_delay(delays) for kind, delays in kinds.items()}
    facing = same = np.empty((0, 2), int)
    if rule.window == 1 and test.good.truth.size:  # two lone observations mean nothing to the window rule
        facing, same = _same_place_pairs(test.good)
    return figures.model_copy(
        update={
            "caught": scores.caught(delay),
            "delay": scores.median_delay(delay),
            "caught_by_kind": {kind: scores.caught(delays) for kind, delays in kinds.items()},
            "delay_by_kind": {kind: median and median.value for kind, median in medians.items()},
            "facing_confusion": _merged(view(test.good), facing, rule),
            "recognised": _merged(view(test.good), same, rule),
            "policy_alarms": _rate(view, rule, test.policy) if test.policy else None,
        }
    )


def caught_at_budget(networks: Networks, data: Data) -> Online | None:
    """Calibrate, then judge on `data.test`. None where there are no loop episodes."""
    if data.test.loops is None:
        return None
    view = latent_view(networks.encoder)
    return judge(view, calibrate(view, networks.config, data).visits, data.test)


def rivals(
    config: DetectorConfig, data: Data, classic: tuple[View, float] | None
) -> dict[DetectorName, tuple[View, Rule]]:
    """The detectors that stand beside ours. `classic` is that recipe's view, with its best-F1 threshold."""
    assert data.calibration.good is not None
    good, exact = data.calibration.good, Rule(EXACT, config.visits, config.horizon)

    def calibrated(view: View) -> tuple[View, Rule]:
        return view, at_budget(view, exact, good, config.false_alarm_budget, NO_CEILING)

    found: dict[DetectorName, tuple[View, Rule]] = {}
    if classic:
        found["classic"] = calibrated(classic[0])
        found["classic_best_f1"] = classic[0], replace(exact, threshold=classic[1], visits=2)
    found["hash"] = (lambda episodes: episodes.observation), exact
    found["raw"] = calibrated(_grey if is_image(data.shape, good.observation.dtype) else found["hash"][0])
    if data.world:
        found["oracle"] = (lambda episodes: episodes.truth), Rule(EXACT, TRUE_VISITS, TRUE_HORIZON)
    return found


def probe_error(view: View, data: Data) -> float:
    """How far the true position is from that of the calibration step with the nearest point: the median."""
    known, asked = data.calibration.random, data.test.random
    points, queries = (torch.from_numpy(view(episodes)).double() for episodes in (known, asked))
    nearest = torch.cat([torch.cdist(chunk, points).argmin(1) for chunk in queries.split(PROBE_CHUNK)]).numpy()
    return float(np.median(np.linalg.norm(known.truth[nearest, :2] - asked.truth[:, :2], axis=1)))


def _grey(episodes: Episodes) -> np.ndarray:
    """Pixel distance is a far stronger rival on brightness than on colour, and coarser pictures only weaken it."""
    channels = np.moveaxis(episodes.observation, -1, 0)
    weights = LUMA if len(channels) == len(LUMA) else [1 / len(channels)] * len(channels)
    return np.asarray(sum(np.float32(weight) * channel for weight, channel in zip(weights, channels, strict=True)))


def _alarms(view: View, rule: Rule, episodes: Episodes) -> list[np.ndarray]:
    return [distance < rule.threshold for distance in deciding_distances(view, rule, episodes)]


def _rate(view: View, rule: Rule, episodes: Episodes) -> Estimate:
    return scores.alarm_rate([alarms[1:] for alarms in _alarms(view, rule, episodes)])


def _merged(points: np.ndarray, rows: np.ndarray, rule: Rule) -> Estimate | None:
    return scores.share((pair_distances(points, rows) < rule.threshold).sum(), len(rows)) if len(rows) else None


def _same_place_pairs(episodes: Episodes) -> tuple[np.ndarray, np.ndarray]:
    """Random pairs of rows (n, 2) at one place: facing another way; and in the same state, in another episode."""
    rng, truth = np.random.default_rng(0), episodes.truth
    order = np.lexsort((rng.random(len(truth)), truth[:, 1], truth[:, 0]))
    rows = rng.permutation(np.stack([order[:-1], order[1:]], 1))
    rows = rows[(truth[rows[:, 0], :2] == truth[rows[:, 1], :2]).all(1)]
    same = (truth[rows[:, 0]] == truth[rows[:, 1]]).all(1)
    apart = episodes.episode[rows[:, 0]] != episodes.episode[rows[:, 1]]
    return rows[~same][:PAIRS], rows[same & apart][:PAIRS]
