"""Least squares on all columns, simulated at many sizes (n, d), with the truth inside the model at each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Floats
from engine.linear_problem import Problem, batches
from engine.linear_risk import Session, Watcher
from engine.risk.terms import Risk, debiased, simulated_risk

Size = tuple[int, int]


@dataclass(frozen=True)
class Curve:
    """An entry per size."""

    risk: Risk
    median: Floats  # of the trials' test errors
    trials: int


def curve_work(sizes: Sequence[Size], trials: int, random: bool) -> float:
    """About how many arithmetic operations `learning_curve` takes."""
    rows, columns = np.max(sizes, axis=0)
    factorisations = trials if random else len(batches(trials, rows))
    each = 200.0 * rows * (columns if random else 1) + sum(10.0 * n * d for n, d in sizes)
    return float(trials * each + factorisations * sum(4.0 * n * d * min(n, d) for n, d in sizes))


def learning_curve(
    problem: Problem,
    sizes: Sequence[Size],
    sigma: float,
    trials: int,
    session: Session,
    watch: Watcher[Curve],
) -> Curve:
    """Each size takes the first rows and columns of the same draws, so that the curve is smooth."""
    design = replace(problem.design, n=max(n for n, _ in sizes), d=max(d for _, d in sizes))
    problem = replace(problem, design=design)

    def simulate() -> _Fits:
        fits = _Fits(problem, sizes, trials)
        for batch in batches(trials, design.n * (design.d if design.random else 1)):
            fits.add(batch, session)
            if fits.count > 1:
                watch(lambda: fits.curve(sigma))
        return fits

    return session.cached(("linear curve", problem, tuple(sizes), trials), simulate).curve(sigma)


class _Fits:
    """Least squares is linear in y, so the signal and noise of variance 1 are fitted apart, for any σ."""

    def __init__(self, problem: Problem, sizes: Sequence[Size], trials: int) -> None:
        self.problem, self.sizes, self.count = problem, sizes, 0
        self.lost, self.noisy, self.train = np.zeros((3, trials, len(sizes)))
        self.X = None if problem.design.random else problem.design.example()
        self.misses = np.zeros((len(sizes), problem.design.d))  # the sum of θ̂ − θ* without noise

    def add(self, batch: range, session: Session) -> None:
        design = self.problem.design
        inputs = np.array([design.inputs(trial) for trial in batch]) if self.X is None else self.X[None]
        noise = design.noise(batch, design.n)
        # A stack of designs with one noise each, or one design with them all.
        noise = noise.T[:, :, None] if design.random else noise[None]
        for index, (n, d) in enumerate(self.sizes):
            session.progress((batch.start + len(batch) * index / len(self.sizes)) / len(self.lost))
            at, X, labels = (slice(batch.start, batch.stop), index), inputs[:, :n, :d], noise[:, :n]
            variances = design.variances[:d]
            if not design.random:
                fit = _least_norm(X, labels)
                self.noisy[at] = np.mean((X @ fit) ** 2, axis=1).ravel()
            elif n > d:
                # θ̂ has covariance (XᵀX)⁻¹, so the noise is integrated exactly at little cost.
                covariance = np.linalg.inv(X.mT @ X)
                fit = covariance @ (X.mT @ labels)
                self.noisy[at] = covariance.diagonal(axis1=1, axis2=2) @ variances
            else:
                theta = replace(self.problem, design=replace(design, d=d)).theta
                both = _least_norm(X, np.concatenate([labels, X @ theta[:, None]], axis=2))
                self.noisy[at] = both[:, :, 0] ** 2 @ variances
                if n < d:  # part of θ* is missed, which only new inputs reveal
                    miss = both[:, :, 1] - theta
                    self.lost[at] = miss**2 @ variances
                    self.misses[index, :d] += miss.sum(axis=0)
            if n > d:
                self.train[at] = np.mean((labels - X @ fit) ** 2, axis=1).ravel()
        self.count = batch.stop

    def curve(self, sigma: float) -> Curve:
        done = self.count
        raw = (self.misses / done) ** 2 @ self.problem.design.variances
        bias2 = debiased(raw, self.lost[:done].mean(axis=0) - raw, done)
        excess = self.lost[:done] + sigma**2 * self.noisy[:done]
        df = np.min(self.sizes, axis=1)[None].astype(float)
        risk = simulated_risk(excess, bias2, sigma**2 * self.train[:done], df, sigma)
        return Curve(risk, sigma**2 + np.median(excess, axis=0), done)


def _least_norm(X: Floats, Y: Floats) -> Floats:
    """X⁺Y for a stack of Gaussian X, which have full rank."""
    if X.shape[1] == X.shape[2]:
        return np.asarray(np.linalg.solve(X, Y), float)
    if X.shape[1] > X.shape[2]:
        return np.asarray(np.linalg.solve(X.mT @ X, X.mT @ Y), float)
    sizes = np.linalg.norm(X[0], axis=0)
    if sizes.max() < 100 * sizes.min():
        return X.mT @ np.linalg.solve(X @ X.mT, Y)
    # XXᵀ is quicker, but would lose small columns in the rounding of large ones.
    rows, triangle = np.linalg.qr(X.mT)
    return np.asarray(rows @ np.linalg.solve(triangle.mT, Y), float)
