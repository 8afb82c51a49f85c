"""Eigenpairs from products with the matrix alone, by Lanczos's method.

ARPACK's restarted form suits a graph with many edges at each vertex, where a factorisation costs far more
than a few hundred products. One run sees one direction in each eigenspace, so further runs look for what it
missed.
"""

from collections.abc import Callable
from itertools import count as counter

import numpy as np

from engine.arrays import Floats
from engine.monitor import UNMONITORED, Monitor
from graphs.eigenspaces import SAME_VALUE
from graphs.laplacian import Laplacian
from graphs.spectral.solvers.eigenpairs import Eigenpairs, NotConverged, verified_pairs

VALUE_RESIDUAL = 1e-9  # relative; at this, an eigenvalue without its vector has converged
_RESIDUAL = 2e-7  # of a converged pair of the reflected Laplacian, relative to its value
_RESOLUTION = 1e-11
_PRODUCTS_PER_PAIR = 60  # with _LEAST_PRODUCTS, what a Laplacian may take before another solver is tried
_LEAST_PRODUCTS = 500


def lowest_pairs(laplacian: Laplacian, count: int, *, monitor: Monitor = UNMONITORED) -> Eigenpairs:
    """The `count` lowest non-zero eigenpairs. Raises NotConverged if the last has further copies."""
    reflected = _reflected(laplacian)
    most_products = _LEAST_PRODUCTS + _PRODUCTS_PER_PAIR * count
    values, vectors = largest_pairs(reflected, laplacian.n, count, most_products, monitor, residual=_RESIDUAL)
    last, following = 1 - values[count - 1 : count + 1]
    if following - last <= SAME_VALUE * last + _RESIDUAL:
        raise NotConverged
    return verified_pairs(laplacian, vectors[:count], all_copies=True, resolution=_RESOLUTION)


def second_value_bound(laplacian: Laplacian, steps: int) -> float:
    """An upper bound on λ₂ of a connected graph, from so many products with the matrix."""
    value, _ = top_ritz_value(_reflected(laplacian), laplacian.n, steps)
    return (1 - value) * laplacian.norm_bound


def _reflected(laplacian: Laplacian) -> Callable[[Floats], Floats]:
    """The product with I − L/‖L‖ without its null vector, in which L's lowest eigenvalues are the largest."""
    matrix = laplacian.sparse
    null_vector = laplacian.null_vector
    norm_bound = laplacian.norm_bound
    return lambda x: x - matrix @ x / norm_bound - (null_vector @ x) * null_vector


def basis_size(n: int, count: int) -> int:
    """The number of vectors that a search for `count` eigenpairs holds."""
    return min(max(2 * count + 1, 40), n - 1)


def largest_pairs(
    multiply: Callable[[Floats], Floats],
    n: int,
    count: int,
    most_products: float,
    monitor: Monitor = UNMONITORED,
    *,
    residual: float = 1e-9,
) -> tuple[Floats, Floats]:
    """The `count` + 1 largest eigenvalues, descending, and their (count + 1, n) eigenvectors.

    `multiply` applies a symmetric (n, n) matrix with no negative eigenvalue. The last pair comes from a run
    of its own, which shows that none before it is missing. Raises NotConverged after `most_products`.
    """
    from scipy.sparse.linalg import ArpackError, LinearOperator, eigsh

    rng = np.random.default_rng(0)
    products = counter()
    values = np.empty(0)
    vectors = np.empty((0, n))

    def deflated(x: Floats) -> Floats:
        """The product with the matrix, in which the known eigenvalues are now 0."""
        used = next(products)
        if used > most_products:
            raise NotConverged
        monitor.progress(used / (used + _LEAST_PRODUCTS))
        return np.asarray(multiply(x) - (values * (vectors @ x)) @ vectors)

    operator = LinearOperator((n, n), deflated, dtype=float)
    size = basis_size(n, count)
    while True:
        wanted = max(count - len(values), 1)
        start = rng.standard_normal(n)
        try:
            new_values, columns = eigsh(operator, wanted, which="LA", v0=start, ncv=size, tol=residual)
        except ArpackError:
            raise NotConverged from None
        is_complete = len(values) >= count and new_values[-1] <= values[count - 1] * (1 + SAME_VALUE)
        values = np.append(values, new_values)
        order = np.argsort(-values, kind="stable")
        values = values[order]
        vectors = np.vstack([vectors, columns.T])[order]
        if is_complete:
            return values[: count + 1], vectors[: count + 1]


def top_ritz_value(
    multiply: Callable[[Floats], Floats], n: int, steps: int, monitor: Monitor = UNMONITORED
) -> tuple[float, float]:
    """A lower bound on the largest eigenvalue after at most `steps` of Lanczos's method, and its residual.

    Lost orthogonality only repeats the value, so no basis is kept.
    """
    from scipy.linalg import eigh_tridiagonal

    previous = np.zeros(n)
    current = np.random.default_rng(0).standard_normal(n)
    current /= np.linalg.norm(current)
    alpha: list[float] = []
    beta = [0.0]
    for j in range(steps):
        w = multiply(current) - beta[-1] * previous
        alpha.append(float(w @ current))
        w -= alpha[-1] * current
        beta.append(float(np.linalg.norm(w)))
        if j % 10 == 9 or j == steps - 1 or beta[-1] <= VALUE_RESIDUAL * alpha[0]:
            monitor.progress(j / steps)
            unit = alpha[0]  # so that LAPACK sees numbers near 1, whatever the weights
            values, vectors = eigh_tridiagonal(
                np.array(alpha) / unit, np.array(beta[1:-1]) / unit, select="i", select_range=(j, j)
            )
            value = float(values[0]) * unit
            residual = beta[-1] * abs(float(vectors[-1, 0]))
            if residual <= VALUE_RESIDUAL * value:
                break
        previous, current = current, w / beta[-1]
    return value, residual
