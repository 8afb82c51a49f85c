"""Compute ridge and heat from every eigenvector, which gives the exact leave-one-out error at every λ.

With values y on a set S of m vertices, ridge minimises Σ_S (y − f)²/2m + λ fᵀLf/2. On S that is the usual
filter, for the Laplacian reduced to S. So one eigendecomposition serves every λ.

Leaving a value out keeps its vertex, and keeps mλ fixed. The error there is then r_i/R_ii, where H is the
filter's matrix on S, R = I − H, and r = Ry.
"""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from engine.arrays import Floats, Ints
from engine.limits import Limits
from engine.monitor import UNMONITORED, Monitor
from engine.risk.bias_variance import Risk, exact_risk
from engine.threads import allow_threads_for
from graphs.graph import Graph
from graphs.laplacian import Laplacian, sparse_adjacency
from graphs.smoothing.eigenbasis import NullSpace, lowest_eigenvectors
from graphs.smoothing.filters import FilterName, gain_sums, gains
from graphs.smoothing.ridge_solver import IllConditioned, RidgeSolver
from graphs.smoothing.smoother import ROUNDING, Coverage, SignalRisk, Smoother, Validation, exact_validation

_CHUNK = 256  # vertices whose leave-one-out errors are held at once
_RESOLUTION = 1e-13  # an eigenvalue below this share of the largest keeps fewer than three digits


@dataclass(frozen=True, eq=False)
class ExactSmoother(Smoother):
    """Apply ridge or heat through the eigenvectors of the Laplacian on the m measured vertices."""

    name: FilterName
    laplacian: Any  # (m, m), dense or sparse
    null_space: NullSpace  # on the measured vertices
    eigenvalues: Floats  # (k,): the eigenvalues above 0
    vectors: Floats  # (k, m)
    extension: Floats  # (u, m): from the measured vertices to the u predicted ones
    greatest_strength: float = math.inf  # past which the rounding of the eigenvalues would show

    def apply(self, values: Floats, complexity: float, monitor: Monitor = UNMONITORED) -> Floats:
        """Return the (n,) `values` smoothed at λ = `complexity`, with NaN in a component that has none."""
        measured = self.coverage.measured
        y = values[measured]
        kept = self._gains(complexity) * (self.vectors @ y)
        smoothed = np.full(len(values), np.nan)
        smoothed[measured] = self.null_space.projection(y) + kept @ self.vectors
        smoothed[self.coverage.predicted] = self.extension @ smoothed[measured]
        return smoothed

    def df(self, complexity: float, monitor: Monitor = UNMONITORED) -> tuple[float, float]:
        """Return the sum of the gains at λ = `complexity`, and a standard error of 0."""
        return self.null_space.dimension + float(self._gains(complexity).sum()), 0.0

    def risk(
        self, truth: Floats, sigma: float, complexities: Floats | Ints, monitor: Monitor = UNMONITORED
    ) -> SignalRisk:
        """Return the risk when every vertex has its `truth` plus noise of standard deviation `sigma`."""
        strengths = self.coverage.strengths(complexities)
        losses = gain_sums(self.name, self.eigenvalues, (self.vectors @ truth) ** 2, strengths)[2]
        traces = gain_sums(self.name, self.eigenvalues, np.ones(len(self.eigenvalues)), strengths)
        risk = risk_from_sums(losses, traces, self.null_space, sigma)
        return SignalRisk(risk, df_se=np.zeros(len(strengths)))

    def _gains(self, lam: ArrayLike) -> Floats:
        """Return the gain of each eigenvalue at `lam`. Raise IllConditioned if rounding would spoil it."""
        strengths = self.coverage.strengths(lam)
        if np.max(strengths) > self.greatest_strength:
            raise IllConditioned
        return gains(self.name, self.eigenvalues, strengths)

    def _validate(self, values: Floats, complexities: Floats | Ints, monitor: Monitor) -> Validation:
        from scipy.special import exprel

        measured = self.coverage.measured
        coordinates = self.vectors @ values[measured]
        coordinates[abs(coordinates) < ROUNDING] = 0  # or constant values would choose λ by their rounding
        strengths = self.coverage.strengths(complexities)
        train_squares = gain_sums(self.name, self.eigenvalues, coordinates**2, strengths)[2]

        # R = mλ L U diag(q) Uᵀ, with q = (1 − gain)/(mλμ), and mλ cancels. This form holds at λ = 0. Taking
        # LU from L's own rows, and not as U diag(μ), keeps the digits of a vertex whose edges are very light.
        if self.name == "ridge":
            quotients = self._gains(complexities).T
        else:
            quotients = exprel(-np.outer(self.eigenvalues, strengths))
        basis = np.ascontiguousarray(self.vectors.T)
        validated = np.searchsorted(measured, self.coverage.validated)
        left_out_squares = np.zeros(len(strengths))
        for start in range(0, len(validated), _CHUNK):
            monitor.progress(start / len(validated), "leaving each value out")
            rows = validated[start : start + _CHUNK]
            images = self.laplacian[rows] @ basis
            errors = ((images * coordinates) @ quotients) / ((images * basis[rows]) @ quotients)
            left_out_squares += np.sum(errors**2, axis=0)
        return exact_validation(values, self.coverage.validated, left_out_squares, train_squares)


