"""run.json: what a run is, how far it got, and the hashes of its files."""

import hashlib
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, StringConstraints

FORMAT = 1
MANIFEST, CONFIG, METRICS, SUMMARY = "run.json", "config.yaml", "metrics.jsonl", "summary.json"
LOCK, CHECKPOINT = ".lock", "checkpoint.pt"

Kind = Literal["transition", "detector", "search"]
Status = Literal["running", "interrupted", "failed", "complete"]
# No separators and no leading dot, so that a run cannot point outside its folder.
FileName = Annotated[str, StringConstraints(pattern=r"^\w[\w.-]*(/\w[\w.-]*)?$")]


class Manifest(BaseModel):
    model_config = ConfigDict(frozen=True)

    format: int = FORMAT
    kind: Kind
    name: str
    status: Status
    error: str | None = None
    versions: dict[str, str]
    device: str
    threads: int
    started: str
    seconds: float = 0
    step: int = 0
    steps: int = 0
    files: dict[FileName, str] = {}


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
