"""`eigenlab check`: test a student's code, and print the verdicts as text, JSON or for Gradescope."""

import json
import textwrap
from collections.abc import Sequence

from engine.errors import InputError
from tui.cli.flags import Parser
from tui.core.policy import Policy
from tui.lessons.checks import TASKS, Verdict, check_file, failed_checks

FAILED = 3  # the exit status; 1 and 2 mean that the check itself could not be made
DEFAULT_SECONDS = 10.0
MAX_SECONDS = 3600


def check(argv: Sequence[str]) -> int:
    """Print a task's template, or check a file against the task. Return 0, or FAILED if a check fails."""
    parser = Parser("eigenlab check", "Check your own code against eigenlab's, and learn what is wrong.")
    parser.add_argument("task", choices=TASKS, type=str.lower)
    parser.add_argument("file", nargs="?", metavar="FILE", help="Your script or notebook. It is run.")
    parser.add_argument("--template", action="store_true", help="Print a file to start from.")
    parser.add_argument("--format", choices=_FORMATS, type=str.lower, default="text", help="Default: text.")
    parser.add_argument(
        "--timeout",
        type=float,
        default=DEFAULT_SECONDS,
        metavar="SECONDS",
        help=f"The time for loading the file, and again for each function. Default: {DEFAULT_SECONDS:g}.",
    )
    options = parser.parse_intermixed_args(argv)
    task = TASKS[options.task]
    start = f"eigenlab check {task.name} --template > FILE.py"
    if options.template:
        if options.file is not None:
            raise InputError(f"--template prints, and takes no file. To save it: {start}")
        print(task.template, end="")
        return 0
    if options.file is None:
        raise InputError(f"Name the file to check. To start one: {start}")
    if not 0 < options.timeout <= MAX_SECONDS:
        raise InputError(f"--timeout must be above 0 and at most {MAX_SECONDS}, not {options.timeout:g}.")
    try:
        verdicts = check_file(task, options.file, Policy(), options.timeout)
    except InputError as error:
        if options.format != "gradescope":
            raise
        # Without a results file, Gradescope would report a broken autograder and not a bad submission.
        verdicts = failed_checks(task, str(error), "unreadable")
    print(_FORMATS[options.format](task.name, verdicts))
    return 0 if all(verdict.passed for verdict in verdicts) else FAILED


def _summary_line(task_name: str, verdicts: Sequence[Verdict]) -> str:
    return f"{task_name}: {sum(verdict.passed for verdict in verdicts)} of {len(verdicts)} checks passed."


def _as_text(task_name: str, verdicts: Sequence[Verdict]) -> str:
    """Return a line for each check, and then each different fault once, with its smallest example."""
    lines = []
    faults: dict[str, Verdict] = {}
    for verdict in verdicts:
        if verdict.passed:
            lines.append(f"ok      {verdict.name}. {verdict.explanation}")
        else:
            lines.append(f"FAILED  {verdict.name}" + (f" ({verdict.cause})" if verdict.cause else ""))
            function, _, _ = verdict.name.partition(":")
            faults.setdefault(function + verdict.explanation, verdict)
    for verdict in faults.values():
        lines += ["", verdict.name, textwrap.indent(textwrap.fill(verdict.explanation, width=76), "  ")]
        if verdict.example:
            lines.append(textwrap.indent(verdict.example, "  "))
    return "\n".join([*lines, "", _summary_line(task_name, verdicts)])


def _as_json(task_name: str, verdicts: Sequence[Verdict]) -> str:
    checks = [
        {"name": verdict.name, "passed": verdict.passed, "cause": verdict.cause, "message": verdict.message}
        for verdict in verdicts
    ]
    passed = all(verdict.passed for verdict in verdicts)
    return json.dumps({"task": task_name, "passed": passed, "checks": checks}, indent=2)


def _as_gradescope(task_name: str, verdicts: Sequence[Verdict]) -> str:
    """Return the verdicts as Gradescope's results.json, with a point for each check."""
    tests = [
        {
            "name": verdict.name,
            "score": 1 if verdict.passed else 0,
            "max_score": 1,
            "status": "passed" if verdict.passed else "failed",
            "output": verdict.message,
            "output_format": "text",  # it quotes the student's code, which must not be read as HTML
            "tags": [verdict.cause] if verdict.cause else [],
        }
        for verdict in verdicts
    ]
    score = sum(verdict.passed for verdict in verdicts)
    return json.dumps(
        {"score": score, "output": _summary_line(task_name, verdicts), "tests": tests}, indent=2
    )


_FORMATS = {"text": _as_text, "json": _as_json, "gradescope": _as_gradescope}
