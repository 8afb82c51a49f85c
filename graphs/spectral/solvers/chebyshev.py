"""Find the lowest eigenpairs by Lanczos's method on a Chebyshev polynomial of the matrix.

The polynomial stays small above a cutoff, and grows quickly below it. So one step of Lanczos's method does
the work of several, and far fewer vectors are stored and orthogonalised (Fang and Saad, 2012). Only products
with the matrix are needed. They suffice unless the wanted eigenvalues are tiny beside the largest.
"""

import math
from itertools import islice
from typing import Any

import numpy as np

from engine.arrays import Floats
from engine.monitor import UNMONITORED, Monitor
from graphs.laplacian import Laplacian
from graphs.spectral.solvers.eigenpairs import Eigenpairs, NotConverged, verified_pairs
from graphs.spectral.solvers.lanczos import lowest_vectors, tridiagonal_entries

_PROBE_STEPS = 40
_MIN_HEIGHT = 0.005  # of the largest eigenvalue; lower ones need a preconditioner
_MIN_MARGIN = 1e-3  # of the largest eigenvalue, between the wanted ones and the cutoff
_USUAL_DEGREE = 9
_DEGREE_TIMES_ROW = 250  # where rows are long, products cost more than the orthogonalising that they save
_MAX_GROWTH = 1e6  # of the first polynomial, from the cutoff to 0
_MAX_PRODUCTS = 20_000
_PRODUCTS_PER_PAIR = 200
_RESOLUTION = 1e-11


def lowest_pairs(
    laplacian: Laplacian,
    count: int,
    *,
    extra_copies: int,
    work: float,
    cells: int,
    monitor: Monitor = UNMONITORED,
) -> Eigenpairs:
    """Return the `count` lowest non-zero eigenpairs, with up to about `extra_copies` copies of the last.

    Raises NotConverged if they are too low for this method, or need over `work` operations. The basis holds
    at most about `cells` numbers.
    """
    # Each vertex of low degree gives an eigenvalue about as low, so hubs rule the method out without a probe.
    if np.partition(laplacian.diagonal, count)[count] < _MIN_HEIGHT * laplacian.diagonal.max():
        raise NotConverged
    polynomial = ChebyshevFilter(laplacian.sparse, count, laplacian.norm_bound, work)
    if polynomial.height < _MIN_HEIGHT:
        raise NotConverged
    null_vectors = laplacian.null_vector[None]
    steps = run_length(laplacian.n, count, cells)
    vectors, all_copies = lowest_vectors(
        polynomial, null_vectors, count, extra_copies=extra_copies, steps=steps, monitor=monitor
    )
    return verified_pairs(laplacian, vectors, all_copies=all_copies, resolution=_RESOLUTION)


def run_length(n: int, count: int, cells: int) -> int:
    """Return the most steps of one run for `count` eigenpairs: as many as fit in `cells`, within reason."""
    return max(min(4 * count + 200, cells // n), 2 * count + 20)


class ChebyshevFilter:
    """Transform the eigenvalues λ of a CSR `matrix` to T(x) − 1, where T is a Chebyshev polynomial.

    x is linear in λ, and runs from 1 at the cutoff to −1 at the largest eigenvalue. The cutoff lies above the
    `count` lowest, and `height` estimates their size over that of the largest. No eigenvalue is negative.
    Products raise NotConverged once they have taken about `work` operations.
    """

    lower_bound = 0.0

    def __init__(self, matrix: Any, count: int, norm_bound: float, work: float) -> None:
        self.norm_bound = norm_bound
        # With the rows in order of length, the processor predicts where each ends. That can halve a product.
        self._order = np.argsort(np.diff(matrix.indptr), kind="stable")
        self._matrix = matrix[self._order][:, self._order]
        self._products_left = min(_MAX_PRODUCTS + _PRODUCTS_PER_PAIR * count, work / (20 * matrix.nnz))
        n = matrix.shape[0]
        nodes, weights, self._top = _spectral_density(self._matrix, norm_bound)
        # The weights up to a node are less than the share of the eigenvalues below the next node (Chebyshev,
        # Markov and Stieltjes). They come from one random vector, so ample room is left for chance.
        last = min(int(np.searchsorted(n * np.cumsum(weights), 2 * count + 20)), len(nodes) - 1)
        self.height = float(nodes[last] / self._top)
        self._set_cutoff(max(nodes[last : last + 2].max(), nodes[last] + _MIN_MARGIN * self._top))
        growth_limit = math.acosh(_MAX_GROWTH) / math.acosh(self._centre / self._radius)
        degree = int(min(_USUAL_DEGREE, growth_limit, max(_DEGREE_TIMES_ROW * n / matrix.nnz, 3)))
        # An odd degree makes the image of any eigenvalue past the estimated largest negative, and harmless.
        self._degree = degree | 1

    def _set_cutoff(self, cutoff: float) -> None:
        """Make the polynomial small from `cutoff` up to the largest eigenvalue."""
        from scipy.sparse import eye_array

        self._radius = max(self._top - cutoff, cutoff / 10) / 2
        self._centre = cutoff + self._radius
        identity = eye_array(self._matrix.shape[0], format="csr")
        self._twice_x = (self._centre * identity - self._matrix) * (2 / self._radius)

    def multiply(self, vector: Floats) -> Floats:
        """Return the polynomial of the matrix times `vector`, by Chebyshev's three-term recurrence."""
        self._products_left -= self._degree
        if self._products_left < 0:
            raise NotConverged
        previous = vector.take(self._order)
        current = self._twice_x @ previous / 2
        for _ in range(self._degree - 1):
            following = self._twice_x @ current
            following -= previous
            previous, current = current, following
        product = np.empty(len(vector))
        product[self._order] = current
        product -= vector
        return product

    def image(self, value: float) -> float:
        """Return the polynomial at an eigenvalue below the cutoff."""
        return math.cosh(self._degree * math.acosh(max((self._centre - value) / self._radius, 1))) - 1

    def preimages(self, images: Floats) -> Floats:
        """Return the eigenvalues of the matrix at which the polynomial has the positive values `images`."""
        return np.asarray(self._centre - self._radius * np.cosh(np.arccosh(images + 1) / self._degree))

    def sharpen(self, ceiling: float, found: Floats) -> None:
        """Triple the degree. If no eigenvalue seems to be left below the cutoff, raise the cutoff instead."""
        if ceiling > 0:
            self._degree *= 3
        else:
            self._set_cutoff(self._centre)


def _spectral_density(matrix: Any, norm_bound: float) -> tuple[Floats, Floats, float]:
    """Estimate how the eigenvalues of `matrix` are spread, by Gauss quadrature from a short Lanczos run.

    Return the ascending nodes, their weights, which sum to 1, and an estimate of the largest eigenvalue.
    """
    from scipy.linalg import eigh_tridiagonal

    start = np.random.default_rng(1).standard_normal(matrix.shape[0])
    alpha, beta = np.transpose(list(islice(tridiagonal_entries(matrix.dot, start), _PROBE_STEPS)))
    nodes, vectors = eigh_tridiagonal(alpha / norm_bound, beta[:-1] / norm_bound)
    nodes *= norm_bound
    return nodes, vectors[0] ** 2, min(float(nodes[-1] + abs(beta[-1] * vectors[-1, -1])), norm_bound)