def exact_smoother(
    graph: Graph, coverage: Coverage, name: FilterName, normalized: bool, limits: Limits, monitor: Monitor
) -> ExactSmoother:
    """Return the ridge or heat filter, with every eigenvector. Finding those is nearly all of its cost."""
    laplacian = Laplacian.of(graph, normalized)
    measured = coverage.measured
    allow_threads_for(graph.n, len(measured))
    null_space = NullSpace.of(coverage.component[measured], laplacian.scale[measured])
    if len(measured) == graph.n:
        lowest = lowest_eigenvectors(graph, graph.n, normalized, limits, monitor)
        eigenvalues = lowest.eigenvalues[null_space.dimension :]
        no_extension = np.empty((0, graph.n))
        return ExactSmoother(
            coverage, name, laplacian.sparse, null_space, eigenvalues, lowest.vectors, no_extension
        )

    def reduce() -> ExactSmoother:
        from scipy.linalg import eigh

        stage = monitor.subtask("eliminating the vertices that have no value")
        reduced = kron_reduction(laplacian, coverage, stage, sparse_solves=graph.n > dense_limit(limits))
        monitor.progress(0, f"finding {len(measured):,} eigenvectors, just once")
        shifted = reduced.laplacian.copy(order="F")
        null_space.shift(shifted, -(shifted.diagonal().max() or 1.0))
        values, basis = eigh(shifted, driver="evd", overwrite_a=True)
        eigenvalues = np.maximum(values[null_space.dimension :], np.finfo(float).tiny)
        vectors = basis.T[null_space.dimension :]
        is_resolved = not len(eigenvalues) or eigenvalues[0] > _RESOLUTION * eigenvalues[-1]
        greatest = math.inf if is_resolved else 1 / (_RESOLUTION * eigenvalues[-1])
        return ExactSmoother(
            coverage, name, reduced.laplacian, null_space, eigenvalues, vectors, reduced.extension, greatest
        )

    return monitor.cached(("reduced filter", normalized, coverage.has_value.tobytes()), reduce)


def dense_limit(limits: Limits) -> int:
    """Return the most vertices for which an (n, n) array and its eigenvalues are allowed."""
    return min(limits.whole_spectrum, math.isqrt(limits.cells))


def risk_from_sums(losses: Floats, traces: Floats, null_space: NullSpace, sigma: float) -> Risk:
    """Return the risk at each λ, for noise of standard deviation `sigma`.

    `losses` holds ‖f − Hf‖² at each λ, for the truth f and the filter's matrix H. `traces` holds the
    unweighted `gain_sums` over the eigenvalues above 0.
    """
    n = len(null_space.component)
    return exact_risk(
        bias2=losses / n,
        df=null_space.dimension + traces[0],
        hat_norm2=null_space.dimension + traces[1],
        residual_norm2=traces[2],
        sigma=sigma,
        n=n,
    )


