"""The `eigenlab` command: from its words to the app, the printer or the server."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from engine.errors import InputError
from tui import __version__, labs, lessons
from tui.core.failures import explained
from tui.core.params import fields
from tui.core.policy import Policy
from tui.core.state import State
from tui.core.wording import with_flags
from tui.flags import Parser, add_showing, as_asked, parse_lab
from tui.formatting import printable

if TYPE_CHECKING:
    from tui.lessons.format import Lesson

_LAB_LINES = "\n".join(f"  {name:10}{about}" for name, about in labs.LABS.items())
HELP = f"""\
eigenlab: regression, the bias-variance trade-off and graph spectra, in the terminal.

usage:
  eigenlab [LAB [ARG] [flags]]      open the app
  eigenlab run LAB [ARG] [flags]    print the result as text, JSON, CSV or HTML, or save it
  eigenlab [run] LESSON             open or print a lesson: a shipped one, or FILE.toml
  eigenlab lessons                  list the shipped lessons
  eigenlab data list | get NAME...  see or fetch the named data sets
  eigenlab serve                    serve a class over SSH
  eigenlab present [LAB ...]        open the app for that class to follow
  eigenlab --help | --version

labs:
{_LAB_LINES}

A lab's flags: eigenlab run LAB --help
"""


@dataclass(frozen=True)
class Request:
    """What the words after `eigenlab` or `eigenlab run` ask for."""

    state: State
    options: argparse.Namespace
    policy: Policy
    lesson: "Lesson | None" = None
    step: int | None = None  # from 0; None is the whole lesson
    warnings: Sequence[str] = ()


def main(argv: Sequence[str] | None = None, policy: Policy | None = None) -> int:
    """Run a command, and return its exit status."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    policy = policy or Policy()
    try:
        try:
            return _dispatch(list(sys.argv[1:] if argv is None else argv), policy)
        finally:
            sys.stdout.flush()
    except SystemExit as end:  # argparse has printed its help
        return int(end.code or 0)
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the exit flushes, and fails again
        return 0
    except Exception as error:
        if os.environ.get("EIGENLAB_DEBUG") and not policy.guest:
            raise
        print(f"eigenlab: {printable(with_flags(explained(error, policy)))}", file=sys.stderr)
        return 2 if isinstance(error, InputError | MemoryError) else 1


def _dispatch(words: list[str], policy: Policy) -> int:
    match words:
        case ["-h" | "--help" | "help", *_] | ["run", "-h" | "--help"]:
            print(HELP, end="")
        case ["--version"]:
            print(f"eigenlab {__version__}")
        case ["run"]:
            raise InputError(f"run needs a lab or a lesson. The labs are: {', '.join(labs.LABS)}.")
        case ["run", *rest]:
            from tui.headless import run

            run(request_of(rest, policy, headless=True))
        case ["lessons", *rest]:
            from tui.listings import list_lessons

            list_lessons(rest, policy)
        case _ if policy.guest:
            raise InputError("The class server offers `run LAB …` and `lessons`, or the app with no command.")
        case ["data", *rest]:
            from tui.listings import data

            data(rest)
        case ["serve" | "present" as name, *rest]:
            if not hasattr(os, "fork"):
                raise InputError(f"eigenlab {name} needs Linux or macOS. Students can join from any system.")
            from tui.classroom import commands

            return commands.serve(rest) if name == "serve" else commands.present(rest)
        case _:
            from tui.app.launch import launch

            return launch(request_of(words, policy, headless=False))
    return 0


def request_of(words: Sequence[str], policy: Policy, headless: bool) -> Request:
    if not headless and (not words or words[0].startswith("-")):
        words = [next(iter(labs.LABS)), *words]
    first, *rest = words
    if first.lower() in labs.LABS:
        state, options, warnings = parse_lab(first.lower(), rest, headless)
        return Request(state, options, _with_input(state, policy), warnings=warnings)
    if not lessons.is_lesson(first):
        raise InputError(
            f"{first!r} is not a lab, a lesson or a command. The labs are: {', '.join(labs.LABS)}. "
            "A data file goes after the lab, as in: eigenlab fit FILE"
        )
    parser = Parser(f"eigenlab {'run ' * headless}LESSON", "A shipped lesson, or a lesson file.")
    parser.add_argument("--step", type=int, metavar="N", help="Which step, from 1.")
    add_showing(parser, headless)
    options = parser.parse_args(rest)
    lesson = lessons.open_lesson(first, policy)
    if options.step is not None and not 1 <= options.step <= len(lesson.steps):
        raise InputError(f"--step must be from 1 to {len(lesson.steps)} for this lesson, not {options.step}.")
    step = None if options.step is None else options.step - 1
    steps = list(lesson.steps)
    steps[step or 0] = replace(steps[step or 0], state=as_asked(steps[step or 0].state, options))
    return Request(steps[step or 0].state, options, policy, replace(lesson, steps=tuple(steps)), step)


def _with_input(state: State, policy: Policy) -> Policy:
    """The policy, holding standard input if a parameter names the file "-"."""
    known = fields(type(state.params))
    if not any(value == "-" and known[name].info.refers_to == "file" for name, value in state.params):
        return policy
    if sys.stdin is None or sys.stdin.isatty():
        raise InputError("- means standard input, but nothing is piped in. Add: < FILE")
    # One byte past the limit is enough for the reader to refuse.
    return replace(policy, stdin=sys.stdin.buffer.read(policy.limits.file_bytes + 1))
