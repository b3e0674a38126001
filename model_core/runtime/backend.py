"""The one interface behind which ONNX Runtime and torch run a network."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Protocol, TypeVar

from numpy.typing import NDArray

from model_core.runtime.weights import Files

# A NumPy array, or a tensor on the back end's device. Both can be indexed with NumPy arrays.
Array = Any
Item = TypeVar("Item")
Started = TypeVar("Started")
Fetched = TypeVar("Fetched")


class Network(Protocol):
    """The tensor functions of one network."""

    def batch_size(self, length: int) -> int:
        """How many sentences of this length to run at once."""

    def padded_length(self, length: int) -> int:
        """Sentences for which this is equal share batches."""

    def reads(self, function: str, position: int) -> bool:
        """Whether that input counts. Graphs before format 4 ignore the lengths of a batch."""

    def run(self, function: str, *inputs: Array) -> Sequence[Array]:
        """Call a method of the torch network, or its export."""

    def to_numpy(self, array: Array) -> NDArray[Any]: ...

    def projective_trees(self, scores: Array, lengths: Sequence[int]) -> Array:
        """Run Eisner's algorithm where the scores are."""


class StoredNetwork(NamedTuple):
    """What a back end needs to load the network in a bundle's folder `name`."""

    files: Files
    name: str
    # For each function, the weights that its ONNX graph reads.
    graphs: Mapping[str, Sequence[str]]
    # Makes its `NetworkModule`. Only the torch back end calls it, so it imports torch late.
    build: Callable[[], Any]


class Backend(Protocol):
    """Loads networks onto one device."""

    name: str
    device: str

    def load(self, stored: StoredNetwork) -> Network: ...


def padded_batches(
    network: Network, items: Iterable[Item], length_of: Callable[[Item], int], pads: bool = True
) -> Iterator[tuple[list[Item], int]]:
    """Yield items of like lengths, longest first, and the length to pad them to.

    That depends on an item's own length alone, so its arithmetic is the same in any batch.
    """
    by_length: dict[int, list[Item]] = defaultdict(list)
    for item in items:
        by_length[length_of(item)].append(item)
    by_size: dict[int, list[Item]] = defaultdict(list)
    for length in sorted(by_length, reverse=True):
        by_size[network.padded_length(length) if pads else length] += by_length[length]
    for size, group in by_size.items():
        count = math.ceil(len(group) / network.batch_size(size))
        for part in range(count):
            yield group[len(group) * part // count : len(group) * (part + 1) // count], size


def overlapped(
    jobs: Iterable[Item], start: Callable[[Item], Started], fetch: Callable[[Started], Fetched]
) -> Iterator[Fetched]:
    """Keep a device at one job while the host prepares the next, and uses the one before.

    `start` only queues work on a GPU, and `fetch` waits for it.
    """
    running: list[Started] = []
    for job in jobs:
        done = [fetch(running.pop())] if running else []
        running.append(start(job))
        yield from done
    yield from map(fetch, running)
