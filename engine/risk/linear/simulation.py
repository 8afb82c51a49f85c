"""Simulate the risk of any method on the linear problem, at every complexity.

A "trial" is one simulated training set, and a "batch" is a run of trials fitted in one array operation. A
linear smoother is fitted to the noiseless labels, and what noise would add is averaged exactly, so only a
random design's inputs are simulated. The other methods are fitted to noisy labels.
"""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import TypeVar

import numpy as np

from engine.arrays import Bools, Floats
from engine.errors import Message, Parameter
from engine.limits import Limits, require
from engine.linalg.svd import ThinSVD, thin_svd
from engine.linear.methods import (
    OLS,
    SKETCH,
    SUBSET,
    Factors,
    LinearSmoother,
    Method,
    Selector,
    acts_along_svd,
)
from engine.linear.subset import require_searchable, unprunable_subsets
from engine.monitor import UNMONITORED, Monitor
from engine.risk.bias_variance import Risk, debiased, is_dominated, simulated_risk, smoother_risk
from engine.risk.linear.approximation import subspace_approximation
from engine.risk.linear.fixed_design import exact_smoother_risk
from engine.risk.linear.problem import Design, LinearProblem
from engine.risk.linear.theory import is_heavy_tailed
from engine.threads import allow_threads_for

T = TypeVar("T")

# All trials' factors are cached, for the next λ or θ*, if together they hold no more numbers than this.
MAX_CACHED_CELLS = 3_000_000
# The numbers in one array of a batch of trials: few enough to stay in the processor's cache.
BATCH_CELLS = 30_000
USUAL_PENALTIES = 50  # the length of a path that batch sizes allow for
SMALLER_PROBLEM = Message("Lower ", Parameter("trials"), ", ", Parameter("d"), " or ", Parameter("n"), ".")


@dataclass(frozen=True, kw_only=True, repr=False)
class MethodRisk(Risk):
    """Hold a Risk with an entry for each `complexity`: a λ, or a count of columns, directions or steps."""

    complexity: Floats
    trials: int  # simulated so far; 0 if the risk is exact
    median: Floats = field(repr=False)  # of the trials' test errors
    dominated: Bools = field(repr=False)  # `is_dominated` of the trials' test errors
    # For a smoother that keeps k directions, the excess risk of the best θ along them.
    subspace_error: Floats | None = field(repr=False)
    # Whether rare training sets carry much of the mean test error, though none of them may have been drawn.
    heavy_tailed: Bools = field(repr=False)

    @property
    def unsteady(self) -> Bools:
        """Return a mask of the fits whose heavy tails make `test_se` understate the simulation error."""
        return self.dominated | self.heavy_tailed

    @property
    def best_is_at_end(self) -> bool:
        """Return whether the best of several complexities is the first or the last."""
        return len(self.complexity) > 1 and self.best in (0, len(self.complexity) - 1)

    @property
    def best_is_zero_fit(self) -> bool:
        """Return whether θ̂ = 0 in every trial at the best complexity, so that no larger λ changes it."""
        return bool(self.df[self.best] == 0)


def method_risk(
    problem: LinearProblem,
    method: Method,
    lams: Floats,
    *,
    sigma: float,
    trials: int,
    monitor: Monitor = UNMONITORED,
) -> MethodRisk:
    """Return the method's risk: exact for a linear smoother in fixed design, and else from `trials` sets.

    Only ridge and the lasso read the penalties `lams`. The monitor caches the trials, and is offered the
    MethodRisk of those so far.
    """
    design = problem.design
    complexity = method.complexity(design.d, lams).astype(float if method.penalised else int)
    if isinstance(method, LinearSmoother) and not design.random:
        risk = exact_smoother_risk(problem, method, lams, sigma, monitor)
        return MethodRisk(
            **vars(risk),
            complexity=complexity,
            trials=0,
            median=risk.test,
            dominated=np.zeros(len(complexity), bool),
            subspace_error=risk.bias2,
            heavy_tailed=np.zeros(len(complexity), bool),
        )

    # Isotropic inputs have uniformly random singular directions, so for a method that acts along those,
    # they too are integrated exactly: each holds an equal share of θ*.
    isotropic = _has_uniform_directions(design, method)
    if isotropic:
        problem = replace(problem, sparsity=design.d)

    def simulate() -> _Totals:
        totals = _Totals(problem, method, complexity, trials, isotropic=isotropic)
        for fits in _fit_trials(problem, method, lams, sigma=sigma, trials=trials, monitor=monitor):
            totals.add(fits)
            if totals.count > 1:
                monitor.estimate(lambda: totals.risk(sigma))
        return totals

    sigma_key = None if isinstance(method, LinearSmoother) else sigma
    key = ("linear trials", problem, method, complexity.tobytes(), trials, sigma_key)
    return monitor.cached(key, simulate).risk(sigma)


