"""Ten times the load that one thread can serve, and then the usual load again."""

import resource
from pathlib import Path

import typer
import uvloop

from benchmarks.processes import serving
from benchmarks.report import machine, print_table
from benchmarks.server import load
from model_core.bundle.reader import ENGLISH


def main(data: Path, seconds: float = 10) -> None:
    """Requests arrive at a fixed rate, each on a connection that is free or new."""
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    requests, rows = load.sentence_requests(data), []
    with serving(ENGLISH, "cpu") as server:
        capacity = load.per_second(uvloop.run(load.closed_loop(server.port, requests, 64, seconds)))
        for factor in (0.5, 10, 0.5):
            replies = uvloop.run(load.open_loop(server.port, requests, factor * capacity, seconds))
            answered = [reply for reply in replies if reply.status == 200]
            rates = (f"{rate:,.0f}" for rate in (factor * capacity, load.per_second(replies)))
            p99, peak = f"{load.percentile(answered, 0.99):,.0f}", f"{server.peak_megabytes:.0f}"
            rows.append([factor, *rates, load.statuses(replies), p99, peak])
    print(machine())
    print_table(["load", "sent a second", "served", "statuses", "p99 of 200s, ms", "peak MB"], rows)


if __name__ == "__main__":
    typer.run(main)
