"""Splitting lines that have no quotation marks into cells, without a Python string for each cell."""

import re

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Ints
from engine.tables.cells.rows import SPACES, Row
from engine.tables.strings import TEXT, Strings

_IS_ASCII_SPACE = np.array([byte < 128 and chr(byte).isspace() for byte in range(256)])
_IS_VISIBLE_ASCII = np.array([ord("!") <= byte <= ord("~") for byte in range(256)])
_MAX_CELL_BYTES = 100  # every cell of a matrix takes as much room as its longest


def split_lines(block: str, separator: str) -> list[Row] | Strings:
    """Return the rows of some lines: as a matrix of stripped cells if they are all as wide, else as lists.

    The matrix may hold UTF-8 bytes, which are quicker to copy than text.

    >>> split_lines("a,1\\nb,2", ",").tolist()
    [[b'a', b'1'], [b'b', b'2']]
    >>> split_lines("a 1\\nb", " ")
    [['a', '1'], ['b']]
    """
    matrix = _split_evenly(block, separator) if separator.isascii() else None
    if matrix is None:
        return [line.split(None if separator == SPACES else separator) for line in block.split("\n")]
    return matrix


def _split_evenly(block: str, separator: str) -> Strings | None:
    """Return the cells as a matrix, or None if the lines differ in width or a cell is long."""
    if separator == SPACES and not block.isascii():
        block = re.sub(r"[^\S\n]", " ", block)
    characters = np.frombuffer(f"\n{block}\n".encode(), np.uint8)
    starts, ends = _cell_bounds(characters, separator)
    line_breaks = np.flatnonzero(characters == ord("\n"))
    cells_per_line = np.diff(np.searchsorted(starts, line_breaks, "right"))
    width = cells_per_line[0]
    lengths = ends - starts
    if width == 0 or (cells_per_line != width).any() or lengths.max() > _MAX_CELL_BYTES:
        return None
    matrix = _substrings(characters, starts, lengths).reshape(-1, width)
    are_stripped = _IS_VISIBLE_ASCII.take(characters[starts]) & _IS_VISIBLE_ASCII.take(characters[ends - 1])
    if (are_stripped | (lengths == 0)).all():
        return matrix
    return np.strings.strip(matrix.astype(TEXT))


def _cell_bounds(characters: NDArray[np.uint8], separator: str) -> tuple[Ints, Ints]:
    """Return where each cell starts and ends, in the bytes of lines that start and end with a line break."""
    if separator == SPACES:
        is_space = _IS_ASCII_SPACE.take(characters)
        changes = np.flatnonzero(is_space[1:] != is_space[:-1]) + 1
        return changes[0::2], changes[1::2]
    breaks = np.flatnonzero((characters == ord(separator)) | (characters == ord("\n")))
    return breaks[:-1] + 1, breaks[1:]


def _substrings(characters: NDArray[np.uint8], starts: Ints, lengths: Ints) -> Strings:
    """Return the `lengths` bytes from each of `starts`, as an array of byte strings."""
    longest = max(int(lengths.max()), 1)
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(characters, (0, longest)), longest)
    cells: Strings = windows.view(f"S{longest}")[starts, 0]
    masks = np.tri(longest + 1, longest, -1, np.uint8)  # row k has k ones, and then zeros, which end a string
    cell_bytes = cells.view(np.uint8).reshape(-1, longest)
    cell_bytes *= masks.take(lengths, axis=0)
    return cells
