"""Users' tables, in two steps: a file to a Table (`parse_table`), and a Table to a Dataset (`prepare`).

`read_table` takes both steps at once. The formats are listed in `engine.tables.formats`.
"""

from engine.tables.api import read_table
from engine.tables.read import parse_table
from engine.tables.regression.dataset import Dataset, prepare
from engine.tables.regression.new_rows import encode
from engine.tables.table import Table

__all__ = ["Dataset", "Table", "encode", "parse_table", "prepare", "read_table"]
