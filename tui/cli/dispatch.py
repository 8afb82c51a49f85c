"""Dispatch the `eigenlab` command to its subcommands, and turn errors into messages and exit statuses.

Each subcommand is imported only when it runs, so that --help loads neither numpy nor pydantic.
"""

import io
import os
import sys
from collections.abc import Sequence

from engine.errors import InputError
from tui import __version__, labs
from tui.core.policy import Policy

_LAB_LINES = "\n".join(f"  {name:10}{about}" for name, about in labs.LABS.items())
HELP = f"""\
eigenlab: regression, the bias-variance trade-off and graph spectra, in the terminal.

usage:
  eigenlab [LAB [ARG] [flags]]      open the app
  eigenlab run LAB [ARG] [flags]    print the result as text, JSON, CSV or HTML, or save it
  eigenlab [run] LESSON             open or print a lesson: a shipped one, or FILE.toml
  eigenlab lessons [NAME]           list the shipped lessons, or copy one out
  eigenlab answer LESSON ID=VALUE   answer a lesson's questions without the app
  eigenlab assign KEY.toml          write a handout: the lesson without its answers
  eigenlab grade KEY.toml ANSWERS   work out the marks of the students' answers files
  eigenlab mark KEY.toml ANSWERS    mark their written answers on a screen
  eigenlab check TASK FILE          check your own script or notebook against the engine
  eigenlab data list | get NAME...  see or fetch the named data sets
  eigenlab serve                    serve a class over SSH, or to browsers
  eigenlab present [LAB ...]        open the app for that class to follow
  eigenlab class WHAT               that class's passwords, attendance, marks or files
  eigenlab --help | --version

labs:
{_LAB_LINES}

A lab's flags: eigenlab run LAB --help
"""


def main(argv: Sequence[str] | None = None, policy: Policy | None = None) -> int:
    """Run the `eigenlab` command with `argv`, or else `sys.argv`, and return its exit status."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    # Figures go to files, and matplotlib fails to load if the backend that Jupyter names is not installed.
    os.environ.pop("MPLBACKEND", None)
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
        from tui.cli.stderr import print_notes
        from tui.core.messages import describe_error, with_flags

        print_notes(with_flags(describe_error(error, policy)))
        return 2 if isinstance(error, InputError | MemoryError) else 1


def _dispatch(argv: list[str], policy: Policy) -> int:
    match argv:
        case ["-h" | "--help" | "help", *_] | ["run", "-h" | "--help"]:
            print(HELP, end="")
        case ["--version"]:
            print(f"eigenlab {__version__}")
        case ["run"]:
            raise InputError(f"run needs a lab or a lesson. The labs are: {', '.join(labs.LABS)}.")
        case ["run", *rest]:
            from tui.cli.arguments import parse_request
            from tui.cli.run import run

            run(*parse_request(rest, policy, headless=True))
        case ["lessons", *rest]:
            from tui.cli.lessons import list_or_copy

            list_or_copy(rest, policy)
        case ["answer", *rest]:
            from tui.cli.answer import answer

            answer(rest, policy)
        case [name, *_] if policy.guest:
            offer = "The class server offers `run LAB …`, `answer` and `lessons`, or the app with no command."
            raise InputError(offer + (" For files, use sftp, or scp without -O." if name == "scp" else ""))
        case ["check", *rest]:
            from tui.cli.check import check

            return check(rest)
        case ["assign", *rest]:
            from tui.cli.assign import assign

            assign(rest, policy)
        case ["grade", *rest]:
            from tui.cli.grade import grade

            grade(rest, policy)
        case ["mark", *rest]:
            from tui.cli.grade import mark

            return mark(rest, policy)
        case ["class", *rest]:
            from tui.cli.class_records import class_records

            return class_records(rest, policy)
        case ["data", *rest]:
            from tui.cli.data import data

            data(rest)
        case ["serve" | "present" as name, *rest]:
            if not hasattr(os, "fork"):
                raise InputError(f"eigenlab {name} needs Linux or macOS. Students can join from any system.")
            from tui.cli.classroom import present, serve

            return serve(rest) if name == "serve" else present(rest)
        case _:
            from tui.app.launch import launch
            from tui.cli.arguments import app_request

            return launch(app_request(argv, policy))
    return 0
