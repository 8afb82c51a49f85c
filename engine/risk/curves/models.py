"""The families of smoothers that can be fitted to a curve: their complexities, and what they cost."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Bools, Floats, Ints
from engine.kernel.kernels import Kernel
from engine.linalg.eigensystem import SINGULAR_SHIFT_AFTER_GAP
from engine.linalg.rounding import relative_rounding
from engine.monitor import Monitor
from engine.risk.curves import smoothers
from engine.risk.curves.smoothers import CurveSmoother

EVERY_COUNT = 200  # up to this n, every number of neighbours is tried
TEST_POINTS = 100  # about how many there are, for the costs


@dataclass(frozen=True, kw_only=True)
class SetCost:
    """What one training set costs."""

    cells: int  # numbers in its largest array
    label_work: float  # operations for its labels
    input_work: float = 0  # and for its inputs, which a fixed design spends only once


@dataclass(frozen=True)
class CurveModel(ABC):
    """A family of smoothers for sets of n points."""

    n: int

    @property
    @abstractmethod
    def complexities(self) -> NDArray[Any]:
        """The setting of each smoother, from the simplest."""

    @property
    @abstractmethod
    def cost(self) -> SetCost:
        """What one training set costs."""

    @property
    def polynomial_degree(self) -> int:
        """The highest degree that the test points must integrate exactly."""
        return 0

    @property
    def is_open_ended(self) -> bool:
        """Whether the family has members with less bias than the most complex one here."""
        return False

    @abstractmethod
    def smoother(self, x: Floats, points: Floats, monitor: Monitor) -> CurveSmoother:
        """The smoother for inputs x (sets, n) that predicts at `points` (m,)."""


@dataclass(frozen=True)
class NearestNeighbours(CurveModel):
    """The mean of the k nearest labels."""

    @property
    def complexities(self) -> Ints:
        """k from n down to 1: all of them, or for a large n the small ones and a geometric series."""
        if self.n <= EVERY_COUNT:
            return np.arange(self.n, 0, -1)
        half = EVERY_COUNT // 2
        return np.union1d(np.arange(1, half), np.geomspace(half, self.n, half).round().astype(int))[::-1]

    @property
    def cost(self) -> SetCost:
        """A search for each k, input and point."""
        cells = len(self.complexities) * (self.n + TEST_POINTS)
        return SetCost(cells=cells, label_work=2500.0 * cells)

    def smoother(self, x: Floats, points: Floats, monitor: Monitor) -> CurveSmoother:
        """The neighbours of each input and point."""
        return smoothers.neighbour_smoother(x, points, self.complexities)


@dataclass(frozen=True)
class Polynomials(CurveModel):
    """Least squares with a polynomial of each degree."""

    max_degree: int

    @property
    def complexities(self) -> Ints:
        """The degrees from 0."""
        return np.arange(self.max_degree + 1)

    @property
    def cost(self) -> SetCost:
        """Orthogonalising each degree against the lower ones."""
        cells = (self.max_degree + 1) * (self.n + TEST_POINTS)
        return SetCost(cells=cells, label_work=(500.0 + 30 * self.max_degree) * cells)

    @property
    def polynomial_degree(self) -> int:
        """The highest degree."""
        return self.max_degree

    @property
    def is_open_ended(self) -> bool:
        """Whether the n points determine a higher degree."""
        return self.max_degree < self.n - 1

    def heavy_tailed(self, sets: int) -> Bools:
        """For each degree, whether this many sets of random inputs are likely to miss its rare, huge errors.

        A fit swings in a gap at an end of the inputs, by an amount that grows with (degree + 1)²/n, and the
        widest gap among the sets grows as log(sets). The factor is from simulation: past it, two standard
        errors soon cover the expected error in fewer than 90% of runs.
        """
        degrees = self.complexities
        return np.asarray((degrees > 0) & ((degrees + 1) ** 2 / self.n > 0.1 * np.log(sets)))

    @property
    def first_infinite_degree(self) -> int:
        """The degree from which the expected variance over random inputs is infinite: 2·degree ≥ n − 1."""
        # All n inputs fall within ε with probability about ε^(n−1), and the variance is then about
        # ε^(−2·degree).
        return max(self.n // 2, 1)

    def smoother(self, x: Floats, points: Floats, monitor: Monitor) -> CurveSmoother:
        """The orthonormal polynomials of each set."""
        return smoothers.polynomial_smoother(x, points, self.max_degree)


@dataclass(frozen=True)
class KernelRidgeModel(CurveModel):
    """Kernel ridge with one built-in kernel, at each penalty."""

    kernel: Kernel
    lams: tuple[float, ...]

    @property
    def complexities(self) -> Floats:
        """Each λ, from the largest."""
        return np.array(self.lams)

    @property
    def cost(self) -> SetCost:
        """An eigendecomposition for the inputs, and products with it for each λ."""
        n, penalties = self.n, len(self.lams)
        return SetCost(
            cells=max(penalties, n) * (n + TEST_POINTS),
            label_work=(10.0 * n + 500) * penalties * (n + TEST_POINTS),
            input_work=10.0 * n**3,
        )

    @property
    def is_open_ended(self) -> bool:
        """Whether the kernel can fit any curve, given a smaller λ."""
        return self.kernel.name not in ("linear", "poly")

    @property
    def nears_rounding(self) -> bool:
        """Whether the smallest λ may be too small to lift eigenvalues of K that are lost in rounding."""
        if self.kernel.name in ("linear", "poly"):
            return False  # their small eigenvalues are true zeros
        # The other kernels are at most 1, so K's largest eigenvalue is at most n.
        return self.lams[-1] <= SINGULAR_SHIFT_AFTER_GAP * relative_rounding(self.n)

    def smoother(self, x: Floats, points: Floats, monitor: Monitor) -> CurveSmoother:
        """Kernel ridge, from factors that the monitor keeps for other penalties."""
        key = ("curve kernel factors", self.kernel, x.shape, x.tobytes(), points.tobytes())
        system, extension = monitor.cached(key, lambda: smoothers.kernel_factors(x, points, self.kernel))
        return smoothers.kernel_ridge_smoother(system, extension, self.complexities)
