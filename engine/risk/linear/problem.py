"""The simulated problem y = Xθ* + σε, whose rows are independent and Gaussian with covariance Σ."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import Floats

# The numbers of random streams. The example X uses the bare seed, and a sketch uses stream 1.
INPUT_STREAM = 2
NOISE_STREAM = 3


@dataclass(frozen=True, kw_only=True)
class Design:
    """Draw the inputs X and the noise of each trial (a simulated training set).

    Each trial has its own random stream, so no result depends on how the trials are batched.
    """

    n: int
    d: int
    decay: float  # column j has variance j^-decay
    random: bool  # whether every trial draws X again
    seed: int
    correlation: float = 0.0  # columns i and j have correlation ρ^|i − j|

    @cached_property
    def variances(self) -> Floats:
        """Return each column's variance: (d,)."""
        return np.arange(1.0, self.d + 1) ** -self.decay

    @property
    def is_isotropic(self) -> bool:
        """Return whether the covariance Σ is the identity."""
        return self.decay == 0 and self.correlation == 0

    @cached_property
    def root(self) -> Floats:
        """Return the upper triangular R (d, d) with RᵀR = Σ, so that X = ZR for standard normal Z.

        Each column of X is ρ times the one before, plus noise that keeps its variance at 1; then it is
        scaled.
        """
        columns = np.arange(self.d)
        root = np.triu(self.correlation ** abs(columns - columns[:, None]))
        root[1:] *= np.sqrt(1 - self.correlation**2)
        return np.asarray(root * np.sqrt(self.variances))

    def whitened(self, thetas: Floats) -> Floats:
        """Return Rθ for each θ along the last axis. Its squared length θᵀΣθ is E(θ·x)² for a new row x.

        A θ with fewer than d entries belongs to the first columns.
        """
        d = thetas.shape[-1]
        return thetas @ self.root[:d, :d].T if self.correlation else thetas * np.sqrt(self.variances[:d])

    def mean_square(self, thetas: Floats) -> Floats:
        """Return θᵀΣθ for each θ along the last axis. For θ̂ − θ*, it is the excess risk on new rows."""
        whitened = self.whitened(thetas)
        return np.asarray(np.vecdot(whitened, whitened))

    def example(self) -> Floats:
        """Return the fixed design's X (n, d). A random design displays this X, but no trial uses it."""
        return self._draw(np.random.default_rng(self.seed))

    def inputs(self, trial: int) -> Floats:
        """Return the X (n, d) of the trial with this index."""
        return self._draw(self._rng(INPUT_STREAM, trial)) if self.random else self.example()

    def condensed(self, trial: int) -> Floats:
        """Return a trial's X reduced to min(n, d) rows with the same XᵀX/rows, which is all a fit needs."""
        return np.asarray(self.condensed_batch(range(trial, trial + 1))[0])

    def condensed_batch(self, trials: range) -> Floats:
        """Return the `condensed` X of several trials: (trials, min(n, d), d).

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
        triangles *= (d / n) ** 0.5
        return self._with_covariance(triangles)

    @property
    def condensed_share(self) -> float:
        """Return min(d/n, 1), the share of the noise's variance that lies in the `condensed` rows.

        The rest of the noise is orthogonal to X, so it changes no fit.
        """
        return min(self.d / self.n, 1)

    def noise(self, trial: int, rows: int) -> Floats:
        """Return the standard normal noise (rows,) of the trial with this index."""
        return self._rng(NOISE_STREAM, trial).standard_normal(rows)

    def noise_batch(self, trials: range) -> Floats:
        """Return the standard normal noise of several trials: (trials, n)."""
        return np.array([self.noise(trial, self.n) for trial in trials])

    def _rng(self, stream: int, trial: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, stream, trial])

    def _draw(self, rng: np.random.Generator) -> Floats:
        return self._with_covariance(rng.standard_normal((self.n, self.d)))

    def _with_covariance(self, Z: Floats) -> Floats:
        """Return ZR, without the matrix product where R is diagonal."""
        if self.correlation:
            return Z @ self.root
        return Z * np.sqrt(self.variances) if self.decay else Z


@dataclass(frozen=True, kw_only=True)
class LinearProblem:
    """Hold a design and the true coefficients θ*.

    The noise level σ is not included, so that a linear smoother's cached results serve every σ.
    """

    design: Design
    signal: float  # ‖θ*‖
    sparsity: int  # θ* is equal in this many first entries (or in all, if there are fewer), then 0

    @cached_property
    def theta(self) -> Floats:
        """Return the true coefficients θ*: (d,)."""
        count = min(self.sparsity, self.design.d)
        return np.where(np.arange(self.design.d) < count, self.signal / np.sqrt(count), 0.0)

    @cached_property
    def contributions(self) -> Floats:
        """Return the variance of Xθ* that each column explains beyond the earlier ones: (d,)."""
        return self.design.whitened(self.theta) ** 2

    def without_rounding(self, errors: Floats) -> Floats:
        """Return a copy of the squared `errors`, with 0 for any up to 1e-22 of the variance of Xθ*."""
        return np.where(errors > 1e-22 * self.contributions.sum(), errors, 0)


def trial_batches(trials: int, cells: int) -> list[range]:
    """Split the trials into batches of at most a thousand trials and about a million numbers.

    `cells` is how many numbers one trial needs.
    """
    size = max(1, 1_000_000 // (cells + 1000))
    return [range(start, min(start + size, trials)) for start in range(0, trials, size)]
