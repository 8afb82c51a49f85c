"""Learning curves: the risk of least squares as the number of rows n or of columns d grows.

A "size" is a pair (n, d). Each size uses all its columns, and its model contains the truth.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Bools, Floats
from engine.limits import Limits
from engine.monitor import UNMONITORED, Monitor
from engine.risk.bias_variance import Risk, debiased, is_dominated, simulated_risk
from engine.risk.linear import theory
from engine.risk.linear.problem import LinearProblem, trial_batches

Size = tuple[int, int]  # (n, d)


@dataclass(frozen=True, kw_only=True)
class SizeRisk(Risk):
    """Hold the simulated Risk of least squares, with an entry for each (n, d) in `sizes`."""

    sizes: Sequence[Size]
    median: Floats  # of the trials' test errors
    unsteady: Bools  # whether rare sets carry the mean, so that `test_se` understates its error
    trials: int  # simulated so far

    def strays_from(self, excess: float, index: int) -> bool:
        """Return whether the excess risk at `sizes[index]` is over three standard errors from `excess`."""
        simulated = self.excess[index]
        margin = 3 * self.test_se[index]
        return bool(abs(simulated - excess) > margin > 1e-9 * simulated)


def excess_by_formula(problem: LinearProblem, sigma: float, size: Size) -> float:
    """Return least squares' expected excess risk at a size (n, d). It may be infinite; NaN if unknown."""
    n, d = size
    norm2 = problem.signal**2 if problem.design.is_isotropic else math.nan
    return theory.least_squares_excess(n, d, sigma, random=problem.design.random, norm2=norm2)


def is_affordable(sizes: Sequence[Size], trials: int, *, random: bool, limits: Limits) -> bool:
    """Return whether `size_risk` at these sizes (n, d) would stay within the limits on memory and work.

    `random` says whether each of the `trials` draws its own X.
    """
    rows, columns = _largest_size(sizes)
    cells = max(4 * rows * columns, 6 * trials * len(sizes))
    numbers_drawn = rows * columns if random else rows
    trial_work = 200.0 * numbers_drawn + sum(10.0 * n * d for n, d in sizes)
    factorisations = trials if random else len(trial_batches(trials, rows))
    work = trials * trial_work + factorisations * sum(4.0 * n * d * min(n, d) for n, d in sizes)
    return cells <= limits.cells and work <= limits.work


def size_risk(
    problem: LinearProblem,
    sizes: Sequence[Size],
    *,
    sigma: float,
    trials: int,
    monitor: Monitor = UNMONITORED,
) -> SizeRisk:
    """Simulate the risk of least squares at each size (n, d), over `trials` training sets.

    `sizes` replaces the problem's own n and d. Each size takes the first rows and columns of the same draws,
    so that the curve is smooth. The monitor is offered the SizeRisk of the sets so far.
    """
    rows, columns = _largest_size(sizes)
    design = replace(problem.design, n=rows, d=columns)
    problem = replace(problem, design=design)

    def simulate() -> _Totals:
        totals = _Totals(problem, sizes, trials)
        for batch in trial_batches(trials, rows * columns if design.random else rows):
            totals.add(batch, monitor.subtask(start=batch.start / trials, end=batch.stop / trials))
            if totals.count > 1:
                monitor.estimate(lambda: totals.risk(sigma))
        return totals

    return monitor.cached(("linear sizes", problem, tuple(sizes), trials), simulate).risk(sigma)


def _largest_size(sizes: Sequence[Size]) -> Size:
    return max(n for n, _ in sizes), max(d for _, d in sizes)


