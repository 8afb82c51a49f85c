"""The families of models that can be fitted to a curve: their complexities, and what they cost."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Bools, Floats, Ints
from engine.kernel.kernels import Kernel
from engine.linalg.eigensystem import SINGULAR_SHIFT_AFTER_GAP
from engine.linalg.rounding import relative_rounding
from engine.monitor import UNMONITORED, Monitor
from engine.risk.curves import smoothers, trees
from engine.risk.curves.smoothers import CurveSmoother

MAX_N_FOR_EVERY_K = 200  # up to this n, every number of neighbours is tried
TEST_POINTS = 100  # the usual number of test points, for estimating costs
SPLINE_EIGENVALUE = 0.1  # the spline's largest eigenvalue is at most this share of n


@dataclass(frozen=True, kw_only=True)
class SetCost:
    """Hold an estimate of the memory and work of fitting one training set."""

    cells: int  # the entries of the largest array
    label_work: float  # the operations that depend on the labels
    input_work: float = 0  # those that depend only on the inputs, which a fixed design needs only once


@dataclass(frozen=True, kw_only=True)
class Fits:
    """Hold a model's fits to a stack of training sets, at every complexity."""

    fitted: Floats  # at the training inputs: (sets, complexities, n)
    predicted: Floats  # at the points asked for: (sets, complexities, m)
    df: Floats  # (sets, complexities)


@dataclass(frozen=True)
class CurveModel(ABC):
    """Describe a family of models, one for each complexity, for training sets of n points."""

    n: int

    @property
    @abstractmethod
    def complexities(self) -> NDArray[Any]:
        """Return each model's setting (k, degree, λ or depth), simplest first."""

    @property
    @abstractmethod
    def cost(self) -> SetCost:
        """Estimate the memory and work of fitting one training set at every complexity."""

    @property
    def polynomial_degree(self) -> int:
        """Return the fits' highest degree, which sets the number of test points; 0 if not polynomials."""
        return 0

    @property
    def is_open_ended(self) -> bool:
        """Return whether the family has models with less bias than the last of its `complexities`."""
        return False

    @abstractmethod
    def fit(self, x: Floats, y: Floats, points: Floats, rng: np.random.Generator) -> Fits:
        """Fit labels y (sets, n) at inputs x (sets or 1, n), and predict at `points` (m,).

        `rng` serves a model that resamples its training set.
        """


@dataclass(frozen=True)
class LinearModel(CurveModel):
    """Describe a family whose fits are linear in the labels, so that noise averages out exactly."""

    @abstractmethod
    def smoother(self, x: Floats, points: Floats, monitor: Monitor) -> CurveSmoother:
        """Return the smoother for inputs x (sets, n) that predicts at `points` (m,)."""

    def fit(self, x: Floats, y: Floats, points: Floats, rng: np.random.Generator) -> Fits:
        """Apply the smoother to the labels."""
        smoother = self.smoother(x, points, UNMONITORED)
        fitted = smoother.fitted(y)
        df = np.broadcast_to(smoother.traces()[0], fitted.shape[:2])
        return Fits(fitted=fitted, predicted=smoother.predicted(y), df=df)


@dataclass(frozen=True)
class NearestNeighbours(LinearModel):
    """Predict by the mean of the k nearest labels."""

    @property
    def complexities(self) -> Ints:
        """Return each k from n down to 1; if n > MAX_N_FOR_EVERY_K, only a geometric series above 100."""
        if self.n <= MAX_N_FOR_EVERY_K:
            return np.arange(self.n, 0, -1)
        half = MAX_N_FOR_EVERY_K // 2
        return np.union1d(np.arange(1, half), np.geomspace(half, self.n, half).round().astype(int))[::-1]

    @property
    def cost(self) -> SetCost:
        """Estimate the cost of a search for each k, at each input and test point."""
        cells = len(self.complexities) * (self.n + TEST_POINTS)
        return SetCost(cells=cells, label_work=2500.0 * cells)

    def smoother(self, x: Floats, points: Floats, monitor: Monitor) -> CurveSmoother:
        """Return the smoother that averages the neighbours of each input and point."""
        return smoothers.neighbour_smoother(x, points, self.complexities)


