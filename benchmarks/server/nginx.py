"""The shipped nginx configuration without Docker, before servers on this machine's addresses."""

import os
import shutil
import socket
import socketserver
import struct
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from benchmarks.processes import free_port

NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
_CONFIGURATION = Path(__file__).parents[2] / "docker" / "nginx.conf"
_NOBODY = 65534


class NameServer(socketserver.UDPServer):
    """Stands in for Docker's, and gives `addresses` for any name."""

    addresses: Sequence[str] = ()


class _Answer(socketserver.BaseRequestHandler):
    server: NameServer

    def handle(self) -> None:
        (query, sender), addresses = self.request, self.server.addresses
        header = query[:2] + struct.pack("!5H", 0x8180, 1, len(addresses), 0, 0)
        record = struct.pack("!3HIH", 0xC00C, 1, 1, 600, 4)
        answers = b"".join(record + socket.inet_aton(address) for address in addresses)
        sender.sendto(header + query[12:] + answers, self.client_address)


class Nginx(NamedTuple):
    """`folder` holds all that it writes, with its access log as `stdout`."""

    port: int
    folder: Path
    names: NameServer


@contextmanager
def running_nginx(replica_port: int, *addresses: str) -> Iterator[Nginx]:
    """As containers do, the replicas share a port and differ in address."""
    with tempfile.TemporaryDirectory() as name, NameServer(("127.0.0.1", 0), _Answer) as names:
        nginx, names.addresses = Nginx(free_port(), Path(name), names), addresses
        (file := nginx.folder / "nginx.conf").write_text(_localised(nginx, replica_port))
        user = _NOBODY if os.getuid() == 0 else None
        if user:
            os.chown(name, user, -1)
        command = [NGINX or "nginx", "-e", "stderr", "-g", "daemon off;", "-c", str(file)]
        threading.Thread(target=names.serve_forever, args=[0.02], daemon=True).start()
        with (
            (nginx.folder / "stderr").open("w") as errors,
            subprocess.Popen(command, stderr=errors, user=user) as process,
        ):
            try:
                while not (nginx.folder / "nginx.pid").exists():  # written once it listens
                    if process.poll() is not None:
                        raise RuntimeError((nginx.folder / "stderr").read_text())
                    time.sleep(0.02)
                yield nginx
            finally:
                process.terminate()
                names.shutdown()


def _localised(nginx: Nginx, replica_port: int) -> str:
    text = _CONFIGURATION.read_text()
    for shipped, local in {
        " /tmp/": f" {nginx.folder}/",
        "/dev/stdout": f"{nginx.folder}/stdout",
        "127.0.0.11:53": f"127.0.0.1:{nginx.names.server_address[1]}",
        "listen 8080": f"listen 127.0.0.1:{nginx.port}",
        "replica:8000": f"replica:{replica_port}",
    }.items():
        assert shipped in text, f"nginx.conf no longer has {shipped!r}"
        text = text.replace(shipped, local)
    return text
