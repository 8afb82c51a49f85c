"""Users' tables: bytes to typed columns (`read_table`), and columns to arrays for a fit (`prepare`)."""

from engine.tables.dataset import Dataset, encode, prepare
from engine.tables.model import RawTable
from engine.tables.read import read_table

__all__ = ["Dataset", "RawTable", "encode", "prepare", "read_table"]
