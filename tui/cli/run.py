"""`eigenlab run`: compute, then print or save."""

import os
import shutil
import sys
import threading
from argparse import Namespace
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

from engine.errors import InputError
from tui.cli.progress import ProgressLine
from tui.core.context import Context
from tui.core.state import State
from tui.core.wording import warnings_first, with_flags
from tui.export.data import as_csv, as_json
from tui.export.save import destination, save
from tui.export.view_tables import CHART_TABLE, result_with_view_tables
from tui.formatting import printable
from tui.workspace.request import Request
from tui.workspace.scene import result_and_scene, result_of

T = TypeVar("T")


def run(request: Request, options: Namespace) -> None:
    """Print or save what was asked for. `options` holds --format, --table and --save."""
    progress = ProgressLine(request.policy)
    try:
        output, remarks = _interruptibly(lambda: _outputs(request, options, progress), progress)
    finally:
        progress.clear()
    sys.stdout.write(output)
    sys.stdout.flush()
    for remark in (*request.warnings, *remarks):
        print(f"eigenlab: {printable(remark)}", file=sys.stderr)


def _interruptibly(work: Callable[[], T], progress: ProgressLine) -> T:
    """Do the work on a thread: Python handles Ctrl+C only between calls, and one solve can take a minute."""
    outcome: Future[T] = Future()

    def attempt() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=attempt, daemon=True).start()
    try:
        while not outcome.done():
            progress.show()
            wait([outcome], timeout=0.1)
    except KeyboardInterrupt:
        progress.clear()
        os._exit(130)  # an orderly exit would wait for the solver's threads
    return outcome.result()


def _outputs(request: Request, options: Namespace, context: Context) -> tuple[str, list[str]]:
    """What goes to standard output, and the remarks for standard error."""
    state, lesson = request.state, request.lesson
    form = options.format or ("" if options.save else "text")
    if lesson and len(lesson.steps) > 1 and request.step is None:
        if options.save or form not in ("text", "json"):
            raise InputError(f"This lesson has {len(lesson.steps)} steps. Choose one with --step N.")
        if form == "json" and options.table == CHART_TABLE:
            raise InputError("The table chart is of one view. Choose a step with --step N.")
        if form == "json":
            steps = [(s.state.lab, result_of(s.state.lab, s.state.params, context)) for s in lesson.steps]
            return as_json(*steps[0], steps=steps), []
    for name in options.save:
        destination(name, request.files_read(), context.policy)
    if form == "text":
        output = _text(request, options.table, context)
    else:
        output = _formatted(form, state, options.table, context)
    for name in options.save:
        save(name, state, options.table, context)
    # CSV has no place for the notes, and what was dropped must still be said.
    notes = result_of(state.lab, state.params, context).notes if form in ("csv", "") else ()
    remarks = [f"note: {with_flags(note)}" for note in warnings_first(notes)]
    return output, remarks + [f"saved {name}" for name in options.save]


def _formatted(form: str, state: State, table: str | None, context: Context) -> str:
    """The result as HTML, JSON or CSV; or with no `form`, nothing."""
    if form == "html":
        from tui.export.report import as_html  # matplotlib is slow to load

        return as_html(state, context)
    result = result_with_view_tables(state, context)
    if table:
        result.table(table)  # a wrong name is refused in every format
    if form == "json":
        return as_json(state.lab, result, table=table)
    return as_csv(result, table) if form == "csv" else ""


def _text(request: Request, table: str | None, context: Context) -> str:
    # JSON and CSV need neither plotext nor rich.
    from tui.charts.palette import COLOURLESS, palette_for
    from tui.charts.terminal import TerminalStyle
    from tui.charts.text import wrapped
    from tui.export.text import Page, as_text, printed

    palette = palette_for(request.theme) if sys.stdout.isatty() else COLOURLESS
    width = min(max(shutil.get_terminal_size((100, 24)).columns, 40), 140)
    page = Page(width, TerminalStyle(ascii=request.ascii, shapes=not palette.exact), palette)

    def text_of(state: State) -> str:
        _, scene = result_and_scene(state, context)
        return as_text(result_with_view_tables(state, context), scene, table, page)

    lesson = request.lesson
    if lesson is None:
        return text_of(request.state)
    parts = []
    for index, step in enumerate(lesson.steps):
        if request.step in (None, index):
            rows = wrapped(f"{lesson.title}: step {index + 1} of {len(lesson.steps)}", width, "accent bold")
            rows += [*wrapped(step.question, width, "bold"), *wrapped(step.text, width), []]
            parts.append(printed(rows, page) + text_of(step.state))
    return "\n".join(parts)
