"""Find the size of a zipped workbook's sheets and their merged cells, before calamine reads it.

calamine allocates the whole rectangle around a sheet's cells, and aborts the process if it cannot. So that
rectangle is checked against the limits first, and an .xlsx with a stray cell far below its data is passed on
without the empty rows in between. calamine reports merged cells only for .xlsx and .xls.
"""

import io
import posixpath
import re
import struct
import zipfile
from bisect import bisect_left
from collections.abc import Iterator
from operator import itemgetter
from typing import IO, NamedTuple
from xml.etree import ElementTree
from xml.parsers import expat

from engine.files.data_file import BLOCK_BYTES, SPARE_LINES, DataFile

Cell = tuple[int, int]  # its row and its column, from 0
MergedRange = tuple[Cell, Cell]  # its first cell and its last

# The column's letters and the row's number in the XML tag of a cell that is not empty.
_FILLED_CELL = re.compile(rb"""r=(?<!\wr=)["']([A-Za-z]{1,9}+)(\d{1,12}+)["'][^<>]*+(?<!/)>""")

_ROW_NUMBER = re.compile(rb"""(<(?:\w+:)?(?:row|c)\s(?:[^<>]*?\s)?r=["'][A-Za-z]{0,9})(\d{1,12})""")
_SMALL_RECTANGLE = 2_000_000  # cells, for which calamine takes 64 MB

# Types of record in .xlsb.
_ROW = 0
_FILLED_CELLS = range(2, 12)
_SHEET = 156
_MERGED_RANGE = 176


class WorkbookStructure(NamedTuple):
    """Hold a workbook's merged cells and, if it is mostly empty, the numbers of its filled rows."""

    merged: dict[str, list[MergedRange]]  # by sheet, for .ods and .xlsb
    kept_rows: list[int] | None = None  # if most rows of an .xlsx are empty, the others' numbers from 1


def inspect_sheets(file: DataFile) -> WorkbookStructure:
    """Return a zipped workbook's merged cells and, if most of its rows are empty, its filled rows' numbers.

    Raise an InputError if a sheet's filled cells span more rows, columns or cells than `file.limits` allows.
    """
    merged: dict[str, list[MergedRange]] = {}
    filled_rows: set[int] = set()  # in any sheet of an .xlsx
    extents = []
    with file.open_zip() as archive:
        binary_sheets = _xlsb_sheet_names(file) if "xl/workbook.bin" in archive.namelist() else {}
        for member in archive.infolist():
            # Reading to the end also proves, by its checksum, that a member is no larger than it claims.
            with archive.open(member) as stream:
                if member.filename in binary_sheets:
                    merged[binary_sheets[member.filename]] = _inspect_xlsb(
                        stream.read(member.file_size), file
                    )
                elif member.filename == "content.xml":
                    merged = _OdsInspector(file).inspect(stream)
                elif "sheet" in member.filename.lower():
                    numbers, columns = _inspect_xlsx(stream, file)
                    filled_rows |= numbers
                    extents.append((max(numbers, default=0), columns))
                while stream.read(BLOCK_BYTES):
                    pass
    kept_rows = sorted(filled_rows)
    is_sparse = any(
        rows > 2 * len(kept_rows) and (rows * columns > _SMALL_RECTANGLE or rows > file.limits.rows)
        for rows, columns in extents
    )
    for rows, columns in extents:
        _check_sheet_size(bisect_left(kept_rows, rows) + 1 if is_sparse else rows, columns, file)
    return WorkbookStructure(merged, kept_rows if is_sparse else None)


def without_empty_rows(file: DataFile, kept_rows: list[int]) -> bytes:
    """Return the bytes of an .xlsx file in which the filled rows are moved up to be rows 1, 2, 3 and so on.

    `kept_rows` holds their original numbers, in order.
    """

    def renumbered(tag: re.Match[bytes]) -> bytes:
        return b"%b%d" % (tag[1], bisect_left(kept_rows, int(tag[2])) + 1)

    copy = io.BytesIO()
    with file.open_zip() as archive, zipfile.ZipFile(copy, "w") as output:
        for member in archive.infolist():
            content = archive.read(member)
            is_sheet = "sheet" in member.filename.lower()
            output.writestr(member.filename, _ROW_NUMBER.sub(renumbered, content) if is_sheet else content)
    return copy.getvalue()


def _check_sheet_size(rows: int, columns: int, file: DataFile) -> None:
    """Raise an InputError if a sheet has more `rows`, `columns` or cells than `file.limits` allows."""
    remedy = "Delete the cells that lie far from the data, or keep fewer rows."
    if rows > file.limits.rows + SPARE_LINES:
        file.check_limit("rows", rows, remedy)
    file.check_limit("columns", columns, remedy)
    file.check_limit("cells", (rows - SPARE_LINES) * columns, remedy)


def _inspect_xlsx(stream: IO[bytes], file: DataFile) -> tuple[set[int], int]:
    """Return the numbers of a sheet's filled rows, and the number of its last filled column, both from 1.

    `stream` is the sheet's XML. Raise an InputError as soon as the sheet fails `_check_sheet_size`.
    """
    rows: set[int] = set()
    columns = 0
    overlap = b""  # a tag may span two blocks
    while block := stream.read(BLOCK_BYTES):
        if cells := _FILLED_CELL.findall(overlap + block):
            letters, numbers = (set(map(itemgetter(part), cells)) for part in (0, 1))
            rows.update(map(int, numbers))
            columns = max(columns, *map(_column_number, letters))
        overlap = block[-200:]
        _check_sheet_size(len(rows), columns, file)
    return rows, columns


