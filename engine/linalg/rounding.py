"""The sizes below which a singular value, an eigenvalue or a column is taken for rounding."""

import numpy as np

from engine.arrays import Floats

EPSILON = float(np.finfo(float).eps)
# A column adds nothing if earlier ones leave less than this share of its length.
DEPENDENT = 1e-11


def relative_rounding(*shape: int) -> float:
    """The error of factorising a matrix of this shape, as a share of its largest singular value."""
    return EPSILON * max(*shape, 32)


def numerical_rank(singular: Floats, shape: tuple[int, ...]) -> int:
    """How many singular values of a matrix of this `shape` stand clear of rounding."""
    return int(np.count_nonzero(singular > singular.max() * relative_rounding(*shape)))


def column_lengths(X: Floats) -> Floats:
    """The length of each column of X (n, d): (d,)."""
    return np.asarray(np.sqrt(np.einsum("ij,ij->j", X, X)))


def negligible_lengths(X: Floats) -> Floats:
    """For each column of X (n, d), the length below which what other columns leave of it is rounding."""
    lengths = column_lengths(X)
    return np.asarray(np.maximum(DEPENDENT * lengths, EPSILON * lengths.max()))