@dataclass(frozen=True, kw_only=True)
class _TrialFits:
    """Hold the fits to a batch of trials. The `noise_` parts are per σ², and 0 if the noise was simulated."""

    thetas: Floats  # (trials, complexities, d)
    train: Floats  # (trials, complexities), or (complexities,) for a single trial; and so are the others
    df: Floats
    noise_excess: Floats | float = 0.0
    noise_train: Floats | float = 0.0
    subspace_errors: Iterable[Floats] = ()  # for a smoother that keeps k directions


class _Totals:
    """Accumulate the errors of the trials so far.

    Each error is stored as a + σ²b, where b is the part that is averaged exactly over the noise. If
    `isotropic`, the fits are in the basis of each trial's own singular directions.
    """

    def __init__(
        self, problem: LinearProblem, method: Method, complexity: Floats, trials: int, *, isotropic: bool
    ) -> None:
        design = problem.design
        shape = (trials, len(complexity))
        self.problem = problem
        self.method = method
        self.complexity = complexity
        self.isotropic = isotropic
        self.fixed_X = None if design.random else design.condensed(0)
        self.count = 0
        self.excess = np.zeros(shape)
        self.train = np.zeros(shape)
        self.df = np.zeros(shape)
        self.noise_excess = np.zeros(shape)
        self.noise_train = np.full(shape, 1.0 - design.condensed_share)
        self.error_sum = np.zeros((len(complexity), design.d))  # of θ̂ − θ*
        self.subspace_errors: list[Floats] = []

    def add(self, fits: _TrialFits) -> None:
        """Record the errors of the next batch of trials."""
        trials = slice(self.count, self.count + len(fits.thetas))
        misses = fits.thetas - self.problem.theta
        self.excess[trials] = self._excess(misses)
        self.train[trials] = fits.train
        self.df[trials] = fits.df
        self.noise_excess[trials] = fits.noise_excess
        self.noise_train[trials] += fits.noise_train
        self.error_sum += misses.sum(axis=0)
        self.subspace_errors.extend(fits.subspace_errors)
        self.count = trials.stop

    def risk(self, sigma: float) -> MethodRisk:
        """Return the risk at noise level `sigma` over the trials so far, which must be two or more."""
        done = self.count
        without_rounding = self.problem.without_rounding
        excess = without_rounding(self.excess[:done]) + sigma**2 * self.noise_excess[:done]
        train = without_rounding(self.train[:done]) + sigma**2 * self.noise_train[:done]
        train = np.where(train > 1e-22 * sigma**2, train, 0)
        risk = simulated_risk(excess=excess, bias2=self._bias2(), train=train, df=self.df[:done], sigma=sigma)
        subspace_error = None
        if self.subspace_errors:
            subspace_error = without_rounding(np.mean(self.subspace_errors, axis=0))
        return MethodRisk(
            **vars(risk),
            complexity=self.complexity,
            trials=done,
            median=sigma**2 + np.median(excess, axis=0),
            dominated=is_dominated(sigma**2 + excess),
            subspace_error=subspace_error,
            heavy_tailed=self._heavy_tailed(risk, subspace_error),
        )

    def _heavy_tailed(self, risk: Risk, subspace_error: Floats | None) -> Bools:
        """Return a mask of the fits that are least squares on p random columns, with |n − p| ≤ 5.

        A fit is left out if there is neither noise nor omitted signal to mislead it.
        """
        design = self.problem.design
        if not design.random:
            return np.zeros(len(self.complexity), bool)
        if self.method in (OLS, SKETCH) and subspace_error is not None:
            near_square = np.array([is_heavy_tailed(design.n, int(count)) for count in self.complexity])
            return np.asarray(near_square & (risk.noise + subspace_error > 0))
        is_least_squares = risk.df > min(design.n, design.d) - 0.5
        return np.asarray(is_least_squares & (risk.noise > 0) & is_heavy_tailed(design.n, design.d))

    def _bias2(self) -> Floats:
        """Estimate bias² at each complexity, corrected for the finite number of trials."""
        problem, done = self.problem, self.count
        mean_miss = self.error_sum / done
        if self.isotropic:  # the mean over all orders of the directions
            mean_miss[:] = mean_miss.mean(axis=1, keepdims=True)
        raw_bias2 = problem.without_rounding(self._excess(mean_miss))
        if self.isotropic:  # only the mean gain, df/d, is still left to chance
            scatter = (problem.signal / problem.design.d) ** 2 * self.df[:done].var(axis=0)
        else:
            scatter = np.maximum(problem.without_rounding(self.excess[:done]).mean(axis=0) - raw_bias2, 0)
        return debiased(raw_bias2, scatter, done)

    def _excess(self, misses: Floats) -> Floats:
        """Return the excess risk of each row θ̂ − θ* of `misses`."""
        if self.fixed_X is None:
            return self.problem.design.mean_square(misses)
        return np.asarray(np.mean((misses @ self.fixed_X.T) ** 2, axis=-1))


