"""Define the solvers' result, and verify a sparse solver's result against the matrix."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats
from graphs.laplacian import Laplacian

# A pair (λ, v) has converged when ‖Lv − λv‖ ≤ RESIDUAL·λ + ROUNDING·‖L‖. λ's error is about the square.
RESIDUAL = 1e-6
ROUNDING = 2e-14


class NotConverged(ArithmeticError):
    """Raised when a solver gives up, or when its result fails verification."""


@dataclass(frozen=True)
class Eigenpairs:
    """Hold the lowest non-zero eigenvalues of a connected graph, ascending, with eigenvectors as rows.

    They include every copy of the last wanted eigenvalue, unless it has too many; `all_copies` is then False.
    """

    values: Floats
    vectors: Floats
    all_copies: bool = True


def residual_tolerances(laplacian: Laplacian, values: Floats) -> Floats:
    """Return, for each eigenvalue, the residual ‖Lv − λv‖ below which it counts as converged."""
    return RESIDUAL * values + ROUNDING * laplacian.norm_bound


def verified_pairs(
    laplacian: Laplacian, vectors: Floats, *, all_copies: bool, resolution: float
) -> Eigenpairs:
    """Check that the rows of `vectors` are orthonormal eigenvectors, and return them with their eigenvalues.

    Raise NotConverged if they are not, or if an eigenvalue is below `resolution`·‖L‖, where rounding makes
    the solver unreliable. `all_copies` is passed on to the result.
    """
    values = laplacian.quadratic_forms(vectors)
    residuals = [
        np.linalg.norm(laplacian.sparse @ vector - value * vector)
        for value, vector in zip(values, vectors, strict=True)
    ]
    overlap = max(
        abs(vectors @ vectors.T - np.eye(len(vectors))).max(), abs(vectors @ laplacian.null_vector).max()
    )
    if not (np.all(residuals <= 4 * residual_tolerances(laplacian, values)) and overlap < 1e-8):
        raise NotConverged
    if values.min() < resolution * laplacian.norm_bound:
        raise NotConverged
    order = np.argsort(values)
    return Eigenpairs(values[order], vectors[order], all_copies)
