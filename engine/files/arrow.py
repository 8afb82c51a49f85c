"""Store columns of text in Arrow's memory, and convert between Arrow and numpy.

pyarrow's own converters (`pa.array`, `pa.scalar`, `to_numpy`, and any kernel that is given a Python value)
import pandas if it is installed, which would double the time of a launch. The functions here share buffers
instead, and a test checks that reading a file leaves pandas alone.
"""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, overload

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from engine.arrays import Bools, Floats, Ints
from engine.files.strings import TEXT, Strings

# Arrow would otherwise replace the handler of Ctrl-C during each read, and keep a thread for it.
pa.enable_signal_handlers(False)
# Arrow's own allocator holds on to freed memory, which numpy then cannot use. A large fit would need a
# quarter more.
pa.set_memory_pool(pa.system_memory_pool())

_PLAIN_NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
_CAST_CELLS = 50_000  # cast at a time, so that one stray word slows down only its own part of a column
_MAX_PADDED_BYTES = 40  # of a cell that is converted to numpy by way of an array of fixed width


def from_numpy(values: NDArray[Any], valid: Bools | None = None) -> pa.Array:
    """Return a vector of numbers or booleans as an Arrow array, which is null where `valid` is false.

    A contiguous vector of numbers is not copied: the two share their memory.
    """
    data = np.packbits(values, bitorder="little") if values.dtype == bool else np.ascontiguousarray(values)
    validity = None if valid is None else pa.py_buffer(np.packbits(valid, bitorder="little"))
    return pa.Array.from_buffers(
        pa.from_numpy_dtype(values.dtype), len(values), [validity, pa.py_buffer(data)]
    )


def to_numpy(array: pa.Array, dtype: type[np.generic]) -> NDArray[Any]:
    """Return the array's values as a read-only numpy vector of `dtype`. A null becomes an arbitrary value."""
    if dtype is np.bool_:
        return to_numpy(array, np.uint8).view(bool)
    if not len(array):
        return np.zeros(0, dtype)
    if array.type != (arrow_type := pa.from_numpy_dtype(dtype)):
        array = array.cast(arrow_type, safe=False)
    return np.frombuffer(array.buffers()[1], dtype, len(array), array.offset * np.dtype(dtype).itemsize)


def to_floats(array: pa.Array) -> Floats:
    """Return the numbers in a new vector, with NaN for each null."""
    numbers: Floats = to_numpy(array, np.float64).copy()
    if array.null_count:
        numbers[to_numpy(array.is_null(), np.bool_)] = np.nan
    return numbers


def count_digits(numbers: NDArray[np.integer[Any]]) -> int:
    """Return the total number of digits that it takes to write these integers, none of which is negative."""
    powers = (10**exponent for exponent in range(1, len(str(numbers.max(initial=0)))))
    return len(numbers) + sum(int(np.count_nonzero(numbers >= power)) for power in powers)


def text_array(words: Sequence[str]) -> pa.Array:
    """Return the words as an Arrow array of strings."""
    joined = "".join(words)
    lengths = map(len, words if joined.isascii() else map(str.encode, words))
    offsets = np.zeros(len(words) + 1, np.int32)
    np.cumsum(np.fromiter(lengths, np.int32, len(words)), out=offsets[1:])
    return pa.StringArray.from_buffers(len(words), pa.py_buffer(offsets), pa.py_buffer(joined.encode()))


