"""Compute ridge and heat on a graph that is too large for all its eigenvectors.

The smoothed values and the bias are solved for, and are exact to the solver's tolerance. Two things are
estimated, each with a standard error:

- the error of predicting a hidden value, from folds of the vertices that have values;
- the traces behind df and the variance, from random probes z, since zᵀAz has the mean tr A (Hutchinson).
"""

import hashlib
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.arrays import Floats, Ints
from engine.errors import Message, Parameter
from engine.limits import Limits, require
from engine.monitor import UNMONITORED, Monitor
from graphs.laplacian import Laplacian
from graphs.smoothing.eigenbasis import NullSpace
from graphs.smoothing.exact import risk_from_sums
from graphs.smoothing.filters import FilterName, gain_sums, gains
from graphs.smoothing.matrix_functions import heat_filtered, quadrature_sums
from graphs.smoothing.ridge_solver import TOLERANCE, RidgeSolver
from graphs.smoothing.smoother import (
    Coverage,
    SignalRisk,
    Smoother,
    Validation,
    baseline_error,
    exact_validation,
)

FOLDS = 10
_FOLD_BUDGET = 1_500_000  # vertices plus edges, times the folds that are run
_FEWEST_HELD_OUT = 100  # folds are run until this many values were hidden, whatever the budget
_FOLD_ACCURACY = 1e-4  # of a fold's predictions, as a share of their error
_PROBE_BUDGET = 1_000_000  # vertices plus edges, times the probes
_MOST_PROBES = 16
_PROBE_TOLERANCE = 1e-4
_ROUGH_TOLERANCE = 1e-2
_BIAS_TOLERANCE = 1e-6


