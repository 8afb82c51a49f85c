"""Apply functions of a large Laplacian, by Chebyshev series and by Lanczos quadrature.

The ridge filter B = (I + pL)⁻¹ maps all the eigenvalues μ into (0, 1], however large they are. For strengths
near the pole p, each gain is a smooth function of 1/(1 + pμ). So a short polynomial in B gives the heat
filter, and a few Lanczos steps with B give any sum over the eigenvalues.
"""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from engine.arrays import Bools, Floats, Ints
from engine.monitor import Monitor
from graphs.smoothing.eigenbasis import NullSpace
from graphs.smoothing.filters import FilterName, gain_sums, gains
from graphs.smoothing.ridge_solver import TOLERANCE, Operator, RidgeSolver

_WINDOW_RATIO = 16  # of the greatest to the least strength that share a pole
_HEAT_POLE = 1 / 12  # of the strength: the pole at which heat's series is shortest
_LONGEST_POLYNOMIAL = 1e5  # strength times λmax, up to which products with L are quicker than solves
_NODES = 4096  # at which a function is sampled for its Chebyshev series
_MOST_LANCZOS_STEPS = 40


def heat_filtered(
    solver: RidgeSolver,
    null_space: NullSpace,
    values: Floats,
    strengths: Floats,
    monitor: Monitor,
    *,
    rows: Ints | slice = slice(None),
    tolerance: float = TOLERANCE,
) -> Floats:
    """Return exp(−sL) `values`, as a row for each strength s.

    Parameters
    ----------
    solver : RidgeSolver
        A solver for L, with a value at every vertex.
    null_space : NullSpace
        The null space of L.
    values : array (n,)
        The values to filter.
    strengths : array (count,)
        Each s, which is nλ.
    monitor : Monitor
        Receives progress.
    rows : array or slice
        The vertices at which the result is wanted.
    tolerance : float
        The error allowed, relative to the values.
    """
    laplacian = solver.laplacian
    # The series would multiply its own error by the mean, which may dwarf the rest of the values.
    mean = null_space.projection(values)
    values = values - mean
    nodes = (1 + np.cos(np.pi * (np.arange(_NODES) + 0.5) / _NODES)) / 2
    filtered = np.empty((len(strengths), len(values[rows])))
    norm_bound = laplacian.norm_bound or 1.0
    is_short = strengths <= _LONGEST_POLYNOMIAL / norm_bound
    windows = list(_windows(strengths, ~is_short))
    if is_short.any():
        samples = gains("heat", nodes * norm_bound, strengths[is_short])
        stage = monitor.part(0, len(windows) + 1)
        filtered[is_short] = _chebyshev_sums(
            lambda vector: laplacian.sparse @ vector / norm_bound, samples, values, rows, tolerance, stage
        )
    for index, (window, centre) in enumerate(windows, 1):
        pole = centre * _HEAT_POLE
        stage = monitor.part(index, len(windows) + 1)
        ridge = partial(solver.solve, strength=pole, monitor=stage.subtask(end=0), tolerance=tolerance)
        samples = gains("heat", 1 / nodes - 1, strengths[window] / pole)
        filtered[window] = _chebyshev_sums(ridge, samples, values, rows, tolerance, stage)
    filtered += mean[rows]
    return filtered


def _chebyshev_sums(
    operator: Operator,
    samples: Floats,
    values: Floats,
    rows: Ints | slice,
    tolerance: float,
    monitor: Monitor,
) -> Floats:
    """Return `rows` of h(operator) `values` for each function h, whose `samples` are at the Chebyshev nodes.

    The operator is symmetric, with eigenvalues from 0 to 1.
    """
    from scipy.fft import dct

    coefficients = dct(samples) / _NODES
    coefficients[:, 0] /= 2
    needed = abs(coefficients) > tolerance / 100
    terms = np.flatnonzero(needed.any(axis=0))[-1] + 1
    sums = np.outer(coefficients[:, 0], values[rows])
    previous = current = values
    for degree in range(1, terms):
        monitor.progress(degree / terms)
        image = 2 * operator(current) - current
        previous, current = current, image if degree == 1 else 2 * image - previous
        wanted = current[rows]
        for function in np.flatnonzero(needed[:, degree]):
            sums[function] += coefficients[function, degree] * wanted
    return sums


