"""The time of an `encoder_shared_state` update, beside straightforward eager PyTorch.

python -m benchmarks.transition_speed
"""

import itertools
import time
from collections.abc import Callable

import numpy as np
import torch

from benchmarks.plain_transition import PlainGan
from train.devices import use_device
from train.transition.config import TransitionConfig
from train.transition.routes import RouteTask
from train.transition.trainer import Trainer

ROUNDS, UPDATES = 15, 20


def milliseconds(update: Callable[[], object], threads: int) -> float:
    torch.set_num_threads(threads)
    began = time.perf_counter()
    for _ in range(UPDATES):
        update()
    return (time.perf_counter() - began) / UPDATES * 1000


def main() -> None:
    # Both get the flushed denormals, so the ratio is the code's alone. Worker threads inherit that at their start.
    trainer = Trainer(TransitionConfig(), RouteTask(8), use_device("cpu", 1))
    plain, rng, steps = PlainGan(trainer), np.random.default_rng(0), itertools.count(1)
    updates = (lambda: plain.update(trainer.batch(rng), trainer.batch(rng))), (lambda: trainer.update(next(steps)))
    # All four take turns, so that a machine whose speed drifts treats them alike.
    rounds = [[[milliseconds(update, threads) for update in updates] for threads in (1, 2)] for _ in range(ROUNDS)]
    print("threads  plain ms  ours ms  ratio")
    for threads, (slow, fast) in enumerate(np.median(rounds, axis=0), 1):
        print(f"{threads:7}  {slow:8.1f}  {fast:7.1f}  {slow / fast:4.2f}x")


if __name__ == "__main__":
    main()
