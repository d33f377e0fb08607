"""Loop detectors: one chapter a run."""

from collections.abc import Sequence
from functools import partial

from report.kinds.detector.episodes import episodes
from report.kinds.detector.latent import latent
from report.kinds.detector.run import DetectorRun, read_run
from report.kinds.detector.tables import standings
from report.kinds.detector.verdict import verdict
from report.page import Chapter, Page
from report.sources import Source


def read(source: Source) -> DetectorRun | None:
    return read_run(source)


def pages(run: DetectorRun) -> list[Page]:
    return [
        Page(f"{run.key}-verdict", "Verdict", partial(verdict, run)),
        Page(f"{run.key}-episodes", "Episodes and mistakes", partial(episodes, run)),
        Page(f"{run.key}-latent", "Latent space", partial(latent, run)),
    ]


def chapters(subjects: Sequence[DetectorRun], samples: int | None) -> list[Chapter]:
    return [
        Chapter(f"Loop detector: {run.source.name}", pages(run), [run.key], partial(standings, run)) for run in subjects
    ]
