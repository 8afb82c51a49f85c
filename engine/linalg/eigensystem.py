"""The eigendecomposition K = U diag(μ) Uᵀ of a Gram matrix, computed once for all penalties and targets.

Every kernel ridge fit that needs eigenvectors uses this module, so there is one rule for what counts as
rounding error. A "shift" is nλ, the amount that ridge adds to each eigenvalue. An eigenvalue is "resolved" if
it is large enough to be distinguished from 0.
"""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engine.arrays import Bools, Floats
from engine.linalg.rounding import EPSILON, relative_rounding
from engine.linalg.svd import thin_svd

# These thresholds are in multiples of an eigensystem's `rounding`.
NEGATIVE = 100  # an eigenvalue this far below 0 is truly negative
CLEAR_GAP = 1e4  # if all resolved eigenvalues are above this, the others are true zeros
SINGULAR_SHIFT = 10  # up to this shift, unresolved eigenvalues are dropped
SINGULAR_SHIFT_AFTER_GAP = 1e3  # the same if they are true zeros, which are safe to drop sooner

_MIN_LOW_RANK_ROWS = 400
_UNEXPLAINED = 64 * EPSILON  # a share of K's diagonal entry that is only rounding


@dataclass(frozen=True)
class Eigensystem:
    """Hold orthonormal eigenvectors `vectors` (n, r) of a Gram matrix K, and their eigenvalues `values` (r,).

    K is 0 in the other directions, which `null` (n, n − r) holds. `null` is None for a linear model with a
    free intercept, whose vectors are orthogonal to the constant and whose n may be far too large to store
    them.

    For a stack of matrices the arrays have leading axes, which `resolved`, `is_singular`, `inverses` and
    `pseudo_inverses` keep. The other methods need a single matrix.
    """

    vectors: Floats
    values: Floats
    null: Floats | None
    rounding: Floats  # (1,): an eigenvalue of this size cannot be distinguished from 0

    @property
    def resolved(self) -> Bools:
        """Return a mask (r,) of the eigenvalues that are too far from 0 to be rounding error."""
        return (self.values > self.rounding) | (self.values < -NEGATIVE * self.rounding)

    @property
    def negative_eigenvalue(self) -> float | None:
        """Return the lowest eigenvalue if it is negative beyond rounding error, and otherwise None."""
        lowest = float(self.values.min(initial=0))
        return lowest if lowest < -NEGATIVE * self.rounding.item() else None

    def is_singular(self, shifts: Floats) -> Bools:
        """Return whether K + nλI is singular to working precision, for each of m shifts nλ: (m,)."""
        if self.null is None:
            return np.zeros(len(shifts), bool)
        resolved = self.resolved
        smallest = abs(self.values).min(axis=-1, keepdims=True, where=resolved, initial=np.inf)
        margin = np.where(smallest > CLEAR_GAP * self.rounding, SINGULAR_SHIFT_AFTER_GAP, SINGULAR_SHIFT)
        return np.asarray((shifts <= margin * self.rounding) & ~resolved.all(axis=-1, keepdims=True))

    def inverses(self, shifts: Floats) -> Floats:
        """Return 1/(μ + nλ) for each of m shifts nλ and each eigenvalue μ: (m, r).

        An entry is NaN where the sum is only rounding error, as when a shift cancels a negative μ.
        """
        sums = self.values[..., None, :] + shifts[:, None]
        return 1 / np.where(abs(sums) > self.rounding[..., None], sums, np.nan)

    def pseudo_inverses(self, shifts: Floats) -> Floats:
        """Return the eigenvalues of (K + nλI)⁺ for each of m shifts nλ: (m, r).

        These are the `inverses`, but 0 for each unresolved eigenvalue wherever K + nλI is singular.
        """
        dropped = self.is_singular(shifts)[..., :, None] & ~self.resolved[..., None, :]
        return np.where(dropped, 0.0, self.inverses(shifts))

    def by_shift(self, shifts: Floats) -> Iterator[tuple[Bools, "Eigensystem"]]:
        """Split the shifts nλ into at most two groups, and yield each group's mask and eigensystem.

        Shifts that leave K + nλI singular get a copy whose null space takes in the unresolved directions. The
        other shifts get this eigensystem.
        """
        singular = self.is_singular(shifts)
        if not singular.all():
            yield ~singular, self
        if singular.any():
            resolved = self.resolved
            null = self.vectors[:, ~resolved]
            yield singular, Eigensystem(self.vectors[:, resolved], self.values[resolved], null, self.rounding)

    def coordinates(self, factors: Floats, Y: Floats) -> Floats:
        """Return diag(f) UᵀY for each row f of `factors` (m, r), and Y (n, targets): (r, m, targets)."""
        scaled = np.empty((len(self.values), len(factors), Y.shape[1]))
        # A target at a time: numpy is slow to broadcast along a last axis of two or three.
        for target, along_vectors in enumerate(Y.T @ self.vectors):
            np.multiply(factors.T, along_vectors[:, None], out=scaled[:, :, target])
        return scaled

    def apply(self, factors: Floats, Y: Floats) -> Floats:
        """Return U diag(f) UᵀY for each row f of `factors` (m, r), and Y (n, targets): (n, m, targets)."""
        return stacked_product(self.vectors, self.coordinates(factors, Y))

    def null_part(self, Y: Floats) -> Floats:
        """Return the projection of Y (n, targets) on K's null space, which no penalty lets the model fit."""
        if self.null is not None:
            return self.null @ (self.null.T @ Y)
        if len(self.values) + 1 >= len(Y):
            return np.zeros_like(Y)
        centred: Floats = Y - Y.mean(axis=0)
        return centred - self.vectors @ (self.vectors.T @ centred)