@dataclass(frozen=True, eq=False)
class IterativeSmoother(Smoother):
    """Apply ridge or heat by sparse solves, holding only the sparse Laplacian.

    `spectrum` has the eigenvalues above 0 and their multiplicities, if those are known and every vertex has a
    value. The traces are then exact. `is_rough` estimates the traces from one probe, as a first result.
    """

    name: FilterName
    laplacian: Laplacian
    limits: Limits
    spectrum: tuple[Floats, Ints] | None = None
    is_rough: bool = False

    def _solver(self) -> RidgeSolver:
        """Return a new solver. The smoother caches none, as a factor is several times the graph's size."""
        return RidgeSolver(self.laplacian, self.coverage.component, self.coverage.has_value)

    @cached_property
    def _null_space(self) -> NullSpace:
        """Return the null space of the Laplacian on the measured vertices."""
        measured = self.coverage.measured
        return NullSpace.of(self.coverage.component[measured], self.laplacian.scale[measured])

    @property
    def _size(self) -> int:
        """Return the number of vertices plus edges, to which the cost of a solve is proportional."""
        return self.laplacian.n + len(self.laplacian.edges)

    def apply(self, values: Floats, complexity: float, monitor: Monitor = UNMONITORED) -> Floats:
        """Return the (n,) `values` smoothed at λ = `complexity`, with NaN in a component that has none."""
        smoothed = self._filter(self._solver(), values, complexity, monitor.subtask("smoothing"), TOLERANCE)
        smoothed[self.coverage.unreached] = np.nan
        return smoothed

    def _filter(
        self, solver: RidgeSolver, values: Floats, lam: float, monitor: Monitor, tolerance: float
    ) -> Floats:
        """Return the (n,) `values` filtered at `lam`, with 0 in a component that has no value."""
        strength = float(self.coverage.strengths(lam))
        if self.name == "ridge":
            return solver.solve(values, strength, monitor, tolerance=tolerance)
        return np.asarray(
            heat_filtered(
                solver, self._null_space, values, np.array([strength]), monitor, tolerance=tolerance
            )[0]
        )

    def df(self, complexity: float, monitor: Monitor = UNMONITORED) -> tuple[float, float]:
        """Return the trace of the filter's matrix on the measured vertices, and its standard error."""
        zeros = self._null_space.dimension
        if self.spectrum is not None:
            eigenvalues, multiplicities = self.spectrum
            kept = gains(self.name, eigenvalues, self.coverage.strengths(complexity))
            return zeros + float(kept @ multiplicities), 0.0
        measured = self.coverage.measured
        probes = self._probes()
        solver = self._solver()
        sums = np.zeros(2)
        for index, probe in enumerate(probes):
            values = np.zeros(self.laplacian.n)
            values[measured] = probe
            stage = monitor.part(index, len(probes), "estimating df")
            image = self._filter(solver, values, complexity, stage, _PROBE_TOLERANCE / 100)[measured]
            sums += probe @ image, image @ image
        trace, trace_of_square = sums / len(probes)
        return zeros + float(trace), float(self._probe_error(trace, trace_of_square))

    def risk(
        self, truth: Floats, sigma: float, complexities: Floats | Ints, monitor: Monitor = UNMONITORED
    ) -> SignalRisk:
        """Return the risk when every vertex has its `truth` plus noise of standard deviation `sigma`."""
        strengths = self.coverage.strengths(complexities)

        def sums(vectors: list[Floats], stage: Monitor, tolerance: float) -> Floats:
            found = quadrature_sums(self._solver(), self.name, vectors, strengths, stage, tolerance)
            return found / len(vectors)

        # Neither the losses nor the traces depend on σ, so a change of the noise reuses both.
        # A first estimate has the exact losses too, and leaves them in the cache for the final result.
        key = self.name, self.laplacian.normalized, strengths.tobytes()
        stage = monitor.subtask("finding the bias", end=1 if self.spectrum else 0.5)
        losses = monitor.cached(
            ("squared losses", key, hashlib.sha256(truth.tobytes()).digest()),
            lambda: sums([truth - self._null_space.projection(truth)], stage, _BIAS_TOLERANCE)[2],
        )
        if self.spectrum is not None:
            traces = gain_sums(self.name, *self.spectrum, strengths)
            return SignalRisk(risk_from_sums(losses, traces, self._null_space, sigma), np.zeros(len(losses)))

        stage = monitor.subtask("estimating the variance", start=0.5)
        tolerance = _ROUGH_TOLERANCE if self.is_rough else _PROBE_TOLERANCE
        traces = monitor.cached(("traces", key, tolerance), lambda: sums(self._probes(), stage, tolerance))
        risk = risk_from_sums(losses, traces, self._null_space, sigma)
        to_variance = sigma**2 / len(truth)
        # The same probes serve every λ. Of two filters one has the greater gain g everywhere, so the squared
        # difference of their g² is at most the difference of their g⁴.
        differences = abs(traces - traces[:, [risk.best]])
        risk = replace(
            risk,
            test_se=to_variance * self._probe_error(traces[1], traces[3]),
            tie_margin=2 * to_variance * self._probe_error(differences[1], differences[3]),
        )
        return SignalRisk(risk, self._probe_error(traces[0], traces[1]), self._probe_count)

    @property
    def _probe_count(self) -> int:
        """Return how many random probes estimate the traces: fewer on a larger graph."""
        return 1 if self.is_rough else min(max(_PROBE_BUDGET // self._size, 1), _MOST_PROBES)

    @property
    def _dimension(self) -> int:
        """Return the number of eigenvalues above 0, on the measured vertices."""
        return len(self.coverage.measured) - self._null_space.dimension

    def _probes(self) -> list[Floats]:
        """Return (m,) vectors of length √dimension, in random directions outside the null space."""
        # This stream differs from that of any seed's noise, which the probes must not depend on.
        rng = np.random.default_rng(np.random.SeedSequence(0, spawn_key=(1,)))
        probes = []
        for draw in rng.standard_normal((self._probe_count, len(self.coverage.measured))):
            probe = draw - self._null_space.projection(draw)
            probes.append(probe * math.sqrt(self._dimension / (probe @ probe or 1.0)))
        return probes

    def _probe_error(self, trace: Floats, trace_of_square: Floats) -> Floats:
        """Return the standard error of the probes' mean zᵀAz, given tr A and tr A²."""
        dimension = max(self._dimension, 1)
        variance = 2 * dimension / (dimension + 2) * (trace_of_square - trace**2 / dimension)
        return np.sqrt(np.maximum(variance, 0) / self._probe_count)

    def _validate(self, values: Floats, complexities: Floats | Ints, monitor: Monitor) -> Validation:
        coverage = self.coverage
        strengths = coverage.strengths(complexities)
        if not len(coverage.validated):  # each value is alone in its component, and no filter changes it
            zeros = np.zeros(len(strengths))
            return exact_validation(values, coverage.validated, zeros, zeros)
        folds = _folds(coverage, self.laplacian)
        count = max(_FOLD_BUDGET // self._size, math.ceil(_FEWEST_HELD_OUT / len(folds[0])))
        count = min(count, len(folds))
        # The training error is averaged over a sample too, so that few rows of each fit are kept.
        sample = np.random.default_rng(0).permutation(coverage.measured)[: 2 * len(folds[0])]
        remedy = Message("Raise ", Parameter("s_step"), ".")
        require(3 * len(folds[0]) * len(strengths), self.limits.cells, "predictions", remedy, "s_step")

        hidden_moments, train_moments = np.zeros((2, 3, len(strengths)))
        for index, fold in enumerate(folds[:count]):
            stage = monitor.part(index, count, "predicting hidden values")
            rows = np.append(fold, np.setdiff1d(sample, fold))
            for position, fit in self._fits_without_fold(fold, values, strengths, rows, stage):
                squares = (values[rows] - fit) ** 2
                hidden_moments[:, position] += _moments(squares[: len(fold)])
                train_moments[:, position] += _moments(squares[len(fold) :])
        hidden = np.concatenate(folds[:count])
        return Validation(
            *_rmse_with_error(hidden_moments),
            *_rmse_with_error(train_moments),
            baseline=baseline_error(values, hidden),
            held_out=len(hidden),
        )

    def _fits_without_fold(
        self, fold: Ints, values: Floats, strengths: Floats, rows: Ints, monitor: Monitor
    ) -> Iterator[tuple[int, Floats]]:
        """Yield each strength's index, and the fit at the vertices `rows` when `fold`'s values are hidden."""
        has_value = self.coverage.has_value.copy()
        has_value[fold] = False
        solver = RidgeSolver(self.laplacian, self.coverage.component, has_value)
        # The solver's tolerance is a share of what it has to smooth. The normalised Laplacian does not
        # leave a constant alone, so with it that includes any offset of the values.
        measured = values[self.coverage.measured]
        spread = float(abs(measured - self._null_space.projection(measured)).max()) or 1.0

        def tolerance(fit: Floats) -> float:
            error = math.sqrt(np.mean((values[fold] - fit[fold]) ** 2))
            return max(_FOLD_ACCURACY * min(error / spread, 1), TOLERANCE)

        if self.name == "heat":  # heat needs every value, so interpolate the hidden values first
            filled = solver.solve(values, 0, monitor.subtask(end=0))
            del solver  # to free its Cholesky factor
            fits = heat_filtered(
                self._solver(),
                self._null_space,
                filled,
                strengths,
                monitor,
                rows=rows,
                tolerance=tolerance(filled),
            )
            yield from enumerate(fits)
            return
        fit = None
        for step, position in enumerate(np.argsort(strengths).tolist()):
            accuracy = TOLERANCE if fit is None else tolerance(fit)
            stage = monitor.part(step, len(strengths))
            fit = solver.solve(values, strengths[position], stage, start=fit, tolerance=accuracy)
            yield position, fit[rows]


def _folds(coverage: Coverage, laplacian: Laplacian) -> list[Ints]:
    """Split the validated vertices into random folds, none of which has all the values of a component.

    With unequal weights, a vertex is predicted mostly from its heaviest neighbour. Hiding both would measure
    a much harder task than leave-one-out, and choose a λ for that task, so they go into different folds.
    The largest fold comes first.
    """
    rng = np.random.default_rng(1)
    shuffled = rng.permutation(coverage.validated)
    vertices = shuffled[np.argsort(coverage.component[shuffled], kind="stable")]
    fold_of = np.full(laplacian.n, -1)
    fold_of[vertices] = np.arange(len(vertices)) % FOLDS
    if np.ptp(laplacian.weights) > 0:
        partner = _heaviest_neighbours(laplacian)
        # Of two vertices that are each other's partner only one moves, so the two cannot meet again.
        movable = vertices[(partner[partner[vertices]] != vertices) | (partner[vertices] < vertices)]
        while len(clashing := movable[fold_of[movable] == fold_of[partner[movable]]]):
            fold_of[clashing] = (fold_of[clashing] + rng.integers(1, FOLDS, len(clashing))) % FOLDS
    folds = (vertices[fold_of[vertices] == number] for number in range(FOLDS))
    return sorted((fold for fold in folds if len(fold)), key=len, reverse=True)


def _heaviest_neighbours(laplacian: Laplacian) -> Ints:
    """Return the vertex at the other end of each vertex's heaviest edge, or itself if it has no edge."""
    by_weight = laplacian.edges[np.argsort(laplacian.weights, kind="stable")]
    heaviest = np.full(laplacian.n, -1)
    np.maximum.at(heaviest, by_weight.ravel(), np.arange(by_weight.size) // 2)
    vertices = np.arange(laplacian.n)
    return np.where(heaviest < 0, vertices, by_weight[heaviest].sum(axis=1) - vertices)


def _moments(squares: Floats) -> tuple[float, float, float]:
    """Return the count of the squared errors, their sum, and the sum of their squares."""
    return len(squares), float(squares.sum()), float(squares @ squares)


def _rmse_with_error(moments: Floats) -> tuple[Floats, Floats]:
    """Return the RMSE and its standard error, from the (3, complexities) `_moments` of the squared errors."""
    count, total, total_of_squares = moments
    mean = total / count
    variance = np.maximum(total_of_squares / count - mean**2, 0) / np.maximum(count - 1, 1)
    rmse = np.sqrt(mean)
    return rmse, np.sqrt(variance) / np.where(rmse > 0, 2 * rmse, 1)
