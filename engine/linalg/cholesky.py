"""Cholesky's factorisation of a Gram matrix, which is the quickest way to solve a well-conditioned fit.

Forming XᵀX squares the condition number, so every caller has a slower method to fall back on.
"""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats

# If X has fewer entries, numpy's slower routines take milliseconds, far less than importing scipy.
MIN_CELLS_FOR_SCIPY = 20_000
_MAX_ROWS_TO_INVERT = 40  # numpy inverts so small a triangle in microseconds, without scipy
# Up to this condition number, a solution has about 13 digits before any correction.
WELL_CONDITIONED = 1e3


@dataclass(frozen=True)
class Cholesky:
    """Hold G = (RS)ᵀ(RS), where R is upper triangular and the diagonal S gives RᵀR a unit diagonal."""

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


def cholesky(G: Floats, max_condition: float) -> Cholesky | None:
    """Factorise a symmetric G (k, k), whatever the units of its rows and columns.

    Return None if G is not positive definite, if its condition number after scaling exceeds `max_condition`,
    or if forming G may have overflowed or underflowed.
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
    if len(G) <= _MAX_ROWS_TO_INVERT:
        inverse = np.linalg.inv(triangle)
        condition = norm * abs(inverse @ inverse.T).sum(axis=0).max()
        return (
            Cholesky(triangle, scales, condition, inverse / scales[:, None])
            if condition < max_condition
            else None
        )
    from scipy.linalg import lapack

    reciprocal, _ = lapack.dpocon(triangle, norm)
    return Cholesky(triangle, scales, 1 / reciprocal) if reciprocal * max_condition > 1 else None
