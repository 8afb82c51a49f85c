"""Parsing many numbers of the form -1.5 or 2e3 at once, to exactly the values that `float` gives."""

import numpy as np

from engine.arrays import Floats, Ints
from engine.tables.strings import Strings

_MAX_LENGTH = 100
_EXACT_DIGITS = 15  # a whole number of so many digits is a float, with no rounding
_POWERS_OF_TEN = np.array([float(10**power) for power in range(_EXACT_DIGITS + 1)])
_SWAPPED_MARKS = bytes.maketrans(b",.", b".,")


def parse_plain_numbers(cells: Strings, decimal_mark: str) -> Floats:
    """Return the value of each cell, or NaN where it has more than a sign, digits, the mark and an exponent.

    >>> parse_plain_numbers(np.array(["-1,5", "2e3", "1.000,5", ""], "T"), ",").tolist()
    [-1.5, 2000.0, nan, nan]
    """
    lengths = np.strings.str_len(cells)
    encoded = _as_ascii(cells, int(np.clip(lengths.max(), 1, _MAX_LENGTH)))
    if decimal_mark == ",":
        encoded = np.frombuffer(encoded.tobytes().translate(_SWAPPED_MARKS), encoded.dtype)
    values = _parse_short_decimals(encoded, lengths)
    others = np.flatnonzero(np.isnan(values) & (lengths > 0) & (lengths <= _MAX_LENGTH))
    if len(others):
        values[others] = _parse_with_arrow(encoded[others])
    return values


def _as_ascii(cells: Strings, length: int) -> Strings:
    """Return the first `length` characters of each cell as bytes, with ? for those outside ASCII."""
    try:
        return cells.astype(f"S{length}")
    except UnicodeEncodeError:
        return np.array([cell.encode("ascii", "replace") for cell in cells.tolist()], f"S{length}")


def _parse_short_decimals(encoded: Strings, lengths: Ints) -> Floats:
    """Return the values of cells such as -12.5, and NaN for those with an exponent or many digits.

    The digits make a whole number, which is divided by a power of ten. Both are exact, so the quotient is
    correctly rounded. For the usual cell this is three times as quick as handing it to Arrow.
    """
    characters = encoded.view(np.uint8).reshape(len(encoded), -1).T[: _EXACT_DIGITS + 2].copy()
    whole_number = np.zeros(len(encoded))
    digits, decimals, points = np.zeros((3, len(encoded)), np.uint8)  # how many each cell has so far
    for character in characters:
        digit = character - ord("0")  # an earlier character wraps round to a large number
        is_digit = digit < 10
        whole_number *= is_digit * np.uint8(9) + 1
        whole_number += is_digit * digit
        digits += is_digit
        decimals += is_digit * points
        points += character == ord(".")
    is_negative = characters[0] == ord("-")
    has_nothing_else = is_negative + digits + points == lengths
    is_decimal = has_nothing_else & (points <= 1) & (digits >= 1) & (digits <= _EXACT_DIGITS)
    values: Floats = whole_number / _POWERS_OF_TEN.take(decimals, mode="clip")
    values *= 1 - 2 * is_negative.astype(np.int8)
    values[~is_decimal] = np.nan
    return values


def _parse_with_arrow(encoded: Strings) -> Floats:
    """Arrow takes a third of the time that `float` does, and goes on past a cell that it cannot read."""
    from arro3.core import Array, DataType

    parsed = Array.from_numpy(encoded).cast(DataType.string()).cast(DataType.float64())
    return np.array(parsed.to_pylist() if parsed.null_count else parsed.to_numpy(), dtype=float)
