"""QR factorisations for least squares: reducing many rows to a triangle, and nested sets of columns."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Bools, Floats, Ints
from engine.linalg.cholesky import MIN_CELLS_FOR_SCIPY, WELL_CONDITIONED, cholesky
from engine.linalg.rounding import column_lengths, negligible_lengths

_PANEL_COLUMNS = 32  # how many columns LAPACK's recursive QR factorises at a time


def qr_triangle(A: Floats) -> Floats:
    """Return the R of A = QR, of shape (min(n, d), d) for A (n, d), by Householder's reflections."""
    if A.size < MIN_CELLS_FOR_SCIPY:
        return np.asarray(np.linalg.qr(A, mode="r"))
    from scipy.linalg import lapack

    # On a tall matrix, this recursive routine is up to twice as quick as the one that numpy calls.
    factors, _, _ = lapack.dgeqrt(min(_PANEL_COLUMNS, *A.shape), A)
    return np.asarray(np.triu(factors[: A.shape[1]]))


def reduced_rows(X: Floats, Y: Floats) -> tuple[Floats, Floats, Floats]:
    """Reduce least squares on X (n, d) and Y (n, targets), where n > d, to an equivalent problem of d rows.

    With X = QR, return R (d, d), QᵀY (d, targets), and each target's residual sum of squares (targets,).
    """
    d = X.shape[1]
    with np.errstate(over="ignore", invalid="ignore"):
        factors = cholesky(X.T @ X, WELL_CONDITIONED) if X.size >= MIN_CELLS_FOR_SCIPY else None
    if factors is None:
        triangle = qr_triangle(np.hstack([X, Y]))
        return triangle[:d, :d], triangle[:d, d:], np.sum(triangle[d:, d:] ** 2, axis=0)
    R = factors.triangle * factors.scales
    thetas = np.column_stack([factors.solve(products) for products in Y.T @ X])
    return R, R @ thetas, column_lengths(Y - X @ thetas) ** 2


@dataclass(frozen=True)
class NestedQR:
    """Hold the factors that give minimum-norm least squares on the first p columns of X, for every p = 1..d.

    Adding column p moves θ̂ along `directions[:, p]`, by `loadings[p] @ basis.T @ y`. The methods ignore
    `gains`, which they take only to share ThinSVD's interface.
    """

    basis: Floats  # (n, r): the columns, orthonormalised in their order
    ranks: Ints  # (d,): the rank of the first p columns
    directions: Floats  # (d, d)
    loadings: Floats  # (d, r)

    def coefficients(self, Y: Floats, gains: Floats) -> Floats:
        """Return θ̂ on the first p = 1..d columns, for Y (n, targets): (p, d, targets). `gains` is unused."""
        moves = self.loadings @ (self.basis.T @ Y)
        return np.cumsum(self.directions.T[:, :, None] * moves[:, None, :], axis=0)

    def noise_variance(self, gains: Floats) -> Floats:
        """Return Σ_j Var θ̂_j under noise of variance 1, for each p = 1..d: (d,). `gains` is unused."""
        if self.ranks[-1] == len(self.ranks):  # the moves are independent
            return np.cumsum(np.sum(self.directions**2, axis=0))
        overlaps = self.directions.T @ self.directions
        covariances = overlaps * (self.loadings @ self.loadings.T)
        steps: Floats = 2 * np.tril(covariances).sum(axis=1) - covariances.diagonal()
        return np.maximum(np.cumsum(steps), 0)


def nested_qr(X: Floats) -> NestedQR:
    """Factorise X (n, d) for least squares on its first 1, 2, … d columns, which may be dependent."""
    d = X.shape[1]
    basis, independent = _orthonormalised(X)
    rank = basis.shape[1]
    ranks = np.cumsum(independent, dtype=np.intp)
    triangle = basis.T @ X
    inverse = np.zeros((d, rank))
    inverse[independent] = np.linalg.inv(np.triu(triangle[:, independent]))
    if rank == d:
        return NestedQR(basis, ranks, inverse, np.eye(d))

    # Each dependent column opens a direction in which θ can move freely; least norm projects it out.
    dependent = ~independent
    earlier = np.arange(rank)[:, None] < ranks[dependent]
    free = np.linalg.qr(np.eye(d)[:, dependent] - inverse @ (triangle[:, dependent] * earlier))[0]
    overlap = inverse.T @ free
    directions = np.zeros((d, d))
    directions[:, independent] = inverse - free @ (overlap * ~earlier).T
    directions[:, dependent] = free
    loadings = np.zeros((d, rank))
    loadings[independent] = np.eye(rank)
    loadings[dependent] = -(overlap * earlier).T
    return NestedQR(basis, ranks, np.triu(directions), loadings)


def orthogonal_part(basis: Floats, column: Floats) -> tuple[Floats, Floats]:
    """Return the coordinates (r,) of `column` in an orthonormal `basis` (n, r), and its residual (n,)."""
    coordinates = column @ basis
    rest = column - basis @ coordinates
    correction = rest @ basis  # a second pass removes the rounding error of the first
    return coordinates + correction, rest - basis @ correction


def _orthonormalised(X: Floats) -> tuple[Floats, Bools]:
    """Orthonormalise the columns of X (n, d) in order, skipping each column that earlier ones span.

    Return the basis (n, rank), and a mask (d,) of the columns that were not skipped.
    """
    n, d = X.shape
    full_rank = min(n, d)
    negligible = negligible_lengths(X)
    basis, triangle = np.linalg.qr(X[:, :full_rank])
    if (abs(triangle.diagonal()) > negligible[:full_rank]).all():
        return basis, np.arange(d) < full_rank

    # Householder's QR invents a direction for a dependent column, which would spoil all later ones.
    vectors = np.zeros((full_rank, n))
    independent = np.zeros(d, bool)
    rank = 0
    for j, column in enumerate(X.T):
        _, rest = orthogonal_part(vectors[:rank].T, column)
        length = np.linalg.norm(rest)
        if rank < full_rank and length > negligible[j]:
            vectors[rank] = rest / length
            independent[j] = True
            rank += 1
    return vectors[:rank].T, independent
