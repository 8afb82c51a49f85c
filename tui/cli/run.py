"""`eigenlab run`: compute, then print or save."""

import sys
from argparse import Namespace
from collections.abc import Iterable, Sequence
from functools import cache, partial

from engine.errors import InputError
from tui.cli.progress import with_progress
from tui.cli.remarks import remark
from tui.core.context import Context
from tui.core.file_writing import write_file
from tui.core.state import State
from tui.core.wording import warnings_first, with_flags
from tui.export.data import json_line_pieces, result_pieces
from tui.export.lesson import PrintedStep, hides_result, printed_step, step_document
from tui.export.save import add_discussion_images, destination, save
from tui.export.view_tables import CHART_TABLE, result_with_view_tables
from tui.lessons.attempt import Attempt
from tui.workspace.request import Request
from tui.workspace.scene import COMPANION_WIDTH, result_and_scene, result_of


def run(request: Request, options: Namespace) -> None:
    """Print or save what was asked for. `options` holds --format, --table and --save."""
    output, remarks = with_progress(partial(_outputs, request, options), request.policy)
    sys.stdout.writelines(output)
    sys.stdout.flush()
    remark(*request.warnings, *remarks)


def _outputs(request: Request, options: Namespace, context: Context) -> tuple[Iterable[str], list[str]]:
    """Return the pieces of text for standard output, and the remarks for standard error."""
    state, attempt = request.state, request.attempt
    form = options.format or ("" if options.save else "text")
    if attempt is not None and _is_for_the_room(request, attempt, form, options.save):
        return _whole_lesson(request, attempt, form, options, context)
    if attempt is not None and (options.save or form not in ("text", "json")):
        _require_one_result(attempt, request.step)
    if options.save:
        read = request.files_read()
        add_discussion_images(read, state, context)
        for name in options.save:
            destination(name, read, context.policy)
    makes_report = form == "html" or any(name.lower().endswith(".html") for name in options.save)
    if makes_report:
        from tui.export.report.submission import read_submission

        read_submission(state.report, context)  # a fault in those files is told before any long work
    output: Iterable[str]
    if form == "text":
        output = [_text(request, options.table, context)]
    elif form == "json" and attempt is not None:
        output = _lesson_json(request, attempt, options.table, context)
    else:
        output = _formatted(form, state, options.table, context)
    for name in options.save:
        save(name, state, options.table, context)
    # CSV has no place for the notes, and what was dropped must still be said.
    notes = result_of(state.lab, state.params, context).notes if form in ("csv", "") else ()
    remarks = [f"note: {with_flags(note)}" for note in warnings_first(notes)]
    if (state.report.author or state.report.files) and not makes_report:
        remarks.append("--author, --discussion and --code appear only in a report. Add: --save report.html")
    return output, remarks + [f"saved {name}" for name in options.save]


def _is_for_the_room(request: Request, attempt: Attempt, form: str, names: Sequence[str]) -> bool:
    """Return whether a whole lesson is wanted as slides or a worksheet, and as nothing that needs one result.

    A lesson whose only step has a result to show, such as a saved screen, gives that figure or report.
    """
    first, *others = attempt.lesson.steps
    has_one_result = not others and first.state is not None and not hides_result(attempt, first)
    are_pages = all(name.lower().endswith((".pdf", ".html")) for name in names) and form != "csv"
    return request.step is None and not has_one_result and are_pages and (bool(names) or form == "html")


