"""Several workers on one port, each replaced if it dies."""

import multiprocessing
import signal
import socket
import sys
import time
from collections.abc import Callable
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess

from model_core.errors import SyntagmaError
from service import metrics
from service.logs import log
from service.startup import end_with_parent

_POLL_SECONDS = 0.1
# Bounds the rate at which a worker that keeps dying is started again.
_SHORTEST_LIFE_SECONDS = 1.0
_CANNOT_START = 3  # as uvicorn has it


def supervise(work: Callable[[], None], count: int, listener: socket.socket) -> None:
    """Uvicorn's own supervisor holds the port open to its end, and so resets late connections."""
    stops: list[int] = []
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda number, _: stops.append(number))
    with metrics.shared_by_workers():
        workers = dict(_started(work) for _ in range(count))
        try:
            while not stops:
                wait([worker.sentinel for worker in workers], _POLL_SECONDS)
                for worker in [worker for worker in workers if not worker.is_alive() and not stops]:
                    if worker.exitcode == _CANNOT_START:
                        raise SyntagmaError("a worker cannot start; the log says why")
                    log.error(
                        "Replacing worker %s, which ended with %s", worker.pid, worker.exitcode
                    )
                    metrics.forget_worker(worker.pid or 0)
                    time.sleep(
                        max(0, workers.pop(worker) + _SHORTEST_LIFE_SECONDS - time.monotonic())
                    )
                    workers.update([_started(work)])
        finally:
            listener.close()
            for worker in workers:
                worker.terminate()
            while (living := [w for w in workers if w.is_alive()]) and stops.count(
                signal.SIGINT
            ) < 2:
                wait([worker.sentinel for worker in living], _POLL_SECONDS)
            for worker in living:
                worker.kill()


def _started(work: Callable[[], None]) -> tuple[BaseProcess, float]:
    worker = multiprocessing.get_context("spawn").Process(target=_as_worker, args=[work])
    worker.start()
    return worker, time.monotonic()


def _as_worker(work: Callable[[], None]) -> None:
    end_with_parent()
    try:
        work()
    except SyntagmaError as error:
        log.error("%s", error)
        sys.exit(_CANNOT_START)
