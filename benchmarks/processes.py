"""Running the command `syntagma` as a user would, and reading its time and memory. Linux only."""

import http.client
import json
import math
import os
import re
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from model_core.bundle.reader import Bundle

SYNTAGMA = str(Path(sys.executable).with_name("syntagma"))
_IDLE_SECONDS = 1
WARM_UP = "Both sides read this first, so that neither pays for a first call."


class Listening(NamedTuple):
    process: subprocess.Popen[bytes]
    port: int
    ready_seconds: float


@contextmanager
def listening(
    command: Sequence[str],
    environment: Mapping[str, str] = {},
    address: tuple[str, int] | None = None,
) -> Iterator[Listening]:
    """Run a server that takes `--port` and answers `/ready`."""
    (host, port), started = address or ("127.0.0.1", free_port()), time.perf_counter()
    with subprocess.Popen(
        [*command, "--port", str(port)],
        env={**os.environ, **environment},
        stderr=subprocess.DEVNULL,
    ) as process:
        try:
            while not _is_ready(host, port):
                if process.poll() is not None:
                    raise SystemExit(f"the server stopped; run `{' '.join(command)}` to see why")
                time.sleep(0.02)
            yield Listening(process, port, time.perf_counter() - started)
        finally:
            process.terminate()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def _is_ready(host: str, port: int) -> bool:
    with closing(http.client.HTTPConnection(host, port)) as probe, suppress(ConnectionError):
        probe.request("GET", "/ready")
        return probe.getresponse().status == 200
    return False


class Server:
    """One worker with one compute thread, and one connection to it."""

    def __init__(self, running: Listening, model: str) -> None:
        self.process, self.port, self.ready_seconds = running
        self._model, self._answered = model, -math.inf
        self.connection = http.client.HTTPConnection("127.0.0.1", self.port)

    def warm_up(self) -> None:
        """Wait for the last kernel that the server compiles behind its start."""
        self.parse([WARM_UP], decoder="mst", confidence=True)

    def parse(self, texts: list[str], **options: object) -> tuple[float, bytes]:
        return self.post("/parse", inputs=texts, **options)

    def post(self, path: str, **fields: object) -> tuple[float, bytes]:
        """Return the seconds from the request's first byte to the reply's last, and the reply."""
        body = json.dumps({"model": self._model, **fields}).encode()
        # The server closes an idle connection. A busy client keeps its own, as users' do.
        if time.perf_counter() - self._answered > _IDLE_SECONDS:
            self.connection.close()
            self.connection.connect()
        started = time.perf_counter()
        self.connection.request("POST", path, body)
        response = self.connection.getresponse()
        reply = response.read()
        self._answered = time.perf_counter()
        seconds = self._answered - started
        if response.status != 200:
            raise SystemExit(f"{path} gave {response.status}: {reply.decode()}")
        return seconds, reply

    @property
    def peak_megabytes(self) -> float:
        return megabytes(self.process.pid)


@contextmanager
def serving(model: Path, device: str, environment: Mapping[str, str] = {}) -> Iterator[Server]:
    flags = ["--threads", "1", "--models", str(model), "--device", device]
    with listening([SYNTAGMA, "serve", *flags], environment) as running:
        server = Server(running, Bundle(model).manifest.name)
        with closing(server.connection):
            server.warm_up()
            yield server


def parse_file(file: Path, model: Path, device: str, workers: int) -> tuple[float, float]:
    """Return the seconds of `syntagma parse` with its start-up, and its main process's peak MB."""
    flags = ["--model", str(model), "--device", device, "--workers", str(workers)]
    started, peak = time.perf_counter(), 0.0
    with subprocess.Popen(
        [SYNTAGMA, "parse", file, "--quiet", *flags], stdout=subprocess.DEVNULL
    ) as process:
        while process.poll() is None:
            peak = max(peak, megabytes(process.pid))
            time.sleep(0.05)
    if process.returncode:
        raise SystemExit("`syntagma parse` failed")
    return time.perf_counter() - started, peak


def cpu_seconds(process: int) -> float:
    """Of all its threads, in user code and in the kernel."""
    fields = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def megabytes(process: int, kind: str = "VmHWM") -> float:
    """The peak, or with "VmRSS" what it has now."""
    found = re.search(rf"{kind}:\s*(\d+)", Path(f"/proc/{process}/status").read_text())
    return int(found[1]) * 1024 / 1e6 if found else 0.0
