"""The server's ends of one student's process. Nothing here ever blocks."""

import asyncio
import contextlib
import os
import signal
import socket
import termios
import tty

from tui.classroom.spawn.fork_server import ForkServer


class StudentProcess:
    """The standard streams, message link, requests and exit status of one student's process."""

    def __init__(self, fork_server: ForkServer, size: tuple[int, int] | None, raw: bool) -> None:
        """Start the process. With a `size` it gets a terminal, and otherwise three pipes."""
        self._loop = asyncio.get_running_loop()
        self._open: set[int] = set()
        with contextlib.ExitStack() as ours, contextlib.ExitStack() as theirs:

            def track(near: int, far: int) -> tuple[int, int]:
                self._open.add(near)
                ours.callback(self._close, near)
                theirs.callback(os.close, far)
                os.set_blocking(near, False)
                return near, far

            if size:
                streams = [track(*os.openpty())] * 3
                termios.tcsetwinsize(streams[0][1], size)
                if raw:  # keys typed before the app is up must be neither echoed nor taken for signals
                    mode = termios.tcgetattr(streams[0][1])
                    mode[tty.LFLAG] &= ~(termios.ECHO | termios.ICANON | termios.ISIG)
                    mode[tty.IFLAG] &= ~(termios.ICRNL | termios.IXON)
                    termios.tcsetattr(streams[0][1], termios.TCSANOW, mode)
            else:
                streams = [track(*reversed(os.pipe())), track(*os.pipe()), track(*os.pipe())]
            self.link, far_link = socket.socketpair()
            self._requests, far_requests = socket.socketpair()
            self._status_socket, far_status_socket = socket.socketpair()
            for near_end in (self._status_socket, self.link, self._requests):
                ours.enter_context(near_end).setblocking(False)
            ours.callback(self._loop.remove_reader, self._requests.fileno())
            sockets = [theirs.enter_context(end) for end in (far_status_socket, far_link, far_requests)]
            fork_server.start([*(end.fileno() for end in sockets), *(far for _, far in streams)])
            self._resources = ours.pop_all()
        self.stdin, self.stdout, self.stderr = (near for near, _ in streams)

    async def read(self, stream: int) -> bytes:
        """The next output, or nothing at its end."""
        while True:
            try:
                return os.read(stream, 65536)
            except BlockingIOError:
                await self._readable(stream)
            except OSError:  # how a terminal says that its other side has closed
                return b""

    async def next_request(self) -> socket.socket | None:
        """The socket of its next request, or None when it can make no more."""
        while True:
            try:
                _, descriptors, _, _ = socket.recv_fds(self._requests, 1, 1)
            except BlockingIOError:
                await self._readable(self._requests.fileno())
            except OSError:
                return None
            else:
                return socket.socket(fileno=descriptors[0]) if descriptors else None

    async def _readable(self, descriptor: int) -> None:
        ready = asyncio.Event()
        self._loop.add_reader(descriptor, ready.set)
        await ready.wait()
        self._loop.remove_reader(descriptor)

    async def write(self, data: bytes) -> None:
        """Send input, unless the process takes no more."""
        while data:
            try:
                data = data[os.write(self.stdin, data) :]
            except BlockingIOError:
                ready = asyncio.Event()
                self._loop.add_writer(self.stdin, ready.set)
                await ready.wait()
                self._loop.remove_writer(self.stdin)
            except OSError:  # it wants no more
                return

    def end_input(self) -> None:
        """Close its standard input, unless that is a terminal."""
        if self.stdin != self.stdout:
            self._close(self.stdin)

    def resize(self, size: tuple[int, int]) -> None:
        """Set its terminal's rows and columns."""
        with contextlib.suppress(termios.error):
            termios.tcsetwinsize(self.stdout, size)

    async def status(self) -> int:
        """Its exit status once it has ended, or minus the signal that ended it."""
        report = await self._loop.sock_recv(self._status_socket, 16)
        return int(report) if report else -signal.SIGKILL

    def close(self) -> None:
        """Close our ends, on which the fork server kills the process and its worker."""
        self._resources.close()

    def _close(self, stream: int) -> None:
        if stream in self._open:
            self._open.remove(stream)
            self._loop.remove_reader(stream)
            self._loop.remove_writer(stream)
            os.close(stream)
