"""Text with a row on each line, and commas, semicolons, tabs, bars or spaces between its cells."""

from engine.tables.cells.gather import grid_from_text
from engine.tables.cells.to_table import table_from_grid
from engine.tables.table import Table
from engine.tables.unpack import DataFile


def read(file: DataFile) -> Table:
    """Return the table in a file of delimited text."""
    file.check_line_count("rows")
    return table_from_grid(grid_from_text(file.text(), file))
