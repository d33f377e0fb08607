"""The arrays that a detector's pages draw, all from test episodes. docs/loop-detector.md lists them."""

from dataclasses import dataclass

import numpy as np

from latent_loops.frames import is_image
from latent_loops.rule import Rule
from train.detector.calibrate import View, deciding_distances
from train.detector.data import Data
from train.detector.episodes import END, Episodes
from train.detector.proxy import ProxyResult, pair_distances, pair_rows
from train.detector.rollout import truly_looping

Arrays = dict[str, np.ndarray]
MAP_POINTS, TIMELINE_ROWS, WORST = 2000, 101, 6
STRIP_WIDTH = 32  # values a row, where a vector is drawn


def pairs(result: ProxyResult) -> Arrays:
    calibration = {f"calibration_{kind}": distances for kind, distances in vars(result.calibration).items()}
    return vars(result.test) | calibration


@dataclass(frozen=True)
class Exhibits:
    view: View
    rule: Rule
    data: Data

    def latent(self) -> Arrays:
        """Points of the random policy's steps, and their first two principal components."""
        episodes = self.data.test.random
        rows = np.sort(np.random.default_rng(0).permutation(episodes.steps)[:MAP_POINTS])
        points = self.view(episodes)[rows]
        centred = points - points.mean(0)
        variances, axes = np.linalg.eigh(centred.T @ centred)
        return {
            "point": points.astype(np.float16),
            "xy": centred @ axes[:, :-3:-1],
            "explained": variances[:-3:-1] / max(variances.sum(), 1e-12),
            "truth": episodes.truth[rows],
            "action": episodes.action[rows].astype(np.int16),
            "episode": episodes.episode[rows].astype(np.int32),
        }

    def timelines(self) -> Arrays:
        """The first loop episode of each kind and the first good one; without those, the first of the data."""
        test = self.data.test
        shown: list[tuple[str, Episodes, int, int]] = []
        if test.loops is not None:
            firsts = np.sort(np.unique(test.loops.kind, return_index=True)[1])
            shown += [(test.loops.kind[i], test.loops.episodes, i, test.loops.onset[i]) for i in firsts]
        else:
            shown += [(f"test episode {i + 1}", test.random, i, -1) for i in range(min(len(test.random.spans), 2))]
        if test.good is not None:
            shown.append(("good episode", test.good, 0, -1))
        parts = [self._timeline(episodes, index) for _, episodes, index, _ in shown]
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]} | {
            "episode": np.repeat(np.arange(len(parts)), [len(part["step"]) for part in parts]),
            "name": np.array([name for name, *_ in shown]),
            "onset": np.array([onset for *_, onset in shown]),
        }

    def mistakes(self) -> Arrays:
        """The farthest pairs that are one state, and the nearest that are not. Without truth: NOOP and random pairs."""
        test = self.data.test
        if test.loops is not None and test.good is not None:
            misses = test.loops.episodes, self._recent_pairs(test.loops.episodes, same=True)
            alarms = test.good, self._recent_pairs(test.good, same=False)
        else:
            misses, alarms = ((test.random, rows) for rows in pair_rows(test.random, self.data.noop))
        return self._worst("miss", *misses, sign=-1) | self._worst("false_alarm", *alarms, sign=1)

    def _timeline(self, episodes: Episodes, index: int) -> Arrays:
        span = episodes.spans[index]
        rows = slice(span.start, span.stop if self.data.world else min(span.stop, span.start + TIMELINE_ROWS))
        episode = episodes.take(rows)
        episode = Episodes(episode.observation, np.append(episode.action[:-1], END), episode.reward, episode.truth)
        (distance,) = deciding_distances(lambda _: self.view(episodes)[rows], self.rule, episode)
        return {
            "step": np.arange(len(episode)),
            "frame": self._pictures(episode.observation),
            "distance": distance,
            "alarm": distance < self.rule.threshold,
        } | ({"truly_looping": truly_looping(episode.truth)} if self.data.world else {})

    def _recent_pairs(self, episodes: Episodes, same: bool) -> np.ndarray:
        found = []
        for lag in range(1, self.rule.horizon):
            first = np.flatnonzero(episodes.remaining >= lag)
            first = first[(episodes.truth[first] == episodes.truth[first + lag]).all(1) == same]
            found.append(np.stack([first, first + lag], 1))
        return np.concatenate(found)

    def _worst(self, name: str, episodes: Episodes, rows: np.ndarray, sign: int) -> Arrays:
        """At most one pair an episode, so that one mishap does not fill the page."""
        distance = pair_distances(self.view(episodes), rows)
        order = np.argsort(sign * distance, kind="stable")
        order = order[np.sort(np.unique(episodes.episode[rows[order, 0]], return_index=True)[1])][:WORST]
        pictures = self._pictures(episodes.observation[rows[order].ravel()])
        return {
            f"{name}_pictures": pictures.reshape(len(order), 2, *pictures.shape[1:]),
            f"{name}_distance": distance[order],
            f"{name}_truth": episodes.truth[rows[order]],
        }

    def _pictures(self, observations: np.ndarray) -> np.ndarray:
        """(n, ...) -> (n, h, w, 3) bytes. Where no world says how, values are shaded over their range in training."""
        if self.data.world:
            return np.stack([self.data.world.picture(observation) for observation in observations])
        if is_image(self.data.shape, observations.dtype):
            return observations if observations.shape[-1] == 3 else observations[..., -1:].repeat(3, -1)
        low, high = (np.float32(end(self.data.train.observation, axis=0)) for end in (np.min, np.max))
        shade = np.clip((observations - low) / np.maximum(high - low, 1e-12), 0, 1)
        if shade.ndim == 4:  # a grid: each channel has a hue
            hues = np.arange(shade.shape[-1])[:, None] / shade.shape[-1] + np.array([0, 1 / 3, 2 / 3])
            return (255 * np.clip(shade @ (0.55 + 0.45 * np.cos(2 * np.pi * hues)), 0, 1)).astype(np.uint8)
        if shade.ndim != 3:
            flat = shade.reshape(len(shade), -1)
            width = min(flat.shape[1], STRIP_WIDTH)
            shade = np.pad(flat, ((0, 0), (0, -flat.shape[1] % width))).reshape(len(flat), -1, width)
        return (255 * shade).astype(np.uint8)[..., None].repeat(3, -1)
