"""The lowest eigenpairs, by Lanczos's method on the inverse of a sparse factorisation.

One run of Lanczos sees one direction in each eigenspace, and its residuals do not show what it missed.
So runs are repeated from new random vectors, orthogonal to all that is found, until one proves empty.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from engine.arrays import Floats, Progress
from graphs.eigenspaces import SAME
from graphs.laplacian import Laplacian
from graphs.solvers.pairs import ROUNDING, Pairs, Stalled, verified

_CONVERGED = 1e-9  # a Ritz pair's residual, relative to its value
_MISSED = 1e-5  # about the chance that a random vector hides an eigenvector from a run
_RANGE = 1e-5  # beside a Ritz value, those below this share of it are spoilt by rounding
_SHIFTS = 6
_FAINTEST = 5 * ROUNDING


def factor(laplacian: Laplacian, shift: float) -> Any:
    """SuperLU's factors of L − shift·I, pivoting on the diagonal, so that U's signs are the eigenvalues'."""
    from scipy.sparse.linalg import splu

    matrix = laplacian.sparse.T.copy()
    matrix.setdiag(laplacian.diagonal - shift)
    try:
        # With so little fill as a road network's, grouping the columns costs more than it saves.
        group = 1 if len(laplacian.edges) < 1.5 * laplacian.n else None
        options = {"SymmetricMode": True, "Equil": False}
        return splu(
            matrix, "MMD_AT_PLUS_A", diag_pivot_thresh=0, relax=group, panel_size=group, options=options
        )
    except RuntimeError:  # a pivot of exactly 0
        raise Stalled from None


def lowest(laplacian: Laplacian, count: int, spare: int, progress: Progress) -> Pairs:
    """`spare` is the most copies of the last value to collect beyond the `count`."""
    rng = np.random.default_rng(0)
    shift, shifts = -ROUNDING * laplacian.bound, 0
    factors = factor(laplacian, shift)
    rows, values = laplacian.null[None], np.empty(0)
    while True:
        share = min(len(values) / count, 0.9)
        reach = partial(_reach, values, count, shift, laplacian.bound)
        ritz, found, beyond = _run(factors, rows, reach, 3 * count + 60, rng, partial(progress, share))
        rows, values = np.vstack([rows, found]), np.append(values, shift + 1 / ritz)
        last = np.sort(values)[count - 1] if len(values) >= count else np.inf
        wanted = values <= last * (1 + SAME) + ROUNDING * laplacian.bound
        if beyond == np.inf or len(rows) == laplacian.n:
            return verified(laplacian, rows[1:][wanted], True, _FAINTEST)
        # A run finds the least that is left. If that is one more copy of the last, none lower is missing.
        if wanted.sum() > count + spare and len(ritz) and shift + 1 / ritz[0] >= last * (1 - SAME):
            return verified(laplacian, rows[1:][wanted], False, _FAINTEST)
        if not len(ritz):  # the next eigenvalues crowd together far from the shift: move it up to them
            shift, shifts = shift + beyond, shifts + 1
            factors = factor(laplacian, shift)
            if shifts > _SHIFTS or np.sum(factors.U.diagonal() < 0) != np.sum(values < shift) + (shift > 0):
                raise Stalled
            if shift > last:  # the pivots have just counted all that lie below
                return verified(laplacian, rows[1:][wanted], True, _FAINTEST)


def _reach(values: Floats, count: int, shift: float, bound: float, ritz: Floats) -> float:
    """The least eigenvalue of the inverse that is among the `count` wanted or ties with the last of them.

    It is judged by the `values` found and the inverse's further `ritz` values, and 0 if those are too few.
    """
    candidates = np.sort(np.append(values, shift + 1 / ritz))
    if len(candidates) < count:
        return 0.0
    return float(1 / (candidates[count - 1] * (1 + SAME) + ROUNDING * bound - shift))


def _run(
    factors: Any,
    known: Floats,
    reach: Callable[[Floats], float],
    steps: int,
    rng: np.random.Generator,
    tick: Callable[[], None],
) -> tuple[Floats, Floats, float]:
    """One run of at most `steps`, orthogonal to the rows of `known`.

    Returns the inverse's converged eigenvalues, descending, and their vectors. The third value is infinite
    if no wanted eigenvalue is left, and otherwise a distance from the shift within which none seems to lie.
    """
    from scipy.linalg import eigh_tridiagonal

    n = known.shape[1]
    steps = min(steps, n - len(known))
    basis, alpha, beta = np.empty((steps + 1, n)), np.zeros(steps), np.zeros(steps)
    start = rng.standard_normal(known.shape[1:])
    for _ in range(2):
        start -= (known @ start) @ known
    basis[0] = start / np.linalg.norm(start)
    bar = reach(np.empty(0))
    before, height = 0.0, 1.0
    for j in range(steps):
        tick()
        w = factors.solve(basis[j])
        w -= (known @ w) @ known
        alpha[j] = w @ basis[j]
        w -= alpha[j] * basis[j] + (beta[j - 1] * basis[j - 1] if j else 0)
        w -= (basis[: j + 1] @ w) @ basis[: j + 1]
        w -= (known @ w) @ known
        beta[j] = np.linalg.norm(w)
        if not np.isfinite(beta[j]):
            raise Stalled
        ended = beta[j] <= 1e-11 * alpha[: j + 1].max() or j + 1 == n - len(known)
        basis[j + 1] = 0 if ended else w / beta[j]

        if bar > 0 and height > 0:
            # basis[j + 1] = p(inverse)·start has length 1, and p grows beyond its last root. So the start's
            # part along any eigenvector past the bar is at most 1/p(bar), where chance gives about 1/√n.
            rise = float((bar - alpha[j]) * height - beta[j - 1] * before)
            if rise > 0 and (ended or rise * _MISSED > beta[j] * np.sqrt(n)):
                return np.empty(0), np.empty((0, n)), np.inf
            before, height = height, rise / float(beta[j]) if rise > 0 else 0.0
        if ended or j + 1 == steps or (j % 3 == 2 and not (bar and height)):
            ritz, turns = eigh_tridiagonal(alpha[: j + 1], beta[:j], check_finite=False)
            ritz, turns = ritz[::-1], turns[:, ::-1]
            slack = turns[-1] * (0 if ended else beta[j])
            sound = ritz > max(_RANGE * ritz[0], 0)
            wanted = int(np.sum(ritz[sound] >= reach(ritz[sound])))
            done = int(np.cumprod(sound & (abs(slack) <= _CONVERGED * ritz)).sum())
            if ended or done >= max(wanted, 1):
                break
    if not ritz[0] > 0:
        raise Stalled
    # The last row adds a step of inverse iteration for nothing, which clears the high frequencies.
    mix = np.vstack([turns[:, :done], slack[:done] / ritz[:done]])
    return ritz[:done], mix.T @ basis[: j + 2], 1 / (ritz[0] + 2 * abs(slack[0]))
