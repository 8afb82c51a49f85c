"""The largest eigenvalue alone. The graph need not be connected."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from engine.arrays import Floats
from engine.monitor import UNMONITORED, Monitor
from graphs.laplacian import Laplacian
from graphs.spectral.solvers.choice import ALWAYS_DENSE
from graphs.spectral.solvers.eigenpairs import NotConverged
from graphs.spectral.solvers.factored import shifted_factors
from graphs.spectral.solvers.fill import factors_cheaply

_RESIDUAL = 1e-9  # relative; it bounds the eigenvalue's error
_FEWEST_STEPS = 150
_MOST_STEPS = 20_000
_MOST_SHIFTS = 6
_STEPS_PER_SHIFT = 30


def largest_value(laplacian: Laplacian, work: float, monitor: Monitor = UNMONITORED) -> float:
    """λmax, or NaN if it does not converge within about `work` operations."""
    if not len(laplacian.edges):
        return 0.0
    if laplacian.n <= ALWAYS_DENSE:
        return float(np.linalg.eigvalsh(laplacian.dense())[-1])
    matrix = laplacian.sparse
    if factors_cheaply(laplacian):
        value, error = _lanczos(matrix.dot, laplacian.n, _FEWEST_STEPS, monitor)
        value, error = _refined_by_shifts(laplacian, value, error, monitor)
    else:
        steps = max(_FEWEST_STEPS, min(_MOST_STEPS, int(work / 200 / matrix.nnz)))
        value, error = _lanczos(matrix.dot, laplacian.n, steps, monitor)
    return min(value, laplacian.norm_bound) if error <= _RESIDUAL * value else np.nan


def _refined_by_shifts(
    laplacian: Laplacian, value: float, error: float, monitor: Monitor
) -> tuple[float, float]:
    """A better estimate of λmax and its error, from the inverse of shift·I − L.

    A mesh's highest eigenvalues crowd together. Seen from a shift just above them, they stand apart.
    """
    for _ in range(_MOST_SHIFTS):
        if error <= _RESIDUAL * value:
            break
        shift = min(value + 2 * error, laplacian.norm_bound * (1 + 1e-12))
        try:
            factors = shifted_factors(laplacian, shift)
        except NotConverged:
            break
        if np.any(factors.U.diagonal() > 0):  # an eigenvalue lies above the shift
            error *= 8
            continue
        inverse, residual = _lanczos(partial(_negated_solve, factors), laplacian.n, _STEPS_PER_SHIFT, monitor)
        value = shift - 1 / inverse
        error = 1 / inverse - 1 / (inverse + residual)
    return value, error


def _negated_solve(factors: Any, vector: Floats) -> Floats:
    return np.asarray(-factors.solve(vector))


def _lanczos(
    multiply: Callable[[Floats], Floats], n: int, steps: int, monitor: Monitor
) -> tuple[float, float]:
    """The top Ritz value and its residual. Lost orthogonality only repeats it, so no basis is kept."""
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
        if j % 10 == 9 or j == steps - 1 or beta[-1] <= _RESIDUAL * alpha[0]:
            monitor.progress(j / steps)
            unit = alpha[0]  # so that LAPACK sees numbers near 1, whatever the weights
            values, vectors = eigh_tridiagonal(
                np.array(alpha) / unit, np.array(beta[1:-1]) / unit, select="i", select_range=(j, j)
            )
            value = float(values[0]) * unit
            residual = beta[-1] * abs(float(vectors[-1, 0]))
            if residual <= _RESIDUAL * value:
                break
        previous, current = current, w / beta[-1]
    return value, residual
