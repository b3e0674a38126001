"""The shipped nginx configuration, in a real nginx before two real servers."""

import json
import os
import shutil
import socket
import socketserver
import struct
import subprocess
import tempfile
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import httpx2 as httpx
import pytest

from tests.servers import PATIENCE, free_port, running_server, wait_until

CONFIGURATION = Path(__file__).parents[2] / "docker" / "nginx.conf"
NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
# As containers do, replicas share a port and differ in address. Nothing listens at the third.
FIRST, SECOND, GONE = "127.0.0.1", "127.0.0.2", "127.0.0.3"
NOBODY = 65534
SECRET = "Zanzibar"

pytestmark = pytest.mark.skipif(NGINX is None, reason="needs nginx, on PATH or in /usr/sbin")


class NameServer(socketserver.BaseRequestHandler):
    """Stands in for Docker's, and gives the server's `addresses` for any name."""

    def handle(self):
        (query, sender), addresses = self.request, self.server.addresses
        header = query[:2] + struct.pack("!5H", 0x8180, 1, len(addresses), 0, 0)
        record = struct.pack("!3HIH", 0xC00C, 1, 1, 600, 4)
        answers = b"".join(record + socket.inet_aton(address) for address in addresses)
        sender.sendto(header + query[12:] + answers, self.client_address)


class Proxy:
    def __init__(self, client, folder, names):
        self.client, self._folder, self._names = client, folder, names

    @property
    def log(self):
        lines = (self._folder / "stdout").read_text().split("\n")[:-1]
        return [json.loads(line) for line in lines]

    @property
    def everything_written(self):
        return "".join(path.read_text() for path in self._folder.iterdir() if path.is_file())

    def entry(self, response):
        """The log's line for a reply, which nginx writes after sending it."""
        wanted = response.headers["X-Request-ID"]
        return wait_until(lambda: next((e for e in self.log if e["request_id"] == wanted), None))

    def move_to(self, *addresses):
        self._names.addresses = addresses


@contextmanager
def running_nginx(replica_port, *addresses):
    with (
        tempfile.TemporaryDirectory() as name,
        socketserver.UDPServer(("127.0.0.1", 0), NameServer) as names,
    ):
        folder, port, names.addresses = Path(name), free_port(), addresses
        text = CONFIGURATION.read_text()
        for shipped, local in {
            " /tmp/": f" {folder}/",
            "/dev/stdout": f"{folder}/stdout",
            "127.0.0.11:53": f"127.0.0.1:{names.server_address[1]}",
            "listen 8080": f"listen 127.0.0.1:{port}",
            "replica:8000": f"replica:{replica_port}",
        }.items():
            assert shipped in text
            text = text.replace(shipped, local)
        (folder / "nginx.conf").write_text(text)
        user = NOBODY if os.getuid() == 0 else None
        if user:
            os.chown(folder, user, -1)
        command = [NGINX, "-e", "stderr", "-g", "daemon off;", "-c", folder / "nginx.conf"]
        threading.Thread(target=names.serve_forever, args=[0.02], daemon=True).start()
        with (
            (folder / "stderr").open("w") as errors,
            subprocess.Popen(command, stderr=errors, user=user) as process,
            httpx.Client(
                base_url=f"http://127.0.0.1:{port}", timeout=PATIENCE, trust_env=False
            ) as client,
        ):

            def is_listening():
                assert process.poll() is None, (folder / "stderr").read_text()
                return client.get("/metrics")

            try:
                wait_until(is_listening)
                yield Proxy(client, folder, names)
            finally:
                process.terminate()
                names.shutdown()


@pytest.fixture(scope="module")
def first():
    try:
        socket.create_server((SECOND, 0)).close()
    except OSError:
        pytest.skip(f"needs {SECOND} as a second local address")
    with running_server("--threads", 1) as server:
        yield server


@pytest.fixture
def second(first):
    with (
        patch("tests.servers.free_port", return_value=first.port),
        running_server("--threads", 1, "--host", SECOND) as server,
    ):
        server.client.base_url = f"http://{SECOND}:{first.port}"
        wait_until(server.is_ready)
        yield server


def test_no_request_fails_when_a_replica_stops_under_load(first, second):
    done = threading.Event()

    def load():
        statuses = []
        while not done.is_set():
            statuses.append(proxy.client.post("/parse", json={"text": "Dogs bark."}).status_code)
        return statuses

    def attempts():
        return Counter(entry["replica_statuses"] for entry in proxy.log)

    with running_nginx(first.port, FIRST, SECOND) as proxy, ThreadPoolExecutor(4) as pool:
        loads = [pool.submit(load) for _ in range(4)]
        try:
            wait_until(lambda: first.metric("words_total") and second.metric("words_total"))
            # An unfinished request holds the replica in the phase in which it gives 503.
            with socket.create_connection((SECOND, second.port)) as held:
                held.sendall(
                    b"POST /parse HTTP/1.1\r\nHost: replica\r\n"
                    b"Content-Length: 2\r\nExpect: 100-continue\r\n\r\n"
                )
                assert held.recv(100).startswith(b"HTTP/1.1 100")
                second.process.terminate()
                wait_until(lambda: any(tried.startswith("503") for tried in attempts()))
            assert second.process.wait(PATIENCE) == 0
            wait_until(lambda: any(tried.startswith("502") for tried in attempts()))
        finally:
            done.set()
        assert {status for load in loads for status in load.result()} == {200}
        assert {"503, 200", "502, 200"} <= set(attempts())


def test_a_replica_is_found_at_its_new_address_and_no_url_is_logged(first):
    def process():
        return proxy.client.get("/udpipe/process", params={"tokenizer": "", "data": SECRET})

    with running_nginx(first.port, GONE) as proxy:
        assert process().status_code == 502  # which nginx's error log would quote
        assert proxy.client.get(f"/{SECRET}").status_code == 502
        proxy.move_to(FIRST)
        wait_until(lambda: process().status_code == 200)
        response = process()
        assert SECRET in response.json()["result"]
        assert proxy.entry(response)["status"] == "200"
        assert SECRET not in proxy.everything_written


def test_the_servers_own_413_and_the_callers_id_come_through(first):
    body, headers = b" " * (3 * 1024 * 1024), {"X-Request-ID": "mine"}
    with running_nginx(first.port, FIRST) as proxy:
        for _ in range(20):  # the reply races with the rest of the body
            response = proxy.client.post("/parse", content=body, headers=headers)
            assert response.status_code == 413
            assert response.headers["Content-Type"] == "application/problem+json"
            assert response.headers["X-Request-ID"] == "mine"