def _has_uniform_directions(design: Design, method: Method) -> bool:
    """Return whether the method `acts_along_svd` and Σ = I, so that X's singular directions are uniform.

    The directions can then be averaged exactly, and only the singular values are simulated.
    """
    return acts_along_svd(method) and design.is_isotropic


def _fit_trials(
    problem: LinearProblem, method: Method, lams: Floats, *, sigma: float, trials: int, monitor: Monitor
) -> Iterator[_TrialFits]:
    """Return an iterator over the method's fits to all the trials, in order and a batch at a time."""
    design = problem.design
    if isinstance(method, Selector):
        return _selector_fits(problem, method, lams, sigma=sigma, trials=trials, monitor=monitor)
    assert isinstance(method, LinearSmoother)
    if _has_uniform_directions(design, method):
        return _svd_fits(problem, method, lams, _diagonal_svds(design, trials, monitor))
    if acts_along_svd(method):
        return _svd_fits(problem, method, lams, _stacked_svds(design, trials, monitor))
    return _nested_fits(problem, method, lams, _factorised_sets(design, method, trials, monitor))


def _selector_fits(
    problem: LinearProblem, method: Selector, lams: Floats, *, sigma: float, trials: int, monitor: Monitor
) -> Iterator[_TrialFits]:
    """Yield the fits to noisy labels of a method that is not linear in y."""
    design = problem.design
    fixed_X = None if design.random else design.condensed(0)
    start = 0
    while start < trials:
        # The batches grow, so that a slow search still gives an early estimate.
        size = min(max(2 * start, 2), _batch_size(design))
        batch = range(start, min(start + size, trials))
        X = design.condensed_batch(batch) if fixed_X is None else np.array([fixed_X] * len(batch))
        noise = np.array([design.noise(trial, X.shape[1]) for trial in batch])
        y = X @ problem.theta + sigma * design.condensed_share**0.5 * noise
        thetas = method.search(X, y, lams, monitor.subtask(start=start / trials, end=batch.stop / trials))
        train = np.mean((thetas @ X.mT - y[:, None]) ** 2, axis=2)
        yield _TrialFits(thetas=thetas, train=train, df=np.count_nonzero(thetas, axis=2).astype(float))
        start = batch.stop


