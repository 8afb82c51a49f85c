"""Read a roster: a list of names, or a table such as a course system exports."""

import csv
import io
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from engine.errors import InputError
from engine.files import DataFile, Format, any_file, identify, read_file, unpack
from engine.files.formats import SPREADSHEETS, UNREAD_FILES
from engine.limits import Limits, require
from engine.phrases import counted, listed, quoted
from tui.lessons.names import matching_key, validate_name

MAX_STUDENTS = 5_000
_LIMITS = Limits(file_bytes=10_000_000)
_HEADER_ROWS = 10  # searched for a header
_TEXT = Format("text", any_file, reader="")

# Patterns for the `matching_key` of a column's heading.
_FULL_NAME = re.compile(r"students?|(student|full)?names?|nom|nombre|nomcomplet|nombrecompleto")
_GIVEN_NAME = re.compile(r"(student)?(first|given|fore)names?|first|vorname|prenom")
_SURNAME = re.compile(r"(student)?(last|family|sur)names?|last|nachname|nomdefamille|apellidos?")
_IDENTIFIER = re.compile(
    r"(student|user|sisuser|sislogin|login|net)?(id|no|number)|idnumber|identifier|usernames?|login"
    r"|e?mail(address|adresse)?|matrikelnummer"
)
_OTHER_HEADING = re.compile("group|section")
# The rows in which Canvas, Google Classroom or a spreadsheet describes or sums each assignment.
_POINTS_ROWS = ("pointspossible", "points")
_SUMMARY_ROWS = (*_POINTS_ROWS, "date", "classaverage", "average", "mean", "total", "totals")

Row = tuple[int, list[str]]  # the line's number, and its cells


@dataclass(frozen=True)
class Entry:
    """Hold one student as a roster file lists them."""

    listed_name: str  # as the file has it; a name in two columns is "First Last"
    identifiers: tuple[str, ...]  # their ids, logins and addresses
    first_cell: str  # under `student`, else in the first column; a schema 1 database uses it as the name
    lines: tuple[int, ...]  # several, if the file lists them again
    disambiguator: str = ""  # the identifier that tells them from another student of the same name

    @property
    def name(self) -> str:
        """Return a name that is unique on the roster. A namesake's ends with an identifier in brackets."""
        return f"{self.listed_name} ({self.disambiguator})" if self.disambiguator else self.listed_name


@dataclass(frozen=True)
class Roster:
    """Hold the students of a roster file in its order, and the file's cells for writing it out again."""

    file: str
    entries: list[Entry]
    notes: list[str]
    rows: list[Row]
    separator: str
    header_index: int | None  # into `rows`
    points_line: int | None  # the line that gives each assignment's possible points


def read_roster(path: Path) -> Roster:
    """Read a roster. Raise InputError if two students share a name and no id or address tells them apart."""
    file = unpack(read_file(path, str(path), _LIMITS), str(path), _LIMITS)
    raw_rows, separator = _read_rows(file)
    rows = [(line, [cell.strip() for cell in cells]) for line, cells in raw_rows]
    header_index = _header_index(rows)
    if header_index is None and _has_unknown_header(rows):
        header_index = 0
    header = [] if header_index is None else rows[header_index][1]
    body = rows if header_index is None else rows[header_index + 1 :]
    require(len(body), MAX_STUDENTS, f"students in {file.name}", "Split the class.")
    columns = _Columns.detect(header, body)
    notes = [*file.notes, *columns.notes(file.name)]
    if header_index:
        notes.append(f"Skipped {counted(header_index, 'line')} above the header of {file.name}.")
    entries = []
    points_line = None
    for line, cells in body:
        entry = columns.entry(line, cells)
        if columns.is_student(entry):
            entries.append(
                replace(entry, listed_name=_validate_name(entry.listed_name, f"{file.name}, line {line}"))
            )
        elif not entry.listed_name:
            notes.append(f"Line {line} of {file.name} has no name, and is left out.")
        else:
            notes.append(
                f"Line {line} of {file.name}, {quoted(entry.listed_name)}, is no student, and is left out."
            )
            if matching_key(entry.listed_name) in _POINTS_ROWS:
                points_line = line
    if not entries:
        raise InputError(f"{file.name} has no names. Put one on each line.")
    entries = _deduplicate(entries, file.name, notes)
    return Roster(file.name, entries, notes, raw_rows, separator, header_index, points_line)


