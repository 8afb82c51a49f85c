"""Reading a roster: a list of names, or a table whose column `student`, else the first, holds them."""

import csv
import io
import re
from dataclasses import dataclass
from pathlib import Path

from engine.errors import InputError
from engine.limits import Limits, require
from engine.phrases import counted, quoted
from engine.tables.formats import SPREADSHEETS, UNREAD_FILES
from engine.tables.formats.recognition import Format, any_file, identify
from engine.tables.unpack import DataFile, read_file, unpack
from tui.classroom.identity import matching_key
from tui.lessons.attempt import checked_name

MAX_STUDENTS = 5_000
_LIMITS = Limits(file_bytes=10_000_000)
_HEADER_ROWS = 10  # that are looked through for a header
_HEADING = re.compile(
    r"students?|(student|full|first|last|family|given|sur|user)?names?|(student)?(id|no|number)"
    r"|e?mail(address)?|login|group|section"
)
_TEXT = Format("text", any_file, reader="")

Row = tuple[int, list[str]]  # the line's number, and its cells


@dataclass(frozen=True)
class Roster:
    """The students' names by their `matching_key`, in the file's order, and how the file was read."""

    names: dict[str, str]
    notes: list[str]


def read_roster(path: Path) -> Roster:
    """The roster in a file. Two names that could be typed alike are refused."""
    file = unpack(read_file(path, str(path), _LIMITS), str(path), _LIMITS)
    rows = _rows(file)
    column, first, notes = _layout(rows, file.name)
    require(len(rows) - first, MAX_STUDENTS, f"students in {file.name}", "Split the class.")
    names: dict[str, str] = {}
    lines: dict[str, int] = {}
    for line, cells in rows[first:]:
        cell = "".join(cells[column : column + 1])
        if not cell:
            notes.append(f"Line {line} of {file.name} has no name, and is left out.")
            continue
        name = _checked(cell, f"{file.name}, line {line}")
        key = matching_key(name)
        if key in names:
            raise InputError(
                f"{file.name}: {quoted(names[key])} on line {lines[key]} and {quoted(name)} on line {line} "
                "would log in as the same student. Delete one, or add an initial or a number to it."
            )
        names[key] = name
        lines[key] = line
    if not names:
        raise InputError(f"{file.name} has no names. Put one on each line.")
    return Roster(names, [*file.notes, *notes])


def _checked(name: str, place: str) -> str:
    if "\n" in name:
        raise InputError(f"{place}: the name {quoted(name)} spans several lines. Check its quotation marks.")
    if not matching_key(name):
        raise InputError(f"{place}: {quoted(name)} has no letter or digit. Put a name there, or delete it.")
    try:
        return checked_name(" ".join(name.split()))
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def _rows(file: DataFile) -> list[Row]:
    """The rows that hold something."""
    form = identify(file, (*SPREADSHEETS, *UNREAD_FILES, _TEXT))
    if form is _TEXT:
        rows = _text_rows(file)
    else:
        grid = form.read(file)
        file.notes.extend(grid.notes)
        rows = [*grid.titles, *zip(grid.lines.tolist(), grid.first_rows(len(grid)), strict=True)]
    stripped = ((line, [cell.strip() for cell in cells]) for line, cells in rows)
    return [(line, cells) for line, cells in stripped if any(cells)]


def _text_rows(file: DataFile) -> list[Row]:
    """The lines' cells. A space never separates, and a comma may stand inside a name."""
    lines = ["\n" if line.startswith("#") else line for line in io.StringIO(file.text())]

    def split(separator: str) -> list[Row]:
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        try:
            return [(reader.line_num, cells) for cells in reader if "".join(cells).strip()]
        except csv.Error:
            raise InputError(f"{file.name} is no list of names. Put one on each line.") from None

    whole_lines = split("\x1f")
    if any(_is_heading(cells[0]) and not re.search("[\t;,]", cells[0]) for _, cells in whole_lines[:1]):
        return whole_lines
    for separator in "\t;,":
        rows = split(separator)
        if (
            2 * sum(len(cells) > 1 for _, cells in rows) > len(rows)
            or _header_index(rows, width=2) is not None
        ):
            if separator == "," and _may_be_surnames_first(rows):
                raise InputError(
                    f"In {file.name} the commas may part columns, or surnames from given names. Add a first "
                    "line: `student` if each line is one name, or else a heading for each column."
                )
            return rows
    return whole_lines


def _may_be_surnames_first(rows: list[Row]) -> bool:
    others = [cell for _, cells in rows for cell in cells[1:] if cell.strip()]
    return _header_index(rows) is None and bool(others) and not _has_codes(others)


def _has_codes(cells: list[str]) -> bool:
    """Whether a cell holds a number or an e-mail address, as no heading does."""
    return any(re.search(r"[\d@]", cell) for cell in cells)


def _is_heading(cell: str) -> bool:
    return _HEADING.fullmatch(matching_key(cell)) is not None


def _header_index(rows: list[Row], width: int = 1) -> int | None:
    """The index of the first row of at least `width` cells, one of which is a usual heading."""
    for index, (_, cells) in enumerate(rows[:_HEADER_ROWS]):
        # Further down a plain list, a word such as "No" is somebody's name.
        is_in_list = len(cells) == 1 and index > 0 and matching_key(cells[0]) not in ("student", "name")
        if len(cells) >= width and not is_in_list and any(map(_is_heading, cells)):
            return index
    return None


def _layout(rows: list[Row], name: str) -> tuple[int, int, list[str]]:
    """The column of the names, the index of the first student's row, and notes on both."""
    index = _header_index(rows)
    if index is None:
        has_codes = [_has_codes(cells[1:]) for _, cells in rows]
        if len(rows) < 2 or has_codes[0] or not all(has_codes[1:]):
            return 0, 0, []
        index = 0
    header = rows[index][1]
    keys = [matching_key(cell) for cell in header]
    column = keys.index("student") if "student" in keys else 0
    notes = [f"Skipped {counted(index, 'line')} above the header of {name}."] if index else []
    if "student" not in keys:
        notes.append(f"The names in {name} are those under {quoted(header[0])}, its first column.")
    return column, index + 1, notes
