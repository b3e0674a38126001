"""The writer's decoder for the beam search, with its keys and values left on the device.

A search's hypotheses share one cache, in which each attends to its own ancestors. So reordering
the beam touches only a small table on the host.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from model_core.networks.writer.memory import Memory
from model_core.networks.writer.padded.calls import Call, real, run_padded, slices
from model_core.networks.writer.passes import Wanted
from model_core.networks.writer.script import MOVES, tokens_of
from model_core.runtime.backend import Array, Network
from model_core.runtime.search import Decoder, Scored, Search
from model_core.trees.scores import Integers


class Beam(NamedTuple):
    """`latents` and `past` are caches on the device, of M and P positions."""

    memory: Memory
    wanted: Wanted
    latents: Array
    past: Array
    last: Integers  # [K]: pieces
    # [K, P]: how many steps ago a hypothesis wrote a position, or 0 if it did not.
    ages: Integers


class PaddedDecoder(Decoder[Beam]):
    """Searches of any widths, lengths and positions share a call."""

    def __init__(self, network: Network, spaced: Integers) -> None:
        self._network, self._spaced = network, spaced

    def step(self, searches: Sequence[Search[Beam]]) -> Iterable[Scored]:
        calls = list(map(_call, searches))
        for batch, outputs in run_padded(self._network, "step", calls):
            counts, ids, pieces, moves = map(self._network.to_numpy, outputs[:4])
            owners = np.arange(len(batch)).repeat(counts)
            log_probs = pieces[..., None] + moves[owners, :, self._spaced[ids]]  # [N, K, moves]
            for call, own, past in zip(batch, slices(counts.tolist()), outputs[4:], strict=True):
                by_row = log_probs[own, : call.rows].swapaxes(0, 1).reshape(call.rows, -1)
                call.outputs = by_row, past, tokens_of(ids[own])
        for search, call in zip(searches, calls, strict=True):
            by_row, past, tokens = call.outputs
            yield Scored(by_row, search.state._replace(past=past), tokens)

    def reorder(self, state: Beam, parents: Integers, tokens: Integers) -> Beam:
        """The step has dropped the positions that no hypothesis wrote, and added its own."""
        kept = state.ages[:, state.ages.any(0)]
        ages = np.hstack([kept + (kept > 0), np.eye(len(kept), dtype=np.int64)])
        return state._replace(last=tokens // MOVES, ages=ages[parents])

    def cost(self, search: Search[Any]) -> float:
        return 1.2e-3 + 200e-6 * search.width


def _call(search: Search[Beam]) -> Call:
    memory, wanted, latents, past, last, ages = search.state
    memos, size = [hypothesis.memo for hypothesis in search.alive], len(memory.z) + len(memory.s)
    windows = memory.windows([memo.place for memo in memos])
    inputs = last, windows, ages, wanted(memos), real(len(last)), real(size)
    return Call(inputs, len(last), size + ages.shape[1] + len(last), (latents, past))
