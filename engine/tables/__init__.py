"""Users' tables: bytes to typed columns (`parse_table`), and columns to arrays for a fit (`prepare`)."""

from engine.tables.api import read_table
from engine.tables.dataset import Dataset, encode, prepare
from engine.tables.model import Table
from engine.tables.read import parse_table

__all__ = ["Dataset", "Table", "encode", "parse_table", "prepare", "read_table"]
