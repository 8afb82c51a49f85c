"""The open TCP connections, kept within a bound without regard to their address."""

import contextlib
import socket
from collections.abc import Iterator

from aiohttp import web


class Connections:
    """Past the limit, a new connection closes the oldest one that is doing nothing for a logged-in student.

    Refusing the new one would let a flood keep the class out. A browser whose spare connection is closed
    just opens another.
    """

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._open: dict[int, socket.socket] = {}  # by descriptor, the oldest first
        self._in_use: set[socket.socket | None] = set()

    def add(self, peer: socket.socket) -> None:
        """Note a new connection, and make room for it."""
        self._open.pop(peer.fileno(), None)  # a closed one that had this descriptor
        self._open[peer.fileno()] = peer
        if len(self._open) > self._limit:
            self._open = {number: one for number, one in self._open.items() if one.fileno() == number}
        if len(self._open) > self._limit:
            oldest = next(number for number, one in self._open.items() if one not in self._in_use)
            # Its transport sees the end and closes it, even in the middle of a TLS handshake.
            with contextlib.suppress(OSError):
                self._open.pop(oldest).shutdown(socket.SHUT_RDWR)

    @contextlib.contextmanager
    def in_use(self, request: web.Request) -> Iterator[None]:
        """Keep the request's connection from being closed to make room."""
        own = request.get_extra_info("socket")
        peer = own and self._open.get(own.fileno())
        self._in_use.add(peer)
        try:
            yield
        finally:
            self._in_use.discard(peer)
