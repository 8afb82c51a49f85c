"""Cholesky's factorisation of a Gram matrix, which is the quickest way to solve a well-conditioned fit.

Forming XᵀX squares the condition number, so every caller keeps a slower route for when this one declines.
"""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats

# With fewer numbers in X, the slower routes take milliseconds, and importing scipy would cost far more.
LEAST_CELLS = 20_000
_MOST_INVERTED = 40  # rows; numpy inverts so small a triangle in microseconds, which saves importing scipy
# Up to this condition number, a solution has about 13 digits before any correction.
WELL_CONDITIONED = 1e3


@dataclass(frozen=True)
class Cholesky:
    """G = (RS)ᵀ(RS) for an upper triangle R, where the diagonal S gives RᵀR ones on its diagonal."""

    triangle: Floats  # R, (k, k)
    scales: Floats  # the diagonal of S, (k,)
    condition: float  # of RᵀR in the 1-norm, or LAPACK's estimate of that
    inverse: Floats | None = None  # (RS)⁻¹, if G is small

    def solve(self, b: Floats) -> Floats:
        """Return G⁻¹b for b (k,)."""
        if self.inverse is not None:
            return self.inverse @ (b @ self.inverse)
        from scipy.linalg import blas

        halfway = blas.dtrsv(self.triangle, b / self.scales, trans=1)
        return np.asarray(blas.dtrsv(self.triangle, halfway) / self.scales)


def cholesky(G: Floats, most_condition: float) -> Cholesky | None:
    """Factorise a symmetric G (k, k), whatever the units of its rows and columns.

    Return None if its condition number is past `most_condition`, or if forming G may have overflowed or
    underflowed.
    """
    diagonal = G.diagonal()
    if not 1e-200 < diagonal.min() <= diagonal.max() < 1e200:
        return None
    scales = np.sqrt(diagonal)
    scaled = G / scales
    scaled /= scales[:, None]
    # numpy and scipy each have BLAS threads, which fight for the cores when calls alternate. So numpy
    # factorises, and scipy does only the steps that use one thread.
    try:
        triangle = np.asarray(np.linalg.cholesky(scaled.T).T, float)
    except np.linalg.LinAlgError:
        return None
    norm = abs(scaled).sum(axis=0).max()
    if len(G) <= _MOST_INVERTED:
        inverse = np.linalg.inv(triangle)
        condition = norm * abs(inverse @ inverse.T).sum(axis=0).max()
        return (
            Cholesky(triangle, scales, condition, inverse / scales[:, None])
            if condition < most_condition
            else None
        )
    from scipy.linalg import lapack

    reciprocal, _ = lapack.dpocon(triangle, norm)
    return Cholesky(triangle, scales, 1 / reciprocal) if reciprocal * most_condition > 1 else None
