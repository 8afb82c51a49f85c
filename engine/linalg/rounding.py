"""Tolerances below which a singular value, an eigenvalue or a column counts as rounding error."""

import numpy as np

from engine.arrays import Floats

EPSILON = float(np.finfo(float).eps)
# A column adds nothing if earlier ones leave less than this share of its length.
DEPENDENT = 1e-11


def relative_rounding(*shape: int) -> float:
    """Return ε·max(*shape, 32), the rounding error of factorising such a matrix, relative to its 2-norm."""
    return EPSILON * max(*shape, 32)


def numerical_rank(singular: Floats, shape: tuple[int, ...]) -> int:
    """Count the `singular` values above `relative_rounding(*shape)` times the largest."""
    return int(np.count_nonzero(singular > singular.max() * relative_rounding(*shape)))


def column_lengths(X: Floats) -> Floats:
    """Return the Euclidean length of each column of X (..., n, d): (..., d)."""
    return np.asarray(np.sqrt(np.einsum("...ij,...ij->...j", X, X)))


def negligible_lengths(X: Floats) -> Floats:
    """Return a tolerance (..., d) for each column of X (..., n, d).

    A column counts as dependent if its residual, after projecting out other columns, is no longer than that.
    """
    lengths = column_lengths(X)
    return np.asarray(np.maximum(DEPENDENT * lengths, EPSILON * lengths.max(axis=-1, keepdims=True)))
