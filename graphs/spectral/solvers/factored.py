"""Find the lowest eigenpairs by Lanczos's method on the inverse of a sparse factorisation, from SuperLU."""

from typing import Any

import numpy as np

from engine.arrays import Floats
from engine.monitor import UNMONITORED, Monitor
from graphs.laplacian import Laplacian
from graphs.spectral.solvers.eigenpairs import ROUNDING, Eigenpairs, NotConverged, verified_pairs
from graphs.spectral.solvers.lanczos import lowest_vectors

# Columns that SuperLU takes together. Its default suits denser factors, and is 10% to 25% slower on graphs.
_GROUP_SIZE = 2
_RESOLUTION = 5 * ROUNDING


def lowest_pairs(
    laplacian: Laplacian, count: int, *, extra_copies: int, monitor: Monitor = UNMONITORED
) -> Eigenpairs:
    """Return the `count` lowest non-zero eigenpairs, with up to about `extra_copies` copies of the last."""
    inverse = ShiftedInverse(laplacian.sparse, -ROUNDING * laplacian.norm_bound, laplacian.norm_bound)
    null_vectors = laplacian.null_vector[None]
    vectors, all_copies = lowest_vectors(
        inverse, null_vectors, count, extra_copies=extra_copies, steps=3 * count + 60, monitor=monitor
    )
    return verified_pairs(laplacian, vectors, all_copies=all_copies, resolution=_RESOLUTION)


class ShiftedInverse:
    """Transform the eigenvalues λ of a CSR `matrix` to 1/(λ − shift), for a `shift` below all of them."""

    def __init__(self, matrix: Any, shift: float, norm_bound: float) -> None:
        self.norm_bound = norm_bound
        self.lower_bound = shift
        self._matrix = matrix
        self._factors = SymmetricFactors(matrix, shift)

    def multiply(self, vector: Floats) -> Floats:
        """Return (matrix − shift·I)⁻¹ times `vector`."""
        return self._factors.solve(vector)

    def image(self, value: float) -> float:
        """Return 1/(`value` − shift)."""
        return 1 / (value - self.lower_bound)

    def preimages(self, images: Floats) -> Floats:
        """Return the eigenvalues of the matrix that give these eigenvalues of the inverse."""
        return self.lower_bound + 1 / images

    def sharpen(self, ceiling: float, found: Floats) -> None:
        """Move the shift up to the next eigenvalues, which crowd together far from it.

        Raises NotConverged if the shift passes an eigenvalue that is not among those `found`.
        """
        if not ceiling > 0:
            raise NotConverged
        self.lower_bound += 1 / ceiling
        self._factors = SymmetricFactors(self._matrix, self.lower_bound)
        if self._factors.negative_eigenvalues() != np.sum(found < self.lower_bound):
            raise NotConverged


class SymmetricFactors:
    """Factor `matrix` − `shift`·I, for a symmetric CSR array. Raises NotConverged if a pivot is 0."""

    def __init__(self, matrix: Any, shift: float) -> None:
        from scipy.sparse.linalg import splu

        matrix = matrix.copy()
        matrix.setdiag(matrix.diagonal() - shift)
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
