"""The writer's decoder for the beam search, with its keys and values on the host.

K hypotheses share one cache, to which each step appends K positions. A hypothesis attends to its
own ancestors there, so nothing is copied when the beam is reordered.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from model_core.networks.writer.exact.calls import SECONDS, Arrays, Call, Caller
from model_core.networks.writer.memory import Memory
from model_core.networks.writer.passes import LEAST_LOG_PROB, Wanted
from model_core.networks.writer.script import MOVES, tokens_of
from model_core.networks.writer.vocabulary import START
from model_core.runtime.search import Decoder, Scored, Search
from model_core.trees.scores import Integers

# A cache grows by this many steps, so that more searches have equal shapes and share a call.
_STEPS_AT_ONCE = 8
# Seconds for each position that a step attends to, and for each hypothesis that does so.
_SECONDS_A_KEY, _SECONDS_A_PRODUCT = 6e-6, 0.35e-6


def empty_past(memory: Memory, positions: int) -> Arrays:
    _, *parts = memory.remembered
    heads, size, _ = parts[0].shape
    shapes = (heads, size, positions), (heads, positions, size)
    return [np.zeros(shapes[i % 2], np.float32) for i in range(len(parts))]


@dataclass
class Cache:
    """A search's state."""

    memory: Memory
    width: int
    wanted: Wanted
    steps: int = 0
    past: Arrays = field(init=False)
    ancestors: NDArray[np.bool_] = field(init=False)  # [width, P]
    last: Integers = field(init=False)  # [width]

    def __post_init__(self) -> None:
        self.past = empty_past(self.memory, _STEPS_AT_ONCE * self.width)
        self.ancestors = np.zeros((self.width, _STEPS_AT_ONCE * self.width), bool)
        self.last = np.full(self.width, START, np.int64)

    def call(self, places: Sequence[int]) -> Call:
        """Rows beyond the hypotheses that are alive are computed and ignored."""
        width, memory = self.width, self.memory
        ages = np.arange(self.ancestors.shape[1]) // width - self.steps
        offsets = np.hstack([np.where(self.ancestors, ages, 1), 1 - np.eye(width, dtype=np.int64)])
        windows = memory.windows([*places, *[0] * (width - len(places))])
        return Call("decode", [self.last, windows, offsets, *memory.remembered, *self.past])

    def extend(self, new: Arrays, parents: Integers, pieces: Integers) -> None:
        start, count = self.steps * self.width, len(parents)
        if start == self.ancestors.shape[1]:
            more = empty_past(self.memory, _STEPS_AT_ONCE * self.width)
            pairs = enumerate(zip(self.past, more, strict=True))
            self.past = [np.concatenate(pair, 2 - index % 2) for index, pair in pairs]
            self.ancestors = np.pad(self.ancestors, ((0, 0), (0, _STEPS_AT_ONCE * self.width)))
        for index in range(0, len(new), 2):
            self.past[index][:, :, start : start + self.width] = new[index]
            self.past[index + 1][:, start : start + self.width] = new[index + 1]
        self.ancestors[:count] = self.ancestors[parents]
        self.ancestors[np.arange(count), start + parents] = True
        self.last[:count] = pieces
        self.steps += 1


class ExactDecoder(Decoder[Any]):
    """Searches share a call if their widths and rounded sizes are equal."""

    def __init__(self, caller: Caller, spaced: Integers) -> None:
        self._caller, self._spaced = caller, spaced

    def step(self, searches: Sequence[Search[Any]]) -> Iterable[Scored]:
        calls = [s.state.call([hypothesis.memo.place for hypothesis in s.alive]) for s in searches]
        self._caller.run(calls)
        return map(self._scored, searches, calls)

    def reorder(self, state: tuple[Cache, Arrays], parents: Integers, tokens: Integers) -> Cache:
        cache, new = state
        cache.extend(new, parents, tokens // MOVES)
        return cache

    def cost(self, search: Search[Any]) -> float:
        (fixed, each), cache = SECONDS["decode"], search.state
        keys: int = cache.ancestors.shape[1] + len(cache.memory.z) + len(cache.memory.s)
        return fixed + _SECONDS_A_KEY * keys + (each + _SECONDS_A_PRODUCT * keys) * search.width

    def _scored(self, search: Search[Any], call: Call) -> Scored:
        count, (pieces, moves, *new) = len(search.alive), call.outputs
        best = pieces[:count].max(0)
        listed = best > min(LEAST_LOG_PROB, best.max() - 1)
        listed[search.state.wanted([hypothesis.memo for hypothesis in search.alive])] = True
        (ids,) = listed.nonzero()
        log_probs = pieces[:count, ids, None] + moves[:count, self._spaced[ids]]  # [K, ids, moves]
        return Scored(log_probs.reshape(count, -1), (search.state, new), tokens_of(ids))