def quadrature_sums(
    solver: RidgeSolver,
    name: FilterName,
    vectors: Sequence[Floats],
    strengths: Floats,
    monitor: Monitor,
    tolerance: float,
) -> Floats:
    """Return the `gain_sums` over all the eigenvectors u, with weights Σ ⟨u, v⟩² over the `vectors` v.

    The vectors must be orthogonal to the null space. `tolerance` is relative to each sum.
    """
    sums = np.zeros((4, len(strengths)))
    sums[np.ix_([0, 1, 3], strengths == 0)] = sum(vector @ vector for vector in vectors)
    windows = list(_windows(strengths, strengths > 0))
    for index, (window, centre) in enumerate(windows):
        pole = centre if name == "ridge" else 2 * centre * _HEAT_POLE
        for count, vector in enumerate(vectors):
            stage = monitor.part(index, len(windows)).part(count, len(vectors)).subtask(end=0)
            accuracy = max(tolerance / 10, TOLERANCE)
            ridge = partial(solver.solve, strength=pole, monitor=stage, tolerance=accuracy)
            sums[:, window] += _converged_sums(ridge, name, vector, strengths[window] / pole, tolerance)
    return sums


def _converged_sums(
    ridge: Operator, name: FilterName, vector: Floats, ratios: Floats, tolerance: float
) -> Floats:
    """Return the `gain_sums` for one vector, by Lanczos steps until they change by less than `tolerance`.

    `ridge` applies (I + pL)⁻¹, and `ratios` are the strengths divided by its pole p.
    """
    sums = np.zeros((4, len(ratios)))
    previous = np.full((2, 4, len(ratios)), np.inf)
    negligible = max(tolerance**2 / len(vector), 1e-18) * (vector @ vector)
    for nodes, weights in _gauss_rules(ridge, vector):
        products = 1 / np.clip(nodes, 1e-100, 1) - 1  # of the pole and an eigenvalue
        sums = gain_sums(name, products, weights, ratios)
        # Heat's sums can rest at 0 until a low eigenvalue is found. Those of ridge cannot, so they count too.
        current = np.stack([sums, gain_sums("ridge", products, weights, ratios)])
        if np.all(abs(current - previous) <= tolerance * current + negligible):
            break
        previous = current
    return sums


def _gauss_rules(operator: Operator, vector: Floats) -> Iterator[tuple[Floats, Floats]]:
    """Yield ever finer nodes and weights, with which Σ weight h(node) tends to vᵀ h(operator) v (Lanczos)."""
    from scipy.linalg import eigh_tridiagonal

    total = float(vector @ vector)
    if total == 0:
        return
    diagonal: list[float] = []
    off_diagonal: list[float] = []
    previous = current = vector / np.sqrt(total)
    length = 0.0
    for _ in range(_MOST_LANCZOS_STEPS):
        image = operator(current) - length * previous
        diagonal.append(float(current @ image))
        nodes, rotation = eigh_tridiagonal(diagonal, off_diagonal)
        yield nodes, total * rotation[0] ** 2
        image -= diagonal[-1] * current
        length = float(np.linalg.norm(image))
        if length <= 1e-14:  # the vector lies in the span of the steps so far, so the rule is exact
            return
        off_diagonal.append(length)
        previous, current = current, image / length


def _windows(strengths: Floats, wanted: Bools) -> Iterator[tuple[Bools, float]]:
    """Group the `wanted` strengths into ascending ranges, each spanning a factor of _WINDOW_RATIO at most.

    Yield each range's mask and geometric centre p. The whole range is computed from solves with I + pL.
    """
    while wanted.any():
        least = strengths[wanted].min()
        window = wanted & (strengths <= 1.001 * _WINDOW_RATIO * least)
        yield window, float(least * np.sqrt(strengths[window].max() / least))
        wanted = wanted & ~window