@dataclass(frozen=True)
class Polynomials(LinearModel):
    """Fit a polynomial of each degree up to `max_degree` by least squares."""

    max_degree: int

    @property
    def complexities(self) -> Ints:
        """Return the degrees from 0 to `max_degree`."""
        return np.arange(self.max_degree + 1)

    @property
    def cost(self) -> SetCost:
        """Estimate the cost of orthogonalising each degree against the lower ones."""
        cells = (self.max_degree + 1) * (self.n + TEST_POINTS)
        return SetCost(cells=cells, label_work=(500.0 + 30 * self.max_degree) * cells)

    @property
    def polynomial_degree(self) -> int:
        """Return `max_degree`."""
        return self.max_degree

    @property
    def is_open_ended(self) -> bool:
        """Return whether the n points would determine a polynomial of higher degree."""
        return self.max_degree < self.n - 1

    def heavy_tailed(self, sets: int) -> Bools:
        """Return a mask of the degrees whose rare, huge errors are likely to be missed by `sets` random sets.

        Those are the degrees above 0 with (degree + 1)²/n > 0.1·log(sets). A fit swings in the gap between
        the outermost input and ±1, and the widest gap among the sets grows as log(sets). The 0.1 is from
        simulation: past it, two standard errors soon cover the expected error in fewer than 90% of runs.
        """
        degrees = self.complexities
        return np.asarray((degrees > 0) & ((degrees + 1) ** 2 / self.n > 0.1 * np.log(sets)))

    @property
    def first_infinite_degree(self) -> int:
        """Return the least degree with an infinite expected variance over random inputs: 2·degree ≥ n − 1."""
        # All n inputs fall within ε with probability about ε^(n−1), and the variance is then about
        # ε^(−2·degree).
        return max(self.n // 2, 1)

    def smoother(self, x: Floats, points: Floats, monitor: Monitor) -> CurveSmoother:
        """Return the smoother that projects on each set's orthonormal polynomials."""
        return smoothers.polynomial_smoother(x, points, self.max_degree)


@dataclass(frozen=True)
class PenalisedModel(LinearModel):
    """Describe a family with a model for each penalty λ, all from one eigendecomposition of size n."""

    lams: tuple[float, ...]

    @property
    def complexities(self) -> Floats:
        """Return the penalties λ, from the largest."""
        return np.array(self.lams)

    @property
    def cost(self) -> SetCost:
        """Estimate the cost of one eigendecomposition, and of products with it for each λ."""
        n, penalties = self.n, len(self.lams)
        return SetCost(
            cells=max(penalties, n) * (n + TEST_POINTS),
            label_work=(10.0 * n + 500) * penalties * (n + TEST_POINTS),
            input_work=10.0 * n**3,
        )

    @property
    def is_open_ended(self) -> bool:
        """Return True, since a smaller λ could lower the bias."""
        return True

    @property
    def nears_rounding(self) -> bool:
        """Return whether the smallest λ may be as small as the rounding error of the eigenvalues."""
        # The matrix's entries are at most 1, so its largest eigenvalue is at most n.
        return self.lams[-1] <= SINGULAR_SHIFT_AFTER_GAP * relative_rounding(self.n)


@dataclass(frozen=True)
class SmoothingSpline(PenalisedModel):
    """Fit the cubic smoothing spline: a straight line for a large λ, and an interpolant at λ = 0."""

    @property
    def nears_rounding(self) -> bool:
        """Return whether the smallest λ may be as small as the rounding error of the eigenvalues."""
        return self.lams[-1] <= SINGULAR_SHIFT_AFTER_GAP * relative_rounding(self.n) * SPLINE_EIGENVALUE

    def smoother(self, x: Floats, points: Floats, monitor: Monitor) -> CurveSmoother:
        """Return the spline smoother at each λ."""
        return smoothers.spline_smoother(x, points, self.complexities, monitor)


@dataclass(frozen=True)
class KernelRidgeModel(PenalisedModel):
    """Fit kernel ridge with one built-in kernel, at each penalty."""

    kernel: Kernel

    @property
    def is_open_ended(self) -> bool:
        """Return whether the kernel can fit any curve, given a small enough λ."""
        return self.kernel.name not in ("linear", "poly")

    @property
    def nears_rounding(self) -> bool:
        """Return whether the smallest λ may be as small as the rounding error of K's non-zero eigenvalues."""
        # The small eigenvalues of the linear and polynomial kernels are true zeros.
        return self.kernel.name not in ("linear", "poly") and super().nears_rounding

    def smoother(self, x: Floats, points: Floats, monitor: Monitor) -> CurveSmoother:
        """Return the kernel ridge smoother at each λ."""
        return smoothers.kernel_ridge_smoother(x, points, self.kernel, self.complexities, monitor)


@dataclass(frozen=True)
class Trees(CurveModel):
    """Fit a regression tree of each depth, or average several trees that are grown on bootstrap samples."""

    bagged: int | None = None  # how many are averaged; None for one tree on the training set itself

    @property
    def complexities(self) -> Ints:
        """Return the depths from 0 to 3·log₂n, since greedy splits are uneven; but none past n − 1."""
        return np.arange(min(math.ceil(3 * math.log2(self.n)), self.n - 1) + 1)

    @property
    def cost(self) -> SetCost:
        """Estimate the cost of a pass over the points for each tree and depth."""
        depths, points_seen = len(self.complexities), (self.bagged or 1) * self.n
        cells = max(depths * (self.n + TEST_POINTS), points_seen)
        return SetCost(cells=cells, label_work=500.0 * cells + 200.0 * depths * points_seen)

    def fit(self, x: Floats, y: Floats, points: Floats, rng: np.random.Generator) -> Fits:
        """Grow the trees once, and read off every depth. `df` is the mean number of leaves in a tree."""
        sets, n = y.shape
        if self.bagged is None:
            counts = np.ones((sets, 1, n), np.intp)
        else:
            counts = trees.bootstrap_counts(rng, sets, self.bagged, n)
        is_tested_on_inputs = np.array_equal(x, points[None])
        x = np.broadcast_to(x, y.shape)
        wanted = x if is_tested_on_inputs else smoothers.inputs_and_points(x, points)
        values, leaves = trees.fit_trees(x, y, counts, wanted, max_depth=len(self.complexities) - 1)
        return Fits(fitted=values[..., :n], predicted=values[..., -len(points) :], df=leaves)
