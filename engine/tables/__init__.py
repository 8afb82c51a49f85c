"""Give a Table's columns their roles in a regression (`prepare`), and encode new rows alike (`encode`).

`engine.files` reads the Table from a file, and `read_table` takes both steps at once.
"""

from engine.tables.api import read_table
from engine.tables.dataset import Dataset, prepare
from engine.tables.new_rows import encode

__all__ = ["Dataset", "encode", "prepare", "read_table"]
