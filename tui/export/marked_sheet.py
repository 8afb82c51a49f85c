"""Format marked sheets as text for a terminal, or write them to a folder as HTML pages."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from engine.errors import InputError
from engine.phrases import counted
from tui.charts.text import TextRow, wrapped
from tui.core.file_writing import write_atomically
from tui.core.private_files import SHEET_TAG, ascii_start
from tui.export.report.markup import document, tag
from tui.lessons import answer_parsing
from tui.lessons.marked_sheet import Sheet, SheetItem

_MAX_NAME_BYTES = 200
_TEXT_STYLES = {
    "heading": "accent bold",
    "question": "",
    "answer": "bold",
    "aside": "axis",
    "comment": "accent",
}
_STYLE = """
p { margin: .3rem 0; white-space: pre-wrap }
.answer, .comment { padding-left: .8rem; border-left: 3px solid #ccc }
.comment { border-color: #0b5394 }
"""


def score_text(sheet: Sheet) -> str:
    """Return a sheet's total as text, with the number of answers that are not marked yet."""
    waiting = sum(item.points is None and item.possible > 0 for item in sheet.items)
    rest = f", with {counted(waiting, 'answer')} not marked yet" if waiting else ""
    return f"{sheet.total:g} of {sheet.possible:g} points{rest}"


def _paragraphs(item: SheetItem) -> Iterator[tuple[str, str]]:
    """Yield (kind, text) for each paragraph about a question. The kind, such as "heading", sets its style."""
    if not item.possible:
        yield "heading", f"{item.id}: no points"
    elif item.points is None:
        yield "heading", f"{item.id}: not marked yet, out of {item.possible:g}"
    else:
        yield "heading", f"{item.id}: {item.points:g} of {item.possible:g}"
    yield "question", " ".join(item.question.split())
    yield from (("question", choice) for choice in answer_parsing.label_choices(item.choices))
    yield "answer", "You gave no answer." if item.answer is None else f"Your answer: {item.answer}"
    if item.expected:
        yield "question", f"Right answer: {item.expected}"
    if item.remark:
        yield "aside", item.remark
    if item.comment:
        yield "comment", f"Comment: {item.comment}"


def sheet_rows(sheet: Sheet, width: int) -> list[TextRow]:
    """Return the sheet as rows of at most `width` cells."""
    rows = wrapped(f"{sheet.student}: {score_text(sheet)}", width, "bold")
    for item in sheet.items:
        rows.append([])
        for kind, text in _paragraphs(item):
            rows += [row for line in text.splitlines() for row in wrapped(line, width, _TEXT_STYLES[kind])]
    return rows


def sheet_html(sheet: Sheet) -> str:
    """Return a sheet as a self-contained HTML page."""
    body = [tag("h1", sheet.lesson), tag("p", f"{sheet.student}: {score_text(sheet)}", "author")]
    for item in sheet.items:
        for kind, text in _paragraphs(item):
            body += [tag("h2" if kind == "heading" else "p", line, kind) for line in text.splitlines()]
    return document(f"{sheet.lesson}: {sheet.student}", body, _STYLE, head=SHEET_TAG)


def file_name_for(student: str) -> str:
    """Return a student's name made safe for use as a file or folder name on any system."""
    name = re.sub(r'^\.|[/\\:*?"<>|\x00-\x1f]', "_", student)
    return name.encode(errors="replace")[:_MAX_NAME_BYTES].decode(errors="ignore")


def write_sheets(sheets: Sequence[Sheet], folder: str) -> None:
    """Write NAME.html in `folder` for each student, replacing earlier sheets.

    If some other file has one of these names, raise an InputError before writing any.
    """
    root = Path(os.path.expanduser(folder))
    paths: dict[str, Path] = {}  # by the name as a file system that ignores case sees it
    for sheet in sheets:
        stem = file_name_for(sheet.student)
        while stem.casefold() in paths:
            stem += "_"
        paths[stem.casefold()] = root / f"{stem}.html"
    try:
        for path in paths.values():
            if os.path.lexists(path) and SHEET_TAG not in ascii_start(path, 1000):
                raise InputError(f"{path} is no marked sheet, so it is not replaced. Choose another folder.")
        root.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"Cannot write the sheets in {folder}: {error.strerror}. Choose another folder."
        ) from None
    for sheet, path in zip(sheets, paths.values(), strict=True):
        write_atomically(path, str(path), sheet_html(sheet).encode(errors="replace"))
