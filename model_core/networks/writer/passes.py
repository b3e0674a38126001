"""What the writer asks of its network, for one sentence at a time. A back end batches its way."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

from model_core.networks.writer.memory import Memory
from model_core.networks.writer.script import Script
from model_core.runtime.search import Decoder
from model_core.steps import Steps
from model_core.trees.scores import Floats, Integers

# From hypotheses' memos to the pieces that they must be able to go on with, in any order.
Wanted = Callable[[Sequence[Any]], Integers]
# A piece that no hypothesis gives this log-probability is not looked at, unless it is wanted.
LEAST_LOG_PROB = -8.0


class Passes(Protocol):
    """Safe to share between threads."""

    @property
    def decoder(self) -> Decoder[Any]:
        """A token is piece × 3 + move, and each memo has the `place` in the guide."""

    def encode_text(self, pieces: Integers) -> Steps[list[Floats]]:
        """The means and log-variances of z, both [S, D]."""

    def encode_tags(self, guide: Integers) -> Steps[Floats]:
        """The means of s, [G, d]."""

    def decode_tags(self, s: Floats) -> Steps[Floats]:
        """Log-probabilities, [G, tags]."""

    def resemblances(self, z: Floats) -> Steps[tuple[Integers, Floats]]:
        """Sorted pieces [N], with the end and all that are near a vector, and cosines [S, N]."""

    def remember(self, memory: Memory) -> Steps[Memory]:
        """Do once what every reading from this memory needs."""

    def read(self, memory: Memory, script: Script) -> Steps[list[Floats]]:
        """The log-probabilities, shortfalls and states of a `Reading`."""

    def start(self, memory: Memory, width: int, wanted: Wanted) -> Steps[Any]:
        """The state in which a search of `decoder` begins."""
