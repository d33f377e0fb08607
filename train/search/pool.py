"""Worker processes on this machine. They end with their parent, and one that is killed is replaced."""

import _thread
import multiprocessing
import signal
import sys
import threading
import uuid
from collections.abc import Callable
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from multiprocessing.queues import SimpleQueue

import optuna

from report.runs.errors import ReadoutError
from train.devices import use_device
from train.search import study as books
from train.search.sharing import Shared
from train.search.worker import Job, work

PROCESSES = multiprocessing.get_context("spawn")  # a fork would inherit torch's threads and CUDA's state
POLL_SECONDS, STOP_SECONDS = 1, 10
FAILED, STOPPED = 1, 130  # exit codes


def run_pool(job: Job, data: Shared, jobs: int, study: optuna.Study, on_progress: Callable[[], int]) -> None:
    """`on_progress` returns how many trials have finished."""
    errors: SimpleQueue[str] = PROCESSES.SimpleQueue()
    workers: list[BaseProcess] = []
    finished, deaths = on_progress(), 0
    try:
        while finished < job.config.trials:
            while len(workers) < jobs:
                _start(workers, job, data, errors)
            wait([worker.sentinel for worker in workers], POLL_SECONDS)
            for worker in [worker for worker in workers if worker.exitcode]:
                workers.remove(worker)
                deaths += 1
                if worker.exitcode == FAILED:
                    raise ReadoutError("a worker failed, as shown above" if errors.empty() else errors.get())
                with job.storage.turn():
                    books.mend(study, worker.name.__eq__)
            before, finished = finished, on_progress()
            deaths *= finished == before
            if deaths > books.MOST_DEATHS * jobs:
                raise ReadoutError("workers keep being killed, perhaps for want of memory; try fewer --jobs")
    finally:
        for worker in workers:
            worker.terminate()
        for worker in workers:
            worker.join(STOP_SECONDS)
            worker.kill()


def _start(workers: list[BaseProcess], job: Job, data: Shared, errors: "SimpleQueue[str]") -> None:
    name = uuid.uuid4().hex
    worker = PROCESSES.Process(target=_serve, args=(job, data, name, errors), name=name)
    before = signal.signal(signal.SIGINT, signal.SIG_IGN)  # inherited: Ctrl-C is the parent's to handle
    try:
        worker.start()
        workers.append(worker)
    finally:
        signal.signal(signal.SIGINT, before)


def _serve(job: Job, data: Shared, name: str, errors: "SimpleQueue[str]") -> None:
    try:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        threading.Thread(target=_end_with_parent, daemon=True).start()
        use_device(str(job.device), job.threads)
        with job.storage.reachable():
            work(job, data.open(), name)
    except KeyboardInterrupt:
        sys.exit(STOPPED)
    except (ReadoutError, OSError) as error:
        errors.put(str(error))
        sys.exit(FAILED)
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        _thread.interrupt_main(signal.SIGTERM)
