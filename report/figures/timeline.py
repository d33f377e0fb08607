"""One episode, step by step: what the agent saw, how near it came to earlier steps, the alarms and the truth."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from report.expressions import Json, load
from report.figures.chart import axis, by_screen, layout, line
from report.figures.frames import FLATTEST, png
from report.page import Control, Controls, Figure, Still
from report.theme import colour

FRAMES = 8
FRAME_WIDTHS, HEIGHTS, MARGINS = (120, 34, 86), (340, 290, 270), 56  # pixels: wide, narrow, paper; under the frames


@dataclass(frozen=True)
class Episode:
    name: str
    frames: np.ndarray  # (steps, h, w, 3)
    distance: np.ndarray  # (steps,), infinite until there are enough earlier steps
    alarm: np.ndarray  # (steps,) bool
    truly_looping: np.ndarray | None
    onset: int | None  # the step at which the script starts to loop

    @property
    def delay(self) -> int | None:
        """From the onset to the first alarm."""
        if self.onset is None:
            return None
        after = np.flatnonzero(self.alarm[self.onset + 1 :])
        return int(after[0]) + 1 if len(after) else None

    @property
    def title(self) -> str:
        if self.onset is None:
            return f"{self.name}: {self.alarm.sum() or 'no'} alarm{'s' * (int(self.alarm.sum()) != 1)}"
        return f"{self.name}: " + (
            f"caught after {self.delay} step{'s' * (self.delay != 1)}" if self.delay else "missed"
        )


def timeline(key: str, episodes: Sequence[Episode], threshold: float, visits: int) -> tuple[Controls, Figure]:
    """It opens on the episode that went worst."""
    worst = max(range(len(episodes)), key=lambda i: _trouble(episodes[i]))
    control = Control("episode", "Episode", {str(i): episode.title for i, episode in enumerate(episodes)}, str(worst))
    parts = {f"{key}/timeline/{i}": partial(_plot, episode, threshold) for i, episode in enumerate(episodes)}
    caption = (
        f"The line shows how far the threshold would have to reach for this step to make {visits} visits to one spot. "
        "Where it dips under the threshold, the alarm sounds. Each picture is of the step below its middle."
    )
    still = Still({}, episodes[worst].title.capitalize())
    figure = Figure(
        "timeline", "An episode, step by step", caption, load(key, "timeline", control.value), {}, parts, [still]
    )
    return Controls([control]), figure


def _trouble(episode: Episode) -> float:
    return episode.alarm.sum() if episode.onset is None else episode.delay or np.inf


def _plot(episode: Episode, threshold: float) -> Json:
    steps, ends = np.arange(len(episode.alarm)), [-0.5, len(episode.alarm) - 0.5]
    lanes = {"alarm": (episode.alarm, "orange")}
    if episode.truly_looping is not None:
        lanes["truly<br>looping"] = episode.truly_looping, "purple"
    traces = [
        line("distance", steps, episode.distance.astype(float).round(4), "blue")
        | {"hovertemplate": "step %{x}: %{y:.3f}<extra></extra>"},
        line("threshold", ends, [threshold] * 2, "muted", "dot") | {"hoverinfo": "name+y"},
        *(_lane(place, steps[on], ink) for place, (on, ink) in enumerate(lanes.values())),
    ]
    shapes, labels = [], []
    if episode.onset is not None:
        span = {"x0": episode.onset, "x1": ends[1], "yref": "y domain", "y0": 0, "y1": 1}
        shapes.append(
            span | {"type": "rect", "fillcolor": colour("purple-tint"), "line": {"width": 0}, "layer": "below"}
        )
        corner = {"x": ends[1], "yref": "y domain", "y": 1, "xanchor": "right", "yanchor": "top", "showarrow": False}
        labels.append(corner | {"text": "scripted to be stuck", "font": {"color": colour("purple")}})
    fixed = {"fixedrange": True}
    _, tall, wide, _ = episode.frames.shape
    strips = [width * min(max(tall / wide, 1 / FLATTEST), 1.3) for width in FRAME_WIDTHS]
    shares = [strip / (height + strip - MARGINS) for height, strip in zip(HEIGHTS, strips, strict=True)]
    top = by_screen(*(0.97 - share for share in shares))
    frame = layout(by_screen(*(round(height + strip) for height, strip in zip(HEIGHTS, strips, strict=True)))) | {
        "xaxis": axis("step") | fixed | {"range": ends, "anchor": "y2", "showgrid": False},
        "yaxis": axis("distance") | fixed | {"domain": [0.2, top], "rangemode": "tozero"},
        "yaxis2": axis()
        | fixed
        | {"domain": [0, 0.17], "tickvals": list(range(len(lanes))), "ticktext": list(lanes)}
        | {"range": [len(lanes) - 0.5, -0.5]},
        "images": _filmstrip(episode.frames, by_screen(*shares)),
        "shapes": shapes,
        "annotations": labels,
        "barmode": "overlay",
        "showlegend": False,
    }
    labels.append(
        {"text": f"threshold {threshold:.3g}", "x": ends[0], "y": threshold, "xanchor": "left", "yanchor": "bottom"}
        | {"showarrow": False, "font": {"size": 11, "color": colour("muted")}}
    )
    return {"data": traces, "layout": frame}


def _lane(place: int, steps: np.ndarray, ink: str) -> Json:
    marks = {"x": steps, "y": [0.7] * len(steps), "base": place - 0.35, "width": 0.9, "marker": {"color": colour(ink)}}
    return marks | {"type": "bar", "yaxis": "y2", "hovertemplate": "step %{x}<extra></extra>"}


def _filmstrip(frames: np.ndarray, share: Json) -> list[Json]:
    count = min(FRAMES, len(frames))
    slot = len(frames) / count
    return [
        {
            "source": "data:image/png;base64," + base64.b64encode(png(frames[step], 120)).decode(),
            "xref": "x",
            "yref": "paper",
            "x": (place + 0.5) * slot - 0.5,
            "y": 1,
            "sizex": 0.95 * slot,
            "sizey": share,
            "xanchor": "center",
            "yanchor": "top",
        }
        for place, step in enumerate(((np.arange(count) + 0.5) * slot).astype(int))
    ]
