"""Check the arguments of public functions.

Each function returns the value in the form that the library needs, or raises an InputError. `name` is the
argument's name, for the message.
"""

from collections.abc import Collection, Sequence
from numbers import Integral

import numpy as np

from engine.arrays import Floats
from engine.errors import InputError, Message, Parameter
from engine.labels import column_names, columns_like, entries_like, rows_like

LARGEST_SCALE = 1e50  # of noise or signal, so that the variance of a squared error stays finite


def numbers(value: object, name: str, *, copy: bool = True, gaps: bool = False) -> Floats:
    """Return `value` as an array of finite real numbers, of any shape but not empty.

    The array is a copy, so the caller's is never modified; code that only reads it may pass `copy=False`.
    With `gaps=True`, NaN is allowed and marks a missing value.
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
        index = np.argwhere(is_bad)[0].tolist()
        where = f"{name}{index or ''} is {array[tuple(index)]}"
        raise InputError(f"{name} must be finite, but {where}. Drop or replace NaN and infinity.", name)
    return array


def matrix(value: object, name: str, *, copy: bool = True, gaps: bool = False) -> Floats:
    """Return `value` as finite numbers with a row per point and a column per feature.

    `copy=False` may return the caller's own array, and `gaps=True` allows NaN for a missing value.
    """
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


def labelled_rows(X: object, y: object, name: str = "y", *, copy: bool = True) -> tuple[Floats, Floats]:
    """Return the features X (n, d) and the targets y (n,) as arrays.

    If both have a pandas index, the rows of y are put in the order of X. `name` is what messages call y.
    `copy=False` may return the caller's own X.
    """
    inputs = matrix(X, "X", copy=copy)
    return inputs, vector(rows_like(y, name, X), name, len(inputs))


def coefficients(theta: object, X: object, columns: int) -> Floats:
    """Return the coefficients `theta` as an array of length `columns`, the number of features in X.

    If `theta` is a Series and X is a DataFrame, the entries are put in the order of X's columns.
    """
    return vector(entries_like(theta, "theta", column_names(X)), "theta", columns)


def new_rows(X: object, columns: int, names: Sequence[str] | None = None, *, gaps: bool = False) -> Floats:
    """Return the rows X (m, d) at which a fitted model is to predict.

    `columns` is the number of features that the model was fitted on. If their `names` are given, the columns
    of a DataFrame are matched by name. With `gaps=True`, NaN is allowed.
    """
    rows = matrix(columns_like(X, "X", names), "X", gaps=gaps)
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


def whole(value: object, name: str, least: int, most: int | None = None, *, reason: str = "") -> int:
    """Return `value` as an int from `least` to `most`.

    `reason`, if given, opens the message for a value below `least`, and says why that bound is needed.
    """
    parameter = Parameter(name)
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value.item()
    if isinstance(value, bool) or not isinstance(value, Integral) or (int(value) < least and not reason):
        rule = f" must be a whole number, {least} or more, not {value!r:.40}."
        raise InputError(Message(parameter, rule), name)
    number = int(value)
    if number < least:
        advice = Message("Raise ", parameter, f" to {least} or more.")
        raise InputError(Message(f"{reason}, but ", parameter, f" is {number}. ", advice), name)
    if most is not None and number > most:
        raise InputError(Message(parameter, f" must be {most:,} or less, not {number:,}."), name)
    return number


def choice(value: object, name: str, options: Collection[str]) -> str:
    """Return `value`, which must be one of `options`."""
    if not isinstance(value, str) or value not in options:
        rule = f" must be one of {', '.join(options)}, not {value!r:.40}."
        raise InputError(Message(Parameter(name), rule), name)
    return value


def switch(value: object, name: str, advice: str = "") -> bool:
    """Return `value` as a bool, and refuse anything but True, False, 1 and 0.

    A string such as "no" would otherwise count as true. `advice` is added to the error message.
    """
    if not _is_switch(value):
        rule = f" must be True or False, not {value!r:.40}."
        raise InputError(Message(Parameter(name), rule, advice), name)
    return bool(value)


def optional_switch(value: object, name: str) -> bool | None:
    """Return `value` as a bool, or None, which means that the data decides."""
    if value is not None and not _is_switch(value):
        raise InputError(Message(Parameter(name), f" must be True, False or None, not {value!r:.40}."), name)
    return None if value is None else bool(value)


def _is_switch(value: object) -> bool:
    return isinstance(value, Integral | np.bool_) and value in (0, 1)
