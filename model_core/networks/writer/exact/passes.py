"""The writer's passes as its ONNX graphs take them. All arrays are on the host."""

import numpy as np
from numpy.typing import NDArray

from model_core.networks.writer.exact.calls import Arrays, Caller
from model_core.networks.writer.exact.decoding import Cache, ExactDecoder, empty_past
from model_core.networks.writer.memory import Memory
from model_core.networks.writer.passes import Wanted
from model_core.networks.writer.script import Script
from model_core.networks.writer.vocabulary import START
from model_core.runtime.backend import Network
from model_core.steps import Steps
from model_core.trees.scores import Floats, Integers

# Memories are rounded up to this size, so that more have equal shapes and share a call.
_LATENTS_AT_ONCE = 32


class ExactPasses:
    """A memory remembers which of its M vectors are real, and each layer's keys and values."""

    def __init__(self, network: Network, opens_with_space: NDArray[np.bool_]) -> None:
        self._caller, self._spaced = Caller(network), opens_with_space.astype(np.int64)
        self.decoder = ExactDecoder(self._caller, self._spaced)

    def encode_text(self, pieces: Integers) -> Steps[list[Floats]]:
        return self._caller.calling("encode_text", pieces, pieces * 0)

    def encode_tags(self, guide: Integers) -> Steps[Floats]:
        return (yield from self._caller.calling("encode_tags", guide, guide[:, 0] * 0))[0]

    def decode_tags(self, s: Floats) -> Steps[Floats]:
        return (yield from self._caller.calling("decode_tags", s))[0]

    def resemblances(self, z: Floats) -> Steps[tuple[Integers, Floats]]:
        (cosines,) = yield from self._caller.calling("resemblances", z)
        return np.arange(cosines.shape[1]), cosines

    def remember(self, memory: Memory) -> Steps[Memory]:
        z, s = memory.z, memory.s
        spare = -(len(z) + len(s)) % _LATENTS_AT_ONCE
        real = np.repeat([True, False, True], [len(z), spare, len(s)])
        parts = yield from self._caller.calling("remember", np.pad(z, ((0, spare), (0, 0))), s)
        return memory._replace(remembered=[real[None], *parts])

    def read(self, memory: Memory, script: Script) -> Steps[list[Floats]]:
        pieces, moves, places = script
        steps = np.arange(len(pieces))
        # The graph always reads a past, so it gets one position that is out of sight.
        offsets = np.pad(steps - steps[:, None], ((0, 0), (1, 0)), constant_values=1)
        inputs = np.array([START, *pieces[:-1]]), memory.windows(places), offsets
        caches = *memory.remembered, *empty_past(memory, 1)

        def keep(outputs: Arrays) -> Arrays:
            by_piece, by_move, *_, values = outputs
            own, states = by_piece[steps, pieces], np.concatenate(list(values), 1)
            moved = by_move[steps, self._spaced[pieces], moves]
            return [own + moved, by_piece.max(1) - own, states]

        return self._caller.calling("decode", *inputs, *caches, keep=keep)

    def start(self, memory: Memory, width: int, wanted: Wanted) -> Steps[Cache]:
        return Cache((yield from self.remember(memory)), width, wanted)
