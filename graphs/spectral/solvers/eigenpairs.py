"""What every solver returns, and the test that a sparse solver's answer must pass."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats
from graphs.laplacian import Laplacian

# A pair (λ, v) has converged when ‖Lv − λv‖ ≤ RESIDUAL·λ + ROUNDING·‖L‖. λ's error is about the square.
RESIDUAL = 1e-6
ROUNDING = 2e-14


class NotConverged(ArithmeticError):
    """A solver gave up, or its answer failed the test."""


@dataclass(frozen=True)
class Eigenpairs:
    """The lowest non-zero eigenvalues of a connected graph, ascending, with an eigenvector in each row.

    They run on to the last copy of the last value wanted, unless it has too many: `all_copies` says which.
    """

    values: Floats
    vectors: Floats
    all_copies: bool = True


def residual_tolerances(laplacian: Laplacian, values: Floats) -> Floats:
    """For each eigenvalue, the residual ‖Lv − λv‖ at which it has converged."""
    return RESIDUAL * values + ROUNDING * laplacian.norm_bound


def verified_pairs(
    laplacian: Laplacian, vectors: Floats, *, all_copies: bool, resolution: float
) -> Eigenpairs:
    """The eigenpairs of these vectors, measured afresh against the matrix. Raises NotConverged if they fail.

    Below `resolution`·‖L‖, an eigenvalue is too near rounding for the solver to vouch for it.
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
