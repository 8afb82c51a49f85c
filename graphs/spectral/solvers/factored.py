"""Find the lowest eigenpairs by shift-invert Lanczos, and predict whether the factorisation is cheap."""

from typing import Any

import numpy as np

from engine.arrays import Floats, Ints
from engine.monitor import UNMONITORED, Monitor
from graphs.laplacian import Laplacian
from graphs.spectral.solvers.eigenpairs import ROUNDING, Eigenpairs, NotConverged, verified_pairs
from graphs.spectral.solvers.lanczos import lowest_vectors

# Columns that SuperLU takes together. Its default suits denser factors, and is 10% to 25% slower on graphs.
_PANEL_SIZE = 2
_RESOLUTION = 5 * ROUNDING

# Operations per entry of the matrix, by each estimate below, near which the block method overtakes.
_CYCLES_LIMIT = 8000
_ENVELOPE_LIMIT = 8000
_DISSECTION_LIMIT = 1000
# The time to order the vertices grows as the square of the greatest degree.
_ORDERING_LIMIT = 10_000
# Graphs of nearby points in a plane fill in little, though long edges among outliers inflate the estimates.
_FLAT_VERTICES = 200_000
_FLAT_ENTRIES_PER_ROW = 22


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
                panel_size=_PANEL_SIZE,
                options={"SymmetricMode": True, "Equil": False},
            )
        except RuntimeError:
            raise NotConverged from None

    def solve(self, vector: Floats) -> Floats:
        """Return (matrix − shift·I)⁻¹ times `vector`."""
        # The transposed system is the same one, and SuperLU solves it about a fifth faster.
        return np.asarray(self._factors.solve(vector, trans="T"))

    def negative_eigenvalues(self) -> int:
        """Count the eigenvalues below the shift, as the negative pivots (Sylvester's law of inertia)."""
        return int(np.sum(self._factors.U.diagonal() < 0))


def factors_cheaply(laplacian: Laplacian) -> bool:
    """Predict whether a sparse Cholesky factor of the Laplacian is cheap, without computing it.

    The costs of three elimination orders are estimated, and minimum degree does about as well as the best. As
    a breadth-first search grows a ball of vertices, its front is those with a neighbour outside the ball.

    - (m − n + 1)³, since trees and chains are eliminated without fill. This suits graphs with few cycles.
    - Σ front², for eliminating in the order of the search. This suits narrow graphs.
    - max front³·n/ball, for cutting the graph into such balls. This suits flat meshes and road networks.

    A wrong False costs a small multiple of the time, but a wrong True can exhaust memory, so the estimates
    err high.
    """
    n = laplacian.n
    entries = laplacian.sparse.nnz
    search_order = _breadth_first(laplacian, start=0)
    longest_row = float(np.diff(laplacian.sparse.indptr).max())
    if len(search_order) < n or longest_row**2 > _ORDERING_LIMIT * entries:
        return False
    if laplacian.is_flat and n <= _FLAT_VERTICES and entries <= _FLAT_ENTRIES_PER_ROW * n:
        return True
    cycles = len(laplacian.edges) - n + 1
    if cycles**3 <= _CYCLES_LIMIT * entries:
        return True
    ball = np.arange(1.0, n + 1)
    front = _front_sizes(laplacian, start=int(search_order[-1]))
    envelope = front @ front
    dissection = np.max(front**3 * n / ball)
    return bool(envelope <= _ENVELOPE_LIMIT * entries or dissection <= _DISSECTION_LIMIT * entries)


def _front_sizes(laplacian: Laplacian, start: int) -> Floats:
    """Count the visited vertices that have an unvisited neighbour, at each step of a breadth-first search.

    The search begins at the vertex `start`, and visits one vertex in each step.
    """
    n = laplacian.n
    matrix = laplacian.sparse
    rank = np.empty(n, np.intp)
    rank[_breadth_first(laplacian, start)] = np.arange(n)
    last_neighbour = np.maximum.reduceat(rank[matrix.indices], matrix.indptr[:-1])
    enclosed = np.cumsum(np.bincount(last_neighbour, minlength=n))
    return np.asarray(np.arange(1.0, n + 1) - enclosed)


def _breadth_first(laplacian: Laplacian, start: int) -> Ints:
    """Return the vertices that can be reached from the vertex `start`, in breadth-first order."""
    from scipy.sparse.csgraph import breadth_first_order

    return np.asarray(breadth_first_order(laplacian.sparse, start, return_predecessors=False))
