"""Set up a newly forked student's process, and run the app or one command in it."""

import contextlib
import fcntl
import gc
import os
import re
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
from tui.classroom.student.student_link import StudentLink
from tui.core.messages import describe_error, with_flags
from tui.core.policy import Policy
from tui.formatting import printable
from tui.lessons.marked_sheet import new_sheet_notices
from tui.workspace.request import Request
from tui.workspace.scene import Scene

_COLOURLESS_TERMS = re.compile(r"|dumb|unknown|vt\d+.*|.*-(m|mono)")
_256_COLOUR_TERMS = re.compile("256|direct|truecolor|kitty|alacritty|ghostty|wezterm|foot|contour")


@dataclass(frozen=True)
class Commands:
    """Hold the command line's entry points, which take the words after `eigenlab` and the student's
    policy.
    """

    run: Callable[[Sequence[str], Policy], int]  # runs a command, and returns its exit status
    app_request: Callable[[Sequence[str], Policy], Request]  # parses a command that opens the app


def run_student(
    descriptors: Sequence[int], default_request: Request, default_scene: Scene | None, commands: Commands
) -> int:
    """Limit this process, run the app or the command that the server names, and return the exit status.

    `descriptors` are the message socket, the request socket, stdin, stdout and stderr. `default_request`
    opens the app if the student gave no command. `default_scene` is its precomputed charts and text, or None.
    """
    link, requests, *streams = descriptors
    set_standard_streams(streams)
    for stream in streams:
        os.close(stream)
    if os.isatty(0):
        fcntl.ioctl(0, termios.TIOCSCTTY, 0)
    _silence_tracebacks()
    _limit_resources()
    gc.enable()
    try:
        server = socket.socket(fileno=link)
        greeting = read_first_message(server)
        environment, needs_ascii = _terminal_capabilities(greeting["terminal"] or "")
        os.environ.update(environment)
        folder = Path(greeting["folder"]) if greeting["folder"] else None
        account = ServerAccount(
            greeting["name"], greeting["variant_name"], folder, requests, in_browser=not greeting["join"]
        )
        policy = replace(default_request.policy, account=account)
        words = _split_command(greeting["command"])
        if not greeting["in_app"]:
            _limit_processor_time(policy)
            return commands.run(words, policy)
        request = commands.app_request(words, policy) if words else replace(default_request, policy=policy)
        warnings = [*request.warnings, *new_sheet_notices(account)]
        request = replace(request, ascii=request.ascii or needs_ascii, warnings=warnings)
        class_link = StudentLink(server, account, greeting, default_scene, offers_resume=not words)
        return launch(request, class_link, fork=True)
    except SystemExit as end:  # argparse has printed its help
        return int(end.code or 0)
    except Exception as error:
        print(
            f"eigenlab: {printable(with_flags(describe_error(error, default_request.policy)))}",
            file=sys.stderr,
        )
        return 2 if isinstance(error, InputError) else 1
    finally:
        sys.stdout.flush()
        sys.stderr.flush()


def set_standard_streams(streams: Sequence[int]) -> None:
    """Make these three file descriptors stdin, stdout and stderr.

    The objects in `sys` are replaced too, since they cache what kind of file they were opened on.
    """
    for number, (name, stream) in enumerate(zip(("stdin", "stdout", "stderr"), streams, strict=True)):
        os.dup2(stream, number)
        file = open(number, "w" if number else "r", encoding="utf-8", errors="replace", closefd=False)  # noqa: SIM115
        setattr(sys, name, file)
        setattr(sys, f"__{name}__", file)


def _silence_tracebacks() -> None:
    """Turn off warnings and exception hooks, which could show a student the server's paths."""

    def ignore(*arguments: Any, **options: Any) -> None:
        pass

    warnings.showwarning = threading.excepthook = sys.unraisablehook = ignore


def _limit_resources() -> None:
    """Forbid core dumps and writing to files, and on Linux cap this process's memory."""
    sys.dont_write_bytecode = True
    _set_limit(resource.RLIMIT_CORE, 0)
    _set_limit(resource.RLIMIT_FSIZE, 0)  # no file can be written, even if the policy fails
    if sys.platform == "linux":  # macOS enforces no limit on memory
        pages = int(Path("/proc/self/statm").read_text().split()[0])
        _set_limit(resource.RLIMIT_AS, pages * resource.getpagesize() + MEMORY_BYTES)
        with contextlib.suppress(OSError):  # if memory runs out, kill a student before the server
            Path("/proc/self/oom_score_adj").write_text("1000")


def _set_limit(resource_id: int, limit: int, grace: int = 0) -> None:
    """Set a resource's soft limit to `limit` and its hard limit to `limit + grace`, unless it is lower
    already.
    """
    with contextlib.suppress(ValueError):  # the server was started under a lower limit
        resource.setrlimit(resource_id, (limit, limit + grace))


def _split_command(command: str) -> list[str]:
    """Split a student's command into words as a shell would. Raise InputError if its quotes do not match."""
    try:
        return command_words(command)
    except ValueError as error:
        raise InputError(f"The command cannot be read: {str(error).lower()}. Check its quotes.") from None


def _limit_processor_time(policy: Policy) -> None:
    """Limit a command by processor time, so that a slow upload or a busy class is not counted against it."""
    signal.signal(signal.SIGXCPU, signal.SIG_DFL)
    _set_limit(resource.RLIMIT_CPU, int(policy.seconds or 0), grace=2)


def _terminal_capabilities(term: str) -> tuple[dict[str, str], bool]:
    """Return the environment variables that suit a client's TERM, and whether the app must draw in ASCII.

    The client's text only selects among fixed values, and never enters the environment itself.
    """
    term = term.lower()
    if _COLOURLESS_TERMS.fullmatch(term):
        return {"TERM": "xterm", "NO_COLOR": "1"}, True
    if _256_COLOUR_TERMS.search(term):
        return {"TERM": "xterm-256color"}, False
    return {"TERM": "xterm"}, term in ("linux", "ansi")  # Console fonts lack braille.
