"""Read and write the marks file: a teacher's points and comments, as CSV that a spreadsheet can edit too."""

import csv
import io
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from engine.errors import InputError
from engine.files import decode, read_file
from engine.limits import Limits
from engine.phrases import listed, quoted
from tui.core.file_writing import check_writable, write_atomically
from tui.export.json_csv import spreadsheet_cell
from tui.lessons.answer_parsing import fold_text
from tui.lessons.class_grades import TeacherMark, parse_teacher_mark

COLUMNS = ("student", "id", "points", "comment")
CHECKSUM = "answer_checksum"  # an optional column, by which a revised answer is noticed
LESSON = "lesson"  # an optional column for the title, so that one file can serve several lessons
_LIMITS = Limits(file_bytes=50_000_000)
_HEADER_LINES = 10  # how many lines are searched for the header


@dataclass
class _MarksTable:
    """Hold the file's raw cells, so that saving keeps a teacher's own rows and columns."""

    rows: list[list[str]]
    separator: str = ","
    header_index: int = 0

    @property
    def headings(self) -> list[str]:
        return [cell.strip().lower() for cell in self.rows[self.header_index]]

    def put(self, index: int, cells: dict[str, str]) -> None:
        """Set cells of the row at `index` by their headings, adding any column that is missing."""
        for heading, text in cells.items():
            if heading not in self.headings:
                header = self.rows[self.header_index]
                header += [""] * (max(map(len, self.rows)) - len(header)) + [heading]
            column = self.headings.index(heading)
            self.rows[index] += [""] * (column + 1 - len(self.rows[index]))
            self.rows[index][column] = text


def read_marks(name: str, title: str) -> list[TeacherMark]:
    """Read the marks for the lesson with this title, or raise an InputError that names the row at fault."""
    return list(_parse_marks(_read_table(name), name, title))


def read_marks_for_editing(name: str, title: str) -> list[TeacherMark]:
    """Return `read_marks`, or [] for a new file. Raise an InputError if the file cannot be written."""
    check_writable(Path(os.path.expanduser(name)), name)
    return list(_parse_marks(_read_or_new_table(name), name, title))


def save_mark(name: str, title: str, mark: TeacherMark, spelling: str) -> None:
    """Write one mark to the file, replacing any row for the same student and question.

    `spelling` is another name under which the file may list the student. The file is read again first, since
    a second marker or a spreadsheet may have changed it.
    """
    table = _read_or_new_table(name)
    same = [
        old.row - 1
        for old in _parse_marks(table, name, title)
        if old.student in (mark.student, spelling) and old.id.casefold() == mark.id.casefold()
    ]
    if not same:
        same.append(len(table.rows))
        table.rows.append([])
    cells = {
        "student": spreadsheet_cell(mark.student),
        "id": spreadsheet_cell(mark.id),
        "points": mark.points_text.replace(".", "," if table.separator == ";" else "."),
        "comment": spreadsheet_cell(mark.comment),
        CHECKSUM: mark.checksum,
        LESSON: spreadsheet_cell(title),
    }
    for index in same:
        table.put(index, cells)
    out = io.StringIO()
    csv.writer(out, delimiter=table.separator, lineterminator="\n").writerows(table.rows)
    # Excel reads a CSV file as UTF-8 only if it starts with a byte-order mark.
    text = out.getvalue()
    content = text.encode("ascii" if text.isascii() else "utf-8-sig", "replace")
    write_atomically(Path(os.path.expanduser(name)), name, content)


def _read_or_new_table(name: str) -> _MarksTable:
    path = Path(os.path.expanduser(name))
    if path.exists() and path.stat().st_size:
        return _read_table(name)
    return _MarksTable([list(COLUMNS)])


def _read_table(name: str) -> _MarksTable:
    """Read a marks file's cells, after finding its separator and its header row."""
    text = decode(read_file(Path(os.path.expanduser(name)), name, _LIMITS), name)
    for separator in ",;\t":
        try:
            rows = list(
                csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
            )
        except csv.Error:
            continue
        for index in range(min(len(rows), _HEADER_LINES)):
            table = _MarksTable(rows, separator, index)
            if set(COLUMNS[:3]) <= set(table.headings):
                return table
    raise InputError(
        f"{name} is no marks file. That is CSV with the columns {listed(COLUMNS)}, "
        "in which every quotation mark is closed."
    )


def _parse_marks(table: _MarksTable, name: str, title: str) -> Iterator[TeacherMark]:
    """Yield the marks for the lesson with this title. `name` is the file's name, for error messages."""
    headings = table.headings
    for number, row in enumerate(table.rows[table.header_index + 1 :], table.header_index + 2):
        cells = {heading: _unescape(cell.strip()) for heading, cell in zip(headings, row, strict=False)}
        student, id, points, comment = (cells.get(heading, "") for heading in COLUMNS)
        is_for_lesson = fold_text(cells.get(LESSON) or title) == fold_text(title)
        if not is_for_lesson or not (points or comment or (student and id)):
            continue
        location = f"{name}, row {number}"
        if any(cell.strip() for cell in row[len(headings) :]):
            raise InputError(
                f"{location} has more cells than the header. "
                f"Put a cell that holds {quoted(table.separator)} in quotes."
            )
        if not (student and id):
            raise InputError(f"{location} has a mark, but no {'id' if student else 'student'}. Fill it in.")
        try:
            yield parse_teacher_mark(student, id, points, comment, cells.get(CHECKSUM, ""), number)
        except InputError as error:
            raise InputError(f"{location}: {error}") from None


def _unescape(cell: str) -> str:
    """Return the cell without the apostrophe that kept a spreadsheet from running it as a formula."""
    return cell[1:] if cell.startswith("'") and spreadsheet_cell(cell[1:]) != cell[1:] else cell
