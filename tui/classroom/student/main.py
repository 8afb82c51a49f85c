"""A student's own process, just forked: its limits, and then the app or one command."""

import contextlib
import fcntl
import gc
import logging
import os
import resource
import signal
import socket
import sys
import termios
import threading
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from engine.errors import InputError
from tui.app.launch import launch
from tui.classroom.ipc import command_words, read_first_message
from tui.classroom.settings import MEMORY_BYTES
from tui.classroom.student.account import ServerAccount
from tui.classroom.student.link import StudentLink
from tui.classroom.terminal import terminal_capabilities
from tui.core.messages import describe_error, with_flags
from tui.core.policy import Policy
from tui.formatting import printable
from tui.lessons.marked_sheet import new_sheet_notices
from tui.workspace.request import Request
from tui.workspace.scene import Scene


@dataclass(frozen=True)
class Commands:
    """What is done with the words after `eigenlab`, under a policy."""

    run: Callable[[Sequence[str], Policy], int]  # gives the exit status
    app_request: Callable[[Sequence[str], Policy], Request]


def run(files: Sequence[int], opening: Request, first_scene: Scene | None, commands: Commands) -> int:
    """Confine this process, run the app or the command that the server names, and return the exit status.

    `first_scene` is the scene of the `opening` request, if the fork server has computed it.
    """
    link, requests, *streams = files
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
        greeting = read_first_message(server)
        terminal = terminal_capabilities(greeting["terminal"] or "")
        os.environ.update(terminal.environment)
        folder = Path(greeting["folder"]) if greeting["folder"] else None
        account = ServerAccount(
            greeting["name"], greeting["variant_name"], folder, requests, in_browser=not greeting["join"]
        )
        policy = replace(opening.policy, account=account)
        words = _words(greeting["command"])
        if not greeting["in_app"]:
            _limit_processor_time(policy)
            return commands.run(words, policy)
        request = commands.app_request(words, policy) if words else replace(opening, policy=policy)
        warnings = [*request.warnings, *new_sheet_notices(account)]
        request = replace(request, ascii=request.ascii or terminal.ascii, warnings=warnings)
        class_link = StudentLink(server, account, greeting, first_scene, offers_resume=not words)
        return launch(request, class_link, fork=True)
    except SystemExit as end:  # argparse has printed its help
        return int(end.code or 0)
    except Exception as error:
        print(f"eigenlab: {printable(with_flags(describe_error(error, opening.policy)))}", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    finally:
        sys.stdout.flush()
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


def _words(command: str) -> list[str]:
    try:
        return command_words(command)
    except ValueError as error:
        raise InputError(f"The command cannot be read: {str(error).lower()}. Check its quotes.") from None


def _limit_processor_time(policy: Policy) -> None:
    """Limit a command by processor time, so that a slow upload or a busy class is not counted against it."""
    signal.signal(signal.SIGXCPU, signal.SIG_DFL)
    _limit(resource.RLIMIT_CPU, int(policy.seconds or 0), grace=2)
