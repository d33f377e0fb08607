"""Recipes: a pydantic model holds the defaults, and a small YAML file says what differs."""

from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

import assets
from report.runs.errors import ReadoutError, invalid, nearest
from report.runs.settings import read_settings


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


Recipe = TypeVar("Recipe", bound=Settings)


def load_recipe(model: type[Recipe], kind: str, recipe: str, base: str | None = None, **overrides: Any) -> Recipe:
    """The named recipe of this kind, or a YAML file, under the command line's overrides that are not None.

    A file changes the recipe that its own `base` names, or else `base`.
    """
    named = {path.stem: path for path in sorted((assets.CONFIGS / kind).glob("*.yaml"))}
    path = named.get(recipe, Path(recipe))
    if not path.is_file():
        raise ReadoutError(f"{recipe}: no such file or recipe{nearest(recipe, [*named])}. Recipes: {', '.join(named)}")
    settings = read_settings(path)
    if recipe not in named and (base := settings.pop("base", base)):
        if str(base) not in named:
            raise ReadoutError(f"{recipe}: base must be one of {', '.join(named)}")
        settings = _changed(read_settings(named[base]), settings)
    settings |= {key: value for key, value in overrides.items() if value is not None}
    try:
        return model.model_validate(settings)
    except ValidationError as error:
        for problem in error.errors():
            if problem["type"] == "extra_forbidden":
                schema = model.model_json_schema()
                known = [
                    key for part in (schema, *schema.get("$defs", {}).values()) for key in part.get("properties", ())
                ]
                key = ".".join(map(str, problem["loc"]))
                hint = nearest(str(problem["loc"][-1]).replace("learning_rate", "lr"), known, cutoff=0.6)
                hint = hint or "; any run's config.yaml lists the settings"
                raise ReadoutError(f"{recipe}: unknown setting {key}{hint}") from None
        raise invalid(recipe, error) from None


def _changed(settings: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    groups = (key for key in changes if isinstance(changes[key], dict) and isinstance(settings.get(key), dict))
    return settings | changes | {key: settings[key] | changes[key] for key in groups}
