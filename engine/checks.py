"""Checks of the arguments of public functions. Each returns the value as the library wants it."""

from collections.abc import Collection
from numbers import Integral

import numpy as np

from engine.arrays import Floats
from engine.errors import InputError

LARGEST_SCALE = 1e50  # of noise or signal, so that the variance of a squared error stays finite


def numbers(value: object, name: str, *, copy: bool = True, gaps: bool = False) -> Floats:
    """Return `value` as an array of finite real numbers, of any shape but not empty.

    The array is a copy, so the caller's is never modified. Code that only reads it may do without.
    With `gaps`, NaN is let through.
    """
    if np.ma.is_masked(value):
        raise InputError(f"{name} has masked entries. Drop or fill them first.", name)
    try:
        given = np.asarray(value)
        if given.dtype.kind not in "biufO":
            raise TypeError
        array = given.astype(float, order="C", copy=copy)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{name} must hold real numbers only, in rows of equal length.", name) from None
    if array.size == 0:
        raise InputError(f"{name} is empty: its shape is {array.shape}. Give at least one value.", name)
    is_bad = np.isinf(array) if gaps else ~np.isfinite(array)
    if is_bad.any():
        place = np.argwhere(is_bad)[0].tolist()
        where = f"{name}{place or ''} is {array[tuple(place)]}"
        raise InputError(f"{name} must be finite, but {where}. Drop or replace NaN and infinity.", name)
    return array


def matrix(value: object, name: str, *, copy: bool = True, gaps: bool = False) -> Floats:
    """Return `value` as finite numbers with a row per point and a column per feature."""
    array = numbers(value, name, copy=copy, gaps=gaps)
    if array.ndim != 2:
        raise InputError(
            f"{name} must have shape (rows, columns), not {array.shape}. "
            f"For a single feature, use {name}.reshape(-1, 1).",
            name,
        )
    return array


def vector(value: object, name: str, length: int | None = None) -> Floats:
    """Return `value` as a flat array of finite numbers, of this `length` if one is given."""
    array = numbers(value, name)
    if array.ndim != 1:
        raise InputError(f"{name} must have one dimension, not shape {array.shape}. Pass a flat array.", name)
    if length is not None and len(array) != length:
        raise InputError(f"{name} has length {len(array)}, but must have length {length} to match.", name)
    return array


def labelled_rows(X: object, y: object) -> tuple[Floats, Floats]:
    """Return X (n, d) and its labels y (n,)."""
    inputs = matrix(X, "X")
    return inputs, vector(y, "y", len(inputs))


def new_rows(X: object, columns: int, *, gaps: bool = False) -> Floats:
    """Return X (m, d) as rows to predict at, for a model that was fitted on this many `columns`."""
    rows = matrix(X, "X", gaps=gaps)
    if rows.shape[1] != columns:
        raise InputError(f"X has {rows.shape[1]} columns, but the model was fitted on {columns}.", "X")
    return rows


def scalar(value: object, name: str) -> float:
    """Return `value` as one finite number."""
    array = numbers(value, name)
    if array.ndim != 0:
        raise InputError(f"{name} must be one number, not an array of shape {array.shape}.", name)
    return float(array)


def nonnegative(value: object, name: str) -> float:
    """Return `value` as one finite number that is 0 or more."""
    number = scalar(value, name)
    if number < 0:
        raise InputError(f"{name} must be 0 or more, not {number:g}.", name)
    return number


def between(value: object, name: str, low: float, high: float) -> float:
    """Return `value` as one number from `low` to `high`."""
    number = scalar(value, name)
    if not low <= number <= high:
        raise InputError(f"{name} must be from {low:g} to {high:g}, not {number:g}.", name)
    return number


def whole(value: object, name: str, least: int, most: int | None = None) -> int:
    """Return `value` as an int that is `least` or more, and no more than `most` if that is given."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number, {least} or more, not {value!r}.", name)
    if most is not None and int(value) > most:
        raise InputError(f"{name} must be {most:,} or less, not {int(value):,}.", name)
    return int(value)


def choice(value: object, name: str, options: Collection[str]) -> str:
    """Return `value`, which must be one of `options`."""
    if not isinstance(value, str) or value not in options:
        raise InputError(f"{name} must be one of {', '.join(options)}, not {value!r}.", name)
    return value
