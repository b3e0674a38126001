"""A worker's memory over many requests whose words it has never seen."""

import math
import random
import string
from itertools import islice

import typer
import uvloop

from benchmarks.processes import megabytes, serving
from benchmarks.report import machine, print_table
from benchmarks.server.load import closed_loop, post, statuses
from model_core.bundle.reader import ENGLISH

_LETTERS = string.ascii_lowercase * 3 + string.digits + "éßж字-'"


def main(requests: int = 200_000, readings: int = 5) -> None:
    """One request in fifty is a rewrite, and the others are parses."""
    rng, rows = random.Random(0), []

    def request() -> bytes:
        words = ("".join(rng.choices(_LETTERS, k=rng.randint(6, 12))) for _ in range(8))
        text = "The {} {}ed {}, {} ({}) in {} {} {}.".format(*words)
        if rng.random() < 0.02:
            return post("/generate", text=text, transform={"tense": "future"})
        return post("/parse", text=text)

    with serving(ENGLISH, "cpu") as server:
        rows.append(["0", f"{megabytes(server.process.pid, 'VmRSS'):.1f}", ""])
        for reading in range(1, readings + 1):
            part = islice(iter(request, None), requests // readings)
            replies = uvloop.run(closed_loop(server.port, part, 64, math.inf))
            now = f"{megabytes(server.process.pid, 'VmRSS'):.1f}"
            rows.append([f"{reading * len(replies):,}", now, statuses(replies)])
    print(machine())
    print_table(["requests", "MB", "statuses"], rows)


if __name__ == "__main__":
    typer.run(main)