def _nested_fits(
    problem: LinearProblem, method: LinearSmoother, lams: Floats, sets: Iterable[tuple[Factors, Floats]]
) -> Iterator[_TrialFits]:
    """Yield each trial's noiseless least squares fits on the first k columns or projections, k = 1..d.

    `sets` gives each trial's factors and condensed X.
    """
    design = problem.design
    for trial, (factors, X) in enumerate(sets):
        f = X @ problem.theta
        gains = method.gains(factors, lams)
        on_inputs = smoother_risk(factors.basis, gains, f, sigma=design.condensed_share**0.5)
        yield _TrialFits(
            thetas=factors.coefficients(f[:, None], gains)[None, :, :, 0],
            train=on_inputs.bias2,
            df=on_inputs.df,
            noise_excess=_noise_excess(design, factors, gains),
            noise_train=on_inputs.train - on_inputs.bias2,
            # Columns and projections span the same θ in every set.
            subspace_errors=[subspace_approximation(problem, factors.directions)] if trial == 0 else [],
        )


def _svd_fits(
    problem: LinearProblem, method: LinearSmoother, lams: Floats, svds: Iterable[ThinSVD]
) -> Iterator[_TrialFits]:
    """Yield the noiseless fits θ̂ = Σ g_j ⟨v_j, θ*⟩ v_j, where the method shrinks direction v_j by g_j.

    Each item of `svds` stacks the SVDs of several trials' X, and gives one _TrialFits.
    """
    design = problem.design
    rows = min(design.n, design.d)
    for svd in svds:
        count, rank = svd.singular.shape
        gains = method.gains(svd, lams)
        gains = np.broadcast_to(gains, (count, *gains.shape[-2:]))  # (trials, complexities, rank)
        truth = (problem.theta @ svd.directions)[:, None, :]
        lost = (1 - gains) ** 2
        subspaces: Iterable[Floats] = [] if method.shrinks else svd.directions
        yield _TrialFits(
            thetas=(gains * truth) @ svd.directions.mT,
            train=np.vecdot(lost, (svd.singular[:, None, :] * truth) ** 2) / rows,
            df=gains.sum(axis=2),
            noise_excess=_noise_excess(design, svd, gains),
            noise_train=design.condensed_share * (lost.sum(axis=2) + (rows - rank)) / rows,
            subspace_errors=[subspace_approximation(problem, subspace) for subspace in subspaces],
        )


def _noise_excess(design: Design, factors: Factors, gains: Floats) -> Floats:
    """Return the excess risk on new rows that noise of variance 1 adds to each fit."""
    if not design.is_isotropic:
        factors = replace(factors, directions=design.whitened(factors.directions.mT).mT)
    return design.condensed_share * factors.noise_variance(gains)


def _factorised_sets(
    design: Design, method: LinearSmoother, trials: int, monitor: Monitor
) -> Iterable[tuple[Factors, Floats]]:
    """Return, for each trial, the method's factorisation of its `Design.condensed` X, and that X."""

    def factorised(trial: int) -> tuple[Factors, Floats]:
        monitor.progress(trial / trials)
        X = design.condensed(trial)
        return method.factorise(X, design.seed), X

    return _cached_if_small(map(factorised, range(trials)), design, method.factorise, trials, monitor)


def _stacked_svds(design: Design, trials: int, monitor: Monitor) -> Iterable[ThinSVD]:
    """Return the SVDs of all the trials' condensed X, stacked `_batch_size` trials to a ThinSVD."""
    svds = (thin_svd(design.condensed_batch(batch)) for batch in _batches(design, trials, monitor))
    return _cached_if_small(svds, design, thin_svd, trials, monitor)


