"""Export what is needed to read a file as untyped cells: for edge lists, vertex values and rosters.

These readers find their own header. This module imports Arrow, which `engine.files` itself does not.
"""

from engine.files.arrow import Cells, from_numpy
from engine.files.cells.dialect import guess_separator, split_line
from engine.files.cells.gather import grid_from_text
from engine.files.cells.grid import (
    CellGrid,
    TitleNote,
    below_header,
    check_not_cut_short,
    is_total_label,
    with_blank_corner,
    without_footer,
    without_repeated_header,
)
from engine.files.cells.to_table import data_rows
from engine.files.column_types import decimal_hint, infer_column
from engine.files.data_file import DataFile
from engine.files.formats.recognition import Format
from engine.files.frames import Frame

__all__ = [
    "CellGrid",
    "Cells",
    "TitleNote",
    "below_header",
    "check_not_cut_short",
    "data_rows",
    "decimal_hint",
    "from_numpy",
    "grid_from_text",
    "guess_separator",
    "infer_column",
    "is_total_label",
    "read_grid",
    "split_line",
    "with_blank_corner",
    "without_footer",
    "without_repeated_header",
]


def read_grid(file: DataFile, file_format: Format) -> CellGrid:
    """Read a file in one of the formats in SPREADSHEETS (Excel, Parquet, ARFF and so on) as cells of text."""
    content: Frame | CellGrid = file_format.read(file)
    return content.to_grid() if isinstance(content, Frame) else content
