"""The largest eigenvalue alone."""

from collections.abc import Callable

import numpy as np

from engine.arrays import Floats, Progress
from graphs.laplacian import Laplacian
from graphs.solvers import ALWAYS_DENSE
from graphs.solvers.factored import factor
from graphs.solvers.fill import factors_cheaply
from graphs.solvers.pairs import Stalled

_RESIDUAL = 1e-9  # relative; it bounds the eigenvalue's error
_SHORT, _LONG = 150, 20_000  # steps


def largest(laplacian: Laplacian, work: float, progress: Progress) -> float:
    """λmax, or NaN if it does not converge."""
    if laplacian.n <= ALWAYS_DENSE or not len(laplacian.edges):
        return float(np.linalg.eigvalsh(laplacian.dense())[-1]) if len(laplacian.edges) else 0.0
    matrix, n = laplacian.sparse, laplacian.n
    cheap = factors_cheaply(laplacian)
    steps = _SHORT if cheap else max(_SHORT, min(_LONG, int(work / 200 / matrix.nnz)))
    value, slack = _lanczos(matrix.dot, n, steps, progress)
    # A mesh's highest eigenvalues crowd together. Seen from a shift just above them, they stand apart.
    for _ in range(6 if cheap else 0):
        if slack <= _RESIDUAL * value:
            break
        shift = min(value + 2 * slack, laplacian.bound * (1 + 1e-12))
        try:
            factors = factor(laplacian, shift)
        except Stalled:
            break
        if np.any(factors.U.diagonal() > 0):  # an eigenvalue lies above the shift
            slack *= 8
            continue
        inverse, wobble = _lanczos(lambda x, solve=factors.solve: -solve(x), n, 30, progress)  # type: ignore[misc]
        value, slack = shift - 1 / inverse, 1 / inverse - 1 / (inverse + wobble)
    return min(value, laplacian.bound) if slack <= _RESIDUAL * value else np.nan


def _lanczos(
    apply: Callable[[Floats], Floats], n: int, steps: int, progress: Progress
) -> tuple[float, float]:
    """The top Ritz value and its residual. Lost orthogonality only repeats it, so no basis is kept."""
    from scipy.linalg import eigh_tridiagonal

    before, now = np.zeros(n), np.random.default_rng(0).standard_normal(n)
    now /= np.linalg.norm(now)
    alpha: list[float] = []
    beta = [0.0]
    for j in range(steps):
        w = apply(now) - beta[-1] * before
        alpha.append(float(w @ now))
        w -= alpha[-1] * now
        beta.append(float(np.linalg.norm(w)))
        if j % 10 == 9 or j == steps - 1 or beta[-1] <= _RESIDUAL * alpha[0]:
            progress(j / steps)
            diagonals = np.array(alpha) / alpha[0], np.array(beta[1:-1]) / alpha[0]
            values, turns = eigh_tridiagonal(*diagonals, select="i", select_range=(j, j))
            value, slack = float(values[0]) * alpha[0], beta[-1] * abs(float(turns[-1, 0]))
            if slack <= _RESIDUAL * value:
                break
        before, now = now, w / beta[-1]
    return value, slack
