"""Simulate the classroom benchmark's clients: students over SSH or in a browser, and the teacher.

They share the server's processors, so students only search their output, and emulate no terminal.
"""

import asyncio
import contextlib
import os
import re
import sys
import time

import aiohttp
import asyncssh
import pexpect
import pyte

TIMEOUT = 180.0  # seconds, for anything that must happen
COLUMNS, ROWS = 120, 36  # of the presenter's window
BRAILLE = rb"\xe2[\xa0-\xa3]"
ROW = re.compile(rb"\x1b\[(\d+);\d+H")


class Student:
    """Record the output since a student's last key. A subclass connects, writes and leaves."""

    def __init__(self, name, password, size):
        self.name = name
        self.password = password
        self.size = size  # columns and rows
        self.received = bytearray()
        self.arrivals = []  # the time, and how much had come by then
        self.press_time = 0.0
        self.has_left = False
        self._output_event = asyncio.Event()

    def record_output(self, data):
        self.received += data
        self.arrivals.append((time.perf_counter(), len(self.received)))
        self._output_event.set()

    def record_disconnect(self):
        self.has_left = True
        self._output_event.set()

    async def press(self, keys):
        """Forget the output so far, note the time, and send the keys."""
        self.received = bytearray()
        self.arrivals = []
        self.press_time = time.perf_counter()
        with contextlib.suppress(OSError):  # the server has been killed
            await self.write(keys)

    async def wait_for(self, pattern):
        """Return the time at which the pattern arrived, or None after a disconnection or a timeout."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(TIMEOUT):
                while not (found := re.search(pattern, self.received)):
                    if self.has_left:
                        return None
                    self._output_event.clear()
                    await self._output_event.wait()
                return self._arrival_time(found.end() - 1)
        return None

    async def join(self, server):
        """Return the seconds from the first contact to the first chart, or None if that failed."""
        start = time.perf_counter()
        try:
            await asyncio.wait_for(self.connect(server), TIMEOUT)
        except (OSError, asyncssh.Error, aiohttp.ClientError) as error:
            print(f"{self.name} could not join: {error!r}", file=sys.stderr)
            return None
        chart = await self.wait_for(BRAILLE)
        return None if chart is None else chart - start

    def redraw_seconds(self):
        """Return the seconds from the key to the last chart that followed it, or None if none did.

        The first may be too early: a repaint of the panel alone resends the old chart's rows beside it.
        """
        last = max(self.received.rfind(bytes([0xE2, second])) for second in range(0xA0, 0xA4))
        if last < 0 or len(set(ROW.findall(self.received))) < 4:
            return None
        return self._arrival_time(last) - self.press_time

    def _arrival_time(self, position):
        """Return the time at which the byte at `position` in the output arrived."""
        return next(when for when, count in self.arrivals if count > position)


class SshStudent(Student, asyncssh.SSHClientSession):
    """Connect a student over SSH, with a terminal."""

    _connection = None

    async def connect(self, server):
        private = dict.fromkeys(("known_hosts", "client_keys", "agent_path", "config", "gss_host"))
        self._connection = await asyncssh.connect(
            "127.0.0.1", server.port, username=self.name, password=self.password, **private
        )
        self._channel, _ = await self._connection.create_session(
            lambda: self, term_type="xterm-256color", term_size=self.size, encoding=None
        )

    def data_received(self, data, datatype):
        self.record_output(data)

    def connection_lost(self, exc):
        self.record_disconnect()

    async def write(self, keys):
        self._channel.write(keys.encode())

    async def leave(self):
        if self._connection:
            self._connection.abort()


class BrowserStudent(Student):
    """Make the requests of a browser with an empty cache: the page's files, the login and the socket."""

    _client = None

    async def connect(self, server):
        origin = f"http://127.0.0.1:{server.web_port}"
        self._client = aiohttp.ClientSession(
            origin,
            connector=aiohttp.TCPConnector(limit=6),
            cookie_jar=aiohttp.CookieJar(unsafe=True),  # or it would keep no cookie of a bare address
            headers={"Origin": origin},
            auto_decompress=False,
        )
        # An older release lacks some of the page's files.
        await asyncio.gather(*(self._request("GET", path, must_exist=False) for path in server.page_files))
        await self._request("POST", "/login", {"name": self.name, "password": self.password})
        await self._request("GET", "/login")
        self._socket = await self._client.ws_connect("/socket?width={}&height={}".format(*self.size))
        self._reading = asyncio.create_task(self._read())

    async def _request(self, method, path, form=None, must_exist=True):
        async with self._client.request(method, path, data=form, raise_for_status=must_exist) as response:
            await response.read()

    async def _read(self):
        async for message in self._socket:
            if message.type is aiohttp.WSMsgType.BINARY:
                self.record_output(message.data)
        self.record_disconnect()

    async def write(self, keys):
        await self._socket.send_json(["stdin", keys])

    async def leave(self):
        if self._client:
            await self._client.close()


class Presenter:
    """Run `eigenlab present` on an emulated terminal, since its count is redraw_seconds only in part."""

    def __init__(self, server, *arguments):
        program, *words = map(str, [*server.command, "present", "--state", server.state, *arguments])
        environment = os.environ | {"TERM": "xterm-256color", "COLUMNS": "", "LINES": ""}
        self._child = pexpect.spawn(
            program, words, env=environment, dimensions=(ROWS, COLUMNS), use_poll=True
        )
        self._child.delaybeforesend = None
        self._screen = pyte.Screen(COLUMNS, ROWS)
        self._stream = pyte.ByteStream(self._screen)
        self._unread = b""
        self._last_output = 0.0
        asyncio.get_running_loop().add_reader(self._child.child_fd, self._read)

    def _read(self):
        try:
            self._unread += os.read(self._child.child_fd, 65536)
            self._last_output = time.perf_counter()
        except OSError:
            asyncio.get_running_loop().remove_reader(self._child.child_fd)

    def press(self, keys):
        """Press keys, and return the time."""
        self._child.send(keys)
        return time.perf_counter()

    async def wait_for(self, pattern):
        """Return the time of the output that put the pattern on the screen, or None after a timeout."""
        deadline = time.perf_counter() + TIMEOUT
        while time.perf_counter() < deadline and (self._unread or self._child.isalive()):
            if self._unread:
                self._stream.feed(self._unread)
                self._unread = b""
                if re.search(pattern, "\n".join(self._screen.display)):
                    return self._last_output
            await asyncio.sleep(0.05)
        print(f"The presenter never saw {pattern}:", *self._screen.display, sep="\n", file=sys.stderr)
        return None

    def close(self):
        asyncio.get_running_loop().remove_reader(self._child.child_fd)
        self._child.close(force=True)
