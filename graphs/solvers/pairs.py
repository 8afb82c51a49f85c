"""What every route returns, and the test that it must pass."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats
from graphs.laplacian import Laplacian

# A pair (λ, v) has converged when ‖Lv − λv‖ ≤ RESIDUAL·λ + ROUNDING·‖L‖. λ's error is about the square.
RESIDUAL, ROUNDING = 1e-6, 2e-14
# The copies of the last wanted eigenvalue that a sparse route finds beyond those wanted, at most.
SPARE = 64


class Stalled(ArithmeticError):
    """A route did not converge."""


@dataclass(frozen=True)
class Pairs:
    """The lowest non-zero eigenvalues of a connected graph, ascending, with an eigenvector in each row.

    They run on to the last copy of the last value wanted, unless it has too many: then `whole` is False.
    """

    values: Floats
    rows: Floats
    whole: bool = True


def tolerances(laplacian: Laplacian, values: Floats) -> Floats:
    return RESIDUAL * values + ROUNDING * laplacian.bound


def verified(laplacian: Laplacian, rows: Floats, whole: bool, faintest: float) -> Pairs:
    """The Pairs of these vectors, measured afresh against the matrix itself.

    Below `faintest`·‖L‖, an eigenvalue is too near rounding for the route to vouch for it.
    """
    values = laplacian.energies(rows)
    residuals = [
        np.linalg.norm(laplacian.sparse @ v - value * v) for value, v in zip(values, rows, strict=True)
    ]
    overlap = max(abs(rows @ rows.T - np.eye(len(rows))).max(), abs(rows @ laplacian.null).max())
    if not (np.all(residuals <= 4 * tolerances(laplacian, values)) and overlap < 1e-8):
        raise Stalled
    if values.min() < faintest * laplacian.bound:
        raise Stalled
    order = np.argsort(values)
    return Pairs(values[order], rows[order], whole)
