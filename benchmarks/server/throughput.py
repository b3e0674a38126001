"""One-sentence `/parse` requests a second, against plain FastAPI with `en_core_web_sm`."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from statistics import median

import typer
import uvloop

from benchmarks.processes import SYNTAGMA, listening
from benchmarks.report import machine, print_table
from benchmarks.server.load import closed_loop, per_second, sentence_requests, statuses

_PEER = [sys.executable, "-m", "uvicorn", "benchmarks.server.peer:app", "--no-access-log"]


def main(data: Path, connections: int = 64, seconds: float = 5, rounds: int = 3) -> None:
    """The servers take turns on the same cores, with a worker for each. So does the client."""
    rows = []
    for count in sorted({1, len(cores := sorted(os.sched_getaffinity(0)))}):
        pinned = ["taskset", "-c", ",".join(map(str, cores[:count]))]
        flags, one_thread = ["--workers", str(count)], {"OMP_NUM_THREADS": "1"}
        commands = [
            ([*pinned, SYNTAGMA, "serve", "--device", "cpu", *flags], {}),
            ([*pinned, *_PEER, *flags], one_thread),
            ([*pinned, *_PEER, *flags], one_thread | {"PEER_EXCLUDES": "ner"}),
        ]
        with ExitStack() as stack:
            ports = [stack.enter_context(listening(*command)).port for command in commands]
            sides = [(port, sentence_requests(data)) for port in ports]
            # The first two rounds let every worker start and compile.
            rates = [
                [_rate(*side, connections, seconds) for side in sides] for _ in range(rounds + 2)
            ]
        ours, whole, without_ner = zip(*rates[2:], strict=True)
        ratios = [
            sorted(a / b for a, b in zip(ours, peer, strict=True)) for peer in (whole, without_ner)
        ]
        medians = [f"{median(side):,.0f}" for side in (ours, whole, without_ner)]
        rows.append(
            [count, *medians, *(f"{median(r):.2f} ({r[0]:.2f} to {r[-1]:.2f})" for r in ratios)]
        )
    print(machine())
    header = "cores", "ours", "spaCy", "spaCy without NER", "times spaCy", "times that without NER"
    print_table(header, rows)


def _rate(port: int, requests: Iterator[bytes], connections: int, seconds: float) -> float:
    replies = uvloop.run(closed_loop(port, requests, connections, seconds))
    if any(reply.status != 200 for reply in replies):
        raise SystemExit(f"not every request was answered: {statuses(replies)}")
    return per_second(replies)


if __name__ == "__main__":
    typer.run(main)
