"""The two latents as the decoder reads them."""

from collections.abc import Sequence
from typing import NamedTuple

from model_core.networks.writer.script import window_rows
from model_core.runtime.backend import Array
from model_core.trees.scores import Floats


class Memory(NamedTuple):
    """z is [S, D] and s [G, d]. `remembered` belongs to the `Passes` that made it."""

    z: Floats
    s: Floats
    is_loose: bool
    window: int
    remembered: Sequence[Array] = ()

    def windows(self, places: Sequence[int]) -> Floats:
        """[T, window × d] for the guide's rows at which T positions stand."""
        rows = window_rows(places, len(self.s), self.window, self.is_loose)
        return self.s[rows].reshape(len(places), -1)
