"""Fill a lesson's totals into a gradebook that a course system has exported."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass

from engine.errors import InputError
from engine.phrases import counted
from tui.classroom.roster import Roster
from tui.export.json_csv import spreadsheet_cell
from tui.formatting import printable
from tui.lessons.answer_parsing import fold_text, read_number
from tui.lessons.names import match_people

# How the systems head an existing assignment's column: Canvas adds " (101)", Blackboard adds
# " [Total Pts: 3 Score] |101", and Moodle writes "Assignment: TITLE (Real)".
_DECORATED_TITLE = r"(?:\w+: )?{title}(?: \(\d+\)| \(real\)| \[total pts:.*)?"


@dataclass(frozen=True)
class Total:
    """Hold one student's points, with the names and identifiers that match them to a gradebook's row."""

    name: str  # as the table of marks has it
    listed_name: str
    identifiers: tuple[str, ...]
    points: float
    has_answers: bool


def fill_export(
    export: Roster, title: str, totals: Sequence[Total], possible: float
) -> tuple[str, list[str]]:
    """Return the export as CSV with the totals in the column named `title`, and notes for the teacher.

    The column is added if there is none. A student who has no total gets 0, unless their cell is already
    filled. The notes name those students, each total that matches no row, and any difference between the
    export's maximum points and `possible`, the lesson's.
    """
    if export.header_index is None:
        raise InputError(f"{export.file} has no header. Give the file as the course system exports it.")
    table = export.rows[export.header_index :]
    header_line, header = table[0]
    column = _find_column(title, table)
    uses_comma = export.separator == ";" and not any(
        re.fullmatch(r"\d+\.\d+", c) for _, row in table for c in row
    )
    old = {line: "".join(cells[column : column + 1]).strip() for line, cells in table}

    def format_points(points: float) -> str:
        text = f"{points:.12g}"
        return text.replace(".", ",") if uses_comma else text

    new = {header_line: header[column] if column < len(header) else spreadsheet_cell(title)}
    notes = []
    if export.points_line is not None:
        stated = new[export.points_line] = old[export.points_line] or format_points(possible)
        if read_number(stated) != possible:
            notes.append(f"{export.file} has this lesson out of {stated}, and the key out of {possible:g}.")
    pairs = match_people(export.entries, totals)
    absent, unchanged = [], []
    for index, entry in enumerate(export.entries):
        total = totals[pairs[index]] if index in pairs else None
        is_absent = total is None or not (total.has_answers or total.points)
        if is_absent and old[entry.lines[0]] not in ("", "-"):
            unchanged.append(entry.name)  # such as a student who was excused
            continue
        if is_absent:
            absent.append(entry.name)
        new |= dict.fromkeys(entry.lines, format_points(total.points if total else 0))
    found = set(pairs.values())
    for index, total in enumerate(totals):
        if index not in found and (total.has_answers or total.points):
            notes.append(
                f"{total.name} matches no single row of {export.file}. Enter their {total.points:g} yourself."
            )
    for names, outcome in ((absent, "got 0"), (unchanged, "kept the cell as it was")):
        if names:
            notes.append(f"{counted(len(names), 'student')} with no answers {outcome}: {'; '.join(names)}.")
    return _write_csv(export, column, new), notes


def _find_column(title: str, table: Sequence[tuple[int, list[str]]]) -> int:
    """Return the index of the lesson's column, which is past the last if the export has none yet."""
    headings = [fold_text(cell) for cell in table[0][1]]
    pattern = re.compile(_DECORATED_TITLE.format(title=re.escape(fold_text(title))))
    found = [index for index, heading in enumerate(headings) if pattern.fullmatch(heading)]
    # Moodle's "Feedback: TITLE" holds comments.
    found = [index for index in found if not headings[index].startswith("feedback: ")]
    if len(found) > 1:
        raise InputError(f"{len(found)} columns of the export are named {title!r}. Rename all but one.")
    return found[0] if found else max(len(cells) for _, cells in table)


def _write_csv(export: Roster, column: int, new_cells: dict[int, str]) -> str:
    """Return the export as CSV, with `new_cells` (by line number) in the column at index `column`."""
    out = io.StringIO()
    writer = csv.writer(out, delimiter=export.separator, lineterminator="\n")
    for index, (line, cells) in enumerate(export.rows):
        # The system's own cells go back to it as they are, apart from characters that command a terminal.
        row = ["\n".join(map(printable, cell.split("\n"))) for cell in cells]
        if index >= (export.header_index or 0):
            row += [""] * (column + 1 - len(row))
            row[column] = new_cells.get(line, row[column])
        writer.writerow(row)
    return out.getvalue()
