"""What a compute thread does with some tasks, for a short time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from time import perf_counter
from typing import Any

from model_core.steps import failures
from service.scheduling.pace import Paces
from service.scheduling.task import Task


@dataclass
class Turn:
    """`deliver` hears of each task as it finishes, and `count_batch` of the tasks in each batch."""

    tasks: list[Task]
    seconds: float
    # A task that turns out to need more than this in all sits out the rest of the turn.
    longest_task: float
    paces: Paces
    deliver: Callable[[Task], object]
    count_batch: Callable[[int], object]

    def run(self) -> None:
        """In each round every task goes on to its next work, and equal work is run together."""
        end, active = perf_counter() + self.seconds, self.tasks
        while active:
            waiting: dict[Callable[[Sequence[Any]], None], list[Task]] = {}
            for task in active:
                if not (task.work or task.is_dropped) and (now := perf_counter()) < end:
                    task.advance(min(end, now + self.longest_task - task.spent))
                    if task.is_finished:
                        self.deliver(task)
                if task.work and not task.is_dropped and self._fits(task):
                    waiting.setdefault(task.work.run, []).append(task)
            for run, tasks in waiting.items():
                if (left := end - perf_counter()) > 0:
                    self._run_batch(run, tasks, left)
            if perf_counter() >= end:
                return
            active = [task for tasks in waiting.values() for task in tasks if not task.is_finished]

    def _fits(self, task: Task) -> bool:
        return task.spent + task.remaining(self.paces) <= self.longest_task

    def _run_batch(
        self, run: Callable[[Sequence[Any]], None], tasks: list[Task], seconds: float
    ) -> None:
        room, cost = seconds / self.paces.of(run), 0.0
        items: list[Any] = []
        owners: list[Task] = []
        shares: dict[Task, float] = {}
        for task in tasks:
            if cost < room:
                taken, shares[task] = task.take(room - cost)
                items += taken
                owners += [task] * len(taken)
                cost += shares[task]
        started = perf_counter()
        for index, error in failures(run, items):
            if not owners[index].is_finished:
                owners[index].fail(error)
                self.deliver(owners[index])
        taken_seconds = perf_counter() - started
        for task, share in shares.items():
            task.spent += taken_seconds * share / cost
        self.paces.learn(run, cost, taken_seconds)
        self.count_batch(len(shares))
