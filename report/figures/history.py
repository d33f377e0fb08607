"""A search's history: every trial's score, and the best so far."""

import itertools

from report.figures.chart import axis, by_screen, chart, line
from report.figures.trials import FORMATS, TITLES, Study, tick_format
from report.page import Figure


def history(study: Study) -> Figure:
    title, scored, complete = TITLES[study.objective], study.scored, study.complete
    last = max((trial.number for trial in study.trials), default=0)
    peaks = list(itertools.accumulate(map(study.value, complete), max))
    record = line("best so far", [*(trial.number for trial in complete), last], peaks + peaks[-1:], "green")
    record["line"] |= {"shape": "hv", "width": 1.5}
    hover = f"{title} %{{y:{FORMATS[study.objective]}}}"
    traces = [record | {"hoverinfo": "skip"}, *study.marks(scored, lambda t: (t.number, study.value(t)), hover)]

    numbers = {trial.number for trial in scored}
    others = [trial for trial in study.trials if trial.number not in numbers]
    traces += [trace | {"yaxis": "y2"} for trace in study.marks(others, lambda t: (t.number, 0), "no score")]
    room = 0.5 + last / 50
    x = axis("trial") | {"range": [-room, last + room], "showgrid": False} | ({"dtick": 1} if last < 10 else {})
    y = axis(title) | tick_format(study.objective) | {"domain": [0.14 * bool(others), 1], "visible": bool(scored)}
    plot = chart(traces, x | {"anchor": "y2" if others else "y"}, y, by_screen(360, 340, 280) if scored else 200)
    caption = "Scores are from the tuning episodes."
    if others:
        lane = {"domain": [0, 0.1], "tickvals": [0], "ticktext": ["none"], "range": [-1, 1], "fixedrange": True}
        plot["layout"]["yaxis2"] = axis() | lane
        caption += " Trials with no usable score stand in a lane of their own."
    return Figure("history", "Every trial, and the best so far", caption, plot, files=("png", "pdf"))
