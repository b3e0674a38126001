"""A uvicorn server that loses no request when it is told to stop."""

import asyncio
import signal
import socket
from collections.abc import Callable
from time import monotonic
from types import FrameType

import uvicorn

from service.listening import Door, Listener
from service.logs import log
from service.settings import Settings
from service.web.gateway import Gateway

_POLL_SECONDS = 0.02
# For a request that is on its way over an open connection.
_LAST_CALL_SECONDS = 1
# For a client that does not read its reply.
_SENDING_SECONDS = 10


class DrainingServer(uvicorn.Server):
    """Uvicorn alone closes its port at once, and with it connections that it has not yet read."""

    def __init__(
        self, config: uvicorn.Config, listener: Listener, gateway: Gateway, settings: Settings
    ) -> None:
        super().__init__(config)
        self._door = Door(listener, self._protocol, lambda: len(self.server_state.connections))
        self._gateway, self._leaving_seconds = gateway, settings.drain_seconds
        self._is_interrupted = False
        config.timeout_graceful_shutdown = _SENDING_SECONDS

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup([])
        self._door.open()
        host, port = self._door.address
        log.info("Serving on http://%s:%d", f"[{host}]" if ":" in host else host, port)

    async def on_tick(self, counter: int) -> bool:
        self._door.publish_count()
        return await super().on_tick(counter)

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """A second Ctrl-C stops at once. An orderly stop is a success, so the status is 0."""
        if sig == signal.SIGINT:
            self.force_exit, self._is_interrupted = self._is_interrupted, True
            self._leaving_seconds = 0
        if self._gateway.phase == "ready":
            self._gateway.phase = "leaving" if self._leaving_seconds else "draining"
        self.should_exit = True

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        log.info("Finishing the accepted requests")
        self._gateway.phase, left = "leaving", monotonic() + self._leaving_seconds
        await self._wait_while(lambda: monotonic() < left)
        self._gateway.phase = "draining"
        await self._wait_while(lambda: self._gateway.accepted > 0)
        await self._door.close()
        # Each connection's next reply, a 503, tells its client to close it.
        self.config.timeout_lame_duck = _LAST_CALL_SECONDS * bool(self.server_state.connections)
        await super().shutdown()

    async def _wait_while(self, holds: Callable[[], bool]) -> None:
        while holds() and not self.force_exit:
            await asyncio.sleep(_POLL_SECONDS)

    def _protocol(self) -> asyncio.Protocol:
        return self.config.http_protocol_class(  # type: ignore[call-arg]
            config=self.config, server_state=self.server_state, app_state=self.lifespan.state
        )
