"""The books of an Optuna study: which trials count, which were lost, and which to try again."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import optuna
from optuna.exceptions import UpdateFinishedTrialError
from optuna.importance import PedAnovaImportanceEvaluator, get_param_importances
from optuna.trial import FrozenTrial, TrialState

from report.runs.errors import ReadoutError
from report.scores.search_summary import State, Trial
from train.search.config import SPACE, SearchConfig
from train.search.storage import Storage

MOST_DEATHS = 3  # then the settings themselves are to blame, say for want of memory
LEAST_FOR_IMPORTANCE, TOP_SHARE = 10, 0.25
STATES: dict[TrialState, State] = {
    TrialState.COMPLETE: "complete",
    TrialState.PRUNED: "pruned",
    TrialState.FAIL: "failed",
    TrialState.RUNNING: "running",
}


def identity(config: SearchConfig, fingerprint: str) -> dict[str, Any]:
    """What all workers of a study must agree on. Their files may lie at different paths."""
    return config.model_dump(mode="json", exclude={"data", "good", "trials"}) | {"data": fingerprint}


def find(storage: Storage, name: str, agreed: dict[str, Any]) -> optuna.Study | None:
    """The study, if it has been started. Refuses one of other data or settings."""
    if not storage.exists():
        return None
    opened = storage.open()
    if name not in optuna.get_all_study_names(opened):
        return None
    return _checked(optuna.load_study(study_name=name, storage=opened), agreed)


def start(storage: Storage, name: str, agreed: dict[str, Any], config: SearchConfig) -> optuna.Study:
    """Open the study or create it, with the recipe's own settings as its first trial."""
    opened = storage.open()
    with storage.turn():
        study = optuna.create_study(storage=opened, study_name=name, direction="maximize", load_if_exists=True)
        if not study.trials:
            study.set_user_attr("settings", agreed)
            _enqueue(study, {"params": config.own_params, "recipe": True})
        return _checked(study, agreed)


def trials(study: optuna.Study) -> list[Trial]:
    """In the order in which they ended."""
    begun = study.get_trials(deepcopy=False, states=tuple(STATES))
    ended = sorted((trial for trial in begun if trial.datetime_complete), key=lambda t: (t.datetime_complete, t.number))
    return [_record(trial) for trial in (*ended, *(trial for trial in begun if not trial.datetime_complete))]


def mend(study: optuna.Study, is_dead: Callable[[str], bool] = lambda worker: False) -> None:
    """Fail the trials of dead workers, and queue each lost trial once. The caller holds the storage's turn."""
    optuna.storages.fail_stale_trials(study)
    for trial in study.get_trials(deepcopy=False, states=(TrialState.RUNNING,)):
        # A worker signs its trial within its turn, so the owner of an unsigned one has died.
        if "worker" not in trial.user_attrs or is_dead(trial.user_attrs["worker"]):
            with suppress(UpdateFinishedTrialError):
                study.tell(trial.number, state=TrialState.FAIL, skip_if_finished=True)
    everything = study.get_trials(deepcopy=False)
    retried = {trial.user_attrs.get("retry_of") for trial in everything}
    for trial in everything:
        if _is_lost(trial) and trial.number not in retried:
            kept = {key: trial.user_attrs[key] for key in ("params", "recipe") if key in trial.user_attrs}
            _enqueue(study, kept | {"retry_of": trial.number, "deaths": _deaths(trial)})


def importances(study: optuna.Study) -> dict[str, float]:
    """Over the complete trials that lie inside the space."""
    complete = study.get_trials(deepcopy=False, states=(TrialState.COMPLETE,))
    inside = [trial for trial in complete if set(trial.params) == set(SPACE)]
    if len(inside) < LEAST_FOR_IMPORTANCE or len({trial.value for trial in inside}) == 1:
        return {}
    copy = optuna.create_study(direction="maximize")
    copy.add_trials(inside)
    evaluator = PedAnovaImportanceEvaluator(target_quantile=TOP_SHARE)
    return get_param_importances(copy, evaluator=evaluator, params=list(SPACE))


def require_logged(study: optuna.Study | None, logged: Sequence[dict[str, Any]], source: object) -> None:
    """A folder goes on only with the study that its log came from, so that no trial is overwritten."""
    known = {trial.number: trial.params for trial in trials(study)} if study else {}
    if any(row.get("params") != known.get(row["number"]) for row in logged if isinstance(row.get("number"), int)):
        raise ReadoutError(f"{source}: its trials are not in this study; give the same --storage and --study as before")


def _checked(study: optuna.Study, agreed: dict[str, Any]) -> optuna.Study:
    stored = study.user_attrs.get("settings", {} if study.trials else agreed)
    if changed := [key for key in agreed if agreed[key] != stored.get(key)]:
        what = "data" if changed == ["data"] else f"settings ({', '.join(key for key in changed if key != 'data')})"
        raise ReadoutError(
            f"study {study.study_name}: was started with other {what}; "
            "start another with a new --out-dir, and with --storage a new --study"
        )
    return study


def _enqueue(study: optuna.Study, attrs: dict[str, Any]) -> None:
    """A recipe may lie outside the space, where Optuna cannot hold it. So `params` is kept as an attribute too."""
    inside = {name: value for name, value in attrs.get("params", {}).items() if SPACE[name].holds(value)}
    study.enqueue_trial(inside, attrs)


def _deaths(trial: FrozenTrial) -> int:
    return trial.user_attrs.get("deaths", 0) + ("interrupted" not in trial.user_attrs)


def _is_lost(trial: FrozenTrial) -> bool:
    return trial.state == TrialState.FAIL and "cause" not in trial.user_attrs and _deaths(trial) < MOST_DEATHS


def _record(trial: FrozenTrial) -> Trial:
    attrs, lost = trial.user_attrs, _is_lost(trial)
    cause = attrs.get("cause")
    if trial.state == TrialState.FAIL and not cause:
        died = "its worker died" if lost else f"its worker died {MOST_DEATHS} times"
        cause = "interrupted" if "interrupted" in attrs else died
    return Trial(
        number=trial.number,
        state="lost" if lost else STATES[trial.state],
        params=attrs.get("params", {}),
        recipe=attrs.get("recipe", False),
        scores=attrs.get("scores"),
        cause=cause,
        seconds=trial.duration and round(trial.duration.total_seconds(), 1),
    )