@dataclass(frozen=True)
class KronReduction:
    """Hold a Laplacian on m kept vertices, and the harmonic extension to the u eliminated vertices."""

    laplacian: Floats  # (m, m)
    extension: Floats  # (u, m)


def kron_reduction(
    laplacian: Laplacian, coverage: Coverage, monitor: Monitor = UNMONITORED, *, sparse_solves: bool = False
) -> KronReduction:
    """Reduce `laplacian` to the measured vertices, by eliminating the predicted vertices.

    Let S be the vertices with a value and U the others. For given f on S, fᵀLf is least at the harmonic
    extension f_U = −L_UU⁻¹ L_US f_S. There it equals f_Sᵀ (L_SS − L_SU L_UU⁻¹ L_US) f_S, and that matrix is
    again the Laplacian of a weighted graph on S.

    `sparse_solves` takes a sparse solve for each measured vertex, and holds no (u, u) array.

    >>> from graphs import path
    >>> coverage = Coverage(component=np.zeros(3, int), has_value=np.array([True, False, True]))
    >>> reduction = kron_reduction(Laplacian.of(path(3), False), coverage)
    >>> reduction.laplacian.tolist(), reduction.extension.tolist()
    ([[0.5, -0.5], [-0.5, 0.5]], [[0.5, 0.5]])
    """
    kept, eliminated = coverage.measured, coverage.predicted
    adjacency = sparse_adjacency(laplacian.n, laplacian.edges, laplacian.weights)
    if sparse_solves:
        probabilities = _absorption_by_solves(laplacian, coverage, monitor)
    else:
        rows = adjacency[eliminated][:, np.concatenate([eliminated, kept])].toarray()
        if len(rows):
            _solve_absorption(rows, monitor)
        probabilities = rows[:, len(eliminated) :].copy()

    kept_rows = adjacency[kept]
    weights = kept_rows[:, eliminated] @ probabilities
    weights += kept_rows[:, kept].toarray()
    np.fill_diagonal(weights, 0)
    degrees = weights.sum(axis=1)
    reduced = np.negative(weights, out=weights)
    np.fill_diagonal(reduced, degrees)

    # The normalised Laplacian's form in f is that of D − A in f/√degree.
    kept_scale = laplacian.scale[kept]
    reduced *= np.outer(kept_scale, kept_scale)
    probabilities *= kept_scale
    probabilities /= laplacian.scale[eliminated, None]
    return KronReduction(reduced, probabilities)


def _absorption_by_solves(laplacian: Laplacian, coverage: Coverage, monitor: Monitor) -> Floats:
    """Return the (u, m) probabilities that a walk from a predicted vertex first hits each measured vertex."""
    solver = RidgeSolver(replace(laplacian, normalized=False), coverage.component, coverage.has_value)
    probabilities = np.empty((len(coverage.predicted), len(coverage.measured)))
    for column, vertex in enumerate(coverage.measured):
        indicator = np.zeros(laplacian.n)
        indicator[vertex] = 1
        extension = solver.solve(indicator, 0, monitor.part(column, len(coverage.measured)))
        probabilities[:, column] = np.maximum(extension[coverage.predicted], 0)
    return probabilities


def _solve_absorption(rows: Floats, monitor: Monitor) -> None:
    """Find, in place, where random walks from u vertices first arrive among the others.

    `rows` is (u, u + m): the weights from each of the u vertices to the same u, and then to the m others.
    Its last m columns become the probabilities of arriving at each of the m. This is recursive Gaussian
    elimination, with each pivot taken as the sum of the rest of its row. Nothing is subtracted, so a group of
    vertices attached by a weight of 1e-30 keeps its digits, although L_UU is singular to rounding.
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
