"""`eigenlab run`: compute a lab or a lesson, and print or save the result."""

import sys
from argparse import Namespace
from collections.abc import Iterable, Sequence
from functools import cache, partial

from engine.errors import InputError
from tui.cli.stderr import print_notes, with_progress
from tui.core.context import Context
from tui.core.file_writing import write_file
from tui.core.messages import warnings_first, with_flags
from tui.core.state import State
from tui.export.json_csv import json_line_pieces, result_pieces
from tui.export.lesson_steps import PrintedStep, hides_result, prepare_step, step_document, step_pages
from tui.export.save import add_discussion_images, check_destination, save
from tui.export.view_tables import CHART_TABLE, result_with_view_tables
from tui.lessons.attempt import Attempt
from tui.workspace.request import Request
from tui.workspace.scene import COMPANION_WIDTH, result_and_scene, run_lab


def run(request: Request, options: Namespace) -> None:
    """Compute the request, and print or save it as --format, --table and --save in `options` say."""
    output, messages = with_progress(partial(_outputs, request, options), request.policy)
    sys.stdout.writelines(output)
    sys.stdout.flush()
    print_notes(*request.warnings, *messages)


def _outputs(request: Request, options: Namespace, context: Context) -> tuple[Iterable[str], list[str]]:
    """Compute the request and save any files.

    Return the pieces of standard output, and the lines for standard error, such as "saved NAME".
    """
    state, attempt = request.state, request.attempt
    output_format = options.format or ("" if options.save else "text")
    if attempt is not None and _wants_whole_lesson(request, attempt, output_format, options.save):
        return _export_whole_lesson(request, attempt, output_format, options, context)
    if attempt is not None and (options.save or output_format not in ("text", "json")):
        _require_one_result(attempt, request.step)
    if options.save:
        read = request.files_read()
        add_discussion_images(read, state, context)
        for name in options.save:
            check_destination(name, read, context.policy)
    makes_report = output_format == "html" or any(name.lower().endswith(".html") for name in options.save)
    if makes_report:
        from tui.export.report.student_work import read_student_sections

        read_student_sections(state.report, context)  # report their errors before the long work
    output: Iterable[str]
    if output_format == "text":
        output = [_text_output(request, options.table, context)]
    elif output_format == "json" and attempt is not None:
        output = _lesson_json(request, attempt, options.table, context)
    else:
        output = _format_result(output_format, state, options.table, context)
    for name in options.save:
        save(name, state, options.table, context)
    # CSV cannot hold the notes, and the user must still learn what was dropped.
    notes = run_lab(state.lab, state.params, context).notes if output_format in ("csv", "") else ()
    messages = [f"note: {with_flags(note)}" for note in warnings_first(notes)]
    if (state.report.author or state.report.files) and not makes_report:
        messages.append("--author, --discussion and --code appear only in a report. Add: --save report.html")
    return output, messages + [f"saved {name}" for name in options.save]


def _wants_whole_lesson(request: Request, attempt: Attempt, output_format: str, names: Sequence[str]) -> bool:
    """Return whether the flags ask for a whole lesson as slides or a worksheet.

    `names` are the files to save. A lesson with a single step that has a result, such as a saved screen,
    gives that step's figure or report.
    """
    first, *others = attempt.lesson.steps
    has_one_result = not others and first.state is not None and not hides_result(attempt, first)
    are_pages = all(name.lower().endswith((".pdf", ".html")) for name in names) and output_format != "csv"
    return (
        request.step is None and not has_one_result and are_pages and (bool(names) or output_format == "html")
    )


