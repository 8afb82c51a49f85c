"""An Excel workbook's sheet of data, as a grid."""

import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING

from engine.errors import InputError
from engine.limits import Limits, require
from engine.phrases import listed, numeral, quoted
from engine.tables.delimited import Batch
from engine.tables.grid import SLACK, Grid, gather
from engine.tables.unpack import BLOCK, damage

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

_FILLED_CELL = re.compile(rb"""\br=["']([A-Za-z]{1,9})(\d{1,12})["'][^<>]*+(?<!/)>""")


def read_sheet(raw: bytes, name: str, limits: Limits) -> Grid:
    """The largest sheet that is not hidden."""
    from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

    with damage(name, "an Excel workbook"):
        if raw.startswith(b"PK"):
            _check_extent(raw, name, limits)
        try:
            book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
        except PasswordError:
            raise InputError(f"{name} is protected by a password. Save a copy without one.") from None
        best, filled = None, []
        for about in book.sheets_metadata:
            if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible:
                sheet = book.get_sheet_by_name(about.name)
                if sheet.height:
                    filled.append(sheet.name)
                    if best is None or sheet.height * sheet.width > best.height * best.width:
                        best = sheet
    if best is None:
        raise InputError(f"Every sheet of {name} is empty or hidden. Check that it was saved with its data.")
    grid = gather(_batches(best), best.height, "", name, limits)
    if len(filled) == 1:
        return grid
    others = listed([quoted(other) for other in filled if other != best.name])
    return replace(
        grid, notes=(f"Read the largest sheet, {quoted(best.name)}, and not {others}.", *grid.notes)
    )


def _check_extent(raw: bytes, name: str, limits: Limits) -> None:
    """calamine allocates the whole rectangle around a sheet's cells, and aborts the process if it cannot."""
    remedy = "Delete the cells that lie far from the data, or keep fewer rows."
    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        for member in archive.infolist():
            rows, columns, rest = 0, 0, b""
            # Reading to the end also proves, by its checksum, that a member is no larger than it claims.
            with archive.open(member) as stream:
                while block := stream.read(BLOCK):
                    if b"sheet" not in member.filename.lower().encode():
                        continue
                    if cells := _FILLED_CELL.findall(rest + block):
                        letters, numbers = map(set, zip(*cells, strict=True))
                        rows = max(rows, *map(int, numbers))
                        columns = max(columns, *map(_column_number, letters))
                    rest = block[-200:]
                    if rows > limits.rows + SLACK:
                        require(rows, limits.rows, f"rows in {name}", remedy)
                    require(columns, limits.columns, f"columns in {name}", remedy)
                    require((rows - SLACK) * columns, limits.cells, f"cells in {name}", remedy)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters.upper())))


def _batches(sheet: "CalamineSheet") -> Iterator[Batch]:
    # calamine starts at the first row, but at the first column that holds something.
    margin = [""] * (sheet.start or (0, 0))[1]
    rows, line = sheet.iter_rows(), 1
    while batch := list(islice(rows, max(50_000 // sheet.width, 1))):
        cells = [margin + [_text(cell) for cell in row] for row in batch]
        yield range(line, line + len(batch)), cells
        line += len(batch)


def _text(cell: object) -> str:
    if not isinstance(cell, float):
        return str(cell)
    text = numeral(cell)
    return text + "0" if text[-4:-3] == "." else text  # so that 1.234 cannot be taken for 1234
