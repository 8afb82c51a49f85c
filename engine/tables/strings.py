"""Arrays of text: making them, sampling them, and numbering their distinct values."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Ints

# An array of numpy's StringDType takes sixteen bytes a cell, where a Python string takes sixty.
Strings = NDArray[Any]
TEXT = "T"  # numpy's code for StringDType

_CHUNK_CELLS = 20_000
_MAX_HASHED_BYTES = 300_000_000
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # any odd number with irregular bits


class Numbering(dict[str, int]):
    """A dict that gives each new key the next number, from 0.

    >>> numbering = Numbering()
    >>> [numbering[word] for word in ("b", "a", "b")]
    [0, 1, 0]
    """

    def __missing__(self, key: str) -> int:
        number = len(self)
        self[key] = number
        return number


def as_strings(cells: Sequence[str]) -> Strings:
    """Return the cells as an array of text."""
    return np.array(cells, dtype=TEXT)


def chunks(cells: Strings) -> Iterator[tuple[slice, Strings]]:
    """Yield slices of `cells` with their cells, few enough at a time to be cheap as Python strings."""
    for start in range(0, len(cells), _CHUNK_CELLS):
        rows = slice(start, start + _CHUNK_CELLS)
        yield rows, cells[rows]


def sample_cells(cells: Strings, count: int = 500) -> list[str]:
    """Return about `count` cells that are not blank, evenly spaced along the column."""
    filled = np.flatnonzero(cells.astype(bool))
    step = max(len(filled) // count, 1)
    sample: list[str] = cells[filled[::step]].tolist()
    return sample


def factorise(*columns: Strings, most: float = math.inf) -> tuple[list[str], Ints]:
    """Return the distinct cells of the columns, in no set order, and each cell's index among them.

    The indices run through the first column, then the second, and so on. The search may stop as soon as
    it has more than `most` distinct cells, and the indices are then meaningless.

    >>> factorise(as_strings(["b", "a"]), as_strings(["a", "c"]))
    (['b', 'a', 'c'], array([0, 1, 1, 2]))
    """
    is_long = sum(map(len, columns)) > _CHUNK_CELLS
    stops_early = most < _CHUNK_CELLS and len(set(columns[0][:_CHUNK_CELLS].tolist())) > most
    if is_long and not stops_early and (result := _factorise_by_sorting(columns, most)):
        return result
    cells = columns[0] if len(columns) == 1 else np.concatenate(columns)
    numbering = Numbering()
    codes = np.zeros(len(cells), np.intp)
    for rows, words in chunks(cells):
        codes[rows] = np.fromiter(map(numbering.__getitem__, words.tolist()), np.intp, len(words))
        if len(numbering) > most:
            break
    return list(numbering), codes


def _factorise_by_sorting(columns: Sequence[Strings], most: float) -> tuple[list[str], Ints] | None:
    """Do as `factorise` by sorting hashes, which in a long column is far quicker than looking cells up.

    Returns None if the cells are very long or not ASCII, or if two of them have one hash.
    """
    longest = max(int(np.strings.str_len(cells).max(initial=1)) for cells in columns)
    width = 8 * math.ceil(longest / 8)  # in bytes, so that a cell is a row of 64-bit integers
    if width * sum(map(len, columns)) > _MAX_HASHED_BYTES:
        return None
    try:
        encoded = np.concatenate([cells.astype(f"S{width}") for cells in columns])
    except UnicodeEncodeError:
        return None
    integers = encoded.view(np.uint64).reshape(len(encoded), -1)
    hashes = integers[:, 0]
    for next_bytes in integers.T[1:]:
        mixed = hashes * _HASH_MULTIPLIER
        hashes = mixed ^ (mixed >> np.uint64(32)) ^ next_bytes
    distinct_hashes, codes = np.unique(hashes, return_inverse=True)
    examples = np.empty(len(distinct_hashes), np.intp)  # a cell for each hash
    examples[codes] = np.arange(len(codes))
    if width > 8 and not np.array_equal(integers[examples].take(codes, axis=0), integers):
        return None
    if len(examples) > most:
        examples = examples[: int(most) + 1]
    return encoded[examples].astype(TEXT).tolist(), codes
