"""Eliminating the vertices that have no value (Kron reduction).

Let S be the vertices with a value and U the others. For given f on S, fᵀLf is least at the harmonic extension
f_U = −L_UU⁻¹ L_US f_S. There it equals f_Sᵀ (L_SS − L_SU L_UU⁻¹ L_US) f_S, and that matrix is again the
Laplacian of a weighted graph on S.
"""

from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Floats
from engine.monitor import UNMONITORED, Monitor
from graphs.laplacian import Laplacian
from graphs.smoothing.smoother import Coverage
from graphs.smoothing.solver import RidgeSolver


@dataclass(frozen=True)
class Reduction:
    """A Laplacian on m kept vertices, and the harmonic extension from those to the u eliminated ones."""

    laplacian: Floats  # (m, m)
    extension: Floats  # (u, m)


def kron_reduction(
    laplacian: Laplacian, coverage: Coverage, monitor: Monitor = UNMONITORED, *, by_solves: bool = False
) -> Reduction:
    """Reduce `laplacian` to the measured vertices, by eliminating the predicted ones.

    `by_solves` takes a sparse solve for each measured vertex, and holds no (u, u) array.

    >>> from graphs import path
    >>> coverage = Coverage(component=np.zeros(3, int), has_value=np.array([True, False, True]))
    >>> reduction = kron_reduction(Laplacian.of(path(3), False), coverage)
    >>> reduction.laplacian.tolist(), reduction.extension.tolist()
    ([[0.5, -0.5], [-0.5, 0.5]], [[0.5, 0.5]])
    """
    from scipy.sparse import coo_array

    kept, eliminated = coverage.measured, coverage.predicted
    upper = coo_array((laplacian.weights, laplacian.edges.T), shape=(laplacian.n, laplacian.n))
    adjacency = (upper + upper.T).tocsr()
    if by_solves:
        chances = _absorption_by_solves(laplacian, coverage, monitor)
    else:
        rows = adjacency[eliminated][:, np.concatenate([eliminated, kept])].toarray()
        if len(rows):
            _solve_absorption(rows, monitor)
        chances = rows[:, len(eliminated) :].copy()

    kept_rows = adjacency[kept]
    weights = kept_rows[:, eliminated] @ chances
    weights += kept_rows[:, kept].toarray()
    np.fill_diagonal(weights, 0)
    degrees = weights.sum(axis=1)
    reduced = np.negative(weights, out=weights)
    np.fill_diagonal(reduced, degrees)

    # The normalised Laplacian's form is the plain one's, of f/√degree.
    kept_scale = laplacian.scale[kept]
    reduced *= np.outer(kept_scale, kept_scale)
    chances *= kept_scale
    chances /= laplacian.scale[eliminated, None]
    return Reduction(reduced, chances)


def _absorption_by_solves(laplacian: Laplacian, coverage: Coverage, monitor: Monitor) -> Floats:
    """Return the (u, m) chances that a walk from each predicted vertex first arrives at each measured one."""
    solver = RidgeSolver(replace(laplacian, normalized=False), coverage.component, coverage.has_value)
    chances = np.empty((len(coverage.predicted), len(coverage.measured)))
    for column, vertex in enumerate(coverage.measured):
        indicator = np.zeros(laplacian.n)
        indicator[vertex] = 1
        extension = solver.solve(indicator, 0, monitor.part(column, len(coverage.measured)))
        chances[:, column] = np.maximum(extension[coverage.predicted], 0)
    return chances


def _solve_absorption(rows: Floats, monitor: Monitor) -> None:
    """Find, in place, where random walks from u vertices first arrive among the others.

    `rows` is (u, u + m): the weights from each of the u vertices to those, and then to the m others. Its last
    m columns become the chances of arriving at each. This is Gaussian elimination by halves, with each pivot
    taken as the sum of the rest of its row. Nothing is subtracted, so a group of vertices that hangs on a
    weight of 1e-30 keeps its digits, where solving with L_UU would find that singular.
    """
    count = len(rows)
    if count == 1:
        rows[0, 1:] /= rows[0, 1:].sum()
        return
    half = count // 2
    first = rows[:half]
    second = rows[half:]
    is_long = count > 256
    _solve_absorption(first, monitor.subtask(end=0.5) if is_long else UNMONITORED)
    monitor.progress(0.5)
    second[:, half:] += second[:, :half] @ first[:, half:]
    _solve_absorption(second[:, half:], monitor.subtask(start=0.5) if is_long else UNMONITORED)
    first[:, count:] += first[:, half:count] @ second[:, count:]
