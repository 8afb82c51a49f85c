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
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from engine.errors import InputError
from tui.app.controller import ClassLink, Controller
from tui.app.launch import launch
from tui.classroom.messages import MessageChannel, Payload, first_message
from tui.classroom.settings import MEMORY_BYTES
from tui.classroom.spawn.memory import release_memory
from tui.classroom.terminal import abilities
from tui.core.failures import explained
from tui.core.policy import Policy
from tui.core.state import State
from tui.core.wording import with_flags
from tui.lessons.format import state_from, state_table
from tui.workspace.request import Request

# Returning freed memory, and taking it again, costs as much as a chart. So it waits for a real pause.
QUIET_SECONDS = 5.0

# Runs the words after `eigenlab` under a policy, and returns the exit status.
CommandRunner = Callable[[Sequence[str], Policy], int]


def run(link: int, streams: Sequence[int], opening: Request, run_command: CommandRunner) -> int:
    """Confine this process, run the app or the command that the server names, and return the exit status."""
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
        greeting = first_message(server)
        terminal = abilities(greeting["terminal"] or "")
        os.environ.update(terminal.environment)
        if greeting["command"] is not None:
            return _command(greeting["command"], opening.policy, run_command)
        return launch(
            replace(opening, ascii=terminal.ascii), StudentLink(server, greeting, opening.state), fork=True
        )
    except Exception as error:
        print(f"eigenlab: {with_flags(explained(error, opening.policy))}", file=sys.stderr)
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
    """Silence all that would print a traceback or a path of the server's."""

    def ignore(*arguments: Any, **options: Any) -> None:
        pass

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


def _command(line: str, policy: Policy, run_command: CommandRunner) -> int:
    try:
        words = shlex.split(line)
    except ValueError as error:
        raise InputError(f"The command cannot be read: {str(error).lower()}. Check its quotes.") from None
    # Processor time, so that a slow upload or a busy class is not counted against it.
    signal.signal(signal.SIGXCPU, signal.SIG_DFL)
    _limit(resource.RLIMIT_CPU, int(policy.seconds or 0), grace=2)
    return run_command(words[1:] if words[:1] == ["eigenlab"] else words, policy)


def _valid_state(table: Any) -> State | None:
    try:
        return state_from(table) if isinstance(table, dict) else None
    except InputError:
        return None


class StudentLink(ClassLink):
    """A student's link to the class: the teacher's state comes in, and the student's own goes out."""

    frame_seconds = 1 / 15

    def __init__(self, server: socket.socket, greeting: Payload, state: State) -> None:
        self.join_command = greeting["join"]
        self.resume = _valid_state(greeting["resume"])
        self._server = server
        self._greeting = greeting
        self._channel = MessageChannel()
        self._sent_state = state
        self._sent_following = False
        self._quiet_timer: asyncio.TimerHandle | None = None

    def opened(self, controller: Controller) -> None:
        """Start to listen to the server."""
        self._controller = controller
        self._receive(self._greeting)
        self._task = asyncio.create_task(self._listen())

    def changed(self, controller: Controller) -> None:
        """Tell the server where the student is, and whether they follow the teacher."""
        if self._quiet_timer:
            self._quiet_timer.cancel()
        self._quiet_timer = asyncio.get_running_loop().call_later(QUIET_SECONDS, release_memory)
        if controller.following != self._sent_following:
            self._sent_following = controller.following
            self._channel.send(following=controller.following)
        if controller.workspace.state != self._sent_state:
            self._sent_state = controller.workspace.state
            with contextlib.suppress(InputError):  # such as a Python kernel, which was refused anyway
                self._channel.send(state=state_table(self._sent_state))

    async def _listen(self) -> None:
        await self._channel.run(self._server, self._receive)
        os.killpg(0, signal.SIGKILL)  # the server has gone, and perhaps the fork server with it

    def _receive(self, message: Payload) -> None:
        if "teacher" in message and (state := _valid_state(message["teacher"])) != self._controller.teacher:
            self._controller.set_teacher(state)
        if "banner" in message:
            self._controller.set_banner(message["banner"])
