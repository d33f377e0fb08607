"""The study's books, on a real journal."""

import numpy as np
import optuna
import pytest

from report.scores.search_summary import Scores, Trial, best_trial
from train.search import study as books
from train.search.config import SearchConfig
from train.search.storage import Journal
from train.search.trial import choose


@pytest.fixture
def study(tmp_path):
    return books.start(Journal(tmp_path), "detector", {}, SearchConfig(w_margin=0, batch_size=100))


def take(study, worker="w"):
    trial = study.ask()
    settings = choose(trial, SearchConfig())
    trial.set_user_attr("worker", worker)
    return trial, settings


def scored(number, composite, caught=None, collapsed=False, state="complete"):
    scores = Scores(composite=composite, f1=1, precision=1, recall=1, threshold=1, collapsed=collapsed, caught=caught)
    return Trial(number=number, state=state, params={}, scores=scores)


def test_a_collapsed_or_pruned_trial_never_wins():
    found = [scored(0, 0.4), scored(1, 0.53, collapsed=True), scored(2, 0.9, state="pruned")]
    assert best_trial(found, "composite").number == 0
    assert best_trial(found[1:], "composite") is None
    assert found[1].scores.of("composite") == 0


def test_ties_go_to_the_other_objective_and_then_to_the_earlier_trial():
    found = [scored(0, 0.8, 1.0), scored(1, 0.9, 1.0), scored(2, 0.9, 1.0), scored(3, 0.95, 0.5)]
    assert (best_trial(found, "caught").number, best_trial(found, "composite").number) == (1, 3)


def test_a_recipe_outside_the_space_is_tried_as_it_is(study):
    _, settings = take(study)
    assert (settings.w_margin, settings.batch_size, settings.lr) == (0, 100, SearchConfig().lr)


def test_only_a_dead_worker_s_trial_is_queued_again_and_only_once(study):
    (_, lost), _ = take(study, "dead"), take(study, "alive")
    for _ in range(2):
        books.mend(study, "dead".__eq__)
    assert take(study)[1] == lost
    assert take(study)[1] != lost
    assert [(t.state, t.recipe) for t in books.trials(study)][:3] == [
        ("lost", True),
        ("running", False),
        ("running", True),
    ]


def test_settings_that_keep_killing_their_worker_fail(study):
    for _ in range(3):
        take(study)
        books.mend(study, lambda worker: True)
    assert [trial.state for trial in books.trials(study)] == ["lost", "lost", "failed"]
    assert books.trials(study)[-1].cause == "its worker died 3 times"
    assert not take(study)[0].user_attrs.get("recipe")


def test_importances_find_the_parameter_that_matters(study):
    study.sampler = optuna.samplers.RandomSampler(seed=0)
    assert books.importances(study) == {}
    for _ in range(40):
        trial, settings = take(study)
        study.tell(trial, float(np.log(settings.w_forward)))
    shares = books.importances(study)
    assert max(shares, key=shares.get) == "w_forward"
    assert sum(shares.values()) == pytest.approx(1)
