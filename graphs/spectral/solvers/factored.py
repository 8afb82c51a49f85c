"""The lowest eigenpairs, by Lanczos's method on the inverse of a sparse factorisation of L − shift·I.

An eigenvalue λ of L is the eigenvalue 1/(λ − shift) of that inverse, so the lowest become the largest.
One run of Lanczos sees one direction in each eigenspace, and its residuals do not show what it missed.
So runs are repeated from new random vectors, orthogonal to all that is known, until one proves empty.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from engine.arrays import Floats
from engine.monitor import UNMONITORED, Monitor
from graphs.eigenspaces import SAME_VALUE
from graphs.laplacian import Laplacian
from graphs.spectral.solvers.eigenpairs import ROUNDING, Eigenpairs, NotConverged, verified_pairs
from graphs.spectral.solvers.factors import SymmetricFactors, shifted_factors

_RITZ_RESIDUAL = 1e-9  # a converged Ritz pair's residual, relative to its value
_MISS_CHANCE = 1e-5  # about the chance that a random vector hides an eigenvector from a run
_RITZ_RANGE = 1e-5  # beside a Ritz value, those below this share of it are spoilt by rounding
_MOST_SHIFTS = 6
_RESOLUTION = 5 * ROUNDING


@dataclass(frozen=True)
class _LanczosRun:
    """The inverse's converged eigenvalues, descending, with their vectors.

    `safe_shift` is a distance from the shift within which no further eigenvalue of L seems to lie.
    """

    inverse_values: Floats
    vectors: Floats
    safe_shift: float


def lowest_pairs(
    laplacian: Laplacian, count: int, *, extra_copies: int, monitor: Monitor = UNMONITORED
) -> Eigenpairs:
    """The `count` lowest non-zero eigenpairs, with up to about `extra_copies` more copies of the last."""
    rng = np.random.default_rng(0)
    rounding = ROUNDING * laplacian.norm_bound
    shift = -rounding
    shifts_made = 0
    factors = shifted_factors(laplacian, shift)
    values = np.empty(0)
    known = laplacian.null_vector[None]  # then a row for each of the values
    while True:
        done = min(len(values) / count, 0.9)
        run = _lanczos_run(
            factors,
            known,
            threshold_given=partial(_wanted_threshold, values, count=count, shift=shift, rounding=rounding),
            fewest_steps=2 * (count - len(values)),
            steps=3 * count + 60,
            rng=rng,
            monitor=monitor.subtask(start=done, end=done),
        )
        new_values = np.empty(0)
        if run is not None:
            new_values = shift + 1 / run.inverse_values
            values = np.append(values, new_values)
            known = np.vstack([known, run.vectors])
        last = np.sort(values)[count - 1] if len(values) >= count else np.inf
        wanted = values <= last * (1 + SAME_VALUE) + rounding

        all_copies = True
        if run is None or len(known) == laplacian.n:
            break
        if len(new_values):
            # A run finds the least that is left. If that is one more copy of the last, none lower is missing.
            if wanted.sum() > count + extra_copies and new_values[0] >= last * (1 - SAME_VALUE):
                all_copies = False
                break
            continue

        # The next eigenvalues crowd together far from the shift: move it up to them.
        shift += run.safe_shift
        shifts_made += 1
        factors = shifted_factors(laplacian, shift)
        known_below = np.sum(np.append(values, 0) < shift)
        if shifts_made > _MOST_SHIFTS or factors.negative_eigenvalues() != known_below:
            raise NotConverged
        if shift > last:
            break
    return verified_pairs(laplacian, known[1:][wanted], all_copies=all_copies, resolution=_RESOLUTION)


def _wanted_threshold(
    values: Floats, inverse_values: Floats, *, count: int, shift: float, rounding: float
) -> float:
    """The least eigenvalue of the inverse that is among the `count` wanted or ties with the last of them.

    It is judged by L's known `values` and the inverse's further ones, and is 0 if those are too few.
    """
    candidates = np.sort(np.append(values, shift + 1 / inverse_values))
    if len(candidates) < count:
        return 0.0
    return float(1 / (candidates[count - 1] * (1 + SAME_VALUE) + rounding - shift))


def _lanczos_run(
    factors: SymmetricFactors,
    known: Floats,
    *,
    threshold_given: Callable[[Floats], float],
    fewest_steps: int,
    steps: int,
    rng: np.random.Generator,
    monitor: Monitor,
) -> _LanczosRun | None:
    """One run of at most `steps`, orthogonal to the rows of `known`; None if no wanted eigenvalue is left.

    `threshold_given` takes new eigenvalues of the inverse, and returns the least that would be wanted.
    Convergence is not tested before `fewest_steps`.
    """
    from scipy.linalg import eigh_tridiagonal

    n = known.shape[1]
    dimensions_left = n - len(known)
    steps = min(steps, dimensions_left)
    # One array holds the known vectors and then the run's basis, so that one product projects on both.
    rows = np.empty((len(known) + steps + 1, n))
    rows[: len(known)] = known
    basis = rows[len(known) :]
    alpha = np.zeros(steps)  # the diagonal of the inverse in that basis
    beta = np.zeros(steps)  # and the entries beside it
    start = rng.standard_normal(known.shape[1:])
    basis[0] = start / _orthogonalize(start, known)

    # basis[j] = pⱼ(inverse)·start, for a polynomial pⱼ. These are its last two values at the threshold.
    threshold = threshold_given(np.empty(0))
    previous_p = 0.0
    current_p = 1.0
    may_be_empty = threshold > 0
    for j in range(steps):
        monitor.progress(j / steps)
        w = factors.solve(basis[j])
        alpha[j] = w @ basis[j]
        w -= alpha[j] * basis[j]
        if j > 0:
            w -= beta[j - 1] * basis[j - 1]
        beta[j] = _orthogonalize(w, rows[: len(known) + j + 1])
        if not np.isfinite(beta[j]):
            raise NotConverged
        exhausted = beta[j] <= 1e-11 * alpha[: j + 1].max() or j + 1 == dimensions_left
        basis[j + 1] = 0 if exhausted else w / beta[j]

        if may_be_empty:
            # basis[j + 1] has length 1, and p grows beyond its last root. So the start's part along any
            # eigenvector past the threshold is at most 1/p(threshold), where chance gives about 1/√n.
            next_p_times_beta = float((threshold - alpha[j]) * current_p - beta[j - 1] * previous_p)
            may_be_empty = next_p_times_beta > 0
            if may_be_empty:
                if exhausted or next_p_times_beta * _MISS_CHANCE > beta[j] * np.sqrt(n):
                    return None
                previous_p, current_p = current_p, next_p_times_beta / float(beta[j])

        is_time_to_check = j >= fewest_steps and j % 3 == 2 and not may_be_empty
        if exhausted or j + 1 == steps or is_time_to_check:
            ritz_values, ritz_vectors = eigh_tridiagonal(alpha[: j + 1], beta[:j], check_finite=False)
            ritz_values, ritz_vectors = ritz_values[::-1], ritz_vectors[:, ::-1]
            residuals = ritz_vectors[-1] * (0 if exhausted else beta[j])
            reliable = ritz_values > max(_RITZ_RANGE * ritz_values[0], 0)
            wanted = int(np.sum(ritz_values[reliable] >= threshold_given(ritz_values[reliable])))
            accurate = reliable & (abs(residuals) <= _RITZ_RESIDUAL * ritz_values)
            converged = int(np.logical_and.accumulate(accurate).sum())  # counted from the largest
            if exhausted or converged >= max(wanted, 1):
                break
    if not ritz_values[0] > 0:
        raise NotConverged
    # The last row adds a step of inverse iteration for nothing, which clears the high frequencies.
    coefficients = np.vstack([ritz_vectors[:, :converged], residuals[:converged] / ritz_values[:converged]])
    return _LanczosRun(
        inverse_values=ritz_values[:converged],
        vectors=coefficients.T @ basis[: j + 2],
        safe_shift=1 / (ritz_values[0] + 2 * abs(residuals[0])),
    )


def _orthogonalize(vector: Floats, rows: Floats) -> float:
    """Remove from `vector`, in place, its parts along the orthonormal `rows`. Returns its new length."""
    for _ in range(2):
        overlap = rows @ vector
        vector -= overlap @ rows
        squared_length = vector @ vector
        if squared_length > overlap @ overlap:  # little cancelled, so no rounding is left to remove
            break
    return float(np.sqrt(squared_length))
