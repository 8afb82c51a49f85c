"""Carry messages between the server and a student's process or the teacher's app, as lines of JSON."""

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
SEND_INTERVAL_SECONDS = 0.2  # so that a key that the teacher holds down does not flood the class


@contextlib.contextmanager
def presenter_address(state: Path) -> Iterator[str]:
    """Yield the address of the teacher's Unix socket in the `state` folder.

    Such an address may have only about 100 bytes. For a longer path, the block runs with `state` as the
    working directory, and the address is relative.
    """
    if len(os.fsencode(state / PRESENTER_SOCKET)) < 100:
        yield str(state / PRESENTER_SOCKET)
    else:
        with contextlib.chdir(state):
            yield PRESENTER_SOCKET


def encode_message(message: Payload) -> bytes:
    """Return the message as one line of JSON."""
    return json.dumps(message).encode() + b"\n"


def command_words(line: str) -> list[str]:
    """Split a student's command line into words, dropping any leading `eigenlab`."""
    words = shlex.split(line)
    return words[1:] if words[:1] == ["eigenlab"] else words


def read_first_message(peer: socket.socket) -> Payload:
    """Block until one message arrives and return it, leaving later ones unread for a MessageChannel."""
    with peer.makefile("rb", buffering=0) as stream:
        message: Payload = json.loads(stream.readline())
    return message


class MessageChannel:
    """Exchange messages with a peer. Only each key's newest value is sent, so no backlog builds up."""

    def __init__(self, max_line_bytes: int = MAX_LINE_BYTES) -> None:
        self._max_line_bytes = max_line_bytes
        self._unsent: Payload = {}
        self._has_unsent = asyncio.Event()

    def send(self, **values: Any) -> None:
        """Queue these values for the next message, replacing any unsent values with the same keys."""
        self._unsent.update(values)
        self._has_unsent.set()

    async def run(self, peer: socket.socket, receive: Callable[[Payload], None]) -> None:
        """Send queued values and pass each incoming message to `receive`, then close the socket.

        This returns when the peer disconnects, or sends a line that is not a JSON object.
        """
        reader, writer = await asyncio.open_connection(sock=peer, limit=self._max_line_bytes)
        sending = start_task(self._send_loop(writer))
        try:
            while (message := await _read_message(reader)) is not None:
                receive(message)
        finally:
            sending.cancel()
            writer.transport.abort()

    async def _send_loop(self, writer: asyncio.StreamWriter) -> None:
        with contextlib.suppress(OSError):
            while await self._has_unsent.wait():
                self._has_unsent.clear()
                message, self._unsent = self._unsent, {}
                writer.write(encode_message(message))
                await writer.drain()
                await asyncio.sleep(SEND_INTERVAL_SECONDS)


async def _read_message(reader: asyncio.StreamReader) -> Payload | None:
    """Return the next message, or None if the stream has ended or the line is not a JSON object."""
    try:
        message = json.loads(await reader.readline())
    except (OSError, ValueError, RecursionError):
        return None
    return message if isinstance(message, dict) else None
