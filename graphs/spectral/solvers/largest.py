"""Find only the largest eigenvalue of a Laplacian. The graph need not be connected."""

from functools import partial

import numpy as np

from engine.arrays import Floats
from engine.monitor import UNMONITORED, Monitor
from graphs.laplacian import Laplacian
from graphs.spectral.solvers.choice import ALWAYS_DENSE
from graphs.spectral.solvers.eigenpairs import NotConverged
from graphs.spectral.solvers.factored import SymmetricFactors, factors_cheaply
from graphs.spectral.solvers.lanczos import VALUE_RESIDUAL, top_ritz_value

_MIN_STEPS = 150
_MAX_STEPS = 20_000
_MAX_SHIFTS = 6
_STEPS_PER_SHIFT = 30


def largest_value(laplacian: Laplacian, work: float, monitor: Monitor = UNMONITORED) -> float:
    """Return λmax, or NaN if it does not converge within about `work` operations."""
    if not len(laplacian.edges):
        return 0.0
    if laplacian.n <= ALWAYS_DENSE:
        return float(np.linalg.eigvalsh(laplacian.dense())[-1])
    matrix = laplacian.sparse
    if factors_cheaply(laplacian):
        value, error = top_ritz_value(matrix.dot, laplacian.n, _MIN_STEPS, monitor)
        value, error = _refined_by_shifts(laplacian, value, error, monitor)
    else:
        steps = max(_MIN_STEPS, min(_MAX_STEPS, int(work / 200 / matrix.nnz)))
        value, error = top_ritz_value(matrix.dot, laplacian.n, steps, monitor)
    return min(value, laplacian.norm_bound) if error <= VALUE_RESIDUAL * value else np.nan


def _refined_by_shifts(
    laplacian: Laplacian, value: float, error: float, monitor: Monitor
) -> tuple[float, float]:
    """Improve an estimate `value` of λmax and its `error` by inverting shift·I − L, and return both.

    A mesh's highest eigenvalues crowd together, and a shift just above them separates them.
    """
    for _ in range(_MAX_SHIFTS):
        if error <= VALUE_RESIDUAL * value:
            break
        shift = min(value + 2 * error, laplacian.norm_bound * (1 + 1e-12))
        try:
            factors = SymmetricFactors(laplacian.sparse, shift)
        except NotConverged:
            break
        if factors.negative_eigenvalues() < laplacian.n:  # an eigenvalue lies above the shift
            error *= 8
            continue
        inverse, residual = top_ritz_value(
            partial(_negated_solve, factors), laplacian.n, _STEPS_PER_SHIFT, monitor
        )
        value = shift - 1 / inverse
        error = 1 / inverse - 1 / (inverse + residual)
    return value, error


def _negated_solve(factors: SymmetricFactors, vector: Floats) -> Floats:
    """Return (shift·I − L)⁻¹ times `vector`, given the `factors` of L − shift·I."""
    return -factors.solve(vector)
