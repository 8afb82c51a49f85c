"""The risk of any method on the simulated linear problem, at every complexity.

A linear smoother's noise is integrated exactly, so only a random design's inputs are simulated. For the
other methods the noise is simulated too.
"""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, replace
from typing import Protocol, TypeVar

import numpy as np

from engine.arrays import Bools, Floats, Progress
from engine.factors import Spectral
from engine.linear_problem import Design, Problem, batches
from engine.methods import Factors, Method, Smoother, along_directions
from engine.risk.terms import Risk, debiased, dominated, simulated_risk, smoother_risk
from engine.theory import tails

T = TypeVar("T")
# Every trial's factors are kept, for the next λ or truth, if together they hold no more numbers than this.
KEPT_CELLS = 3_000_000


class Session(Protocol):
    """Whoever waits for a simulation, and keeps its parts for the next."""

    def cached(self, key: Hashable, compute: Callable[[], T]) -> T: ...
    def progress(self, fraction: float) -> None: ...


@dataclass(frozen=True)
class Sweep:
    """Each array has an entry per complexity."""

    complexity: Floats
    risk: Risk
    trials: int  # simulated so far; 0 if the risk is exact
    median: Floats  # of the trials' test errors
    dominated: Bools  # whether a few trials make most of the mean test error
    # For a smoother that keeps k directions, the excess risk of the best θ along them.
    unreachable: Floats | None = None


# Is handed, after each trial, a way to get the estimate so far.
Watcher = Callable[[Callable[[], T]], None]


def sweep(
    problem: Problem,
    method: Method,
    lams: Floats,
    sigma: float,
    trials: int,
    session: Session,
    watch: Watcher[Sweep],
) -> Sweep:
    design = problem.design
    complexity = method.complexity(design.d, lams)
    if isinstance(method, Smoother) and not design.random:
        risk = _exact(problem, method, lams, sigma, session)
        return Sweep(complexity, risk, 0, risk.test, np.zeros(len(complexity), bool), risk.bias2)

    # Isotropic inputs have uniformly random singular directions, so for a method that acts along those,
    # they too are integrated exactly: each holds an equal share of θ*.
    turned = along_directions(method) and design.decay == 0
    if turned:
        problem = replace(problem, sparsity=design.d)

    def simulate() -> _Tally:
        tally = _Tally(problem, complexity, trials, turned)
        if isinstance(method, Smoother):
            steps = _smoother_trials(tally, method, lams, trials, session)
        else:
            steps = _selector_trials(tally, method, lams, sigma, trials, session.progress)
        for _ in steps:
            if tally.count > 1:
                watch(lambda: tally.sweep(sigma))
        return tally

    key = ("linear trials", problem, method, complexity.tobytes(), trials, None if method.smoother else sigma)
    return session.cached(key, simulate).sweep(sigma)


def example_factors(design: Design, method: Smoother, session: Session) -> Factors:
    key = ("linear factors", replace(design, random=False), method.factorise)
    return session.cached(key, lambda: method.factorise(design.example(), design.seed))


def noise_check(
    problem: Problem, method: Smoother, lams: Floats, sigma: float, trials: int, session: Session
) -> tuple[Floats, Floats]:
    """A smoother's fixed-design test error found by drawing the noise, and its standard error."""
    design = problem.design
    factors, f = example_factors(design, method, session), design.example() @ problem.theta
    gains, truth = method.gains(factors, lams), f @ factors.basis
    noise = noise_along(design, factors, method, trials, session)
    # ‖Hy − f‖² = ‖(I − H)f‖² − 2σ⟨(I − H)f, Hε⟩ + σ²‖Hε‖²
    moved = (
        sigma**2 * noise**2 @ gains.T**2 - 2 * sigma * (noise * truth) @ (gains * (1 - gains)).T
    ) / design.n
    bias2 = _exact(problem, method, lams, sigma, session).bias2
    return sigma**2 + bias2 + moved.mean(axis=0), moved.std(axis=0, ddof=1) / np.sqrt(trials)


def noise_along(design: Design, factors: Factors, method: Smoother, trials: int, session: Session) -> Floats:
    """Each trial's noise in the basis of the example's `factors`: (trials, rank)."""

    def project() -> Floats:
        parts = []
        for batch in batches(trials, design.n):
            session.progress(batch.start / trials)
            parts.append(design.noise(batch, design.n).T @ factors.basis)
        return np.vstack(parts)

    return session.cached(("linear noise", replace(design, random=False), method.factorise, trials), project)


def _exact(problem: Problem, method: Smoother, lams: Floats, sigma: float, session: Session) -> Risk:
    factors, f = example_factors(problem.design, method, session), problem.design.example() @ problem.theta
    risk = smoother_risk(factors.basis, method.gains(factors, lams), f, sigma)
    bias2 = problem.cleaned(risk.bias2)
    train = np.where(bias2 == risk.bias2, risk.train, risk.train - risk.bias2)
    return replace(risk, bias2=bias2, train=train, test=risk.noise + bias2 + risk.variance)


