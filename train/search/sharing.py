"""Handing the episodes to worker processes: every worker maps one file, so memory holds them once."""

import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from train.detector.data import Data

ALIGNMENT = 64


@dataclass(frozen=True)
class Shared:
    """Small enough to pass as an argument. The file holds nothing but the arrays' bytes."""

    outline: bytes
    path: Path
    spans: list[slice]

    def open(self) -> Data:
        content = np.memmap(self.path, np.uint8, mode="c")
        return pickle.loads(self.outline, buffers=[content[span] for span in self.spans])


@contextmanager
def sharing(data: Data, path: Path) -> Iterator[Shared]:
    """A file rather than shared memory, of which a container often has only 64 MB."""
    buffers: list[pickle.PickleBuffer] = []
    outline, spans = pickle.dumps(data, protocol=5, buffer_callback=buffers.append), []
    try:
        path.unlink(missing_ok=True)  # a killed search's workers may still have it mapped
        with path.open("wb") as file:
            for buffer in buffers:
                file.write(bytes(-file.tell() % ALIGNMENT))
                spans.append(slice(start := file.tell(), start + file.write(buffer.raw())))
        yield Shared(outline, path, spans)
    finally:
        path.unlink(missing_ok=True)
