"""Any dynamics model: a user's own arrays, and transition GANs trained on a file."""

from collections.abc import Sequence
from functools import partial

from report.kinds.dynamics.compare import compare
from report.kinds.dynamics.finding import faults
from report.kinds.dynamics.inspect import inspect
from report.kinds.dynamics.leaderboard import leaderboard
from report.kinds.dynamics.model import Model, models_of
from report.kinds.dynamics.overview import overview
from report.kinds.dynamics.study import Study, studies
from report.page import Chapter, Page
from report.sources import Source


def read(source: Source) -> list[Model] | None:
    return models_of(source) or None


def chapters(subjects: Sequence[list[Model]], samples: int | None) -> list[Chapter]:
    return [_chapter(study, samples) for study in studies([model for models in subjects for model in models])]


def _chapter(study: Study, samples: int | None) -> Chapter:
    pages = [
        Page(f"{study.key}-overview", "Overview", partial(overview, study, samples)),
        Page(f"{study.key}-inspect", "Inspect", partial(inspect, study, samples)),
        Page(f"{study.key}-compare", "Compare", partial(compare, study)),
    ]
    sources = list(dict.fromkeys(model.source.key for model in study.models))
    return Chapter(study.title, pages, sources, partial(leaderboard, study), partial(faults, study))
