"""The simulated problem y = Xθ* + σε, whose columns are independent and Gaussian."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import Floats

# Random streams, beside the seed's own for the example and stream 1 for a sketch.
INPUT_STREAM = 2
NOISE_STREAM = 3


@dataclass(frozen=True, kw_only=True)
class Design:
    """How the inputs are drawn. Each trial has its own random stream, so no result depends on batching."""

    n: int
    d: int
    decay: float  # column j has variance j^-decay
    random: bool  # whether every trial draws X again
    seed: int

    @cached_property
    def variances(self) -> Floats:
        """Each column's variance, (d,)."""
        return np.arange(1.0, self.d + 1) ** -self.decay

    def example(self) -> Floats:
        """The X (n, d) of the fixed design, which also stands for a typical set of the random one."""
        return self._draw(np.random.default_rng(self.seed))

    def inputs(self, trial: int) -> Floats:
        """A trial's X, (n, d)."""
        return self._draw(self._rng(INPUT_STREAM, trial)) if self.random else self.example()

    def condensed(self, trial: int) -> Floats:
        """A trial's X in min(n, d) rows, which give the same XᵀX/rows: all that a fit needs of it."""
        return np.asarray(self.condensed_batch(range(trial, trial + 1))[0])

    def condensed_batch(self, trials: range) -> Floats:
        """The `condensed` X of several trials: (trials, min(n, d), d).

        Rotating Gaussian rows leaves a triangle of independent entries (Bartlett's decomposition). So a
        random design draws that triangle directly, and costs the same at any n.
        """
        n, d = self.n, self.d
        if n <= d:
            return np.array([self.inputs(trial) for trial in trials])
        if not self.random:
            return np.array([np.linalg.qr(self.example(), mode="r") * (d / n) ** 0.5] * len(trials))
        columns = np.arange(d)
        above_diagonal = columns[:, None] < columns
        degrees_of_freedom = float(n) - columns
        triangles = np.zeros((len(trials), d, d))
        diagonal_squares = np.empty((len(trials), d))
        for trial, triangle, squares in zip(trials, triangles, diagonal_squares, strict=True):
            rng = self._rng(INPUT_STREAM, trial)
            triangle[above_diagonal] = rng.standard_normal(d * (d - 1) // 2)
            squares[:] = rng.chisquare(degrees_of_freedom)
        triangles[:, columns, columns] = np.sqrt(diagonal_squares)
        triangles *= np.sqrt(self.variances * (d / n))
        return triangles

    @property
    def condensed_share(self) -> float:
        """The share of the noise's variance in a condensed set's rows. No fit can take up any of the rest."""
        return min(self.d / self.n, 1)

    def noise(self, trial: int, rows: int) -> Floats:
        """A trial's noise, of variance 1: (rows,)."""
        return self._rng(NOISE_STREAM, trial).standard_normal(rows)

    def noise_batch(self, trials: range) -> Floats:
        """The noise of several trials: (trials, n)."""
        return np.array([self.noise(trial, self.n) for trial in trials])

    def _rng(self, stream: int, trial: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, stream, trial])

    def _draw(self, rng: np.random.Generator) -> Floats:
        X = rng.standard_normal((self.n, self.d))
        return X * np.sqrt(self.variances) if self.decay else X


@dataclass(frozen=True, kw_only=True)
class LinearProblem:
    """A design and a truth. σ is kept apart, since what a linear smoother does is known for all σ at once."""

    design: Design
    signal: float  # ‖θ*‖
    sparsity: int  # θ* is equal in this many first entries (or in all, if there are fewer), then 0

    @cached_property
    def theta(self) -> Floats:
        """The true coefficients θ*, (d,)."""
        count = min(self.sparsity, self.design.d)
        return np.where(np.arange(self.design.d) < count, self.signal / np.sqrt(count), 0.0)

    @cached_property
    def contributions(self) -> Floats:
        """Each column's part of the variance of the noiseless labels, (d,)."""
        return self.design.variances * self.theta**2

    def without_rounding(self, errors: Floats) -> Floats:
        """Squared errors, with 0 for those that are only the rounding of the labels."""
        return np.where(errors > 1e-22 * self.contributions.sum(), errors, 0)


def trial_batches(trials: int, cells: int) -> list[range]:
    """The trials in runs of at most a thousand, and of about a million numbers at `cells` each."""
    size = max(1, 1_000_000 // (cells + 1000))
    return [range(start, min(start + size, trials)) for start in range(0, trials, size)]
