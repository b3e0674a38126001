"""The writer's passes for `PaddedNetwork`. Calls of one kind share a batch at any sizes."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from model_core.networks.writer.memory import Memory
from model_core.networks.writer.padded.calls import Call, real, run_padded, slices
from model_core.networks.writer.padded.decoding import Beam, PaddedDecoder
from model_core.networks.writer.passes import Wanted
from model_core.networks.writer.script import Script
from model_core.networks.writer.vocabulary import START
from model_core.runtime.backend import Array, Network
from model_core.steps import Steps, Work
from model_core.trees.scores import Floats, Integers

# The scheduler corrects the scale for each kind of call.
_SECONDS_A_CALL, _SECONDS_A_ROW = 300e-6, 20e-6


class PaddedPasses:
    """A reading computes its memory's keys and values itself, which saves a call."""

    def __init__(self, network: Network, opens_with_space: NDArray[np.bool_]) -> None:
        self._network, self._spaced = network, opens_with_space.astype(np.int64)
        self.decoder = PaddedDecoder(network, self._spaced)

    def encode_text(self, pieces: Integers) -> Steps[list[Floats]]:
        return _calling(self._encode_texts, _masked(pieces))

    def encode_tags(self, guide: Integers) -> Steps[Floats]:
        mean: Floats = (yield from _calling(self._encode_guides, _masked(guide)))[0]
        return mean

    def decode_tags(self, s: Floats) -> Steps[Floats]:
        log_probs: Floats = (yield from _calling(self._decode_guides, _masked(s)))[0]
        return log_probs

    def resemblances(self, z: Floats) -> Steps[tuple[Integers, Floats]]:
        pieces, cosines = yield from _calling(self._near_pieces, _masked(z))
        return pieces, cosines

    def remember(self, memory: Memory) -> Steps[Memory]:
        yield from ()
        return memory

    def read(self, memory: Memory, script: Script) -> Steps[list[Floats]]:
        pieces, moves, places = script
        rows = np.stack([pieces, self._spaced[pieces], moves], 1)
        inputs, size = (*_latents(memory), rows, memory.windows(places)), len(rows)
        return _calling(
            self._read_scripts, Call(inputs, size, size + len(memory.z) + len(memory.s))
        )

    def start(self, memory: Memory, width: int, wanted: Wanted) -> Steps[Beam]:
        call = Call(_latents(memory), 1, len(memory.z) + len(memory.s))
        (latents,) = yield from _calling(self._remember_each, call)
        last, ages = np.array([START], np.int64), np.zeros((1, 0), np.int64)
        return Beam(memory, wanted, latents, latents[:0], last, ages)

    def _encode_texts(self, calls: Sequence[Call]) -> None:
        for batch, outputs in run_padded(self._network, "encode_texts", calls):
            means, log_variance = map(self._network.to_numpy, outputs)
            _share_rows(batch, [means, np.broadcast_to(log_variance, means.shape)])

    def _encode_guides(self, calls: Sequence[Call]) -> None:
        self._by_rows("encode_guides", calls)

    def _decode_guides(self, calls: Sequence[Call]) -> None:
        self._by_rows("decode_guides", calls)

    def _read_scripts(self, calls: Sequence[Call]) -> None:
        self._by_rows("read_scripts", calls)

    def _near_pieces(self, calls: Sequence[Call]) -> None:
        for batch, outputs in run_padded(self._network, "near_pieces", calls):
            counts, pieces, cosines = map(self._network.to_numpy, outputs)
            for call, own in zip(batch, slices(counts.tolist()), strict=True):
                call.outputs = pieces[own], cosines[own, : call.rows].T

    def _remember_each(self, calls: Sequence[Call]) -> None:
        for batch, caches in run_padded(self._network, "remember_each", calls):
            for call, cache in zip(batch, caches, strict=True):
                call.outputs = (cache,)

    def _by_rows(self, function: str, calls: Sequence[Call]) -> None:
        for batch, outputs in run_padded(self._network, function, calls):
            _share_rows(batch, [*map(self._network.to_numpy, outputs)])


def _calling(run: Callable[[Sequence[Call]], None], call: Call) -> Steps[list[Array]]:
    yield Work(run, [call], [_SECONDS_A_CALL + _SECONDS_A_ROW * call.rows])
    return list(call.outputs)


def _masked(rows: NDArray[Any]) -> Call:
    return Call((rows, real(len(rows))), len(rows), len(rows))


def _latents(memory: Memory) -> tuple[NDArray[Any], ...]:
    return memory.z, memory.s, real(len(memory.z)), real(len(memory.s))


def _share_rows(batch: Sequence[Call], outputs: Sequence[NDArray[Any]]) -> None:
    for call, own in zip(batch, slices([call.rows for call in batch]), strict=True):
        call.outputs = [output[own] for output in outputs]
