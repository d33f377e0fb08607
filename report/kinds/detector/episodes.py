"""The Episodes page: the detector along whole episodes, and its worst mistakes as pictures."""

from report.figures.frames import png
from report.figures.timeline import timeline
from report.kinds.detector.run import DetectorRun
from report.kinds.detector.tables import kinds_table
from report.page import Block, Gallery, Section, Shot, Text
from report.scores.detector_summary import DetectorSummary

SHOWN = 4


def episodes(run: DetectorRun) -> list[Section]:
    summary, rule = run.summary, run.summary.calibration
    ours = summary.online.get("ours")
    by_kind: list[Block] = [kinds_table(summary)] if ours and ours.caught_by_kind else []
    opening: list[Block] = [
        Text(_hardest(summary), "finding"),
        *timeline(run.key, run.episodes(), rule.threshold, rule.visits),
    ]
    return [
        Section("", [*opening, *by_kind]),
        Section("The worst mistakes", [_gallery(run, "miss"), _gallery(run, "false_alarm")]),
    ]


def _hardest(summary: DetectorSummary) -> str:
    kinds = ours.caught_by_kind if (ours := summary.online.get("ours")) else {}
    if not kinds:
        shades = " A vector is drawn as a row of shades, light for high." * (len(summary.observation_shape) == 1)
        return f"This data has no ground truth, so judge the alarms by the observations beside them.{shades}"
    hardest = min(kinds, key=lambda kind: kinds[kind].value)
    if kinds[hardest].value == 1:
        return "Every test loop of every kind is caught."
    return f"The hardest kind of loop is “{hardest}”: {1 - kinds[hardest].value:.0%} of those are missed."


def _gallery(run: DetectorRun, kind: str) -> Gallery:
    names, threshold, worst = run.summary.truth_names, run.summary.calibration.threshold, run.mistakes(kind)
    if kind == "miss":
        title, outcomes = "Misses", ("missed", "recognised")
        pairs = "Recent steps in one true state" if names else "The two ends of a NOOP step"
        caption = f"{pairs}, which the encoder puts farthest apart."
    else:
        title, outcomes = "False alarms", ("kept apart", "taken for one state")
        pairs = "Recent steps of a good episode in different true states" if names else "Random pairs of steps"
        caption = f"{pairs}, which the encoder puts closest. One such pair is a false visit; an alarm needs more."
    if not ((worst.distance < threshold) != (kind == "miss")).any():
        title, caption = f"{title}: none among these pairs", f"{pairs}. These came nearest to being a mistake."
    caption += f" The threshold is {threshold:.3g}."
    caption += (
        f" True states are ({', '.join(names)})." if names else " Without ground truth, a pair may be no mistake."
    )
    shots = []
    for pictures, distance, truth in zip(worst.pictures[:SHOWN], worst.distance, worst.truth.tolist(), strict=False):
        states = " and ".join(dict.fromkeys(str(tuple(state)).replace(" ", "\u00a0") for state in truth))
        said = f"{distance:.3f} apart: {outcomes[bool(distance < threshold)]}."
        shots.append(Shot([png(picture) for picture in pictures], f"{said} At {states}." if names else said))
    return Gallery(title, caption, shots)