class Cells:
    """Hold an immutable column of text, in which a missing value is "". It is indexed like a numpy vector.

    >>> cells = Cells.of(["b", "", "a", "b"])
    >>> cells[0], cells[cells.filled()].tolist()
    ('b', ['b', 'a', 'b'])
    """

    def __init__(self, array: pa.Array) -> None:
        self.array = array  # of strings, with no nulls

    @classmethod
    def of(cls, words: Sequence[str]) -> "Cells":
        """Return a column that holds these Python strings."""
        return cls(text_array(words))

    @classmethod
    def blank(cls, count: int) -> "Cells":
        """Return `count` blank cells."""
        return cls(pa.repeat(_scalar(""), count))

    @classmethod
    def from_values(cls, array: pa.Array) -> "Cells":
        """Convert an Arrow array of numbers, text, booleans or dates to stripped cells, blank if null."""
        return cls(array.cast(pa.string()).fill_null(_scalar(""))).stripped()

    @classmethod
    def joined(cls, parts: Sequence["Cells"]) -> "Cells":
        """Concatenate several columns into one."""
        return parts[0] if len(parts) == 1 else cls(pa.concat_arrays([part.array for part in parts]))

    def __len__(self) -> int:
        return len(self.array)

    @overload
    def __getitem__(self, rows: int | np.integer[Any]) -> str: ...
    @overload
    def __getitem__(self, rows: slice | Bools | Ints) -> "Cells": ...
    def __getitem__(self, rows: int | np.integer[Any] | slice | Bools | Ints) -> "str | Cells":
        if isinstance(rows, int | np.integer):
            return str(self.array[int(rows)].as_py())
        if isinstance(rows, slice):
            if rows.step in (None, 1):
                return Cells(self.array[rows])
            rows = np.arange(*rows.indices(len(self)))
        select = self.array.filter if rows.dtype == bool else self.array.take
        return Cells(select(from_numpy(rows)))

    def tolist(self) -> list[str]:
        """Return the cells as Python strings."""
        words: list[str] = self.array.to_pylist()
        return words

    def to_strings(self) -> Strings:
        """Return the cells as a numpy array of text."""
        width = int(np.diff(self._offsets()).max(initial=0))
        if 0 < width <= _MAX_PADDED_BYTES and self._has_only("\x01", "\x7f"):
            # This makes no Python strings, and takes a third of the time. numpy drops the padding.
            padded = Cells(pc.ascii_rpad(self.array, width, "\0"))
            return padded._bytes().view(f"S{width}").astype(TEXT)
        strings = np.empty(len(self), TEXT)
        for start in range(0, len(self), _CAST_CELLS):
            strings[start : start + _CAST_CELLS] = self[start : start + _CAST_CELLS].tolist()
        return strings

    def filled(self) -> Bools:
        """Return a mask of the cells that are not blank."""
        offsets = self._offsets()
        filled: Bools = offsets[1:] != offsets[:-1]
        return filled

    def equals(self, word: str) -> Bools:
        """Return a mask of the cells that equal `word`."""
        return to_numpy(pc.equal(self.array, _scalar(word)), np.bool_)

    def is_among(self, words: Sequence[str]) -> Bools:
        """Return whether each cell, with its ASCII letters in lower case, is one of the `words`."""
        return to_numpy(pc.is_in(pc.ascii_lower(self.array), value_set=text_array(words)), np.bool_)

    def starts_with_digit(self) -> Bools:
        """Return whether each cell starts with one of the digits 0 to 9."""
        offsets, result = self._offsets(), self.filled()
        first_bytes = self._bytes()[offsets[:-1][result] - offsets[0]]
        result[result] = (first_bytes >= ord("0")) & (first_bytes <= ord("9"))
        return result

    def count(self, part: str) -> Ints:
        """Return how often `part` occurs in each cell."""
        return to_numpy(pc.count_substring(self.array, part), np.intp)

    def starting_with(self, prefixes: Sequence[str]) -> Ints:
        """Return the indices of the cells that start with any of the `prefixes`."""
        data = self._bytes().tobytes()
        found = [
            np.flatnonzero(to_numpy(pc.starts_with(self.array, prefix), np.bool_))
            for prefix in prefixes
            if all(byte in data for byte in prefix.encode())  # this rules out most prefixes far sooner
        ]
        return np.unique(np.concatenate([np.zeros(0, np.intp), *found]))

    def sample(self, count: int = 500) -> list[str]:
        """Return about `count` cells that are not blank, evenly spaced along the column."""
        filled = self.filled()
        if filled.all():
            return self[:: max(len(self) // count, 1)].tolist()
        return self[_evenly_spaced(np.flatnonzero(filled), count)].tolist()

    def sample_with_commas(self, count: int) -> list[str]:
        """Return about `count` of the cells that hold a comma, evenly spaced, or [] if no cell has one.

        Unlike `sample`, this finds such cells however rare they are.
        """
        offsets = self._offsets()
        commas = offsets[0] + _evenly_spaced(np.flatnonzero(self._bytes() == ord(",")), count)
        rows: Ints = np.searchsorted(offsets, commas.astype(np.int32), "right") - 1
        return self[rows].tolist()

    def stripped(self) -> "Cells":
        """Return the cells without white space at their ends."""
        return self if self._has_only("!", "~") else Cells(pc.utf8_trim_whitespace(self.array))

    def blanked(self, rows: Bools) -> "Cells":
        """Return a copy in which the cells that the mask `rows` selects are blank."""
        return Cells(pc.if_else(from_numpy(rows), _scalar(""), self.array))

    def prefixed(self, prefix: str) -> "Cells":
        """Return the cells with `prefix` in front of each."""
        return Cells(pc.binary_join_element_wise(_scalar(prefix), self.array, _scalar("")))

    def encoded(self) -> tuple["Cells", Ints]:
        """Return the distinct cells in order of appearance, and each cell's index among them.

        `factorise` does the same, but gives the distinct cells as Python strings.
        """
        encoded = self.array.dictionary_encode()
        return Cells(encoded.dictionary), to_numpy(encoded.indices, np.int32).astype(np.intp)

    def factorise(self) -> tuple[list[str], Ints]:
        """Return the distinct cells as strings, in order of appearance, and each cell's index among them."""
        distinct, codes = self.encoded()
        return distinct.tolist(), codes

    def whole_numbers(self) -> NDArray[np.integer[Any]] | None:
        """Return the cells as integers, or None unless every cell is plain digits with no leading zero.

        Under that condition, writing the integers out gives the same text again.
        """
        if not len(self) or not self._has_only("0", "9"):
            return None
        numbers = None
        for dtype in (np.uint32, np.int64):  # Arrow parses the smaller type in two thirds of the time
            with suppress(pa.ArrowInvalid):  # a cell is blank or too large
                numbers = to_numpy(self.array, dtype)
                break
        if numbers is None or numbers.max() >= 10**18:
            return None
        return numbers if count_digits(numbers) == len(self._bytes()) else None  # else some start with 0

    def plain_numbers(self, decimal_mark: str) -> Floats:
        """Return the cells as floats, with NaN for each cell that is not a plain number.

        A plain number has only a sign, digits, the `decimal_mark` and an exponent.

        >>> Cells.of(["-1,5", "2e3", "1.000,5", ""]).plain_numbers(",").tolist()
        [-1.5, 2000.0, nan, nan]
        """
        numbers = np.full(len(self), np.nan)
        for start in range(0, len(self), _CAST_CELLS):
            part = self[start : start + _CAST_CELLS]
            if decimal_mark == ",":
                part = part._with_marks_swapped()
            rows = part.filled()
            try:
                values = part._floats(rows)
            except pa.ArrowInvalid:
                rows = to_numpy(pc.match_substring_regex(part.array, _PLAIN_NUMBER), np.bool_)
                values = part._floats(rows)
            numbers[start : start + len(part)][slice(None) if len(values) == len(rows) else rows] = values
        return numbers

    def _floats(self, rows: Bools) -> Floats:
        """Return the cells that the mask `rows` selects as floats, or raise ArrowInvalid for a word."""
        return to_numpy((self if rows.all() else self[rows]).array, np.float64)

    def _with_marks_swapped(self) -> "Cells":
        """Return a copy in which every comma is a point, and every point is a comma."""
        offsets = self._offsets()
        data = self._bytes()
        # The codes of the two marks, 44 and 46, differ in one bit. Flipping it is quicker than a look-up.
        data = data ^ ((data | 2) == ord(".")).view(np.uint8) * np.uint8(2)
        return Cells(
            pa.StringArray.from_buffers(len(self), pa.py_buffer(offsets - offsets[0]), pa.py_buffer(data))
        )

    def _has_only(self, first: str, last: str) -> bool:
        """Return whether every character of every cell lies in the ASCII range from `first` to `last`."""
        data = self._bytes()
        return not len(data) or bool(data.min() >= ord(first) and data.max() <= ord(last))

    def _offsets(self) -> NDArray[np.int32]:
        """Return where each cell starts in the array's buffer of bytes, and where the last one ends."""
        if not len(self):
            return np.zeros(1, np.int32)
        return np.frombuffer(self.array.buffers()[1], np.int32, len(self) + 1, 4 * self.array.offset)

    def _bytes(self) -> NDArray[np.uint8]:
        """Return the UTF-8 of all the cells, with nothing between them."""
        offsets = self._offsets()
        first, last = int(offsets[0]), int(offsets[-1])
        return np.frombuffer(self.array.buffers()[2] or b"", np.uint8, last - first, first)


class WholeNumberCells(Cells):
    """Hold cells of plain digits with no leading zero as integers, and write their text out on demand."""

    def __init__(self, numbers: NDArray[np.uint32]) -> None:
        self._numbers = numbers

    @cached_property
    def array(self) -> pa.Array:
        """Write the numbers out as text, on which every method that is not overridden here works."""
        return from_numpy(self._numbers).cast(pa.string())

    def __len__(self) -> int:
        return len(self._numbers)

    def __getitem__(self, rows: Any) -> Any:
        selected = self._numbers[rows]
        return WholeNumberCells(selected) if selected.ndim else str(selected)

    def filled(self) -> Bools:
        """Return a mask that selects every cell, since none is blank."""
        return np.ones(len(self), bool)

    def starting_with(self, prefixes: Sequence[str]) -> Ints:
        """Return the indices of the cells that start with any of the `prefixes`."""
        possible = [prefix for prefix in prefixes if prefix.isdecimal()]
        return super().starting_with(possible) if possible else np.zeros(0, np.intp)

    def stripped(self) -> Cells:
        """Return these same cells, which have no white space."""
        return self

    def whole_numbers(self) -> NDArray[np.integer[Any]] | None:
        """Return the cells as integers, or None if there are no cells."""
        return self._numbers if len(self) else None


class CellsBuilder:
    """Concatenate the parts of a column as they arrive, so that each part can be freed at once."""

    def __init__(self) -> None:
        self._data = bytearray()
        self._offsets = bytearray(4)

    def append(self, part: Cells) -> None:
        """Add cells at the end."""
        offsets = part._offsets()
        self._offsets += (offsets[1:] + (len(self._data) - offsets[0])).data
        self._data += part._bytes().data

    def finish(self) -> Cells:
        """Return all the appended cells as one column. Nothing may be appended afterwards."""
        count = len(self._offsets) // 4 - 1
        return Cells(
            pa.StringArray.from_buffers(count, pa.py_buffer(self._offsets), pa.py_buffer(self._data))
        )


def _evenly_spaced(indices: Ints, count: int) -> Ints:
    return indices[:: max(len(indices) // count, 1)]


def _scalar(word: str) -> pa.Scalar:
    """Return the word as an Arrow scalar. `pa.scalar` would import pandas."""
    return text_array([word])[0]