@dataclass(frozen=True)
class _Columns:
    """Record which columns of a roster hold names and identifiers, by column index."""

    header: list[str]  # empty if the file has none
    names: list[int]  # one column, or the given name's and the surname's
    identifiers: list[int]
    first: int  # see `Entry.first_cell`

    @classmethod
    def detect(cls, header: list[str], body: Sequence[Row]) -> "_Columns":
        """Find the columns from their headings, and from cells that look like unique ids or addresses."""
        keys = [matching_key(cell) for cell in header]
        full, given, surname = (
            [index for index, key in enumerate(keys) if pattern.fullmatch(key)]
            for pattern in (_FULL_NAME, _GIVEN_NAME, _SURNAME)
        )
        first = keys.index("student") if "student" in keys else 0
        if given and surname:
            names = [given[0], surname[0]]
        elif "student" in keys:
            names = [first]
        elif full and (given or surname) and keys[full[0]] in ("name", "nom", "nombre"):
            # Beside one half of the name, a bare "Name" is the other half.
            names = [(given or full)[0], (surname or full)[0]]
        else:
            names = (full or surname or given or [0])[:1]
        identifiers = [index for index, key in enumerate(keys) if _IDENTIFIER.fullmatch(key)]
        has_headings = any(map(_is_heading, header))
        for index in range(max((len(cells) for _, cells in body), default=0)):
            cells = [cell for _, row in body for cell in row[index : index + 1] if cell]
            is_address = all("@" in cell for cell in cells)
            is_code = not has_headings and all(re.search(r"\d", cell) for cell in cells)
            if (
                cells
                and index not in identifiers
                and (is_address or is_code)
                and len(set(cells)) == len(cells)
            ):
                identifiers.append(index)
        return cls(header, names, [index for index in identifiers if index not in names], first)

    def notes(self, file: str) -> list[str]:
        """Return a note that names the columns taken for the names. There is none for `student`."""
        headings = ["".join(self.header[index : index + 1]) for index in self.names]
        if not self.header or matching_key(headings[0]) == "student":
            return []
        return [f"The names in {file} are those under {listed(list(map(quoted, headings)))}."]

    def entry(self, line: int, cells: list[str]) -> Entry:
        def filled(indices: Sequence[int]) -> list[str]:
            return [cells[index] for index in indices if index < len(cells) and cells[index]]

        first_cell = " ".join("".join(filled([self.first])).split())
        return Entry(" ".join(filled(self.names)), tuple(filled(self.identifiers)), first_cell, (line,))

    def is_student(self, entry: Entry) -> bool:
        """Return whether a row is a student's, and not a course system's summary or its dummy student."""
        name = matching_key(entry.listed_name)
        if not entry.listed_name or (name in _SUMMARY_ROWS and self.identifiers and not entry.identifiers):
            return False
        is_canvas = "sisloginid" in map(matching_key, self.header)
        return not (is_canvas and name in ("studenttest", "teststudent")) and "previewuser" not in name


def _validate_name(name: str, location: str) -> str:
    """Return the name with its spaces normalised.

    Raise an InputError that starts with `location` if the name has several lines, has no letter or digit, is
    unprintable or is too long.
    """
    if "\n" in name:
        raise InputError(
            f"{location}: the name {quoted(name)} spans several lines. Check its quotation marks."
        )
    if not matching_key(name):
        raise InputError(
            f"{location}: {quoted(name)} has no letter or digit. Put a name there, or delete it."
        )
    try:
        return validate_name(" ".join(name.split()))
    except InputError as error:
        raise InputError(f"{location}: {error}") from None


def _deduplicate(entries: Sequence[Entry], file: str, notes: list[str]) -> list[Entry]:
    """Merge repeated rows and disambiguate namesakes. Return the entries, and append to `notes`."""
    by_name: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        group = by_name[matching_key(entry.listed_name)]
        repeated = [other for other in group if entry.identifiers and other.identifiers == entry.identifiers]
        if repeated:  # as for a student in two sections
            group[group.index(repeated[0])] = replace(repeated[0], lines=repeated[0].lines + entry.lines)
            notes.append(f"Lines {repeated[0].lines[0]} and {entry.lines[0]} of {file} are one student.")
        else:
            group.append(entry)
    distinct = []
    for group in by_name.values():
        if len(group) > 1:
            group = _disambiguate(group, file)
            notes.append(
                f"{file} has {len(group)} students of one name: {', '.join(other.name for other in group)}."
            )
        distinct += group
    return sorted(distinct, key=lambda entry: entry.lines)


