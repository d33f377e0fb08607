"""Reading and writing .npz files, with no pickles and within stated limits."""

import math
import tokenize
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import IO

import numpy as np
from numpy.lib import format as npy

from report.runs.errors import ReadoutError, blaming

MAX_ROWS = 50_000_000
MAX_BYTES = 16 * 2**30
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError, tokenize.TokenError, SyntaxError)


def read_arrays(path: Path) -> dict[str, np.ndarray]:
    """Every array of the file. Limits are checked from the headers, before anything is unpacked."""
    with blaming(path, "empty, cut short or not an .npz file", *DAMAGE), zipfile.ZipFile(path) as archive:
        members = [member for member in archive.infolist() if member.filename.endswith(".npy")]
        size = sum(_checked_size(path, archive, member) for member in members)
        if size > MAX_BYTES:
            raise ReadoutError(f"{path}: unpacks to {size / 2**30:,.0f} GiB; the limit is {MAX_BYTES // 2**30} GiB")
        for member in members:
            _check_whole(path, archive, member)
        try:
            return {member.filename[:-4]: npy.read_array(archive.open(member)) for member in members}
        except MemoryError:
            raise ReadoutError(f"{path}: unpacks to {size / 2**30:.1f} GiB, more than the free memory") from None


def write_arrays(file: IO[bytes], arrays: Mapping[str, np.ndarray]) -> None:
    """NumPy dates every member 1980, so equal arrays give equal bytes."""
    np.savez_compressed(file, allow_pickle=False, **arrays)


def _header(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> tuple[tuple[int, ...], np.dtype]:
    with archive.open(member) as file:
        read = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
        shape, _, dtype = read(file)
    return shape, dtype


def _checked_size(path: Path, archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> int:
    name = member.filename[:-4]
    shape, dtype = _header(archive, member)
    if dtype.hasobject:
        raise ReadoutError(f"{path}: {name} holds pickled Python objects; save it as numbers, or with .astype(str)")
    if shape and shape[0] > MAX_ROWS:
        raise ReadoutError(f"{path}: {name} has {shape[0]:,} rows; the limit is {MAX_ROWS:,}")
    return math.prod(shape) * dtype.itemsize


def _check_whole(path: Path, archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> None:
    shape, dtype = _header(archive, member)
    if math.prod(shape) * dtype.itemsize > member.file_size:
        raise ReadoutError(f"{path}: {member.filename[:-4]} is cut short of its shape {shape}")
