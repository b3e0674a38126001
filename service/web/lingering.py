"""Letting a client finish sending a body that has been refused."""

import asyncio
from contextlib import suppress

from starlette.types import ASGIApp, Message, Receive, Scope, Send

_LINGER_SECONDS = 5


class Lingering:
    """ASGI middleware for connections that close after their reply, as urllib's do.

    Closing with bytes unread resets the connection, and a client that is still sending never sees
    its 401, 413 or 429. So the reply goes out at once, and what still comes is thrown away.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or not _will_close(scope):
            return await self._app(scope, receive, send)
        has_more = True

        async def watched_receive() -> Message:
            nonlocal has_more
            message = await receive()
            has_more = message.get("more_body", False)
            return message

        async def patient_send(message: Message) -> None:
            if (
                has_more
                and message["type"] == "http.response.body"
                and not message.get("more_body")
            ):
                await send({**message, "more_body": True})
                with suppress(TimeoutError):
                    async with asyncio.timeout(_LINGER_SECONDS):
                        while has_more:
                            await watched_receive()
                message = {"type": "http.response.body"}
            await send(message)

        return await self._app(scope, watched_receive, patient_send)


def _will_close(scope: Scope) -> bool:
    return scope["http_version"] == "1.0" or any(
        name == b"connection" and b"close" in value.lower() for name, value in scope["headers"]
    )
