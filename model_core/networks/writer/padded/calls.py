"""Calls for one sentence each, padded into as few calls to the network as its memory allows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from model_core.runtime.backend import Array, Network

# For a batch, with its padding. In the shipped writer, a row's scores take 89 kB twice, and a
# position's keys and values 25 kB up to five times: 0.7 GB and 2 GB in all.
MOST_ROWS, MOST_POSITIONS = 4096, 16_384


@dataclass(eq=False)
class Call:
    """It computes `rows` positions, which attend to `positions`. `caches` are on the device."""

    inputs: Sequence[NDArray[Any]]
    rows: int
    positions: int
    caches: Sequence[Array] = ()
    outputs: Sequence[Array] = ()


def run_padded(
    network: Network, function: str, calls: Sequence[Call]
) -> Iterator[tuple[list[Call], Sequence[Array]]]:
    """Yield each batch with its outputs, which are still on the device."""
    for batch in _batches(calls):
        inputs = map(_padded, zip(*(call.inputs for call in batch), strict=True))
        caches = (cache for call in batch for cache in call.caches)
        yield batch, network.run(function, *inputs, *caches)


def real(count: int) -> NDArray[np.bool_]:
    """Padded, it becomes a mask."""
    return np.ones(count, bool)


def slices(counts: Sequence[int]) -> Iterator[slice]:
    """Where parts of these sizes lie, one after another."""
    return (slice(*ends) for ends in pairwise(accumulate(counts, initial=0)))


def _batches(calls: Sequence[Call]) -> Iterator[list[Call]]:
    """The longest go first, so that those of like sizes meet."""
    batch: list[Call] = []
    rows = 0
    for call in sorted(calls, key=lambda call: -call.positions):
        count, rows = len(batch) + 1, max(rows, call.rows)
        if batch and (count * rows > MOST_ROWS or count * batch[0].positions > MOST_POSITIONS):
            yield batch
            batch, rows = [], call.rows
        batch.append(call)
    if batch:
        yield batch


def _padded(arrays: Sequence[NDArray[Any]]) -> NDArray[Any]:
    """Stack them, with zeros at the end of every axis."""
    shape = map(max, zip(*(array.shape for array in arrays), strict=True))
    stacked = np.zeros((len(arrays), *shape), arrays[0].dtype)
    for row, array in enumerate(arrays):
        stacked[row][tuple(map(slice, array.shape))] = array
    return stacked
