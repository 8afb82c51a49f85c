"""An Excel workbook's sheet of data, as a grid of cells."""

import io
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import IO

from python_calamine import CalamineSheet, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from engine.errors import Caution, InputError
from engine.phrases import listed, numeral, quoted
from engine.tables.cells.gather import grid_from_rows
from engine.tables.cells.grid import CellGrid
from engine.tables.cells.rows import BATCH_CELLS, NO_SEPARATOR, Batch
from engine.tables.unpack import BLOCK_BYTES, SPARE_LINES, DataFile, refusing_damage

# The column's letters and the row's number in the XML tag of a cell that is not empty.
_FILLED_CELL = re.compile(rb"""\br=["']([A-Za-z]{1,9})(\d{1,12})["'][^<>]*+(?<!/)>""")


def read(file: DataFile) -> CellGrid:
    """Return the cells of the largest sheet that is not hidden."""
    with refusing_damage(file.name, "an Excel workbook"):
        if file.zip_members is not None:
            _check_extents(file)
        largest = None
        sheet_names = []
        for sheet in _visible_sheets(file):
            sheet_names.append(sheet.name)
            if largest is None or sheet.height * sheet.width > largest.height * largest.width:
                largest = sheet
    if largest is None:
        raise InputError(
            f"Every sheet of {file.name} is empty or hidden. Check that it was saved with its data."
        )
    grid = grid_from_rows(_batches(largest), file, separator=NO_SEPARATOR, expected_rows=largest.height)
    others = [quoted(name) for name in sheet_names if name != largest.name]
    if not others:
        return grid
    note = Caution(f"Read the largest sheet, {quoted(largest.name)}, and not {listed(others)}.")
    return replace(grid, notes=(note, *grid.notes))


def _visible_sheets(file: DataFile) -> Iterator[CalamineSheet]:
    """Yield the worksheets that are neither hidden nor empty."""
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(file.raw))
    except PasswordError:
        raise InputError(f"{file.name} is protected by a password. Save a copy without one.") from None
    for metadata in book.sheets_metadata:
        if metadata.typ == SheetTypeEnum.WorkSheet and metadata.visible == SheetVisibleEnum.Visible:
            sheet = book.get_sheet_by_name(metadata.name)
            if sheet.height:
                yield sheet


def _check_extents(file: DataFile) -> None:
    """Refuse a workbook if the rectangle around any sheet's cells is past the limits.

    calamine allocates that whole rectangle, and aborts the process if it cannot.
    """
    with file.open_zip() as archive:
        for member in archive.infolist():
            # Reading to the end also proves, by its checksum, that a member is no larger than it claims.
            with archive.open(member) as stream:
                if "sheet" in member.filename.lower():
                    _check_sheet_extent(stream, file)
                while stream.read(BLOCK_BYTES):
                    pass


def _check_sheet_extent(stream: IO[bytes], file: DataFile) -> None:
    remedy = "Delete the cells that lie far from the data, or keep fewer rows."
    rows = columns = 0
    overlap = b""  # a tag may span two blocks
    while block := stream.read(BLOCK_BYTES):
        if cells := _FILLED_CELL.findall(overlap + block):
            letters, numbers = map(set, zip(*cells, strict=True))
            rows = max(rows, *map(int, numbers))
            columns = max(columns, *map(_column_number, letters))
        overlap = block[-200:]
        if rows > file.limits.rows + SPARE_LINES:
            file.check_limit("rows", rows, remedy)
        file.check_limit("columns", columns, remedy)
        file.check_limit("cells", (rows - SPARE_LINES) * columns, remedy)


def _column_number(letters: bytes) -> int:
    """Return 1 for A, 26 for Z, 27 for AA and so on."""
    number = 0
    for letter in letters.upper():
        number = 26 * number + letter - ord("A") + 1
    return number


def _batches(sheet: CalamineSheet) -> Iterator[Batch]:
    # calamine starts at the first row, but at the first column that holds something.
    _, first_column = sheet.start or (0, 0)
    margin = [""] * first_column
    rows = sheet.iter_rows()
    line = 1
    while batch := list(islice(rows, max(BATCH_CELLS // sheet.width, 1))):
        cells = [margin + [_cell_text(cell) for cell in row] for row in batch]
        yield Batch(range(line, line + len(batch)), cells)
        line += len(batch)


def _cell_text(cell: object) -> str:
    if not isinstance(cell, float):
        return str(cell)
    text = numeral(cell)
    has_three_decimals = text[-4:-3] == "."
    return text + "0" if has_three_decimals else text  # so that 1.234 cannot be taken for 1234
