"""Find the lowest eigenpairs of a symmetric matrix by Lanczos's method on a function of that matrix.

The function, a `Transform`, makes the lowest eigenvalues the largest and spreads them apart.
One run of Lanczos sees one direction in each eigenspace, and its residuals do not show what it missed.
So runs are repeated from new random vectors, orthogonal to all that is known, until one proves empty.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Protocol

import numpy as np

from engine.arrays import Floats
from engine.monitor import UNMONITORED, Monitor
from graphs.eigenspaces import SAME_VALUE
from graphs.spectral.solvers.eigenpairs import ROUNDING, NotConverged

VALUE_RESIDUAL = 1e-9  # relative; at this, an eigenvalue without its vector has converged
_RITZ_RESIDUAL = 1e-9  # a converged Ritz pair's residual, relative to its value
_MISS_CHANCE = 1e-5  # about the chance that a random vector hides an eigenvector from a run
_RITZ_RANGE = 1e-5  # beside a Ritz value, those below this share of it are spoilt by rounding
_MAX_RETRIES = 6  # runs in which nothing converges


class Transform(Protocol):
    """Apply a function f to a symmetric matrix. On the wanted eigenvalues, f is positive and decreasing."""

    norm_bound: float  # of the matrix
    lower_bound: float  # every eigenvalue below this is known to have been found

    def multiply(self, vector: Floats) -> Floats:
        """Return f(matrix) times the (n,) `vector`."""

    def image(self, value: float) -> float:
        """Return f(`value`)."""

    def preimages(self, images: Floats) -> Floats:
        """Return the eigenvalues of the matrix at which f takes the positive values `images`."""

    def sharpen(self, ceiling: float, found: Floats) -> None:
        """Change f after a run in which nothing converged, or raise NotConverged.

        `found` holds the known eigenvalues. The images of all the others seem to lie under `ceiling`.
        """


@dataclass(frozen=True)
class _LanczosRun:
    """Hold the operator's converged eigenvalues, descending, with their vectors as rows.

    `ceiling` estimates, from above, the operator's largest eigenvalue that was unknown before the run.
    It is 0 if the run saw no positive eigenvalue.
    """

    images: Floats
    vectors: Floats
    ceiling: float


def lowest_vectors(
    transform: Transform,
    null_vectors: Floats,
    count: int,
    *,
    extra_copies: int,
    steps: int,
    monitor: Monitor = UNMONITORED,
) -> tuple[Floats, bool]:
    """Find the eigenvectors of the `count` lowest eigenvalues, apart from the known `null_vectors` (k, n).

    Return them as rows, with up to about `extra_copies` more for copies of the last eigenvalue, and whether
    those are all its copies. A run takes at most `steps`, and stores a vector for each. Raises NotConverged.
    """
    rng = np.random.default_rng(0)
    rounding = ROUNDING * transform.norm_bound
    zeros, n = null_vectors.shape
    retries = 0
    values = np.empty(0)
    known = null_vectors  # then a row for each of the values

    def wanted_threshold(values: Floats, images: Floats) -> float:
        """Return the least image that is wanted among the `values` and further `images`; 0 if too few."""
        candidates = np.sort(np.append(values, transform.preimages(images)))
        if len(candidates) < count:
            return 0.0
        return transform.image(candidates[count - 1] * (1 + SAME_VALUE) + rounding)

    while True:
        done = min(len(values) / count, 0.9)
        run = _lanczos_run(
            transform.multiply,
            known,
            threshold_given=partial(wanted_threshold, values),
            min_steps=2 * (count - len(values)),
            steps=steps,
            rng=rng,
            monitor=monitor.subtask(start=done, end=done),
        )
        new_values = np.empty(0)
        if run is not None:
            new_values = transform.preimages(run.images)
            values = np.append(values, new_values)
            known = np.vstack([known, run.vectors])
        last = np.sort(values)[count - 1] if len(values) >= count else np.inf
        wanted = values <= last * (1 + SAME_VALUE) + rounding

        if run is None or len(known) == n:
            break
        if len(new_values):
            # A run finds the least that is left. If that is one more copy of the last, none lower is missing.
            if wanted.sum() > count + extra_copies and new_values[0] >= last * (1 - SAME_VALUE):
                return known[zeros:][wanted], False
            continue
        retries += 1
        if retries > _MAX_RETRIES:
            raise NotConverged
        transform.sharpen(run.ceiling, np.append(values, np.zeros(zeros)))
        if transform.lower_bound > last:
            break
    return known[zeros:][wanted], True


def _lanczos_run(
    multiply: Callable[[Floats], Floats],
    known: Floats,
    *,
    threshold_given: Callable[[Floats], float],
    min_steps: int,
    steps: int,
    rng: np.random.Generator,
    monitor: Monitor,
) -> _LanczosRun | None:
    """Run at most `steps` on the operator `multiply`, orthogonal to the rows of `known`.

    Return None if the run shows that no wanted eigenvalue is left. `threshold_given` takes new eigenvalues
    of the operator, and returns the least that would be wanted.
    Convergence is not tested before `min_steps`.
    """
    from scipy.linalg import eigh_tridiagonal

    n = known.shape[1]
    dimensions_left = n - len(known)
    steps = min(steps, dimensions_left)
    # One array holds the known vectors and then the run's basis, so that one product projects on both.
    rows = np.empty((len(known) + steps + 1, n))
    rows[: len(known)] = known
    basis = rows[len(known) :]
    alpha = np.zeros(steps)  # the diagonal of the operator in that basis
    beta = np.zeros(steps)  # and the entries beside it
    start = rng.standard_normal(known.shape[1:])
    basis[0] = start / _orthogonalize(start, known)

    # basis[j] = pⱼ(operator)·start, for a polynomial pⱼ. These are its last two values at the threshold.
    threshold = threshold_given(np.empty(0))
    previous_p = 0.0
    current_p = 1.0
    may_be_empty = threshold > 0
    for j in range(steps):
        monitor.progress(j / steps)
        w = multiply(basis[j])
        alpha[j] = w @ basis[j]
        w -= alpha[j] * basis[j]
        if j > 0:
            w -= beta[j - 1] * basis[j - 1]
        beta[j] = _orthogonalize(w, rows[: len(known) + j + 1])
        if not np.isfinite(beta[j]):
            raise NotConverged
        exhausted = beta[j] <= 1e-11 * abs(alpha).max() or j + 1 == dimensions_left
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

        is_time_to_check = j >= min_steps and j % 3 == 2 and not may_be_empty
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
    # The last row adds one more product with the operator for free, which clears the high frequencies.
    coefficients = np.vstack([ritz_vectors[:, :converged], residuals[:converged] / ritz_values[:converged]])
    return _LanczosRun(
        images=ritz_values[:converged],
        vectors=coefficients.T @ basis[: j + 2],
        ceiling=float(ritz_values[0] + 2 * abs(residuals[0])) if ritz_values[0] > 0 else 0.0,
    )


def _orthogonalize(vector: Floats, rows: Floats) -> float:
    """Remove from `vector`, in place, its parts along the orthonormal `rows`. Return its new length."""
    for _ in range(2):
        overlap = rows @ vector
        vector -= overlap @ rows
        squared_length = vector @ vector
        if squared_length > overlap @ overlap:  # little cancelled, so no rounding is left to remove
            break
    return float(np.sqrt(squared_length))


def tridiagonal_entries(multiply: Callable[[Floats], Floats], start: Floats) -> Iterator[tuple[float, float]]:
    """Run Lanczos's method on the operator `multiply` from `start`, and yield (α, β) at each step.

    α and β are the tridiagonal matrix's entries on and below the diagonal. No basis is stored, so
    orthogonality is lost in time, which only repeats eigenvalues that have converged. The steps end if the
    vectors so far span an invariant subspace.
    """
    previous = current = start / np.linalg.norm(start)
    beta = largest = 0.0
    while True:
        image = multiply(current) - beta * previous
        alpha = float(image @ current)
        image -= alpha * current
        beta = float(np.linalg.norm(image))
        yield alpha, beta
        largest = max(largest, abs(alpha))
        if beta <= 1e-14 * largest:
            return
        previous, current = current, image / beta


def top_ritz_value(
    multiply: Callable[[Floats], Floats], n: int, steps: int, monitor: Monitor = UNMONITORED
) -> tuple[float, float]:
    """Return a lower bound on the largest eigenvalue of an (n, n) operator, and that bound's residual.

    The operator `multiply` has no negative eigenvalue, and is applied at most `steps` times.
    """
    from scipy.linalg import eigh_tridiagonal

    entries = tridiagonal_entries(multiply, np.random.default_rng(0).standard_normal(n))
    seen: list[tuple[float, float]] = []
    while len(seen) < steps and (batch := list(islice(entries, min(10, steps - len(seen))))):
        monitor.progress(len(seen) / steps)
        seen += batch
        unit = seen[0][0]  # so that LAPACK sees numbers near 1, whatever the weights
        alpha, beta = np.transpose(seen) / unit
        last = len(seen) - 1
        values, vectors = eigh_tridiagonal(alpha, beta[:-1], select="i", select_range=(last, last))
        value, residual = float(values[0] * unit), float(abs(beta[-1] * vectors[-1, 0]) * unit)
        if residual <= VALUE_RESIDUAL * value:
            break
    return value, residual
