"""Listening for browsers."""

import asyncio
import contextlib
import logging
import socket
import ssl
from collections.abc import AsyncIterator

from aiohttp import web

from tui.classroom.server.classroom import Classroom
from tui.classroom.tasks import start_task
from tui.classroom.web.connections import Connections
from tui.classroom.web.site import Site
from tui.classroom.web.tls import load_context

CONNECTIONS_PER_STUDENT = 8  # a browser opens six for a page, and then its socket
SPARE_CONNECTIONS = 200
KEEP_ALIVE_SECONDS = 30.0


@contextlib.asynccontextmanager
async def listening(classroom: Classroom, addresses: list[tuple[int, str]]) -> AsyncIterator[int]:
    """Serve browsers at each address, given with its family, and yield the port."""
    settings = classroom.settings
    tls = None
    if settings.tls_cert and settings.tls_key:
        tls = load_context(settings.tls_cert, settings.tls_key, settings.data)
    limit = CONNECTIONS_PER_STUDENT * settings.max_students + SPARE_CONNECTIONS
    async with contextlib.AsyncExitStack() as stack:
        port = settings.web_port or 0
        listeners = []
        for family, host in addresses:
            listener = stack.enter_context(socket.create_server((host, port), family=family, backlog=limit))
            listener.setblocking(False)
            listeners.append(listener)
            port = listener.getsockname()[1]
        connections = Connections(limit)
        runner = _runner(Site(classroom, connections, port).application())
        await runner.setup()
        stack.push_async_callback(runner.cleanup)
        assert runner.server is not None
        for listener in listeners:
            stack.callback(start_task(_accept(listener, runner.server, connections, tls)).cancel)
        yield port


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
    """Accept connections for good. asyncio's own server would hide those that never finish a handshake."""
    loop = asyncio.get_running_loop()

    async def hand_over(peer: socket.socket) -> None:
        with contextlib.suppress(OSError):  # such as a browser that does not trust the certificate
            await loop.connect_accepted_socket(server, peer, ssl=tls)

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
