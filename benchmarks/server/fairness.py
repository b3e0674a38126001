"""The time of one-sentence requests while a request at the limits runs on the same one thread."""

import asyncio
from collections.abc import Iterator
from pathlib import Path

import typer
import uvloop

from benchmarks.corpus import ewt_paragraphs, ewt_sentences
from benchmarks.processes import SYNTAGMA, listening
from benchmarks.report import machine, print_table
from benchmarks.server.load import Connection, Reply, percentile, post, sentence_requests
from model_core.limits import Limits


def main(data: Path, threads: int = 1) -> None:
    """Small requests are sent one after another, for as long as the large one takes."""
    small, rows = sentence_requests(data), []
    with listening([SYNTAGMA, "serve", "--device", "cpu", "--threads", str(threads)]) as server:
        uvloop.run(
            Connection(server.port).send(post("/parse", text="Hi", confidence=True, decoder="mst"))
        )
        for name, large in {"nothing": None, **_largest(data)}.items():
            own, replies = uvloop.run(_beside(server.port, large, small))
            if any(reply.status != 200 for reply in replies):
                raise SystemExit(f"a small request failed beside {name}")
            times = (f"{percentile(replies, share):.0f}" for share in (0.5, 0.99, 1))
            rows.append([name, f"{own.status} in {own.seconds:.1f}" if own else "", *times])
    print(machine())
    print_table(["beside", "which got, in s", "median ms", "p99", "slowest"], rows)


def _largest(data: Path) -> dict[str, bytes]:
    limits, words = Limits(), [w for s in ewt_sentences(data, "train") for w in s.forms]
    size = limits.sentence_words
    longest = [words[i : i + size] for i in range(0, limits.request_words - size, size)]
    # EWT has about 1.17 words for each run between spaces.
    text = " ".join(" ".join(ewt_paragraphs(data, "train")).split()[:84_000])
    sentence = "The dog chased the cat."
    return {
        "a text of nearly 100,000 words": post("/parse", text=text),
        "as many in sentences of 512": post("/parse", tokens=longest),
        "a passage of 1,024 sentences to rewrite": post(
            "/generate", text=f"{sentence} " * limits.candidates, transform={"voice": "passive"}
        ),
        "1,024 sampled sentences": post(
            "/reconstruct", inputs=[sentence] * 32, n=32, sample="both"
        ),
        "8 sentences of 512 with `confidence`": post("/parse", tokens=longest[:8], confidence=True),
    }


async def _beside(
    port: int, large: bytes | None, small: Iterator[bytes]
) -> tuple[Reply | None, list[Reply]]:
    running: asyncio.Task[Reply | None] = asyncio.create_task(
        Connection(port).send(large) if large else asyncio.sleep(3)
    )
    connection, replies = Connection(port), []
    while not running.done():
        replies.append(await connection.send(next(small)))
    return running.result(), replies


if __name__ == "__main__":
    typer.run(main)
