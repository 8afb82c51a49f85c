"""Reduce the many rows of a least squares problem to the few rows of a triangle."""

import numpy as np

from engine.arrays import Floats
from engine.linalg.cholesky import LEAST_CELLS, WELL_CONDITIONED, cholesky
from engine.linalg.rounding import column_lengths

_PANEL_COLUMNS = 32  # that LAPACK's recursive QR factorises at a time


def qr_triangle(A: Floats) -> Floats:
    """Return the R of A = QR, of shape (min(n, d), d) for A (n, d), by Householder's reflections."""
    if A.size < LEAST_CELLS:
        return np.asarray(np.linalg.qr(A, mode="r"))
    from scipy.linalg import lapack

    # On a tall matrix, this recursive routine is up to twice as quick as the one that numpy calls.
    factors, _, _ = lapack.dgeqrt(min(_PANEL_COLUMNS, *A.shape), A)
    return np.asarray(np.triu(factors[: A.shape[1]]))


def reduced_rows(X: Floats, Y: Floats) -> tuple[Floats, Floats, Floats]:
    """Rotate the rows of X (n, d) and Y (n, targets), where n > d, so that d rows pose the same problem.

    With X = QR, return R (d, d), QᵀY (d, targets), and the squared length of the rest of each target.
    """
    d = X.shape[1]
    with np.errstate(over="ignore", invalid="ignore"):
        factors = cholesky(X.T @ X, WELL_CONDITIONED) if X.size >= LEAST_CELLS else None
    if factors is None:
        triangle = qr_triangle(np.hstack([X, Y]))
        return triangle[:d, :d], triangle[:d, d:], np.sum(triangle[d:, d:] ** 2, axis=0)
    R = factors.triangle * factors.scales
    thetas = np.column_stack([factors.solve(products) for products in Y.T @ X])
    return R, R @ thetas, column_lengths(Y - X @ thetas) ** 2
