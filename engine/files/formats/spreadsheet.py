"""Read the data sheet of an Excel or OpenDocument workbook as a grid of cells."""

import io
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import islice

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from engine.errors import Caution, InputError
from engine.files.cells.gather import grid_from_rows
from engine.files.cells.grid import CellGrid
from engine.files.data_file import BLOCK_BYTES, DataFile, report_damage
from engine.files.formats.sheet_structure import (
    MergedRange,
    WorkbookStructure,
    inspect_sheets,
    without_empty_rows,
)
from engine.files.rows import BATCH_CELLS, NumberedRow
from engine.phrases import counted, listed, quoted

# An encrypted .xlsx or .xlsb is a stream of this name. In an .xls, the record FILEPASS follows the first.
_ENCRYPTED_STREAM = "EncryptedPackage".encode("utf-16-le")
_ENCRYPTED_XLS = re.compile(rb"(?s)\x09\x08\x10\x00\x00\x06\x05\x00.{12}(\x86\x00\x00\x00)?\x2f\x00")

_STDERR = 2


def read(file: DataFile) -> CellGrid:
    """Return the cells of the visible sheet with the most rows × columns, with a note on the other sheets."""
    with report_damage(file.name, "an Excel or OpenDocument workbook"), panics_as_errors():
        if _is_encrypted(file):
            raise InputError(f"{file.name} is a workbook with a password. Save a copy without one.")
        merged_by_sheet, kept_rows = (
            WorkbookStructure({}) if file.zip_members is None else inspect_sheets(file)
        )
        raw = file.raw if kept_rows is None else without_empty_rows(file, kept_rows)
        largest = None
        sheet_names = []
        for sheet in _visible_sheets(raw, with_merged_cells=not merged_by_sheet):
            sheet_names.append(sheet.name)
            if largest is None or sheet.height * sheet.width > largest.height * largest.width:
                largest = sheet
    if largest is None:
        raise InputError(
            f"Every sheet of {file.name} is empty or hidden. Check that it was saved with its data."
        )
    merged = merged_by_sheet.get(largest.name, []) if merged_by_sheet else largest.merged_cell_ranges or []
    merged_down = [(first, last) for first, last in merged if last[0] > first[0]]
    rows = _with_merged_cells_filled(
        _rows(largest, kept_rows or range(1, largest.total_height + 2), file), merged_down
    )
    grid = grid_from_rows(rows, file, expected_rows=largest.height)
    notes = []
    if others := [quoted(name) for name in sheet_names if name != largest.name]:
        notes.append(Caution(f"Read the largest sheet, {quoted(largest.name)}, and not {listed(others)}."))
    if merged_down:
        notes.append(Caution(f"Repeated {counted(len(merged_down), 'merged cell')} in each row spanned."))
    return replace(grid, notes=(*notes, *grid.notes))


def _is_encrypted(file: DataFile) -> bool:
    """Return whether the workbook needs a password. Given bytes, calamine would only call it unknown."""
    if file.zip_members is None:
        return _ENCRYPTED_STREAM in file.raw or _ENCRYPTED_XLS.search(file.raw) is not None
    if "META-INF/manifest.xml" not in file.zip_members:
        return False
    with file.open_zip() as archive:
        return b"encryption-data" in archive.open("META-INF/manifest.xml").read(BLOCK_BYTES)


def _visible_sheets(raw: bytes, with_merged_cells: bool) -> Iterator[CalamineSheet]:
    """Load and yield each worksheet that is neither hidden nor empty.

    `with_merged_cells` asks calamine for the merged ranges too, which it has only for .xlsx and .xls.
    """
    book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
    for metadata in book.sheets_metadata:
        if metadata.typ == SheetTypeEnum.WorkSheet and metadata.visible == SheetVisibleEnum.Visible:
            sheet = book.get_sheet_by_name(metadata.name, load_merged_cells=with_merged_cells)
            if sheet.height:
                yield sheet


def _rows(sheet: CalamineSheet, row_numbers: Sequence[int], file: DataFile) -> Iterator[NumberedRow]:
    """Yield each row's number in the workbook, and its cells as text from column A onwards.

    `row_numbers` has the number of each row in turn. They skip if empty rows were removed from the file.
    """
    # calamine starts at the first row, but at the first column that holds something.
    _, first_column = sheet.start or (0, 0)
    margin = [""] * first_column
    rows = sheet.iter_rows()
    done = 0
    while True:
        batch = []
        try:
            with panics_as_errors():
                for row in islice(rows, BATCH_CELLS // sheet.width + 1):
                    batch.append(margin + list(map(_cell_text, row)))
        except (OverflowError, RuntimeError, ValueError):
            raise InputError(
                f"{file.name}, sheet {quoted(sheet.name)}, row {row_numbers[done + len(batch)]}: a cell is "
                "formatted as a date or a duration, but its number cannot be one. Format it as a number."
            ) from None
        if not batch:
            return
        yield from zip(row_numbers[done : done + len(batch)], batch, strict=True)
        done += len(batch)


def _with_merged_cells_filled(
    rows: Iterator[NumberedRow], merged: list[MergedRange]
) -> Iterator[NumberedRow]:
    """Yield the rows, with the value of each `merged` range copied down into the rows that it spans."""
    starting: dict[int, list[tuple[int, int]]] = defaultdict(list)
    for (first_row, column), (last_row, _) in merged:
        starting[first_row].append((column, last_row))
    spanning: dict[int, tuple[str, int]] = {}  # a column → the value, and the last row that has it
    for number, row in rows:
        index = number - 1
        if any(row):  # a tall title is no reason to make rows out of blank ones
            for column, (value, last_row) in spanning.items():
                if index <= last_row and not row[column]:  # pandas writes spans that overlap in .ods
                    row[column] = value
        for column, last_row in starting.get(index, ()):
            if column < len(row):
                spanning[column] = (row[column], last_row)
        yield number, row


def _cell_text(cell: object) -> str:
    """Return a cell's value as text that `numerals` reads back as the same value."""
    if not isinstance(cell, float):
        return str(cell)
    text = repr(cell).removesuffix(".0")
    has_three_decimals = text[-4:-3] == "."
    return text + "0" if has_three_decimals else text  # so that 1.234 cannot be taken for 1234


@contextmanager
def panics_as_errors() -> Iterator[None]:
    """Turn a panic in calamine's Rust code into a RuntimeError, and hide the backtrace that it prints.

    calamine panics on some damaged files, and a panic is not an Exception.
    """
    saved = None
    with suppress(OSError), open(os.devnull, "wb") as nowhere:  # a process may have no standard error
        saved = os.dup(_STDERR)
        os.dup2(nowhere.fileno(), _STDERR)
    try:
        yield
    except BaseException as error:
        if type(error).__name__ != "PanicException":  # each library has a class of its own, and exports none
            raise
        raise RuntimeError(str(error)) from error
    finally:
        if saved is not None:
            os.dup2(saved, _STDERR)
            os.close(saved)
