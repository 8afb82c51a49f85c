"""A quick estimate of ridge or heat, to show while a large graph's exact filter is being found.

A few Lanczos steps from a vector y give a small matrix that acts on y much as L does. Its eigenpairs stand
in for L's. From a random vector, they also sample L's eigenvalues (stochastic Lanczos quadrature).
"""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints
from graphs.laplacian import Laplacian
from graphs.smoothing.filters import FilterName, SpectralFilter
from graphs.smoothing.null_space import NullSpace

_MOST_STEPS = 70
_FEWEST_STEPS = 10
_MOST_PRODUCTS = 15_000_000  # of an entry of L and an entry of a vector, over all the steps from one vector


@dataclass(frozen=True)
class LanczosFilter(SpectralFilter):
    """An estimated filter. Its `eigenvalues` are only spread as the true ones are, and have no vectors."""

    laplacian: Laplacian
    null_space: NullSpace

    def apply(self, values: Floats, complexity: float) -> Floats:
        """The (n,) `values`, smoothed."""
        nodes, vectors = _ritz_pairs(self.laplacian, self.null_space, values)
        kept = (self.gains_at(nodes, complexity) * (vectors @ values)) @ vectors
        return np.asarray(self.null_space.projection(values) + kept)

    def squared_losses(self, truth: Floats, complexities: Floats | Ints) -> Floats:
        """‖f − Hf‖² at each complexity, where f is the truth and H the filter's matrix."""
        nodes, vectors = _ritz_pairs(self.laplacian, self.null_space, truth)
        return np.asarray((1 - self.gains_at(nodes, complexities)) ** 2 @ (vectors @ truth) ** 2)


def lanczos_filter(name: FilterName, laplacian: Laplacian, null_space: NullSpace) -> LanczosFilter:
    """Estimate the ridge or heat filter of a graph that has an edge."""
    probe = np.random.default_rng(0).choice([-1.0, 1.0], laplacian.n)
    nodes, vectors = _ritz_pairs(laplacian, null_space, probe)
    count = laplacian.n - null_space.dimension
    shares = (np.arange(count) + 0.5) / count
    quantiles = np.quantile(nodes, shares, weights=(vectors @ probe) ** 2, method="inverted_cdf")
    return LanczosFilter(name, *null_space.with_zeros(quantiles), laplacian, null_space)


def _ritz_pairs(laplacian: Laplacian, null_space: NullSpace, start: Floats) -> tuple[Floats, Floats]:
    """Approximate eigenvalues, and (steps, n) orthonormal vectors, for `start` outside the null space."""
    matrix = laplacian.sparse
    most_steps = min(max(_MOST_PRODUCTS // matrix.nnz, _FEWEST_STEPS), _MOST_STEPS)
    basis = np.empty((most_steps, laplacian.n))
    images = np.empty_like(basis)
    steps = 0
    vector = start
    while steps < most_steps:
        new_part = vector - (basis[:steps] @ vector) @ basis[:steps]
        new_part -= (basis[:steps] @ new_part) @ basis[:steps]  # what rounding left of the first pass
        new_part -= null_space.projection(new_part)
        length = np.linalg.norm(new_part)
        if length <= 1e-10 * np.linalg.norm(vector):
            break
        basis[steps] = new_part / length
        vector = images[steps] = matrix @ basis[steps]
        steps += 1
    nodes, rotation = np.linalg.eigh(basis[:steps] @ images[:steps].T)
    return np.maximum(nodes, 0), rotation.T @ basis[:steps]
