"""Create numpy arrays of text, sample them, and number their distinct values."""

import itertools
import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Ints

# An array of numpy's StringDType takes sixteen bytes a cell, where a Python string takes sixty.
Strings = NDArray[Any]
TEXT = "T"  # numpy's code for StringDType

_CHUNK_CELLS = 20_000  # turned into Python strings at a time


def new_numbering() -> defaultdict[str, int]:
    """Return a dict that gives each new key the next number, from 0.

    >>> numbering = new_numbering()
    >>> [numbering[word] for word in ("b", "a", "b")]
    [0, 1, 0]
    """
    return defaultdict(itertools.count().__next__)


def as_strings(cells: Sequence[str]) -> Strings:
    """Return the cells as an array of text."""
    return np.array(cells, dtype=TEXT)


def sample_cells(cells: Strings, count: int = 500) -> list[str]:
    """Return about `count` cells that are not blank, evenly spaced along the column."""
    filled = np.flatnonzero(cells.astype(bool))
    step = max(len(filled) // count, 1)
    sample: list[str] = cells[filled[::step]].tolist()
    return sample


def factorise(cells: Strings, *, most: float = math.inf) -> tuple[list[str], Ints]:
    """Return the distinct cells in order of appearance, and each cell's index among them.

    The search may stop as soon as it has more than `most` distinct cells; the indices are then meaningless.

    >>> factorise(as_strings(["b", "a", "a", "c"]))
    (['b', 'a', 'c'], array([0, 1, 1, 2]))
    """
    numbering = new_numbering()
    codes = np.zeros(len(cells), np.intp)
    for start in range(0, len(cells), _CHUNK_CELLS):
        words = cells[start : start + _CHUNK_CELLS].tolist()
        codes[start : start + len(words)] = np.fromiter(map(numbering.__getitem__, words), np.intp)
        if len(numbering) > most:
            break
    return list(numbering), codes
