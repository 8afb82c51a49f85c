"""Connect to one browser tab: by a WebSocket, or by an event stream if the browser refuses that.

The terminal's output goes out as bytes. Every other message is a JSON list that starts with its type.
From the page: ["stdin", text], ["resize", {"width": columns, "height": rows}], ["ping"], ["pong"], and
["request", a button press, draft or answer].
To the page: ["controls", the controls to show], ["ping"], ["pong"], and finally
["end", {"cause": an `EndCause`, "message": text}].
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

MAX_MESSAGE_BYTES = 65_536  # the page sends a long paste in parts
MESSAGE_BURST = 2_000
MESSAGES_PER_SECOND = 200.0  # a trackpad's wheel sends about half as many
HEARTBEAT_SECONDS = 30.0
STREAM_TIMEOUT_SECONDS = 90.0  # for a silent event stream; a hidden page pings once a minute
REPLY_TIMEOUT_SECONDS = 2.0

EndCause = Literal["quit", "fault", "dismissed", "other tab", "logged out"]
Outgoing = bytes | list[Any]


class Tab(ABC):
    """Manage one connection to a page, with its pings and rate limit. A subclass provides the transport."""

    response: web.StreamResponse

    def __init__(self, request: web.Request) -> None:
        self.page_id = request.query.get("page", "")  # random, and new with each load of the page
        self.closed = asyncio.Event()
        self.has_flooded = False
        self._request = request
        self._end_notice: asyncio.Future[dict[str, str]] = asyncio.get_running_loop().create_future()
        self._has_replied = asyncio.Event()
        self._message_limit = RateLimit("messages", MESSAGE_BURST, MESSAGES_PER_SECOND)

    async def run(self, receive: Callable[[Any], Awaitable[None]]) -> None:
        """Pass the page's messages to `receive`, until the page leaves or `end` is called."""
        reading = start_task(self._read(receive))
        try:
            endings: list[asyncio.Future[Any]] = [reading, self._end_notice]
            await asyncio.wait(endings, return_when=asyncio.FIRST_COMPLETED)
            reading.cancel()
            await asyncio.wait([reading])
            with contextlib.suppress(OSError):
                async with asyncio.timeout(REPLY_TIMEOUT_SECONDS):
                    if self._end_notice.done():
                        await self._write(["end", self._end_notice.result()])
                    await self.response.write_eof()
        finally:
            reading.cancel()
            if transport := self._request.transport:
                transport.abort()  # This unblocks a `send` to a page that has stopped reading.
            self.closed.set()

    def end(self, cause: EndCause, message: str) -> None:
        """Close the connection, with a cause and a message for the page to show. The first call wins."""
        if not self._end_notice.done():
            self._end_notice.set_result({"cause": cause, "message": message})

    async def send(self, message: Outgoing) -> None:
        """Send output or a message, waiting if the page reads slowly. A lost connection is ignored."""
        with contextlib.suppress(OSError):
            await self._write(message)

    async def ping(self) -> bool:
        """Ping the browser, and return whether any message arrives within REPLY_TIMEOUT_SECONDS."""
        self._has_replied.clear()
        with contextlib.suppress(OSError):
            async with asyncio.timeout(REPLY_TIMEOUT_SECONDS):
                await self._send_ping()
                await self._has_replied.wait()
        return self._has_replied.is_set()

    async def _read(self, receive: Callable[[Any], Awaitable[None]]) -> None:
        with contextlib.suppress(OSError):
            async for message in self._incoming():
                self._has_replied.set()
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
                await asyncio.sleep(0)  # Let other connections run during a burst of messages.

    @abstractmethod
    def _incoming(self) -> AsyncIterator[Any]:
        """Yield the page's messages until it leaves. Anything that is not JSON is yielded as None."""

    @abstractmethod
    async def _write(self, message: Outgoing) -> None:
        """Send a message, or raise OSError."""

    @abstractmethod
    async def _send_ping(self) -> None:
        """Send a ping, without waiting for the reply."""


class SocketTab(Tab):
    """Connect to a tab by a WebSocket."""

    response: web.WebSocketResponse

    def __init__(self, request: web.Request) -> None:
        super().__init__(request)
        # Compressing each student's output would cost the server more than it saves on a local network.
        self.response = web.WebSocketResponse(
            heartbeat=HEARTBEAT_SECONDS, autoping=False, compress=False, max_msg_size=MAX_MESSAGE_BYTES
        )

    async def _incoming(self) -> AsyncIterator[Any]:
        async for message in self.response:
            if message.type is WSMsgType.PING:
                await self.response.pong(message.data)
            yield _parse_json(message.data) if message.type is WSMsgType.TEXT else None

    async def _write(self, message: Outgoing) -> None:
        if isinstance(message, bytes):
            await self.response.send_bytes(message)
        else:
            await self.response.send_json(message)

    async def _send_ping(self) -> None:
        await self.response.ping()


class StreamTab(Tab):
    """Connect to a tab that reads server-sent events, and sends its own messages by POST.

    Safari on iOS can refuse a WebSocket to a self-signed certificate that the student has accepted.
    """

    def __init__(self, request: web.Request) -> None:
        super().__init__(request)
        headers = {"Content-Type": "text/event-stream", "X-Accel-Buffering": "no"}  # the latter is for nginx
        self.response = web.StreamResponse(headers=headers)
        self._posted: asyncio.Queue[Any] = asyncio.Queue()

    def post(self, body: bytes) -> None:
        """Queue the messages in a POST's body, one on each line. They are dropped if the queue is full."""
        if self._posted.qsize() < MESSAGE_BURST:
            for line in body.splitlines():
                self._posted.put_nowait(_parse_json(line))

    async def _incoming(self) -> AsyncIterator[Any]:
        while True:
            async with asyncio.timeout(STREAM_TIMEOUT_SECONDS):
                message = await self._posted.get()
            yield message

    async def _write(self, message: Outgoing) -> None:
        data = base64.b64encode(message) if isinstance(message, bytes) else json.dumps(message).encode()
        await self.response.write(b"data: %b\n\n" % data)

    async def _send_ping(self) -> None:
        await self._write(["ping"])


def _parse_json(text: str | bytes) -> Any:
    """Parse JSON, or return None if it is invalid."""
    with contextlib.suppress(ValueError, RecursionError):
        return json.loads(text)
    return None