def _disambiguate(namesakes: Sequence[Entry], file: str) -> list[Entry]:
    """Give each namesake an identifier that no other has, or raise InputError if there is none."""
    # The part of an address before the @ makes a shorter login than the whole.
    options = [
        list(dict.fromkeys([*(each.partition("@")[0] for each in entry.identifiers), *entry.identifiers]))
        for entry in namesakes
    ]
    counts = Counter(key for choices in options for key in set(map(matching_key, choices)))
    distinct = []
    for entry, choices in zip(namesakes, options, strict=True):
        unique = [each for each in choices if each.isprintable() and counts[matching_key(each)] == 1]
        if not unique:
            other = next(each for each in namesakes if each is not entry)
            locations = [
                f"{quoted(each.name)} on line {each.lines[0]}" for each in namesakes if each in (entry, other)
            ]
            raise InputError(
                f"{file}: {' and '.join(locations)} would log in as the same student. "
                "Delete one, or add a column `id` or `email` that tells them apart."
            )
        distinct.append(replace(entry, disambiguator=unique[0]))
    return distinct


def _read_rows(file: DataFile) -> tuple[list[Row], str]:
    """Return the file's non-empty rows, and the separator with which to write them out."""
    form = identify(file, (*SPREADSHEETS, *UNREAD_FILES, _TEXT))
    if form is _TEXT:
        return _split_text(file)
    from engine.files.grids import read_grid  # Arrow is imported only for a roster that needs it

    grid = read_grid(file, form)
    file.notes.extend(grid.notes)
    rows = [*grid.titles, *zip(grid.lines.tolist(), grid.first_rows(len(grid)), strict=True)]
    return [(line, list(cells)) for line, cells in rows if "".join(cells).strip()], ","


def _split_text(file: DataFile) -> tuple[list[Row], str]:
    """Return a text file's rows of cells, and their separator. A name may contain spaces and commas."""
    text = file.text()
    lines = ["\n" if line.startswith("#") else line for line in io.StringIO(text)]

    def split(separator: str) -> list[Row]:
        # Spaces are kept where possible, so that an export can be printed again as it was.
        has_spaced_quotes = re.search(f'(^|{separator}) +"', text, re.MULTILINE) is not None
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=has_spaced_quotes)
        try:
            return [(reader.line_num, cells) for cells in reader if "".join(cells).strip()]
        except csv.Error:
            raise InputError(f"{file.name} is no list of names. Put one on each line.") from None

    whole_lines = split("\x1f")
    if any(_is_heading(cells[0]) and not re.search("[\t;,]", cells[0]) for _, cells in whole_lines[:1]):
        return whole_lines, ","
    for separator in "\t;,":
        rows = split(separator)
        is_table = 2 * sum(len(cells) > 1 for _, cells in rows) > len(rows)
        if is_table or _header_index(rows, width=2) is not None:
            if separator == "," and _may_be_surnames_first(rows):
                raise InputError(
                    f"In {file.name} the commas may part columns, or surnames from given names. Add a first "
                    "line: `student` if each line is one name, or else a heading for each column."
                )
            return rows, separator
    return whole_lines, ","


def _may_be_surnames_first(rows: list[Row]) -> bool:
    """Return whether rows that were split at commas could each be one name, as "Surname, Given"."""
    others = [cell for _, cells in rows for cell in cells[1:] if cell.strip()]
    return _header_index(rows) is None and bool(others) and not _has_codes(others)


def _has_codes(cells: list[str]) -> bool:
    """Return whether any cell holds a digit or an @, as ids and addresses do and headings do not."""
    return any(re.search(r"[\d@]", cell) for cell in cells)


def _has_unknown_header(rows: list[Row]) -> bool:
    """Return whether every row but the first has a number or an address after its first cell."""
    has_codes = [_has_codes(cells[1:]) for _, cells in rows]
    return len(rows) > 1 and not has_codes[0] and all(has_codes[1:])


def _is_heading(cell: str) -> bool:
    key = matching_key(cell)
    patterns = (_FULL_NAME, _GIVEN_NAME, _SURNAME, _IDENTIFIER, _OTHER_HEADING)
    # "First" and "Last" are names as well, so they count only beside another heading.
    return key not in ("first", "last") and any(pattern.fullmatch(key) for pattern in patterns)


def _header_index(rows: list[Row], width: int = 1) -> int | None:
    """Return the index of the first row with at least `width` cells and a known heading, or None."""
    for index, (_, cells) in enumerate(rows[:_HEADER_ROWS]):
        # Further down a plain list, a word such as "No" is somebody's name.
        is_in_list = len(cells) == 1 and index > 0 and matching_key(cells[0]) not in ("student", "name")
        if len(cells) >= width and not is_in_list and any(map(_is_heading, cells)):
            return index
    return None