def _diagonal_svds(design: Design, trials: int, monitor: Monitor) -> Iterator[ThinSVD]:
    """Yield the singular values of the trials' condensed X, stacked `_batch_size` trials to a ThinSVD.

    Identity matrices stand in for the singular vectors, which is valid only if `_has_uniform_directions`.
    """
    rank = min(design.n, design.d)
    # Filled in as the trials run, so that a cancelled simulation keeps what it found.
    known = monitor.cached(("linear singular values", design, trials), lambda: np.zeros((trials, rank)))
    for batch in _batches(design, trials, monitor):
        singular = known[batch.start : batch.stop]
        if not singular.any():
            X = design.condensed_batch(batch)
            is_tall = design.n >= 2 * design.d  # and so well conditioned
            singular[:] = np.sqrt(np.linalg.eigvalsh(X.mT @ X)[:, ::-1]) if is_tall else np.linalg.svdvals(X)
        axes = np.broadcast_to(np.eye(design.d, rank), (len(batch), design.d, rank))
        yield ThinSVD(axes[:, :rank], singular, axes)


def _batch_size(design: Design) -> int:
    """Return how many trials to fit at once."""
    return max(1, BATCH_CELLS // (design.d * max(design.d, USUAL_PENALTIES)))


def _batches(design: Design, trials: int, monitor: Monitor) -> Iterator[range]:
    """Yield the trials' indices a batch at a time, and report the progress."""
    size = _batch_size(design)
    for start in range(0, trials, size):
        monitor.progress(start / trials)
        yield range(start, min(start + size, trials))


def _cached_if_small(
    factors: Iterator[T], design: Design, factorise: Hashable, trials: int, monitor: Monitor
) -> Iterable[T]:
    """Return all trials' `factors` from the cache if they fit in MAX_CACHED_CELLS, and else the iterator.

    `factorise` is the function that makes them, and serves only as part of the cache key.
    """
    if trials * (4 * design.d**2 + 200) > MAX_CACHED_CELLS:
        return factors
    return monitor.cached(("linear sets", design, factorise, trials), lambda: list(factors))


def require_affordable(design: Design, method: Method, lams: Floats, trials: int, limits: Limits) -> None:
    """Raise InputError if simulating the method's risk would exceed the limits on memory or work.

    Also let BLAS use threads, if the matrices are large enough to gain from them.
    """
    n, d = design.n, design.d
    rank = min(n, d)
    allow_threads_for(max(n, d), d)
    remedy = Message("Lower ", Parameter("n"), " or ", Parameter("d"), ".")
    require(4 * max(n, d) * d, limits.cells, "numbers to factorise n rows by d", remedy, "n", "d")
    complexities = len(method.complexity(d, lams))
    remedy = Message("Lower ", Parameter("trials"), " or ", Parameter("d"), ", or use fewer penalties.")
    cells = 6 * trials * max(complexities, rank)
    require(cells, limits.cells, "numbers to keep of the trials", remedy, "trials", "d")

    # Work is counted in arithmetic operations. The constants stand for the interpreter's overhead.
    path_work = 4 * complexities * rank * d
    solve_work = 2e6 + 20 * rank**2 * d + path_work
    if not method.shrinks:
        solve_work += 6 * d**3
    if not isinstance(method, LinearSmoother):
        trial_work = 8e5 * (rank + complexities) + 80 * rank**2 * d + path_work
    elif design.random:
        trial_work = solve_work
    else:
        trial_work = 3e5 + n * (200 + 2 * rank) + 4 * complexities * rank
    if design.correlation and design.random:  # multiplying by the root of Σ
        trial_work += 2 * (2 * rank + complexities) * d**2
    if method is SUBSET:
        require_searchable(d, rank, limits, "method", "d", "n")
        trial_work += 10 * 2**d + 1e4 * unprunable_subsets(d, rank)
    work = 20 * n * d * rank + solve_work + trials * trial_work
    if design.correlation:
        work += 2 * n * d**2 + 20 * d**3
    require(work, limits.work, "operations for this simulation", SMALLER_PROBLEM, "trials", "d", "n")
