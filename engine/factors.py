"""Factorisations of X for the linear smoothers. Each serves every complexity, target and noise level."""

from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Bools, Floats, Ints

EPSILON = float(np.finfo(float).eps)
# A column adds nothing if earlier ones leave less than this share of its length.
DEPENDENT = 1e-11


def numerical_rank(singular: Floats, shape: tuple[int, ...]) -> int:
    """How many of a matrix's singular values stand clear of rounding, relative to the largest."""
    return int(np.count_nonzero(singular > singular.max() * EPSILON * max(*shape, 32)))


def negligible(X: Floats) -> Floats:
    """For each column, the length below which what is left of it is rounding."""
    lengths = np.sqrt(np.einsum("ij,ij->j", X, X))
    return np.asarray(np.maximum(DEPENDENT * lengths, EPSILON * lengths.max()))


@dataclass(frozen=True)
class Spectral:
    """X = U diag(s) Vᵀ, without the singular values that are zero to rounding."""

    basis: Floats  # U, (n, r)
    singular: Floats  # s, (r,), from large to small
    directions: Floats  # V, (d, r)

    def coefficients(self, Y: Floats, gains: Floats) -> Floats:
        """θ̂ for each row of `gains` and each column of Y: (m, d, targets)."""
        weights = gains[:, None, :] * (Y.T @ self.basis / self.singular)
        flat = weights.reshape(len(gains) * Y.shape[1], len(self.singular)) @ self.directions.T
        return flat.reshape(len(gains), Y.shape[1], -1).transpose(0, 2, 1)

    def scatter(self, gains: Floats, variances: Floats) -> Floats:
        """Σ_j variances_j Var θ̂_j under noise of variance 1, for each row of `gains`."""
        return (gains / self.singular) ** 2 @ (variances @ self.directions**2)


def spectral(X: Floats) -> Spectral:
    n, d = X.shape
    if n >= d and 1e-100 < max(X.max(), -X.min()) < 1e100:
        # XᵀX is three times quicker than the SVD, and as good while X is well conditioned.
        squares, vectors = np.linalg.eigh(X.T @ X)
        if squares[0] > 1e-4 * squares[-1]:
            singular, directions = np.sqrt(squares[::-1]), np.ascontiguousarray(vectors[:, ::-1])
            return Spectral(X @ (directions / singular), singular, directions)
    left, singular, right = np.linalg.svd(X, full_matrices=False)
    rank = numerical_rank(singular, X.shape)
    return Spectral(left[:, :rank], singular[:rank], right[:rank].T)


@dataclass(frozen=True)
class Nested:
    """Least squares of least norm on the first p columns, for every p at once.

    Taking in column p moves θ̂ along `directions[:, p]`, by `loadings[p] @ basis.T @ y`.
    """

    basis: Floats  # (n, r): the columns, orthonormalised in their order
    ranks: Ints  # (d,): the rank of the first p columns
    directions: Floats  # (d, d)
    loadings: Floats  # (d, r)

    def coefficients(self, Y: Floats, gains: Floats) -> Floats:
        moves = self.loadings @ (self.basis.T @ Y)
        return np.cumsum(self.directions.T[:, :, None] * moves[:, None, :], axis=0)

    def scatter(self, gains: Floats, variances: Floats) -> Floats:
        if self.ranks[-1] == len(self.ranks):  # the moves are independent
            return np.cumsum(variances @ self.directions**2)
        pairs = ((self.directions.T * variances) @ self.directions) * (self.loadings @ self.loadings.T)
        steps: Floats = 2 * np.tril(pairs).sum(axis=1) - pairs.diagonal()
        return np.maximum(np.cumsum(steps), 0)


def nested(X: Floats) -> Nested:
    d = X.shape[1]
    basis, new = _orthonormalised(X)
    triangle, ranks = basis.T @ X, np.cumsum(new, dtype=np.intp)
    rank = basis.shape[1]
    inverse = np.zeros((d, rank))
    inverse[new] = np.linalg.inv(np.triu(triangle[:, new]))
    if rank == d:
        return Nested(basis, ranks, inverse, np.eye(d))
    # Each dependent column opens a direction in which θ can move freely; least norm projects it out.
    before = np.arange(rank)[:, None] < ranks[~new]
    free = np.linalg.qr(np.eye(d)[:, ~new] - inverse @ (triangle[:, ~new] * before))[0]
    overlap = inverse.T @ free
    directions, loadings = np.zeros((d, d)), np.zeros((d, rank))
    directions[:, new], loadings[new] = inverse - free @ (overlap * ~before).T, np.eye(rank)
    directions[:, ~new], loadings[~new] = free, -(overlap * before).T
    return Nested(basis, ranks, np.triu(directions), loadings)


def projections(d: int, seed: int) -> Floats:
    """The d Gaussian directions of a sketch, as columns, on a stream that no data is drawn from."""
    return np.random.default_rng([seed, 1]).standard_normal((d, d))


def sketched(X: Floats, seed: int) -> Nested:
    sketch = projections(X.shape[1], seed)
    factors = nested(X @ sketch)
    return replace(factors, directions=sketch @ factors.directions)


def orthogonal_part(basis: Floats, column: Floats) -> tuple[Floats, Floats]:
    """A column's coordinates in an orthonormal basis, and the rest. The second pass mends rounding."""
    inside = column @ basis
    rest = column - basis @ inside
    again = rest @ basis
    return inside + again, rest - basis @ again


def _orthonormalised(X: Floats) -> tuple[Floats, Bools]:
    """A basis that grows column by column, and which columns made it grow."""
    most, floor = min(X.shape), negligible(X)
    basis, triangle = np.linalg.qr(X[:, :most])
    if (abs(triangle.diagonal()) > floor[:most]).all():
        return basis, np.arange(X.shape[1]) < most
    # Householder's QR invents a direction for a dependent column, which would spoil all later ones.
    rows, new, rank = np.zeros((most, len(X))), np.zeros(X.shape[1], bool), 0
    for j, column in enumerate(X.T):
        rest = orthogonal_part(rows[:rank].T, column)[1]
        if rank < most and (length := np.linalg.norm(rest)) > floor[j]:
            rows[rank], new[j] = rest / length, True
            rank += 1
    return rows[:rank].T, new
