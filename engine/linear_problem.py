"""The simulated problem y = Xθ* + σε, whose columns are independent and Gaussian."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import Bools, Floats


@dataclass(frozen=True)
class Design:
    """How the inputs are drawn. Each trial has its own random stream, so no result depends on batching."""

    n: int
    d: int
    decay: float  # column j has variance j^-decay
    random: bool  # whether every trial draws X again
    seed: int

    @cached_property
    def variances(self) -> Floats:
        return np.arange(1.0, self.d + 1) ** -self.decay

    def example(self) -> Floats:
        """The X of the fixed design, which also stands for a typical set of the random one."""
        return self._inputs(np.random.default_rng(self.seed))

    def inputs(self, trial: int) -> Floats:
        return self._inputs(np.random.default_rng([self.seed, 2, trial])) if self.random else self.example()

    def condensed(self, trial: int) -> Floats:
        """A trial's X in min(n, d) rows, which give the same XᵀX/rows: all that a fit needs of it.

        Rotating Gaussian rows leaves a triangle of independent entries (Bartlett's decomposition). So a
        random design draws that triangle directly, and costs the same at any n.
        """
        n, d = self.n, self.d
        if n <= d:
            return self.inputs(trial)
        if not self.random:
            return np.asarray(np.linalg.qr(self.example(), mode="r") * (d / n) ** 0.5)
        rng, triangle = np.random.default_rng([self.seed, 2, trial]), np.zeros((d, d))
        triangle[self._above] = rng.standard_normal(d * (d - 1) // 2)
        triangle.flat[:: d + 1] = np.sqrt(rng.chisquare(n - np.arange(d)))
        return triangle * np.sqrt(self.variances * (d / n))

    def noise(self, trials: range, rows: int) -> Floats:
        """Noise of variance 1, a column per trial."""
        return np.array([np.random.default_rng([self.seed, 3, t]).standard_normal(rows) for t in trials]).T

    @cached_property
    def _above(self) -> Bools:
        return ~np.tri(self.d, dtype=bool)

    def _inputs(self, rng: np.random.Generator) -> Floats:
        X = rng.standard_normal((self.n, self.d))
        return X * np.sqrt(self.variances) if self.decay else X


@dataclass(frozen=True)
class Problem:
    """A design and a truth. σ is kept apart, since what a linear smoother does is known for all σ at once."""

    design: Design
    signal: float  # ‖θ*‖
    sparsity: int  # θ* is equal in this many first entries (or in all, if there are fewer), then 0

    @cached_property
    def theta(self) -> Floats:
        count = min(self.sparsity, self.design.d)
        return np.where(np.arange(self.design.d) < count, self.signal / np.sqrt(count), 0.0)

    @cached_property
    def powers(self) -> Floats:
        """Each column's share of the variance of the noiseless labels."""
        return self.design.variances * self.theta**2

    def cleaned(self, errors: Floats) -> Floats:
        """Squared errors, with 0 for those that are only the rounding of the labels."""
        return np.where(errors > 1e-22 * self.powers.sum(), errors, 0)


def batches(trials: int, cells: int) -> list[range]:
    """The trials in runs of at most a thousand, and of about a million numbers at `cells` each."""
    size = max(1, 1_000_000 // (cells + 1000))
    return [range(start, min(start + size, trials)) for start in range(0, trials, size)]
