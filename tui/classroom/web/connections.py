"""Limit the number of open TCP connections, whatever addresses they come from."""

import contextlib
import socket
from collections.abc import Iterator

from aiohttp import web


class ConnectionLimiter:
    """Keep at most `limit` connections, by closing the oldest that is not serving a logged-in student.

    Refusing new connections would let a flood keep the class out. A browser whose idle connection is closed
    opens another.
    """

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._open: dict[int, socket.socket] = {}  # by descriptor, the oldest first
        self._protected: set[socket.socket | None] = set()

    def add(self, peer: socket.socket) -> None:
        """Track a new connection, and close the oldest unprotected one if there are too many."""
        self._open.pop(peer.fileno(), None)  # A closed connection may have had this descriptor.
        self._open[peer.fileno()] = peer
        if len(self._open) > self._limit:
            self._open = {
                descriptor: other for descriptor, other in self._open.items() if other.fileno() == descriptor
            }
        if len(self._open) > self._limit:
            oldest = next(
                descriptor for descriptor, other in self._open.items() if other not in self._protected
            )
            # Its transport sees the end and closes it, even in the middle of a TLS handshake.
            with contextlib.suppress(OSError):
                self._open.pop(oldest).shutdown(socket.SHUT_RDWR)

    @contextlib.contextmanager
    def protecting(self, request: web.Request) -> Iterator[None]:
        """Protect the request's connection from being closed by `add`, until the block ends."""
        request_socket = request.get_extra_info("socket")
        peer = request_socket and self._open.get(request_socket.fileno())
        self._protected.add(peer)
        try:
            yield
        finally:
            self._protected.discard(peer)
