"""`eigenlab run`: compute, then print or save."""

import os
import shutil
import sys
import threading
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from engine.errors import InputError
from tui.core.context import Context
from tui.core.policy import Policy
from tui.core.state import State
from tui.core.wording import with_flags
from tui.export.data import as_csv, as_json
from tui.export.save import destination, save
from tui.formatting import printable
from tui.workspace.scene import result_of, staged

if TYPE_CHECKING:
    from tui.cli import Request
    from tui.export.text import Page

PATIENCE = 0.3  # seconds of work before progress is shown


class Meter(Context):
    """Shows progress on standard error, if that is a terminal."""

    def __init__(self, policy: Policy) -> None:
        super().__init__(policy)
        self._next = time.monotonic() + PATIENCE if sys.stderr.isatty() else float("inf")
        self._latest = 0.0, "computing"
        self._shown = False

    def progress(self, fraction: float, stage: str = "") -> None:
        self._latest = fraction, stage
        self.show()

    def show(self) -> None:
        if time.monotonic() >= self._next:
            self._next, self._shown = time.monotonic() + 0.1, True
            fraction, stage = self._latest
            line = f"[{'#' * round(20 * fraction):.<20}] {fraction:4.0%} {printable(stage)}"
            sys.stderr.write(f"\r{line[: shutil.get_terminal_size().columns - 1]}\x1b[K")
            sys.stderr.flush()

    def clear(self) -> None:
        if self._shown:
            self._shown = False
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)


def run(request: "Request") -> None:
    meter = Meter(request.policy)
    try:
        output, remarks = _interruptibly(lambda: _outputs(request, meter), meter)
    finally:
        meter.clear()
    sys.stdout.write(output)
    sys.stdout.flush()
    for remark in (*request.warnings, *remarks):
        print(f"eigenlab: {printable(remark)}", file=sys.stderr)


def _interruptibly(work: Callable[[], tuple[str, list[str]]], meter: Meter) -> tuple[str, list[str]]:
    """Python handles Ctrl+C only between calls, and one solve can take a minute, so work on a thread."""
    outcome: list[tuple[str, list[str]] | BaseException] = []

    def attempt() -> None:
        try:
            outcome.append(work())
        except BaseException as error:
            outcome.append(error)

    thread = threading.Thread(target=attempt, daemon=True)
    thread.start()
    try:
        while thread.is_alive():
            meter.show()
            thread.join(0.1)
    except KeyboardInterrupt:
        meter.clear()
        os._exit(130)  # an orderly exit would wait for the solver's threads
    if isinstance(outcome[0], BaseException):
        raise outcome[0]
    return outcome[0]


def _outputs(request: "Request", context: Context) -> tuple[str, list[str]]:
    """What goes to standard output, and the remarks for standard error."""
    options, state, lesson = request.options, request.state, request.lesson
    form = options.format or ("" if options.save else "text")
    if lesson and len(lesson.steps) > 1 and request.step is None:
        if options.save or form not in ("text", "json"):
            raise InputError(f"This lesson has {len(lesson.steps)} steps. Choose one with --step N.")
        if form == "json":
            steps = [(s.state.lab, result_of(s.state.lab, s.state.params, context)) for s in lesson.steps]
            return as_json(*steps[0], steps), []
    for name in options.save:
        destination(name, state, context.policy)
    output = _text(request, context) if form == "text" else _formatted(form, state, options.table, context)
    for name in options.save:
        save(name, state, options.table, context)
    # CSV has no place for the notes, and what was dropped must still be said.
    notes = result_of(state.lab, state.params, context).notes if form in ("csv", "") else ()
    return output, [
        *(f"note: {with_flags(note)}" for note in notes),
        *(f"saved {name}" for name in options.save),
    ]


def _formatted(form: str, state: State, table: str | None, context: Context) -> str:
    if form == "html":
        from tui.export.report import as_html

        return as_html(state, context)
    result = result_of(state.lab, state.params, context)
    if table:
        result.table(table)
    return as_json(state.lab, result) if form == "json" else as_csv(result, table) if form else ""


def _text(request: "Request", context: Context) -> str:
    from tui.charts.canvas import wrap
    from tui.export.text import as_text, printed

    page, lesson, table = _page(request), request.lesson, request.options.table
    if lesson is None:
        return as_text(*staged(request.state, context), table, page)
    parts = []
    for index, step in enumerate(lesson.steps):
        if request.step in (None, index):
            rows = wrap(f"{lesson.title}: step {index + 1} of {len(lesson.steps)}", page.width, "accent bold")
            rows += [*wrap(step.question, page.width, "bold"), *wrap(step.text, page.width), []]
            parts.append(printed(rows, page) + as_text(*staged(step.state, context), table, page))
    return "\n".join(parts)


def _page(request: "Request") -> "Page":
    from tui.charts.canvas import TerminalStyle
    from tui.charts.palette import COLOURLESS, PALETTES, palette_for
    from tui.export.text import Page

    terminal = sys.stdout.isatty()
    palette = palette_for(PALETTES[request.options.theme]) if terminal else COLOURLESS
    width = min(max(shutil.get_terminal_size((100, 24)).columns, 40), 140)
    return Page(width, TerminalStyle(request.options.ascii, shapes=not palette.exact), palette)
