"""Read and write graph files. The formats that are read are listed in `graphs.readwrite.formats`."""

from graphs.readwrite.common import RowFilter
from graphs.readwrite.formats import NO_TABLES
from graphs.readwrite.reading import read, read_graph
from graphs.readwrite.writing import write

__all__ = ["NO_TABLES", "RowFilter", "read", "read_graph", "write"]
