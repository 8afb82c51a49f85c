"""Checks of the arguments of public functions. Each returns its own copy, so inputs are never modified."""

from numbers import Integral

import numpy as np

from engine.arrays import Floats
from engine.errors import InputError


def numbers(value: object, name: str) -> Floats:
    """`value` as an array of finite real numbers, of any shape but not empty."""
    try:
        if np.ma.is_masked(value):
            raise InputError(f"{name} has masked entries. Drop or fill them first.", name)
        given = np.asarray(value)
        if given.dtype.kind not in "biufO":
            raise TypeError
        array = given.astype(float, order="C")
    except InputError:
        raise
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{name} must hold real numbers only, in rows of equal length.", name) from None
    if array.size == 0:
        raise InputError(f"{name} is empty: its shape is {array.shape}. Give at least one value.", name)
    if not np.isfinite(array).all():
        place = np.argwhere(~np.isfinite(array))[0].tolist()
        where = f"{name}{place or ''} is {array[tuple(place)]}"
        raise InputError(f"{name} must be finite, but {where}. Drop or replace NaN and infinity.", name)
    return array


def matrix(value: object, name: str) -> Floats:
    """A row per point and a column per feature."""
    array = numbers(value, name)
    if array.ndim != 2:
        raise InputError(
            f"{name} must have shape (rows, columns), not {array.shape}. "
            f"For a single feature, use {name}.reshape(-1, 1).",
            name,
        )
    return array


def vector(value: object, name: str, length: int | None = None) -> Floats:
    array = numbers(value, name)
    if array.ndim != 1:
        raise InputError(f"{name} must have one dimension, not shape {array.shape}. Pass a flat array.", name)
    if length is not None and len(array) != length:
        raise InputError(f"{name} has length {len(array)}, but must have length {length} to match.", name)
    return array


def nonnegative(value: object, name: str) -> float:
    array = numbers(value, name)
    if array.ndim != 0:
        raise InputError(f"{name} must be one number, not an array of shape {array.shape}.", name)
    if array < 0:
        raise InputError(f"{name} must be 0 or more, not {float(array):g}.", name)
    return float(array)


def whole(value: object, name: str, least: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number, {least} or more, not {value!r}.", name)
    return int(value)
