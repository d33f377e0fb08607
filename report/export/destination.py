"""Putting a bundle in its folder, without touching a file that an export did not make."""

import hashlib
from collections.abc import Collection, Mapping
from contextlib import ExitStack
from pathlib import Path

from report.runs.errors import ReadoutError
from report.runs.files import replacing
from report.runs.manifest import MANIFEST, sha256

RECORD = ".bundle"  # the hashes of the files that exports wrote here


def check_destination(folder: Path, names: Collection[str]) -> None:
    if folder.exists() and not folder.is_dir():
        raise ReadoutError(f"{folder}: is a file; --out takes a folder")
    if (folder / MANIFEST).exists():
        raise ReadoutError(f"{folder}: is a run folder; choose another --out")
    for path in (folder / name for name in names):
        if (path.exists() or path.is_symlink()) and not _ours(path):
            raise ReadoutError(
                f"{path}: was not written by an export, or was changed since; move it or choose another --out"
            )


def deliver(folder: Path, files: Mapping[str, bytes]) -> None:
    """Every file is on disk before the first takes its place, so a failure leaves the previous bundle whole."""
    check_destination(folder, files)
    folder.mkdir(parents=True, exist_ok=True)
    kept = {sha256(path) for path in folder.iterdir() if path.suffix in (".html", ".pdf", ".zip") and _ours(path)}
    record = "".join(f"{digest}\n" for digest in sorted(kept | {hashlib.sha256(c).hexdigest() for c in files.values()}))
    with ExitStack() as drafts:
        for name, content in {**files, RECORD: record.encode()}.items():
            file = drafts.enter_context(replacing(folder / name))
            file.write(content)
            file.flush()


def _ours(path: Path) -> bool:
    record = path.with_name(RECORD)
    plain = path.is_file() and not path.is_symlink()
    return plain and record.is_file() and sha256(path).encode() in record.read_bytes().split()