def _whole_lesson(
    request: Request, attempt: Attempt, form: str, options: Namespace, context: Context
) -> tuple[Iterable[str], list[str]]:
    """Save every step as slides or a worksheet, and return the output and the remarks."""
    # matplotlib is slow to load.
    from tui.export.lesson_pages import step_pages
    from tui.export.report.worksheet import as_worksheet
    from tui.export.slides import as_slides

    for name in options.save:
        destination(name, request.files_read(), context.policy)
    lesson = attempt.lesson
    pages = step_pages(attempt, _printed_steps(request, attempt, context), context)
    worksheet = cache(
        partial(as_worksheet, lesson.title, attempt.student, pages, keeps_layout=lesson.format > 1)
    )
    slides = cache(partial(as_slides, lesson.title, pages, keeps_layout=lesson.format > 1))
    output: Iterable[str] = [worksheet()] if form == "html" else []
    if form == "text":
        output = [_text(request, options.table, context)]
    elif form == "json":
        output = _lesson_json(request, attempt, options.table, context)
    for name in options.save:
        write_file(name, slides() if name.lower().endswith(".pdf") else worksheet().encode(), context.policy)
    remarks = [f"saved {name}" for name in options.save]
    if request.state.report.author or request.state.report.files:
        remarks.insert(0, "--author, --discussion and --code appear only in a step's report. Add: --step N")
    return output, remarks


def _formatted(form: str, state: State, table: str | None, context: Context) -> Iterable[str]:
    """Return the result as pieces of HTML, JSON or CSV; or with no `form`, none."""
    if form == "html":
        from tui.export.report.page import as_html  # matplotlib is slow to load

        return [as_html(state, context)]
    result = result_with_view_tables(state, context)
    if table:
        result.table(table)  # a wrong name is refused in every format
    return result_pieces(form, state.lab, result, table) if form else []


def _require_one_result(attempt: Attempt, index: int | None) -> None:
    """Refuse unless the lesson, or its step at `index`, has one result that may be shown."""
    steps = attempt.lesson.steps
    if index is None and len(steps) > 1:
        raise InputError(
            f"This lesson has {len(steps)} steps. Choose one with --step N, or save all as .pdf or .html."
        )
    step = steps[index or 0]
    if step.state is None:
        raise InputError(f"Step {step.number} has no lab, and so prints only as text or JSON.")
    if hides_result(attempt, step):
        raise InputError(f"Step {step.number} is a prediction. Answer {step.id} first, with eigenlab answer.")


def _printed_steps(request: Request, attempt: Attempt, context: Context) -> list[PrintedStep]:
    """The steps that were asked for. The flags of the view go with the first of them."""
    steps = attempt.lesson.steps if request.step is None else [attempt.lesson.steps[request.step]]
    return [
        printed_step(attempt, step, request.state if step is steps[0] and step.state else step.state, context)
        for step in steps
    ]


def _lesson_json(request: Request, attempt: Attempt, table: str | None, context: Context) -> Iterable[str]:
    """Return the first step's object, which for a whole lesson also lists all the `steps`."""
    lesson = attempt.lesson
    has_several = request.step is None and len(lesson.steps) > 1
    if has_several and table == CHART_TABLE:
        raise InputError("The table chart is of one view. Choose a step with --step N.")
    documents = [
        step_document(attempt, step, None if has_several else table, context)
        for step in _printed_steps(request, attempt, context)
    ]
    lists_steps = has_several or (request.step is None and lesson.format > 1)
    return json_line_pieces(documents[0] | ({"steps": documents} if lists_steps else {}))


def _text(request: Request, table: str | None, context: Context) -> str:
    # JSON and CSV need neither plotext nor rich.
    from tui.export.lesson_text import step_rows
    from tui.export.text import as_text, printed, terminal_page

    page = terminal_page(request.theme, request.ascii)

    def text_of(state: State) -> str:
        _, scene = result_and_scene(state, context, companion=page.width >= COMPANION_WIDTH)
        return as_text(result_with_view_tables(state, context), scene, table, page)

    attempt = request.attempt
    if attempt is None:
        return text_of(request.state)
    parts = []
    for step in _printed_steps(request, attempt, context):
        words = printed(step_rows(attempt, step, page.width), page)
        parts.append(words if step.state is None or step.hides_result else f"{words}\n{text_of(step.state)}")
    return "\n".join(parts)
