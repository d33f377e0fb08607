"""Choosing the device, and making runs on it repeatable."""

import os

import torch

from report.runs.errors import ReadoutError
from train.options import MAX_THREADS


def use_device(name: str, threads: int, own: str | None = None) -> torch.device:
    """`own` is where the run was trained. `auto` stays there if it can, since another device rounds differently."""
    present = ["cpu", *(["cuda"] if torch.cuda.is_available() else [])]
    present += [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    if name == "auto":
        name = next(choice for choice in (own, "cuda", "cpu") if choice in present)
    if name not in present:
        raise ReadoutError(f"--device {name}: no such device here; found: {', '.join(present)}")
    torch.set_num_threads(min(max(threads, 1), MAX_THREADS))  # the number may come from a stranger's run.json
    torch.set_flush_denormal(True)  # saturated softmaxes and Adam's moments are full of them, and they are slow
    if name != "cpu":
        os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
        torch.use_deterministic_algorithms(True)
    return torch.device(name)
