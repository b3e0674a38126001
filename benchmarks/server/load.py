"""An HTTP client that is light enough to share the cores with the server that it loads."""

import asyncio
import json
import random
import re
from collections import Counter
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

from benchmarks.corpus import ewt_sentences
from model_core.text.conllu import comment_value

# In place of a status: no connection was made, or one was made and broke before the reply.
REFUSED, LOST = -1, -2
_LENGTH = re.compile(rb"content-length: (\d+)", re.IGNORECASE)


class Reply(NamedTuple):
    status: int
    sent: float
    seconds: float


def post(path: str, **fields: object) -> bytes:
    body = json.dumps(fields).encode()
    head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    return f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body


def sentence_requests(data: Path) -> Iterator[bytes]:
    """One `/parse` request for each of EWT's distinct sentences, shuffled, and round again."""
    sentences = ewt_sentences(data, "train", "dev", "test")
    texts = list(dict.fromkeys(comment_value(sentence, "text") for sentence in sentences))
    random.Random(0).shuffle(texts)
    return cycle([post("/parse", text=text) for text in texts])


class Connection:
    """Connects when it is first used, and again after the server has closed it."""

    def __init__(self, port: int) -> None:
        self._port = port
        self._streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None

    async def send(self, request: bytes) -> Reply:
        sent = perf_counter()
        try:
            self._streams = self._streams or await asyncio.open_connection("127.0.0.1", self._port)
        except ConnectionError:
            return Reply(REFUSED, sent, perf_counter() - sent)
        reader, writer = self._streams
        try:
            writer.write(request)
            head = await reader.readuntil(b"\r\n\r\n")
            await reader.readexactly(int(_LENGTH.findall(head)[0]))
            status = int(head[9:12])
        except (ConnectionError, asyncio.IncompleteReadError):
            status, head = LOST, b"connection: close"
        if b"connection: close" in head.lower():
            self.close()
        return Reply(status, sent, perf_counter() - sent)

    def close(self) -> None:
        if self._streams:
            self._streams[1].close()
        self._streams = None


async def closed_loop(
    port: int, requests: Iterator[bytes], connections: int, seconds: float
) -> list[Reply]:
    """Each connection sends its next request when it has a reply, until time or requests end."""
    replies: list[Reply] = []
    end = perf_counter() + seconds

    async def converse() -> None:
        connection = Connection(port)
        while perf_counter() < end and (request := next(requests, None)):
            replies.append(await connection.send(request))
            if replies[-1].status == REFUSED:
                break
        connection.close()

    await asyncio.gather(*(converse() for _ in range(connections)))
    return replies


async def open_loop(
    port: int, requests: Iterator[bytes], rate: float, seconds: float
) -> list[Reply]:
    """Requests arrive at this rate whatever the server does, on as many connections as it takes."""
    idle: list[Connection] = []
    tasks: list[asyncio.Task[Reply]] = []

    async def one(request: bytes) -> Reply:
        connection = idle.pop() if idle else Connection(port)
        reply = await connection.send(request)
        idle.append(connection)
        return reply

    started = perf_counter()
    while (elapsed := perf_counter() - started) < seconds:
        due = int(elapsed * rate) - len(tasks)
        tasks += [asyncio.create_task(one(next(requests))) for _ in range(due)]
        await asyncio.sleep(0.002)
    replies = await asyncio.gather(*tasks)
    for connection in idle:
        connection.close()
    return replies


def per_second(replies: list[Reply]) -> float:
    """Of replies with status 200."""
    seconds = max(r.sent + r.seconds for r in replies) - min(r.sent for r in replies)
    return sum(reply.status == 200 for reply in replies) / seconds


def percentile(replies: list[Reply], share: float) -> float:
    """In milliseconds."""
    return 1000 * sorted(reply.seconds for reply in replies)[int(share * (len(replies) - 1))]


def statuses(replies: list[Reply]) -> str:
    names = {REFUSED: "refused", LOST: "lost"}
    counts = Counter(reply.status for reply in replies)
    return ", ".join(f"{n:,} × {names.get(status, status)}" for status, n in counts.most_common())