def _column_number(letters: bytes) -> int:
    """Return 1 for A, 26 for Z, 27 for AA and so on."""
    number = 0
    for letter in letters.upper():
        number = 26 * number + letter - ord("A") + 1
    return number


class _OdsInspector:
    """Measure the sheets of an .ods file and collect their merged cells, while its XML is parsed.

    It tracks the current row and column, since one tag may stand for many rows or cells.
    """

    def __init__(self, file: DataFile) -> None:
        self.file = file
        self.merged: dict[str, list[MergedRange]] = {}
        self.ranges: list[MergedRange] = []  # of this sheet
        self.row = self.next_row = self.column = 0
        self.height = self.width = 0  # of the cells that hold something
        self.cells_before = 0  # in earlier sheets, which calamine holds all at once

    def inspect(self, stream: IO[bytes]) -> dict[str, list[MergedRange]]:
        """Parse the workbook's content.xml from `stream`, and return the merged ranges by the sheet's name.

        Raise an InputError as soon as a sheet's filled cells fail `_check_sheet_size`.
        """
        parser = expat.ParserCreate()
        parser.StartElementHandler = self._start_element
        parser.ParseFile(stream)
        return self.merged

    def _start_element(self, tag: str, attributes: dict[str, str]) -> None:
        if tag in ("table:table-cell", "table:covered-table-cell"):
            self._start_cell(attributes)
        elif tag == "table:table-row":
            self.row = self.next_row
            self.next_row += int(attributes.get("table:number-rows-repeated", 1))
            self.column = 0
        elif tag == "table:table":
            self.ranges = self.merged[attributes.get("table:name", "")] = []
            self.cells_before += self.height * self.width
            self.file.check_limit("cells", self.cells_before, "Save the sheet of data alone.")
            self.next_row = self.height = self.width = 0

    def _start_cell(self, attributes: dict[str, str]) -> None:
        """Move past a cell's tag. If it has a value, enlarge the sheet and record any vertical merge."""
        column = self.column
        self.column += int(attributes.get("table:number-columns-repeated", 1))
        if not any(name.startswith("office:") or name == "table:formula" for name in attributes):
            return
        if self.column > self.width or self.next_row > self.height:
            self.width = max(self.width, self.column)
            self.height = self.next_row
            _check_sheet_size(self.height, self.width, self.file)
        if (rows := int(attributes.get("table:number-rows-spanned", 1))) > 1:
            # Equal neighbours share a tag, so the same span applies to each of them.
            last_row = self.row + rows - 1
            self.ranges += [((self.row, each), (last_row, each)) for each in range(column, self.column)]


def _xlsb_records(content: bytes) -> Iterator[tuple[int, bytes]]:
    """Yield the type and the body of each record, the unit of which the parts of an .xlsb file consist.

    A record's type and size are written in groups of seven bits, lowest first.
    """
    stream = io.BytesIO(content)

    def number() -> int:
        value = 0
        for shift in (0, 7, 14, 21):
            (byte,) = stream.read(1)
            value |= (byte & 0x7F) << shift
            if byte < 0x80:
                break
        return value

    while stream.tell() < len(content):
        record_type = number()
        yield record_type, stream.read(number())


def _xlsb_sheet_names(file: DataFile) -> dict[str, str]:
    """Return a dict from each sheet's path in the archive to the sheet's name."""
    with file.open_zip() as archive:
        relations = ElementTree.fromstring(archive.open("xl/_rels/workbook.bin.rels").read(BLOCK_BYTES))
        workbook = archive.open("xl/workbook.bin").read(file.limits.file_bytes)
    members = {link.get("Id"): posixpath.join("/xl", link.get("Target", ""))[1:] for link in relations}
    names = {}
    for record_type, body in _xlsb_records(workbook):
        if record_type == _SHEET:
            # Two numbers are followed by two strings, each after its length: the relation and the name.
            (length,) = struct.unpack_from("<i", body, 8)
            end = 12 + 2 * length
            if length > 0:
                names[members[body[12:end].decode("utf-16-le")]] = body[end + 4 :].decode("utf-16-le")
    return names


def _inspect_xlsb(content: bytes, file: DataFile) -> list[MergedRange]:
    """Return the merged ranges in the bytes of an .xlsb sheet.

    Raise an InputError if its filled cells span more rows, columns or cells than `file.limits` allows.
    """
    merged = []
    row = height = width = 0
    for record_type, body in _xlsb_records(content):
        if record_type == _ROW:
            row = int.from_bytes(body[:4], "little")
        elif record_type in _FILLED_CELLS:
            column = int.from_bytes(body[:4], "little")
            if row >= height or column >= width:
                height = max(height, row + 1)
                width = max(width, column + 1)
                _check_sheet_size(height, width, file)
        elif record_type == _MERGED_RANGE:
            first_row, last_row, first_column, last_column = struct.unpack("<4I", body)
            merged.append(((first_row, first_column), (last_row, last_column)))
    return merged
