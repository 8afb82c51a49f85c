"""How the server talks with a student's process and with the presenter: a JSON object on each line."""

import asyncio
import contextlib
import json
import os
import shlex
import socket
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from tui.classroom.tasks import start_task

Payload = dict[str, Any]

PRESENTER_SOCKET = "present.sock"  # in the state folder
MAX_LINE_BYTES = 500_000
PAUSE_SECONDS = 0.2  # seconds between messages, so that a teacher's held key does not swamp the class


@contextlib.contextmanager
def presenter_address(state: Path) -> Iterator[str]:
    """The presenter socket's address. That may have only about 100 bytes, so a deep folder is entered."""
    if len(os.fsencode(state / PRESENTER_SOCKET)) < 100:
        yield str(state / PRESENTER_SOCKET)
    else:
        with contextlib.chdir(state):
            yield PRESENTER_SOCKET


def encode_message(message: Payload) -> bytes:
    """The message as one line."""
    return json.dumps(message).encode() + b"\n"


def command_words(line: str) -> list[str]:
    """The words after `eigenlab` in a student's command, which may leave that out."""
    words = shlex.split(line)
    return words[1:] if words[:1] == ["eigenlab"] else words


def read_first_message(peer: socket.socket) -> Payload:
    """Wait for one message, and leave the later ones for a MessageChannel."""
    with peer.makefile("rb", buffering=0) as stream:
        message: Payload = json.loads(stream.readline())
    return message


class MessageChannel:
    """Exchanges messages with a peer. Only each key's newest value is sent, so nothing piles up unread."""

    def __init__(self, longest_line: int = MAX_LINE_BYTES) -> None:
        self._longest_line = longest_line
        self._unsent: Payload = {}
        self._waiting = asyncio.Event()

    def send(self, **values: Any) -> None:
        """Queue these values, in place of any unsent ones with the same keys."""
        self._unsent.update(values)
        self._waiting.set()

    async def run(self, peer: socket.socket, receive: Callable[[Payload], None]) -> None:
        """Exchange messages until the peer leaves or sends something else, and close the socket."""
        reader, writer = await asyncio.open_connection(sock=peer, limit=self._longest_line)
        sending = start_task(self._send_all(writer))
        try:
            while (message := await _next(reader)) is not None:
                receive(message)
        finally:
            sending.cancel()
            writer.transport.abort()

    async def _send_all(self, writer: asyncio.StreamWriter) -> None:
        with contextlib.suppress(OSError):
            while await self._waiting.wait():
                self._waiting.clear()
                message, self._unsent = self._unsent, {}
                writer.write(encode_message(message))
                await writer.drain()
                await asyncio.sleep(PAUSE_SECONDS)


async def _next(reader: asyncio.StreamReader) -> Payload | None:
    try:
        message = json.loads(await reader.readline())
    except (OSError, ValueError, RecursionError):
        return None
    return message if isinstance(message, dict) else None
