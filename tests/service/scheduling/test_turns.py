"""Who shares a turn, and in what order. Only made-up work moves the clock, so nothing is timed."""

import asyncio
from concurrent.futures import Executor, Future

import pytest

from model_core.steps import Work
from service.metrics import Metrics
from service.scheduling import ticket, turn
from service.scheduling.scheduler import Scheduler

pytestmark = pytest.mark.anyio
STEP = 0.003


class Worker(Executor):
    """A scheduler whose turns wait until the test runs them, on a clock of its own."""

    def __init__(self, monkeypatch, threads):
        self.now, self.batches, self.turns = 0.0, [], []
        self.scheduler = Scheduler(threads, 100.0, Metrics())
        self.scheduler.pool = self
        for module in (ticket, turn):
            monkeypatch.setattr(module, "perf_counter", lambda: self.now)

    def submit(self, run):
        self.turns.append((run, future := Future()))
        return future

    def decode(self, names):
        """A batch takes no longer than one step."""
        self.now += STEP
        self.batches.append(list(names))

    def parse(self, names):
        self.now += 0.01 * len(names)
        self.batches.append(list(names))

    def decoding(self, name, steps=20, cost=0.2, writes=False):
        def run():
            for _ in range(steps):
                yield Work(self.decode, [name], [STEP])

        return self.scheduler.submit(run(), name, cost, writes)

    def parsing(self, name):
        work = Work(self.parse, [name] * 1000, [0.01] * 1000)
        return self.scheduler.submit(iter([work]), name, 10)

    def computing(self, name):
        """It only pauses, as while a large reply is written."""
        return self.scheduler.submit((self.parse([name]) for _ in range(1000)), name, 10)

    async def settled(self):
        for _ in range(6):
            await asyncio.sleep(0)

    async def turn(self):
        """Run the oldest turn, and return its batches."""
        await self.settled()
        self.batches, (run, future) = [], self.turns.pop(0)
        future.set_result(run())
        await self.settled()
        return self.batches

    async def served(self, turns):
        """The requests that got anything done, in each of so many turns."""
        return [{n for batch in await self.turn() for n in batch} for _ in range(turns)]


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def worker(monkeypatch, request):
    return Worker(monkeypatch, getattr(request, "param", 1))


async def test_long_requests_run_their_equal_steps_together(worker):
    futures = [worker.decoding(i, steps=5) for i in range(8)]
    assert await worker.turn() == [[*range(8)]] * 5
    assert all(future.done() for future in futures)


async def test_a_turn_holds_sixteen_and_the_others_follow_in_order(worker):
    for i in range(18):
        worker.decoding(i, steps=100)
    assert await worker.served(3) == [set(range(first, first + 16)) for first in range(3)]


async def test_a_batch_is_no_larger_than_fits_in_a_turn(worker):
    for i in range(16):
        worker.scheduler.submit(iter([Work(worker.parse, [i], [0.009])]), i, 0.2)
    assert await worker.turn() == [[*range(6)]]


async def test_a_quick_request_waits_for_one_short_turn(worker):
    for i in range(16):
        worker.decoding(i, steps=1000, cost=3)
    await worker.settled()
    quick = worker.decoding("quick", steps=1, cost=STEP)
    await worker.turn()
    assert 0.05 <= worker.now <= 0.05 + STEP
    assert await worker.turn() == [["quick"]]
    assert quick.done()


async def test_a_quick_parse_waits_for_one_turn_however_many_short_rewrites_wait(worker):
    for i in range(60):
        worker.decoding(i, steps=20, cost=0.03, writes=True)
    worker.parsing("vast")
    others = []
    for _ in range(4):
        await worker.settled()
        started, quick = worker.now, worker.decoding("quick", steps=1, cost=STEP)
        others += await worker.served(1)
        assert await worker.served(1) == [{"quick"}]
        assert quick.done()
        assert worker.now - started < 0.07
    assert ["vast" in served for served in others] == [False, True] * 2


async def test_a_flood_of_one_kind_does_not_shut_out_the_other(worker):
    for i in range(2000):
        worker.decoding(i, cost=0.04, writes=True)
    full = worker.scheduler.wait_if_full
    assert (full(writes=True), full(writes=True, ahead=510), full(False, 510)) == (0, 101, 0)


