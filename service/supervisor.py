"""Several workers on one port, each replaced if it dies."""

import multiprocessing
import signal
import socket
import sys
import time
from collections.abc import Callable
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from typing import Any

from model_core.errors import SyntagmaError
from service import metrics
from service.listening import ABSENT, Listener
from service.logs import log
from service.startup import end_with_parent

_POLL_SECONDS = 0.1
# Bounds the rate at which a worker that keeps dying is started again.
_RESTART_SECONDS = 0.5
_CANNOT_START = 3  # as uvicorn has it


def supervise(work: Callable[[Listener], None], count: int, bound: socket.socket) -> None:
    """Uvicorn's own supervisor holds the port open to its end, and so resets late connections."""
    stops: list[int] = []
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda number, _: stops.append(number))
    with metrics.shared_by_workers():
        spawn = multiprocessing.get_context("spawn")
        counts: Any = spawn.RawArray("i", count)

        def start(slot: int) -> BaseProcess:
            counts[slot] = ABSENT
            worker = spawn.Process(target=_as_worker, args=[work, Listener(bound, counts, slot)])
            worker.start()
            return worker

        workers = [start(slot) for slot in range(count)]
        try:
            while not stops:
                wait([worker.sentinel for worker in workers], _POLL_SECONDS)
                for slot, worker in enumerate(workers):
                    if not (stops or worker.is_alive()):
                        _bury(worker)
                        workers[slot] = start(slot)
        finally:
            bound.close()
            _stop(workers, is_hurried=lambda: stops.count(signal.SIGINT) > 1)


def _bury(worker: BaseProcess) -> None:
    if worker.exitcode == _CANNOT_START:
        raise SyntagmaError("a worker cannot start; the log says why")
    log.error("Replacing worker %s, which ended with status %s", worker.pid, worker.exitcode)
    metrics.forget_worker(worker.pid or 0)
    time.sleep(_RESTART_SECONDS)


def _stop(workers: list[BaseProcess], is_hurried: Callable[[], bool]) -> None:
    for worker in workers:
        worker.terminate()
    while (living := [worker for worker in workers if worker.is_alive()]) and not is_hurried():
        wait([worker.sentinel for worker in living], _POLL_SECONDS)
    for worker in living:
        worker.kill()


def _as_worker(work: Callable[[Listener], None], listener: Listener) -> None:
    end_with_parent()
    try:
        work(listener)
    except SyntagmaError as error:
        log.error("%s", error)
        sys.exit(_CANNOT_START)