def gram_eigensystem(K: Floats, *, is_semidefinite: bool = False) -> Eigensystem:
    """Return the eigensystem of a symmetric K (n, n), or of a stack of such matrices (..., n, n).

    Pass `is_semidefinite` only for a single K that is known to be positive semidefinite. A low rank then
    saves most of the work.
    """
    if is_semidefinite and (factor := _low_rank_factor(K)) is not None:
        left, singular, _ = np.linalg.svd(factor, full_matrices=False)
        vectors = _complete_basis(left)
        values = np.pad(singular**2, (0, len(K) - len(singular)))
    else:
        values, vectors = np.linalg.eigh(K)
    rounding = relative_rounding(K.shape[-1]) * abs(values).max(axis=-1, keepdims=True)
    return Eigensystem(vectors, values, np.empty((*values.shape, 0)), np.maximum(rounding, 1e-200))


def _low_rank_factor(K: Floats) -> Floats | None:
    """Return L (n, r) with LLᵀ = K to rounding, by Cholesky's factorisation with pivots.

    Return None if n < _MIN_LOW_RANK_ROWS, or if r would pass n/4. An eigendecomposition is about as quick.
    """
    n, most = len(K), len(K) // 4
    if n < _MIN_LOW_RANK_ROWS or not K.diagonal().min() > 1e-200:
        return None
    # If some rows are clearly independent, their small factorisation shows cheaply that the rank is high.
    with contextlib.suppress(np.linalg.LinAlgError):
        pivots = np.linalg.cholesky(K[:most, :most]).diagonal() ** 2
        if (pivots > 1e-12 * K.diagonal()[:most]).all():
            return None
    unexplained = np.ones(n)  # the share of each diagonal entry
    diagonal = K.diagonal().copy()
    rows = np.empty((most, n))
    for rank in range(most):
        pivot = unexplained.argmax()
        if unexplained[pivot] <= _UNEXPLAINED:
            return rows[:rank].T
        column = K[pivot] - rows[:rank, pivot] @ rows[:rank]
        rows[rank] = column / np.sqrt(unexplained[pivot] * diagonal[pivot])
        unexplained -= rows[rank] ** 2 / diagonal
        unexplained[pivot] = 0
    return None


def _complete_basis(basis: Floats) -> Floats:
    """Extend an orthonormal `basis` (n, r) to (n, n), several times faster than LAPACK's full factorisations.

    Let the first r rows be A diag(c) Bᵀ, and let W be the other rows times B. The new columns are then −AWᵀ
    on top of I − W diag(1/(1 + c)) Wᵀ, which is Householder's reflection of r vectors at once.
    """
    n, r = basis.shape
    A, cosines, B_transposed = np.linalg.svd(basis[:r])
    W = basis[r:] @ B_transposed.T
    vectors = np.empty((n, n))
    vectors[:, :r] = basis
    np.matmul(-np.vstack([A, W / (1 + cosines)]), W.T, out=vectors[:, r:])
    vectors[np.arange(r, n), np.arange(r, n)] += 1
    return vectors


def design_eigensystem(X: Floats) -> tuple[Eigensystem, Floats]:
    """Return the eigensystem of K = XXᵀ for centred X (n, d), and XᵀU (d, r), without forming K."""
    n, d = X.shape
    if n > d:
        svd = thin_svd(X)
        basis = svd.basis
    else:
        # Centring takes one direction, which would make X look ill-conditioned. This Householder reflection
        # moves that direction into the first row, which is left out.
        reflector = np.full(n, n**-0.5)
        reflector[0] += 1
        scaled = reflector / reflector[0]
        svd = thin_svd(X[1:] - scaled[1] * (reflector @ X))
        basis = np.pad(svd.basis, ((1, 0), (0, 0)))
        basis -= np.outer(scaled, reflector @ basis)
    cutoff = relative_rounding(n, d) * float(svd.singular.max(initial=0))
    system = Eigensystem(basis, svd.singular**2, null=None, rounding=np.array([cutoff**2]))
    return system, svd.directions * svd.singular


def stacked_product(A: Floats, W: Floats) -> Floats:
    """Multiply A (n, r) by W (r, m, targets) in a single matrix product: (n, m, targets)."""
    r, m, targets = W.shape
    return (A @ W.reshape(r, m * targets)).reshape(len(A), m, targets)
