"""Read a file in any format, or a data frame, into a Table of typed columns.

Readers that find their own header, such as those of graphs, take untyped cells from `engine.files.grids`. The
formats are listed in `engine.files.formats`. Arrow is imported only when a table is read.
"""

from engine.files.data_file import (
    SPARE_LINES,
    DataFile,
    decode,
    decode_with_notes,
    read_file,
    read_path,
    report_damage,
    require_size,
    unpack,
)
from engine.files.formats.recognition import Format, Refusal, any_file, any_of, identify, text_matches
from engine.files.read import parse_table, table_from_frame
from engine.files.table import Column, Table, positional_name

__all__ = [
    "SPARE_LINES",
    "Column",
    "DataFile",
    "Format",
    "Refusal",
    "Table",
    "any_file",
    "any_of",
    "decode",
    "decode_with_notes",
    "identify",
    "parse_table",
    "positional_name",
    "read_file",
    "read_path",
    "report_damage",
    "require_size",
    "table_from_frame",
    "text_matches",
    "unpack",
]
