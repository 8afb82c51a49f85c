"""Text with a row on each line, and commas, semicolons, tabs, bars or spaces between its cells."""

from engine.files.cells.delimited import scan_text
from engine.files.cells.gather import grid_from_delimited
from engine.files.cells.grid import CellGrid
from engine.files.cells.to_table import table_from_grid
from engine.files.cells.wrapped import with_records_joined
from engine.files.data_file import DataFile
from engine.files.formats.line_count import check_size
from engine.files.table import Table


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
