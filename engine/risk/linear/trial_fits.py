"""A method's fits to the training sets of the simulated linear problem, a few trials at a time.

A linear smoother fits the noiseless labels, and what noise would add is integrated exactly. The other
methods fit noisy labels.
"""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from engine.arrays import Floats
from engine.linalg.svd import ThinSVD, thin_svd
from engine.linear.methods import Factors, LinearSmoother, Method, acts_along_svd
from engine.monitor import Monitor
from engine.risk.linear.approximation import subspace_approximation
from engine.risk.linear.problem import Design, LinearProblem
from engine.risk.terms import smoother_risk

T = TypeVar("T")

# Every trial's factors are kept, for the next λ or truth, if together they hold no more numbers than this.
KEPT_CELLS = 3_000_000
# The numbers in one array of a batch of trials: few enough to stay in the processor's cache.
BATCH_CELLS = 30_000
USUAL_PENALTIES = 50


@dataclass(frozen=True, kw_only=True)
class TrialFits:
    """The fits to consecutive training sets. The noise's parts are per σ², and 0 where it was simulated."""

    thetas: Floats  # (trials, complexities, d)
    train: Floats  # (trials, complexities), or (complexities,) for a single trial; and so are the others
    df: Floats
    noise_excess: Floats | float = 0.0
    noise_train: Floats | float = 0.0
    subspace_errors: Iterable[Floats] = ()  # for a smoother that keeps k directions


def is_isotropic(design: Design, method: Method) -> bool:
    """Whether the singular directions need no simulation: uniformly random, and all that the method uses."""
    return acts_along_svd(method) and design.is_isotropic


def trial_fits(
    problem: LinearProblem, method: Method, lams: Floats, *, sigma: float, trials: int, monitor: Monitor
) -> Iterator[TrialFits]:
    """Fit every trial, in order."""
    design = problem.design
    if not isinstance(method, LinearSmoother):
        return _selector_fits(problem, method, lams, sigma=sigma, trials=trials, monitor=monitor)
    if is_isotropic(design, method):
        return _svd_fits(problem, method, lams, _diagonal_svds(design, trials, monitor))
    if acts_along_svd(method):
        return _svd_fits(problem, method, lams, _stacked_svds(design, trials, monitor))
    return _nested_fits(problem, method, lams, _factorised_sets(design, method, trials, monitor))


def _selector_fits(
    problem: LinearProblem, method: Method, lams: Floats, *, sigma: float, trials: int, monitor: Monitor
) -> Iterator[TrialFits]:
    design = problem.design
    for trial in range(trials):
        if trial == 0 or design.random:
            X = design.condensed(trial)
        y = X @ problem.theta + sigma * design.condensed_share**0.5 * design.noise(trial, len(X))
        path = method.path(X, y[:, None], lams, design.seed, monitor.part(trial, trials))
        thetas = path.coefficients[:, :, 0]
        train = np.mean((thetas @ X.T - y) ** 2, axis=1)
        yield TrialFits(thetas=thetas[None], train=train, df=path.df[:, 0])


def _nested_fits(
    problem: LinearProblem, method: LinearSmoother, lams: Floats, sets: Iterable[tuple[Factors, Floats]]
) -> Iterator[TrialFits]:
    """Least squares on the first k columns or projections."""
    design = problem.design
    for trial, (factors, X) in enumerate(sets):
        f = X @ problem.theta
        gains = method.gains(factors, lams)
        on_inputs = smoother_risk(factors.basis, gains, f, sigma=design.condensed_share**0.5)
        yield TrialFits(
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
) -> Iterator[TrialFits]:
    """Fit a method with a gain g_j for each singular direction: without noise, θ̂ = Σ g_j ⟨v_j, θ*⟩ v_j."""
    design = problem.design
    rows = min(design.n, design.d)
    for svd in svds:
        count, rank = svd.singular.shape
        gains = method.gains(svd, lams)
        gains = np.broadcast_to(gains, (count, *gains.shape[-2:]))  # (trials, complexities, rank)
        truth = (problem.theta @ svd.directions)[:, None, :]
        lost = (1 - gains) ** 2
        subspaces: Iterable[Floats] = [] if method.shrinks else svd.directions
        yield TrialFits(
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
    """Each trial's factors and condensed X."""

    def factorised(trial: int) -> tuple[Factors, Floats]:
        monitor.progress(trial / trials)
        X = design.condensed(trial)
        return method.factorise(X, design.seed), X

    return _kept_if_small(map(factorised, range(trials)), design, method.factorise, trials, monitor)


def _stacked_svds(design: Design, trials: int, monitor: Monitor) -> Iterable[ThinSVD]:
    """The factors of each batch of trials."""
    svds = (thin_svd(design.condensed_batch(batch)) for batch in _batches(design, trials, monitor))
    return _kept_if_small(svds, design, thin_svd, trials, monitor)


def _diagonal_svds(design: Design, trials: int, monitor: Monitor) -> Iterator[ThinSVD]:
    """The same with each X in its own singular directions, which takes its singular values alone."""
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


def _batches(design: Design, trials: int, monitor: Monitor) -> Iterator[range]:
    """Yield the trials a few at a time, and report the progress."""
    size = max(1, BATCH_CELLS // (design.d * max(design.d, USUAL_PENALTIES)))
    for start in range(0, trials, size):
        monitor.progress(start / trials)
        yield range(start, min(start + size, trials))


def _kept_if_small(
    factors: Iterator[T], design: Design, factorise: Hashable, trials: int, monitor: Monitor
) -> Iterable[T]:
    """The factors of all trials, from the cache if they fit in KEPT_CELLS."""
    if trials * (4 * design.d**2 + 200) > KEPT_CELLS:
        return factors
    return monitor.cached(("linear sets", design, factorise, trials), lambda: list(factors))
