"""The connection to one tab of a browser: a WebSocket, or an event stream where the browser refuses that.

The terminal's output goes out as bytes. All else is a JSON list whose first item says what it is.
In: ["stdin", text], ["resize", {"width": columns, "height": rows}], ["ping"], ["pong"], and
["request", what a control asks of the app].
Out: ["controls", those to show], ["ping"], ["pong"], and at the last
["end", {"cause": one of `Cause`, "message": text}].
"""

import asyncio
import base64
import contextlib
import json
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any, Literal

from aiohttp import WSMsgType, web

from engine.errors import InputError
from tui.classroom.server.rate_limit import RateLimit
from tui.classroom.tasks import start_task

LONGEST_MESSAGE = 65_536  # bytes; the page sends a long paste in parts
MESSAGE_BURST = 2_000
MESSAGES_PER_SECOND = 200.0  # a trackpad's wheel sends about half as many
HEARTBEAT_SECONDS = 30.0
SILENCE_SECONDS = 90.0  # after which an event stream counts as lost; a hidden page pings once a minute
ANSWER_SECONDS = 2.0

Cause = Literal["quit", "fault", "dismissed", "other tab", "logged out"]
Outgoing = bytes | list[Any]


class Tab(ABC):
    """One connection, from its opening to its closing. A subclass carries the messages."""

    response: web.StreamResponse

    def __init__(self, request: web.Request) -> None:
        self.page_id = request.query.get("page", "")  # random, and new with each load of the page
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
                        await self._write(["end", self._farewell.result()])
                    await self.response.write_eof()
        finally:
            reading.cancel()
            if transport := self._request.transport:
                transport.abort()  # frees a `send` that waits for a page that has stopped reading
            self.closed.set()

    def end(self, cause: Cause, message: str) -> None:
        """Close the connection, with a message for the page to show."""
        if not self._farewell.done():
            self._farewell.set_result({"cause": cause, "message": message})

    async def send(self, message: Outgoing) -> None:
        """Send output or a message, and wait while the page is slow to read it."""
        with contextlib.suppress(OSError):
            await self._write(message)

    async def ping(self) -> bool:
        """Ping the browser, and return whether it replies soon."""
        self._heard.clear()
        with contextlib.suppress(OSError):
            async with asyncio.timeout(ANSWER_SECONDS):
                await self._ping()
                await self._heard.wait()
        return self._heard.is_set()

    async def _read(self, receive: Callable[[Any], Awaitable[None]]) -> None:
        with contextlib.suppress(OSError):
            async for message in self._incoming():
                self._heard.set()
                try:
                    self._message_limit.consume(self)
                except InputError:
                    self.has_flooded = True
                    self.end("dismissed", "Your browser sent too many messages at once.")
                    return
                if message == ["ping"]:
                    await self._write(["pong"])
                else:
                    await receive(message)
                await asyncio.sleep(0)  # a torrent of messages must leave others their turn

    @abstractmethod
    def _incoming(self) -> AsyncIterator[Any]:
        """Yield the page's messages until it leaves. Anything that is not JSON is yielded as None."""

    @abstractmethod
    async def _write(self, message: Outgoing) -> None:
        """Send a message, or raise OSError."""

    @abstractmethod
    async def _ping(self) -> None:
        """Ask the browser for a sign of life."""


class SocketTab(Tab):
    """A tab that is connected by a WebSocket."""

    response: web.WebSocketResponse

    def __init__(self, request: web.Request) -> None:
        super().__init__(request)
        # Compressing each student's output would cost the server more than it saves on a local network.
        self.response = web.WebSocketResponse(
            heartbeat=HEARTBEAT_SECONDS, autoping=False, compress=False, max_msg_size=LONGEST_MESSAGE
        )

    async def _incoming(self) -> AsyncIterator[Any]:
        async for message in self.response:
            if message.type is WSMsgType.PING:
                await self.response.pong(message.data)
            yield _parsed(message.data) if message.type is WSMsgType.TEXT else None

    async def _write(self, message: Outgoing) -> None:
        if isinstance(message, bytes):
            await self.response.send_bytes(message)
        else:
            await self.response.send_json(message)

    async def _ping(self) -> None:
        await self.response.ping()


class StreamTab(Tab):
    """A tab that reads server-sent events, and posts its own messages.

    Safari on iOS can refuse a WebSocket to a self-signed certificate that the student has accepted.
    """

    def __init__(self, request: web.Request) -> None:
        super().__init__(request)
        headers = {"Content-Type": "text/event-stream", "X-Accel-Buffering": "no"}  # the latter is for nginx
        self.response = web.StreamResponse(headers=headers)
        self._posted: asyncio.Queue[Any] = asyncio.Queue()

    def post(self, body: bytes) -> None:
        """Accept a request's body, which holds one message on each line."""
        if self._posted.qsize() < MESSAGE_BURST:
            for line in body.splitlines():
                self._posted.put_nowait(_parsed(line))

    async def _incoming(self) -> AsyncIterator[Any]:
        while True:
            async with asyncio.timeout(SILENCE_SECONDS):
                message = await self._posted.get()
            yield message

    async def _write(self, message: Outgoing) -> None:
        data = base64.b64encode(message) if isinstance(message, bytes) else json.dumps(message).encode()
        await self.response.write(b"data: %b\n\n" % data)

    async def _ping(self) -> None:
        await self._write(["ping"])


def _parsed(text: str | bytes) -> Any:
    with contextlib.suppress(ValueError, RecursionError):
        return json.loads(text)
    return None
