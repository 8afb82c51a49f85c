"""The singular value decomposition of X, which serves ridge, principal components and gradient descent."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats
from engine.linalg.rounding import numerical_rank


@dataclass(frozen=True)
class ThinSVD:
    """Hold the factors X = U diag(s) Vᵀ, without the singular values that are only rounding error.

    A fit keeps a share g_j, its "gain" or shrinkage factor, of least squares along each singular direction:
    θ̂ = Σ g_j ⟨u_j, y⟩ v_j / s_j. The factors of a stack of matrices have a leading axis, which all methods
    but `coefficients` keep.
    """

    basis: Floats  # U, (n, r)
    singular: Floats  # s, (r,), from large to small
    directions: Floats  # V, (d, r)

    def coefficients(self, Y: Floats, gains: Floats) -> Floats:
        """Return θ̂ (m, d, targets) for Y (n, targets), and each row of shrinkage factors `gains` (m, r)."""
        fits, targets = len(gains), Y.shape[1]
        least_squares = Y.T @ self.basis / self.singular  # (targets, r), along each direction
        weights = gains[:, None, :] * least_squares
        flat = weights.reshape(fits * targets, len(self.singular)) @ self.directions.T
        return flat.reshape(fits, targets, -1).transpose(0, 2, 1)

    def noise_variance(self, gains: Floats) -> Floats:
        """Return Σ_j Var θ̂_j under noise of variance 1, for each row of `gains`: (m,)."""
        of_least_squares = np.sum(self.directions**2, axis=-2) / self.singular**2
        return np.asarray(np.vecdot(gains**2, of_least_squares[..., None, :]))

    def ridge_gains(self, lams: Floats) -> Floats:
        """Return ridge's shrinkage factors s²/(s² + nλ) for each of m penalties λ: (m, r)."""
        n = self.basis.shape[-2]
        singular = self.singular[..., None, :]
        # Written without the squares, which could overflow.
        with np.errstate(over="ignore"):
            return np.asarray(singular / (singular + lams[:, None] * (n / singular)))

    def descent_gains(self, steps: Floats) -> Floats:
        """Return the gains 1 − (1 − s²/s₁²)ᵗ of gradient descent after each number of steps t ≥ 1: (m, r).

        The descent is on ‖y − Xθ‖²/2n, from θ = 0, with the step size n/s₁².
        """
        rates = (self.singular / self.singular[..., :1])[..., None, :] ** 2
        # Logarithms keep the digits of a tiny rate. The first direction has rate 1, and so the logarithm −∞.
        with np.errstate(divide="ignore"):
            return np.asarray(-np.expm1(steps[:, None] * np.log1p(-rates)))


def thin_svd(X: Floats, rows: int = 0) -> ThinSVD:
    """Return the thin SVD of X (n, d), or of a stack (count, n, d), which is cut to its lowest rank.

    If X was reduced from a taller matrix, give that matrix's number of `rows`, so that the numerical rank
    allows for its rounding error.
    """
    n, d = X.shape[-2:]
    if n < d:
        transposed = thin_svd(X.mT)
        return ThinSVD(transposed.directions, transposed.singular, transposed.basis)
    if 1e-100 < max(X.max(), -X.min()) < 1e100:
        # XᵀX is three times quicker than the SVD, and as good while X is well conditioned.
        squares, vectors = np.linalg.eigh(X.mT @ X)
        spread = (squares[..., 0] / np.maximum(squares[..., -1], 1e-300)).min()
        if spread > 1e-4 or (spread > 1e-11 and n >= 4 * d):
            singular = np.sqrt(squares[..., ::-1])
            directions = np.ascontiguousarray(vectors[..., ::-1])
            basis = X @ (directions / singular[..., None, :])
            if spread > 1e-4:
                return ThinSVD(basis, singular, directions)
            # The basis B is only nearly orthonormal, so its own factors B = QR keep every digit. Then
            # X = Q(R diag(s))Vᵀ, and the small matrix in the middle is left to factorise.
            triangle = np.linalg.cholesky(basis.mT @ basis).mT
            left, singular, right = np.linalg.svd(triangle * singular[..., None, :])
            return ThinSVD(basis @ np.linalg.solve(triangle, left), singular, directions @ right.mT)
    left, singular, right = np.linalg.svd(X, full_matrices=False)
    rank = min(numerical_rank(values, (n, d, rows)) for values in np.atleast_2d(singular))
    return ThinSVD(left[..., :rank], singular[..., :rank], right.mT[..., :rank])