class _Totals:
    """Accumulate the errors of the trials so far. Signal and noise are fitted apart, to serve every σ."""

    def __init__(self, problem: LinearProblem, sizes: Sequence[Size], trials: int) -> None:
        self.problem = problem
        self.sizes = sizes
        self.fixed_X = None if problem.design.random else problem.design.example()
        self.count = 0
        self.signal_excess = np.zeros((trials, len(sizes)))
        self.noise_excess = np.zeros((trials, len(sizes)))  # per σ²
        self.noise_train = np.zeros((trials, len(sizes)))
        self.error_sum = np.zeros((len(sizes), problem.design.d))  # of θ̂ − θ*, without noise

    def add(self, batch: range, monitor: Monitor) -> None:
        """Fit the trials whose indices are in `batch` at every size. Batches must come in order."""
        design = self.problem.design
        if self.fixed_X is None:  # a stack of designs with one column of noise each
            inputs = np.array([design.inputs(trial) for trial in batch])
            noise = design.noise_batch(batch)[:, :, None]
        else:  # one design with a column of noise for each trial
            inputs = self.fixed_X[None]
            noise = design.noise_batch(batch).T[None]
        for index, (n, d) in enumerate(self.sizes):
            monitor.progress(index / len(self.sizes))
            self._fit(inputs[:, :n, :d], noise[:, :n], slice(batch.start, batch.stop), index)
        self.count = batch.stop

    def _fit(self, X: Floats, noise: Floats, trials: slice, index: int) -> None:
        """Fit X (sets, n, d) at `sizes[index]`, and record the errors of these `trials`."""
        design = self.problem.design
        _, n, d = X.shape
        if not design.random:
            noise_fit = _least_norm(X, noise)
            self.noise_excess[trials, index] = np.mean((X @ noise_fit) ** 2, axis=1).ravel()
        elif n > d:
            # θ̂ has covariance (XᵀX)⁻¹, so the noise is integrated exactly at little cost.
            covariance = np.asarray(np.linalg.inv(X.mT @ X), float)
            noise_fit = covariance @ (X.mT @ noise)
            whitened = design.whitened(design.whitened(covariance).mT)
            self.noise_excess[trials, index] = np.trace(whitened, axis1=1, axis2=2)
        else:
            theta = replace(self.problem, design=replace(design, d=d)).theta
            fits = _least_norm(X, np.concatenate([noise, X @ theta[:, None]], axis=2))
            self.noise_excess[trials, index] = design.mean_square(fits[:, :, 0])
            if n < d:  # part of θ* is missed, which only new inputs reveal
                misses = fits[:, :, 1] - theta
                self.signal_excess[trials, index] = design.mean_square(misses)
                self.error_sum[index, :d] += misses.sum(axis=0)
        if n > d:
            self.noise_train[trials, index] = np.mean((noise - X @ noise_fit) ** 2, axis=1).ravel()

    def risk(self, sigma: float) -> SizeRisk:
        """Return the risk at noise level `sigma` over the trials so far, which must be two or more."""
        done = self.count
        raw_bias2 = self.problem.design.mean_square(self.error_sum / done)
        excess = self.signal_excess[:done] + sigma**2 * self.noise_excess[:done]
        risk = simulated_risk(
            excess=excess,
            bias2=debiased(raw_bias2, self.signal_excess[:done].mean(axis=0) - raw_bias2, done),
            train=sigma**2 * self.noise_train[:done],
            df=np.min(self.sizes, axis=1)[None].astype(float),
            sigma=sigma,
        )
        near_square = np.array([theory.is_heavy_tailed(n, d) for n, d in self.sizes])
        heavy_tailed = near_square & (self.problem.design.random and sigma**2 > 0)
        return SizeRisk(
            **vars(risk),
            sizes=self.sizes,
            median=sigma**2 + np.median(excess, axis=0),
            unsteady=heavy_tailed | is_dominated(sigma**2 + excess),
            trials=done,
        )


def _least_norm(X: Floats, Y: Floats) -> Floats:
    """Return X⁺Y for a stack of Gaussian matrices X (sets, n, d), which have full rank."""
    _, n, d = X.shape
    if n == d:
        return np.asarray(np.linalg.solve(X, Y), float)
    if n > d:
        return np.asarray(np.linalg.solve(X.mT @ X, X.mT @ Y), float)
    lengths = np.linalg.norm(X[0], axis=0)
    if lengths.max() < 100 * lengths.min():
        return X.mT @ np.linalg.solve(X @ X.mT, Y)
    # XXᵀ is quicker, but would lose small columns in the rounding of large ones.
    row_space, triangle = np.linalg.qr(X.mT)
    return np.asarray(row_space @ np.linalg.solve(triangle.mT, Y), float)
