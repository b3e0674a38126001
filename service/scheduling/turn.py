"""What a compute thread does with some tickets, for a short time."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from time import perf_counter
from typing import Any

from model_core.steps import failures
from service.scheduling.pace import Paces
from service.scheduling.ticket import Ticket

_LONGEST_OVERRUN = 0.01


@dataclass
class Turn:
    """`deliver` hears of each ticket as it finishes, and `count_batch` of those in each batch."""

    tickets: list[Ticket]
    seconds: float
    # A ticket that turns out to need more than this in all sits out the rest of the turn.
    longest_ticket: float
    # So does any but the first whose next step is longer than this.
    longest_step: float
    paces: Paces
    deliver: Callable[[Ticket], object]
    count_batch: Callable[[int], object]

    def run(self) -> None:
        """In each round every ticket goes on to its next work, and equal work is run together."""
        end, active = perf_counter() + self.seconds, self.tickets
        has_worked = False
        while active:
            waiting: dict[Callable[[Sequence[Any]], None], list[Ticket]] = {}
            for ticket in active:
                if not (ticket.work or ticket.is_dropped) and (now := perf_counter()) < end:
                    allowed = min(self.longest_ticket - ticket.spent, self._step_limit(ticket))
                    ticket.advance(min(end, now + allowed))
                    if ticket.is_finished:
                        self.deliver(ticket)
                if ticket.work and not ticket.is_dropped and self._fits(ticket):
                    waiting.setdefault(ticket.work.run, []).append(ticket)
            for run, tickets in waiting.items():
                left = end - perf_counter()
                # An item cannot be interrupted, so a long one waits for the start of a turn.
                if has_worked and tickets[0].next_item(self.paces) > left + _LONGEST_OVERRUN:
                    return
                if left > 0:
                    self._run_batch(run, tickets, left)
                    has_worked = True
            if perf_counter() >= end:
                return
            active = [
                ticket
                for tickets in waiting.values()
                for ticket in tickets
                if not ticket.is_finished
            ]

    def _step_limit(self, ticket: Ticket) -> float:
        return math.inf if ticket is self.tickets[0] else self.longest_step

    def _fits(self, ticket: Ticket) -> bool:
        if ticket.next_step(self.paces) > self._step_limit(ticket):
            return False
        return ticket.spent + ticket.remaining(self.paces) <= self.longest_ticket

    def _run_batch(
        self, run: Callable[[Sequence[Any]], None], tickets: list[Ticket], seconds: float
    ) -> None:
        if tickets[0].writes:
            # A search's first step can take twice its estimate, while it fills new memory.
            seconds = min(seconds, self.seconds / 2)
        room, cost = seconds / self.paces.of(run), 0.0
        items: list[Any] = []
        owners: list[Ticket] = []
        shares: dict[Ticket, float] = {}
        for ticket in tickets:
            if cost < room:
                taken, shares[ticket] = ticket.take(room - cost)
                items += taken
                owners += [ticket] * len(taken)
                cost += shares[ticket]
        started = perf_counter()
        for index, error in failures(run, items):
            if not owners[index].is_finished:
                owners[index].fail(error)
                self.deliver(owners[index])
        taken_seconds = perf_counter() - started
        for ticket, share in shares.items():
            ticket.spent += taken_seconds * share / cost
        self.paces.learn(run, cost, taken_seconds)
        self.count_batch(len(shares))
