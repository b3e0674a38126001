"""Running a function on a stream of items, here or in several processes."""

import multiprocessing
import signal
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from multiprocessing.sharedctypes import Synchronized
from typing import TypeVar

from model_core.errors import SyntagmaError
from model_core.runtime.devices import Device, choose_backend, use_only_gpu, visible_gpus
from service.batch.units import Ahead
from service.startup import end_with_parent

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_order(
    function: Callable[[Item], Result], items: Iterable[Item], workers: int, device: Device = "cpu"
) -> Generator[Result, None, None]:
    """Only a few items are read ahead, so a stream of any length takes little memory.

    Where `device` comes to CUDA, the processes take the GPUs in turn.
    """
    if workers == 1:
        yield from map(function, items)
        return
    gpus = visible_gpus() if device != "cpu" and choose_backend(device).device == "cuda" else []
    context = multiprocessing.get_context("spawn")
    pool = ProcessPoolExecutor(workers, context, _start_worker, (gpus, context.Value("i", 0)))
    try:
        for future in Ahead((pool.submit(function, item) for item in items), 4 * workers):
            yield future.result()
    except BrokenExecutor as error:
        raise SyntagmaError("a worker was killed; if memory ran out, lower --workers") from error
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(gpus: list[str], started: "Synchronized[int]") -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears Ctrl-C too, and ends the pool
    end_with_parent()
    if gpus:
        with started.get_lock():
            use_only_gpu(gpus[started.value % len(gpus)])
            started.value += 1
