"""YAML settings. YAML 1.2 reads 6e-4 and 28_000 as numbers."""

import io
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, YAMLError

from report.runs.errors import ReadoutError, blaming


def read_settings(path: Path) -> dict[str, Any]:
    with blaming(path, "not valid UTF-8 YAML", YAMLError, ValueError, RecursionError):
        settings = YAML(typ="safe", pure=True).load(path.read_text("utf-8-sig"))
    if not isinstance(settings, dict | None):
        raise ReadoutError(f"{path}: expected lines of the form 'key: value'")
    return settings or {}


def settings_text(settings: Mapping[str, Any]) -> str:
    yaml, text = YAML(pure=True), io.StringIO()
    yaml.dump(dict(settings), text)
    return text.getvalue()
