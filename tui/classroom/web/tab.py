"""The WebSocket to one tab of a browser.

The terminal's output goes out as binary messages. All else is a JSON list whose first item says what it is.
In: ["stdin", text], ["resize", {"width": columns, "height": rows}] and ["ping"].
Out: ["pong"], and at the last ["end", {"cause": one of `Cause`, "message": text}].
"""

import asyncio
import contextlib
import json
from collections.abc import Awaitable, Callable
from typing import Any, Literal

from aiohttp import WSMessage, WSMsgType, web

from engine.errors import InputError
from tui.classroom.server.throttles import RateLimit
from tui.classroom.tasks import start_task

LONGEST_MESSAGE = 65_536  # bytes; the page sends a long paste in parts
MESSAGE_BURST = 2_000
MESSAGES_PER_SECOND = 200.0  # a trackpad's wheel sends about half as many
HEARTBEAT_SECONDS = 30.0
ANSWER_SECONDS = 2.0

Cause = Literal["quit", "fault", "dismissed", "other tab", "logged out"]


class Tab:
    """One WebSocket, from its handshake to its closing."""

    def __init__(self, request: web.Request) -> None:
        # Compressing each student's output would cost the server more than it saves on a local network.
        self.socket = web.WebSocketResponse(
            heartbeat=HEARTBEAT_SECONDS, autoping=False, compress=False, max_msg_size=LONGEST_MESSAGE
        )
        self.closed = asyncio.Event()
        self.has_flooded = False
        self._request = request
        self._farewell: asyncio.Future[dict[str, str]] = asyncio.get_running_loop().create_future()
        self._heard = asyncio.Event()
        self._message_limit = RateLimit("messages", MESSAGE_BURST, MESSAGES_PER_SECOND)

    async def run(self, receive: Callable[[Any], Awaitable[None]]) -> None:
        """Pass the page's messages to `receive`, until the page leaves or `end` is called."""
        reading = start_task(self._read(receive))
        try:
            endings: list[asyncio.Future[Any]] = [reading, self._farewell]
            await asyncio.wait(endings, return_when=asyncio.FIRST_COMPLETED)
            reading.cancel()
            await asyncio.wait([reading])
            with contextlib.suppress(OSError):
                async with asyncio.timeout(ANSWER_SECONDS):
                    if self._farewell.done():
                        await self.socket.send_json(["end", self._farewell.result()])
                    await self.socket.close()
        finally:
            reading.cancel()
            if transport := self._request.transport:
                transport.abort()  # frees a `send` that waits for a page that has stopped reading
            self.closed.set()

    def end(self, cause: Cause, message: str) -> None:
        """Close the socket, with a message for the page to show."""
        if not self._farewell.done():
            self._farewell.set_result({"cause": cause, "message": message})

    async def send(self, data: bytes) -> None:
        """Pass output on, and wait while the page is slow to read it."""
        with contextlib.suppress(OSError):
            await self.socket.send_bytes(data)

    async def is_answering(self) -> bool:
        """Whether the browser answers a ping soon."""
        self._heard.clear()
        with contextlib.suppress(OSError):
            async with asyncio.timeout(ANSWER_SECONDS):
                await self.socket.ping()
                await self._heard.wait()
        return self._heard.is_set()

    async def _read(self, receive: Callable[[Any], Awaitable[None]]) -> None:
        with contextlib.suppress(OSError):
            async for message in self.socket:
                self._heard.set()
                try:
                    self._message_limit.count(self)
                except InputError:
                    self.has_flooded = True
                    self.end("dismissed", "Your browser sent too many messages at once.")
                    return
                content = _content(message)
                if message.type is WSMsgType.PING:
                    await self.socket.pong(message.data)
                elif content == ["ping"]:
                    await self.socket.send_json(["pong"])
                else:
                    await receive(content)
                await asyncio.sleep(0)  # a torrent of messages must leave others their turn


def _content(message: WSMessage) -> Any:
    """The JSON in a text message, and otherwise None."""
    with contextlib.suppress(ValueError, RecursionError):
        if message.type is WSMsgType.TEXT:
            return json.loads(message.data)
    return None