def _export_whole_lesson(
    request: Request, attempt: Attempt, output_format: str, options: Namespace, context: Context
) -> tuple[Iterable[str], list[str]]:
    """Save a lesson as slides or a worksheet.

    Return the pieces of standard output, and the notes to print.
    """
    # matplotlib is slow to load.
    from tui.export.report.worksheet import worksheet_html
    from tui.export.slides import slides_pdf

    for name in options.save:
        check_destination(name, request.files_read(), context.policy)
    lesson = attempt.lesson
    pages = step_pages(attempt, _prepare_steps(request, attempt, context), context)
    worksheet = cache(
        partial(worksheet_html, lesson.title, attempt.student, pages, keeps_layout=lesson.format > 1)
    )
    slides = cache(partial(slides_pdf, lesson.title, pages, keeps_layout=lesson.format > 1))
    output: Iterable[str] = [worksheet()] if output_format == "html" else []
    if output_format == "text":
        output = [_text_output(request, options.table, context)]
    elif output_format == "json":
        output = _lesson_json(request, attempt, options.table, context)
    for name in options.save:
        write_file(name, slides() if name.lower().endswith(".pdf") else worksheet().encode(), context.policy)
    messages = [f"saved {name}" for name in options.save]
    if request.state.report.author or request.state.report.files:
        messages.insert(0, "--author, --discussion and --code appear only in a step's report. Add: --step N")
    return output, messages


def _format_result(output_format: str, state: State, table: str | None, context: Context) -> Iterable[str]:
    """Return the result as pieces of HTML, JSON or CSV, or no pieces if `output_format` is empty.

    `table` is the value of --table.
    """
    if output_format == "html":
        from tui.export.report.page import report_html  # matplotlib is slow to load

        return [report_html(state, context)]
    result = result_with_view_tables(state, context)
    if table:
        result.table(table)  # a wrong name is refused in every format
    return result_pieces(output_format, state.lab, result, table) if output_format else []


def _require_one_result(attempt: Attempt, index: int | None) -> None:
    """Raise an InputError unless the step at `index` has a lab, and is not an unanswered prediction.

    `index` counts from 0. None means the whole lesson, which must then have a single step.
    """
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


def _prepare_steps(request: Request, attempt: Attempt, context: Context) -> list[PrintedStep]:
    """Fill in the requested step, or all steps. Flags such as --view apply only to the first."""
    steps = attempt.lesson.steps if request.step is None else [attempt.lesson.steps[request.step]]
    return [
        prepare_step(attempt, step, request.state if step is steps[0] and step.state else step.state, context)
        for step in steps
    ]


def _lesson_json(request: Request, attempt: Attempt, table: str | None, context: Context) -> Iterable[str]:
    """Return the pieces of the first step's JSON document.

    For a whole lesson it also lists all the `steps`. `table` is the value of --table.
    """
    lesson = attempt.lesson
    has_several = request.step is None and len(lesson.steps) > 1
    if has_several and table == CHART_TABLE:
        raise InputError("The table chart is of one view. Choose a step with --step N.")
    documents = [
        step_document(attempt, step, None if has_several else table, context)
        for step in _prepare_steps(request, attempt, context)
    ]
    lists_steps = has_several or (request.step is None and lesson.format > 1)
    return json_line_pieces(documents[0] | ({"steps": documents} if lists_steps else {}))


def _text_output(request: Request, table: str | None, context: Context) -> str:
    # JSON and CSV need neither plotext nor rich.
    from tui.export.lesson_text import step_rows
    from tui.export.text import result_text, rows_to_text, terminal_page

    page = terminal_page(request.theme, request.ascii)

    def text_of(state: State) -> str:
        _, scene = result_and_scene(state, context, companion=page.width >= COMPANION_WIDTH)
        return result_text(result_with_view_tables(state, context), scene, table, page)

    attempt = request.attempt
    if attempt is None:
        return text_of(request.state)
    parts = []
    for step in _prepare_steps(request, attempt, context):
        heading = rows_to_text(step_rows(attempt, step, page.width), page)
        parts.append(
            heading if step.state is None or step.hides_result else f"{heading}\n{text_of(step.state)}"
        )
    return "\n".join(parts)
