"""What a rewrite asks of the host where torch runs the networks, as it does on a GPU.

The counts are the same on any device. The time leaves out the calls to the networks.
"""

import gc
import math
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Annotated, Any, Literal

import typer
from numpy.typing import NDArray

from benchmarks.gpu.samples import KINDS, sentence_pairs
from benchmarks.report import machine, print_table
from model_core.bundle.reader import open_bundles
from model_core.limits import Limits
from model_core.operations.engine import Engine
from model_core.operations.registry import OPERATIONS
from model_core.runtime.backend import Array, Backend, Network, StoredNetwork
from model_core.runtime.torch_backend import TorchBackend
from model_core.steps import Steps
from service.scheduling.pace import Paces
from service.scheduling.ticket import Ticket
from service.scheduling.turn import Turn

_REQUESTS = 32


class Metered:
    """A back end that counts, for each network, its calls and the bytes that it gives the host."""

    def __init__(self, backend: Backend) -> None:
        self._backend, self.name, self.device = backend, backend.name, backend.device
        self.calls, self.bytes, self.seconds = Counter[str](), Counter[str](), 0.0

    def load(self, stored: StoredNetwork) -> Any:
        return _MeteredNetwork(self._backend.load(stored), stored.name, self)

    def reset(self) -> None:
        self.calls, self.bytes, self.seconds = Counter(), Counter(), 0.0


class _MeteredNetwork:
    def __init__(self, network: Network, name: str, meter: Metered) -> None:
        self._network, self._name, self._meter = network, name, meter

    def __getattr__(self, name: str) -> Any:
        return getattr(self._network, name)

    def run(self, function: str, *inputs: Array) -> Sequence[Array]:
        self._meter.calls[self._name] += 1
        outputs: Sequence[Array] = self._timed("run", function, *inputs)
        return outputs

    def to_numpy(self, array: Array) -> NDArray[Any]:
        found: NDArray[Any] = self._timed("to_numpy", array)
        self._meter.bytes[self._name] += found.nbytes
        return found

    def projective_trees(self, scores: Array, lengths: Sequence[int]) -> Array:
        return self._timed("projective_trees", scores, lengths)

    def _timed(self, method: str, *arguments: object) -> Any:
        started = time.thread_time()
        found = getattr(self._network, method)(*arguments)
        self._meter.seconds += time.thread_time() - started
        return found


def in_one_turn(requests: Iterable[Steps[Any]]) -> list[Any]:
    """Run them as a server's thread does, in a turn that is long enough for all."""
    tickets = [Ticket(steps, None, 0.0) for steps in requests]
    Turn(tickets, math.inf, math.inf, math.inf, Paces(), lambda _: None, lambda _: None).run()
    for ticket in tickets:
        if ticket.error:
            raise ticket.error
    return [ticket.value for ticket in tickets]


def main(
    device: Literal["cuda", "cpu"] = "cpu",
    kind: str = "generate, like",
    at_once: Annotated[int, typer.Option(min=1)] = _REQUESTS,
) -> None:
    """Send 32 different requests of about ten words. Each figure is a mean for one of them."""
    meter = Metered(TorchBackend(device))
    engine = Engine(open_bundles(None), meter, Limits())
    engine.warm_up()
    (operation,) = (one for one in OPERATIONS if f"/{one.name}" == KINDS[kind].path)
    requests = [KINDS[kind].fields(*pair) for pair in sentence_pairs()[:_REQUESTS]]
    gc.freeze()  # as the server does
    meter.reset()
    started = time.thread_time()
    for start in range(0, _REQUESTS, at_once):
        some = requests[start : start + at_once]
        in_one_turn(engine.prepare(operation, one).steps for one in some)
    host = time.thread_time() - started - meter.seconds
    print(f"{kind}, {at_once} at once, on {machine(device)}")
    rows = [
        (name, f"{calls / _REQUESTS:.1f}", f"{meter.bytes[name] / _REQUESTS / 1e3:,.0f}")
        for name, calls in meter.calls.items()
    ]
    print_table(("network", "calls", "kB to the host"), rows)
    print(f"The host's CPU outside those calls: {1e3 * host / _REQUESTS:.1f} ms")


if __name__ == "__main__":
    typer.run(main)
