"""How long work really takes here, on this device and under this load."""

from collections.abc import Hashable

_WEIGHT = 0.1
# One odd input, or a kernel's first compilation, must not upset the figure.
_LARGEST_SURPRISE = 4.0


class Paces:
    """Seconds taken for each estimated second, as a moving average for each kind of work."""

    def __init__(self) -> None:
        self._paces: dict[Hashable, float] = {}

    def of(self, kind: Hashable) -> float:
        return self._paces.get(kind, 1.0)

    def learn(self, kind: Hashable, estimated: float, taken: float) -> None:
        """Two threads may lose one another's update, which does no harm."""
        if estimated > 0:
            pace = self.of(kind)
            seen = min(taken / estimated, _LARGEST_SURPRISE * pace)
            self._paces[kind] = pace + _WEIGHT * (seen - pace)
