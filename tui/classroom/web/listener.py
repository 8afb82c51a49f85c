"""Listening for browsers."""

import asyncio
import contextlib
import logging
import socket
import ssl
from collections.abc import AsyncIterator
from dataclasses import dataclass

from aiohttp import web

from tui.classroom.server.classroom import Classroom
from tui.classroom.settings import is_loopback
from tui.classroom.tasks import start_task
from tui.classroom.web.connections import Connections
from tui.classroom.web.site import Site
from tui.classroom.web.tls import fingerprint, load_context, own_certificate

CONNECTIONS_PER_STUDENT = 8  # a browser opens six for a page, and then its socket
SPARE_CONNECTIONS = 200
KEEP_ALIVE_SECONDS = 30.0
_TLS_HANDSHAKE = b"\x16"  # the first byte that a TLS client sends


@dataclass(frozen=True)
class Page:
    """Where browsers reach the class."""

    url: str
    fingerprint: str | None  # of the certificate, if it is self-signed


@contextlib.asynccontextmanager
async def listening(classroom: Classroom) -> AsyncIterator[Page]:
    """Serve browsers on --web-host or else --host. Past loopback, the page is always HTTPS."""
    settings = classroom.settings
    host = settings.web_host or settings.host
    limit = CONNECTIONS_PER_STUDENT * settings.max_students + SPARE_CONNECTIONS
    async with contextlib.AsyncExitStack() as stack:
        port = settings.web_port or 0
        listeners = []
        for family, _, _, _, address in dict.fromkeys(socket.getaddrinfo(host, 0, type=socket.SOCK_STREAM)):
            listener = socket.create_server((address[0], port), family=family, backlog=limit)
            stack.enter_context(listener).setblocking(False)
            listeners.append(listener)
            port = listener.getsockname()[1]
        bound = [listener.getsockname()[0] for listener in listeners]
        is_local = all(map(is_loopback, bound))
        # --address names this machine, and a page on loopback beside a public SSH port is not reached by it.
        name = host if settings.web_host and is_local else settings.public_name(host, bound[0])
        tls = own_fingerprint = None
        if settings.tls_cert and settings.tls_key:
            tls = load_context(settings.tls_cert, settings.tls_key, settings.data)
        elif not is_local:
            own = own_certificate(settings.state, [name, socket.gethostname(), *bound])
            tls, own_fingerprint = load_context(own, own, settings.data), fingerprint(own)
        connections = Connections(limit)
        runner = _runner(Site(classroom, connections, port, requires_tls=tls is not None).application())
        await runner.setup()
        stack.push_async_callback(runner.cleanup)
        assert runner.server is not None
        for listener in listeners:
            stack.callback(start_task(_accept(listener, runner.server, connections, tls)).cancel)
        authority = f"[{name}]:{port}" if ":" in name else f"{name}:{port}"
        yield Page(f"{'https' if tls else 'http'}://{authority}/", own_fingerprint)


def _runner(application: web.Application) -> web.AppRunner:
    # aiohttp would write a traceback in the teacher's log for each malformed request.
    silent = logging.getLogger(__name__)
    silent.disabled = True
    return web.AppRunner(
        application,
        logger=silent,
        access_log=None,
        handler_cancellation=True,
        auto_decompress=False,
        keepalive_timeout=KEEP_ALIVE_SECONDS,
        shutdown_timeout=0.5,
    )


async def _accept(
    listener: socket.socket, server: web.Server, connections: Connections, tls: ssl.SSLContext | None
) -> None:
    """Accept connections until cancelled. asyncio's server would hide any stuck in a handshake."""
    loop = asyncio.get_running_loop()

    async def hand_over(peer: socket.socket) -> None:
        with contextlib.suppress(OSError):  # such as a browser that does not trust the certificate
            # Plain HTTP on a TLS port is let through, to be redirected: students leave out "https://".
            is_encrypted = tls is not None and await _first_byte(peer) == _TLS_HANDSHAKE
            await loop.connect_accepted_socket(server, peer, ssl=tls if is_encrypted else None)

    async with asyncio.TaskGroup() as group:
        while True:
            try:
                peer, _ = await loop.sock_accept(listener)
            except OSError:  # the peer has gone already, or there is no descriptor for it just now
                await asyncio.sleep(0.1)
                continue
            connections.add(peer)
            group.create_task(hand_over(peer))
            await asyncio.sleep(0)  # a flood of connections must leave others their turn


async def _first_byte(peer: socket.socket) -> bytes:
    """Wait for the client's first byte, and return it without consuming it. On failure, close the socket."""
    loop = asyncio.get_running_loop()
    readable = asyncio.Event()
    with contextlib.ExitStack() as on_failure:
        on_failure.enter_context(peer)
        loop.add_reader(peer, readable.set)
        try:
            await asyncio.wait_for(readable.wait(), KEEP_ALIVE_SECONDS)
        finally:
            loop.remove_reader(peer)
        first = peer.recv(1, socket.MSG_PEEK)
        on_failure.pop_all()
    return first
