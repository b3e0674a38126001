"""One request's computation, and how far it has come."""

from collections.abc import Hashable
from dataclasses import dataclass
from time import perf_counter
from typing import Any

from model_core.steps import Steps, Work
from service.scheduling.pace import Paces


@dataclass(slots=True, eq=False)
class Ticket:
    """A thread that has a ticket in its turn owns it. Others only set `is_dropped`."""

    steps: Steps[Any]
    kind: Hashable
    cost: float
    # Whether it is for a route that writes, and not only parses.
    writes: bool = False
    spent: float = 0.0
    # What it waits for, and the first item of that which has not been run.
    work: Work | None = None
    position: int = 0
    # The seconds that it last computed for, if that ended at a pause and not at work.
    paused_after: float = 0.0
    is_finished: bool = False
    is_dropped: bool = False
    value: Any = None
    error: Exception | None = None

    def remaining(self, paces: Paces) -> float:
        """Seconds. The first guess stands until the waiting work shows that it was too low."""
        guess = self.cost * paces.of(self.kind) - self.spent
        return max(guess, self.next_step(paces) if self.work else 0)

    def next_step(self, paces: Paces) -> float:
        """Seconds for the waiting work. Without any, it is taken to compute as it last did."""
        if not self.work:
            return self.paused_after
        return sum(self.work.costs[self.position :]) * paces.of(self.work.run)

    def next_item(self, paces: Paces) -> float:
        """Seconds for the least of the waiting work that can be run."""
        return self.work.costs[self.position] * paces.of(self.work.run) if self.work else 0.0

    def advance(self, until: float) -> None:
        """Go on until there is work or a result, or to the first pause after that time."""
        started = perf_counter()
        try:
            while not (work := next(self.steps)) or not work.items:
                if self.is_dropped or perf_counter() > until:
                    break
            else:
                self.work, self.position = work, 0
        except StopIteration as stop:
            self.value, self.is_finished = stop.value, True
        except Exception as error:
            self.fail(error)
        seconds = perf_counter() - started
        self.spent += seconds
        self.paused_after = 0.0 if self.work else seconds

    def take(self, cost: float) -> tuple[list[Any], float]:
        """Remove the next items of the work, one at least, up to that cost. Return theirs too."""
        assert self.work
        _, items, costs = self.work
        start, stop, taken = self.position, self.position + 1, costs[self.position]
        while stop < len(items) and taken + costs[stop] <= cost:
            stop, taken = stop + 1, taken + costs[stop]
        self.position = stop
        if stop == len(items):
            self.work = None
        return list(items[start:stop]), taken

    def fail(self, error: Exception) -> None:
        self.error, self.is_finished, self.work = error, True, None