class _Tally:
    """The trials so far. Each error is a + σ²b, where b is the part whose noise is integrated exactly."""

    def __init__(self, problem: Problem, complexity: Floats, trials: int, turned: bool) -> None:
        self.problem, self.complexity, self.turned, self.count = problem, complexity, turned, 0
        self.excess, self.train, self.df, self.noisy_excess, self.noisy_train = np.zeros(
            (5, trials, len(complexity))
        )
        # A condensed set's rows carry this share of the noise. No fit can take up any of the rest.
        self.share = min(problem.design.d / problem.design.n, 1)
        self.noisy_train += 1 - self.share
        self.X = None if problem.design.random else problem.design.condensed(0)
        self.misses = np.zeros((len(complexity), problem.design.d))  # the sum of θ̂ − θ*
        self.unreachable: list[Floats] = []

    def add(self, theta: Floats, train: Floats, df: Floats) -> None:
        miss, trial = theta - self.problem.theta, self.count
        self.excess[trial], self.train[trial], self.df[trial] = self._excess(miss), train, df
        self.misses += miss
        self.count += 1

    def _excess(self, miss: Floats) -> Floats:
        if self.X is None:
            return miss**2 @ self.problem.design.variances
        return np.asarray(np.mean((miss @ self.X.T) ** 2, axis=1))

    def sweep(self, sigma: float) -> Sweep:
        done, cleaned = self.count, self.problem.cleaned
        mean = self.misses / done
        if self.turned:  # the mean over all orders of the directions
            mean[:] = mean.mean(axis=1, keepdims=True)
        plain, raw = cleaned(self.excess[:done]), cleaned(self._excess(mean))
        scatter = np.maximum(plain.mean(axis=0) - raw, 0)
        if self.turned:  # only the mean gain, df/d, is still left to chance
            scatter = (self.problem.signal / self.problem.design.d) ** 2 * self.df[:done].var(axis=0)
        bias2 = debiased(raw, scatter, done)
        excess = plain + sigma**2 * self.noisy_excess[:done]
        train = cleaned(self.train[:done]) + sigma**2 * self.noisy_train[:done]
        risk = simulated_risk(
            excess, bias2, np.where(train > 1e-22 * sigma**2, train, 0), self.df[:done], sigma
        )
        median = sigma**2 + np.median(excess, axis=0)
        unreachable = cleaned(np.mean(self.unreachable, axis=0)) if self.unreachable else None
        return Sweep(self.complexity, risk, done, median, dominated(sigma**2 + excess), unreachable)


def _selector_trials(
    tally: _Tally, method: Method, lams: Floats, sigma: float, trials: int, progress: Progress
) -> Iterable[None]:
    design = tally.problem.design
    for trial in range(trials):
        X = design.condensed(trial) if tally.X is None else tally.X
        noise = design.noise(range(trial, trial + 1), len(X))[:, 0]
        y = X @ tally.problem.theta + sigma * tally.share**0.5 * noise
        path = method.path(
            X, y[:, None], lams, design.seed, lambda done: progress((tally.count + done) / trials)
        )
        theta = path.coefficients[:, :, 0]
        tally.add(theta, np.mean((theta @ X.T - y) ** 2, axis=1), path.df[:, 0])
        yield


def _sets(
    design: Design, method: Smoother, trials: int, session: Session
) -> Iterable[tuple[Factors, Floats]]:
    def factorised(trial: int) -> tuple[Factors, Floats]:
        session.progress(trial / trials)
        X = design.condensed(trial)
        return method.factorise(X, design.seed), X

    sets = map(factorised, range(trials))
    if trials * (4 * design.d**2 + 200) > KEPT_CELLS:
        return sets
    return session.cached(("linear sets", design, method.factorise, trials), lambda: list(sets))


def _diagonal_sets(design: Design, trials: int, session: Session) -> Iterable[tuple[Factors, Floats]]:
    """Each set in its own singular directions, which takes its singular values alone."""
    rank = min(design.n, design.d)
    basis, directions = np.eye(rank), np.eye(design.d, rank)
    known = session.cached(("linear singular values", design, trials), lambda: np.zeros((trials, rank)))
    for trial, singular in enumerate(known):
        session.progress(trial / trials)
        if singular[0] == 0:
            X = design.condensed(trial)
            tall = design.n >= 2 * design.d  # and so well conditioned
            singular[:] = np.sqrt(np.linalg.eigvalsh(X.T @ X)[::-1]) if tall else np.linalg.svdvals(X)
        yield Spectral(basis, singular, directions), (directions * singular).T


def _smoother_trials(
    tally: _Tally, method: Smoother, lams: Floats, trials: int, session: Session
) -> Iterable[None]:
    problem, design = tally.problem, tally.problem.design
    sets = _diagonal_sets(design, trials, session) if tally.turned else _sets(design, method, trials, session)
    for trial, (factors, X) in enumerate(sets):
        f, gains = X @ problem.theta, method.gains(factors, lams)
        unit = smoother_risk(factors.basis, gains, f, tally.share**0.5)
        tally.noisy_excess[trial] = tally.share * factors.scatter(gains, design.variances)
        tally.noisy_train[trial] += unit.train - unit.bias2
        # Components differ from set to set; columns and projections span the same θ in all.
        if not method.penalised and (trial == 0 or isinstance(factors, Spectral)):
            tally.unreachable.append(_unreachable(problem, factors.directions))
        tally.add(factors.coefficients(f[:, None], gains)[:, :, 0], unit.bias2, unit.df)
        yield


def _unreachable(problem: Problem, directions: Floats) -> Floats:
    """The least excess risk, in random design, of a θ along the first k = 1..d directions."""
    root = np.sqrt(problem.design.variances)
    basis, truth = np.linalg.qr(root[:, None] * directions)[0], root * problem.theta
    inside = np.zeros(len(truth))
    inside[: basis.shape[1]] = truth @ basis
    return tails(inside**2) + float(np.sum((truth - basis @ inside[: basis.shape[1]]) ** 2))
