"""Text with a row on each line, and commas, semicolons, tabs, bars or spaces between its cells."""

from engine.tables.cells.delimited import scan_text
from engine.tables.cells.gather import grid_from_delimited
from engine.tables.cells.grid import CellGrid
from engine.tables.cells.to_table import table_from_grid
from engine.tables.cells.wrapped import with_records_joined
from engine.tables.formats.line_count import check_size
from engine.tables.table import Table
from engine.tables.unpack import DataFile


def read(file: DataFile) -> Table:
    """Return the table in a file of delimited text."""
    file.check_line_count("rows")
    check_size(file, _read_whole)
    return _read_whole(file)


def _read_whole(file: DataFile) -> Table:
    return table_from_grid(_grid(file))


def _grid(file: DataFile) -> CellGrid:
    """Return the file's cells. Its text is freed on return, before the cells are converted."""
    return grid_from_delimited(with_records_joined(scan_text(file.text(), file), file.name), file)
