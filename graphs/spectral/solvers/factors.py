"""The sparse factorisation of a symmetric matrix, by SuperLU."""

from typing import Any

import numpy as np

from engine.arrays import Floats
from graphs.laplacian import Laplacian
from graphs.spectral.solvers.eigenpairs import NotConverged

# Columns that SuperLU takes together. Its default suits denser factors, and is 10% to 25% slower on graphs.
_GROUP_SIZE = 2


class SymmetricFactors:
    """The factors of a symmetric CSR array, with pivots on the diagonal. Raises NotConverged if one is 0."""

    def __init__(self, matrix: Any) -> None:
        from scipy.sparse.linalg import splu

        try:
            self._factors = splu(
                matrix.T,
                permc_spec="MMD_AT_PLUS_A",
                diag_pivot_thresh=0,
                relax=1,
                panel_size=_GROUP_SIZE,
                options={"SymmetricMode": True, "Equil": False},
            )
        except RuntimeError:
            raise NotConverged from None

    def solve(self, vector: Floats) -> Floats:
        """The inverse of the matrix times `vector`."""
        # The transposed system is the same one, and SuperLU solves it about a fifth faster.
        return np.asarray(self._factors.solve(vector, trans="T"))

    def negative_eigenvalues(self) -> int:
        """How many the matrix has: as many as negative pivots, by Sylvester's law of inertia."""
        return int(np.sum(self._factors.U.diagonal() < 0))


def shifted_factors(laplacian: Laplacian, shift: float) -> SymmetricFactors:
    """The factors of L − shift·I."""
    matrix = laplacian.sparse.copy()
    matrix.setdiag(laplacian.diagonal - shift)
    return SymmetricFactors(matrix)
