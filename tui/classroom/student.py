"""A student's own process, just forked: its limits, and then the app or one command."""

import asyncio
import contextlib
import fcntl
import gc
import logging
import os
import resource
import shlex
import signal
import socket
import sys
import termios
import threading
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from engine.errors import InputError
from tui import cli
from tui.app.app import Eigenlab, Room
from tui.app.launch import launch
from tui.classroom.link import Link, Message, first_message
from tui.classroom.rules import MEMORY_BYTES
from tui.classroom.terminal import abilities
from tui.classroom.thrift import give_back
from tui.core.failures import explained
from tui.core.policy import Policy
from tui.core.state import State
from tui.lessons.format import state_from, state_table

FRAME = 1 / 15
QUIET_SECONDS = 0.5


def attend(link: int, streams: Sequence[int], opening: cli.Request) -> int:
    take_streams(streams)
    for stream in streams:
        os.close(stream)
    if os.isatty(0):
        fcntl.ioctl(0, termios.TIOCSCTTY, 0)
    _hide_faults()
    _confine()
    gc.enable()
    try:
        server = socket.socket(fileno=link)
        order = first_message(server)
        terminal = abilities(order["terminal"] or "")
        os.environ.update(terminal.environment)
        if order["command"] is not None:
            return _command(order["command"], opening.policy)
        opening.options.ascii = terminal.ascii
        pupil = Pupil(server, order, opening.state)
        room = Room(order["join"], _checked(order["resume"]), FRAME, pupil.opened, pupil.changed)
        return launch(opening, room, fork=True)
    except Exception as error:
        print(f"eigenlab: {explained(error, opening.policy)}", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    finally:
        sys.stderr.flush()


def take_streams(streams: Sequence[int]) -> None:
    """Make these the standard streams. Python's old objects remember what kind of file they were on."""
    for number, (name, stream) in enumerate(zip(("stdin", "stdout", "stderr"), streams, strict=True)):
        os.dup2(stream, number)
        file = open(number, "w" if number else "r", encoding="utf-8", errors="replace", closefd=False)  # noqa: SIM115
        setattr(sys, name, file)
        setattr(sys, f"__{name}__", file)


def _hide_faults() -> None:
    """Each of these would print a traceback or a path of the server's."""
    ignore: Any = lambda *_, **__: None  # noqa: E731
    logging.disable()
    warnings.showwarning = threading.excepthook = sys.unraisablehook = ignore


def _confine() -> None:
    sys.dont_write_bytecode = True
    _limit(resource.RLIMIT_CORE, 0)
    _limit(resource.RLIMIT_FSIZE, 0)  # behind the policy: not a byte can be written to a file
    if sys.platform == "linux":  # macOS enforces no limit on memory
        pages = int(Path("/proc/self/statm").read_text().split()[0])
        _limit(resource.RLIMIT_AS, pages * resource.getpagesize() + MEMORY_BYTES)
        with contextlib.suppress(OSError):  # if the machine runs out, a student goes before the server
            Path("/proc/self/oom_score_adj").write_text("1000")


def _limit(kind: int, most: int, grace: int = 0) -> None:
    with contextlib.suppress(ValueError):  # the server was started under a lower one
        resource.setrlimit(kind, (most, most + grace))


def _command(line: str, policy: Policy) -> int:
    try:
        words = shlex.split(line)
    except ValueError as error:
        raise InputError(f"The command cannot be read: {str(error).lower()}. Check its quotes.") from None
    # Processor time, so that a slow upload or a busy class is not counted against it.
    signal.signal(signal.SIGXCPU, signal.SIG_DFL)
    _limit(resource.RLIMIT_CPU, int(policy.seconds or 0), grace=2)
    return cli.main(words[1:] if words[:1] == ["eigenlab"] else words, policy)


def _checked(table: Any) -> State | None:
    try:
        return state_from(table) if isinstance(table, dict) else None
    except InputError:
        return None


class Pupil:
    """Ties the app to the class: the teacher's state comes in, and the student's own goes out."""

    def __init__(self, server: socket.socket, order: Message, state: State) -> None:
        self._server, self._order, self._link = server, order, Link()
        self._state, self._following = state, False
        self._tidying: asyncio.TimerHandle | None = None

    def opened(self, app: Eigenlab) -> None:
        self._app = app
        self._heard(self._order)
        self._task = asyncio.create_task(self._listen())

    def changed(self, app: Eigenlab) -> None:
        if self._tidying:
            self._tidying.cancel()
        self._tidying = asyncio.get_running_loop().call_later(QUIET_SECONDS, give_back)
        if app.following != self._following:
            self._following = app.following
            self._link.send(following=app.following)
        if app.desk.state != self._state:
            self._state = app.desk.state
            with contextlib.suppress(InputError):  # such as a Python kernel, which was refused anyway
                self._link.send(state=state_table(self._state))

    async def _listen(self) -> None:
        await self._link.run(self._server, self._heard)
        os.killpg(0, signal.SIGKILL)  # the server has gone, and perhaps the nursery with it

    def _heard(self, message: Message) -> None:
        if "teacher" in message and (state := _checked(message["teacher"])) != self._app.teacher:
            self._app.presented(state)
        if "banner" in message:
            self._app.banner = message["banner"]
            self._app.repaint()