@pytest.mark.parametrize("vast", [Worker.parsing, Worker.computing])
async def test_a_vast_request_gets_one_turn_in_each_round_as_all_do(worker, vast):
    worker.decoding("a", steps=1000)
    vast(worker, "vast")
    worker.decoding("b", steps=1000)
    assert (await worker.turn()).count(["a", "b"]) >= 10
    assert await worker.served(6) == [{"vast"}, {"a", "b"}, {"a", "b"}] * 2


async def test_newcomers_that_join_turns_do_not_hold_up_a_vast_request(worker):
    worker.decoding("first", steps=1000)
    worker.parsing("vast")
    served = []
    for i in range(2):
        worker.decoding(i, steps=1000)
        served += await worker.served(1)
    assert served == [{"first", 0}, {"vast"}]


@pytest.mark.parametrize("worker", [4], indirect=True)
async def test_every_free_thread_gets_a_part(worker):
    for i in range(5):
        worker.decoding(i, steps=1)
    assert await worker.served(4) == [{0, 1}, {2}, {3}, {4}]


@pytest.mark.parametrize("worker", [2], indirect=True)
async def test_a_part_is_left_for_a_thread_that_is_busy(worker):
    worker.decoding("quick", steps=1, cost=STEP)
    for i in range(4):
        worker.decoding(i, steps=1)
    assert await worker.served(3) == [{"quick"}, {0, 1}, {2, 3}]


async def test_a_request_is_delivered_while_its_turn_goes_on(worker):
    short, long = worker.decoding("short", steps=1), worker.decoding("long", steps=1000)
    await worker.settled()
    ((run, _),) = worker.turns
    run()  # the scheduler is not told that the turn has ended
    await worker.settled()
    assert (short.done(), long.done()) == (True, False)


async def test_a_request_that_joins_turns_is_charged_once(worker):
    futures = [worker.decoding(i, steps=1000, cost=30) for i in range(3)]
    await worker.served(3)
    futures.append(worker.decoding("fits", cost=30))
    assert "fits" in (await worker.served(2))[1]


async def test_quick_requests_that_a_turn_cuts_short_go_before_newer_ones(worker):
    for i in range(20):
        worker.scheduler.submit(iter([Work(worker.parse, [i], [0.01])]), i, 1e-4)
    await worker.settled()
    worker.scheduler.submit(iter([Work(worker.parse, ["new"], [0.01])]), "new", 1e-4)
    await worker.turn()
    (batch,) = await worker.turn()
    assert batch[-2:] == [19, "new"]


async def test_a_batch_is_charged_in_parts_so_quick_requests_stay_quick(worker):
    futures = [worker.decoding(i, steps=30, cost=1e-3) for i in range(4)]
    await worker.turn()
    assert all(future.done() for future in futures)


async def test_a_kind_that_proves_slower_than_its_guess_moves_to_the_long_lane(worker):
    for _ in range(5):
        worker.decoding("slow", steps=15, cost=0.03)
        await worker.turn()
    worker.decoding("quick", steps=1, cost=STEP)
    worker.decoding("slow", steps=1, cost=0.045)
    assert sorted(await worker.served(2), key=min) == [{"quick"}, {"slow"}]


async def test_a_long_item_does_not_begin_at_the_end_of_a_turn(monkeypatch):
    worker = Worker(monkeypatch, 1)

    def slowly(names):
        worker.now += 0.04 * len(names)
        worker.batches.append(list(names))

    worker.scheduler.submit(iter([Work(slowly, ["a"] * 9, [0.04] * 9)]), "a", 1)
    assert [await worker.turn() for _ in range(3)] == [[["a"]]] * 3


async def test_writing_that_takes_twice_its_estimate_still_fits_its_turn(monkeypatch):
    worker = Worker(monkeypatch, 1)
    worker.scheduler.submit(iter([Work(worker.parse, ["a"] * 99, [0.005] * 99)]), "a", 1, True)
    await worker.turn()
    assert worker.now <= 0.061
