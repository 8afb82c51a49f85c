"""Closed forms for the excess risk, the test error less σ², with Gaussian inputs.

The result is infinity where the mean is infinite, and NaN where no formula is known.
"""

import math
from fractions import Fraction

import numpy as np

from engine.arrays import Floats
from engine.linear.methods import OLS, RIDGE, Method
from engine.risk.linear.problem import LinearProblem


def random_design_excess(problem: LinearProblem, method: Method, sigma: float, complexity: Floats) -> Floats:
    """Return a method's excess risk in random design at each `complexity`; NaN except for OLS and ridge."""
    if method is OLS:
        return first_columns_excess(problem, sigma)
    if method is RIDGE:
        return ridge_excess(problem, sigma, complexity)
    return np.full(len(complexity), np.nan)


def least_squares_excess(
    n: int, d: int, sigma: float, *, random: bool, norm2: float, omitted: float = 0.0
) -> float:
    """Return the expected excess risk of least squares on n rows and d columns.

    If `random`, X is Gaussian and the test rows are new; otherwise the test is on X itself. `norm2` is ‖θ*‖²
    on those columns, or NaN unless their covariance is I. `omitted` is the variance of what other columns add
    to the labels. Both matter only if `random`.

    >>> least_squares_excess(50, 40, 1, random=False, norm2=1)
    0.8
    """
    if not random:
        return sigma**2 * min(n, d) / n
    noise = sigma**2 + omitted
    missed_signal = norm2 * (1 - n / d) if d > n else 0.0
    if noise == 0:
        return missed_signal
    if has_infinite_mean(n, d):
        return math.inf
    return omitted + missed_signal + noise * min(n, d) / (abs(n - d) - 1)


def least_squares_train(n: int, d: int, sigma: float) -> float:
    """Return σ²·max(n − d, 0)/n, the expected training error of least squares if y = Xθ* + σε."""
    return sigma**2 * max(n - d, 0) / n


def has_infinite_mean(n: int, d: int) -> bool:
    """Return whether least squares on random X (n, d) with noise has an infinite expected test error."""
    return abs(n - d) <= 1


def is_heavy_tailed(n: int, d: int) -> bool:
    """Return whether |n − d| ≤ 5, where rare sets dominate the mean error of least squares on random X.

    The excess risk of one set has an infinite variance for |n − d| ≤ 3, and an infinite skew up to 5.
    """
    return abs(n - d) <= 5


def first_columns_excess(problem: LinearProblem, sigma: float) -> Floats:
    """Return the random-design excess risk of least squares on the first p columns, for p = 1..d: (d,)."""
    design = problem.design
    omitted = tail_sums(problem.contributions)
    norms2 = np.cumsum(problem.theta**2) if design.is_isotropic else np.full(design.d, np.nan)
    return np.array(
        [
            least_squares_excess(design.n, p + 1, sigma, random=True, norm2=norms2[p], omitted=omitted[p])
            for p in range(design.d)
        ]
    )


def ridge_excess(problem: LinearProblem, sigma: float, lams: Floats) -> Floats:
    """Return ridge's random-design excess risk at each λ: exact at λ = 0, and otherwise for large n and d.

    The formula is (κ² θ*ᵀΣ(Σ + κ)⁻²θ* + σ² df₂/n)/(1 − df₂/n), where κ − λ = κ df₁/n and
    df_j = tr Σʲ(Σ + κ)⁻ʲ.
    """
    n, d = problem.design.n, problem.design.d
    variances, contributions = problem.design.variances, problem.contributions
    if problem.design.correlation:  # the formula needs the same along the eigenvectors of Σ
        _, singular, directions = np.linalg.svd(problem.design.root)
        variances, contributions = singular**2, (singular * (directions @ problem.theta)) ** 2
    positive = lams[lams > 0]
    # Newton's method on κ − λ − κ df₁/n, which is convex: from above the root it falls straight to it.
    kappa = positive + variances.sum() / n
    for _ in range(2000):
        gains = variances / (variances + kappa[:, None])
        lost = kappa[:, None] / (variances + kappa[:, None])  # 1 − gains, without cancellation
        slope = (n - d + np.sum(lost * (1 + gains), axis=1)) / n  # 1 − df₂/n, keeping its digits at n = d
        previous = kappa
        kappa = (positive + kappa * np.sum(gains * lost, axis=1) / n) / slope
        if (kappa >= previous * (1 - 1e-12)).all():
            break
    excess = np.full(len(lams), first_columns_excess(problem, sigma)[-1])
    excess[lams > 0] = (lost**2 @ contributions + sigma**2 * np.sum(gains**2, axis=1) / n) / slope
    return excess


def samples_needed(d: int, sigma: float, delta: float, *, random: bool) -> int:
    """Return the least n ≥ d at which least squares on d columns has an excess risk strictly below δ.

    The excess is σ²d/n on the training inputs, or σ²d/(n − d − 1) if `random`: X is then Gaussian, and the
    test rows are new. σ and δ count as the decimals typed: in binary, 7/0.07 falls just short of 100.

    >>> samples_needed(7, 1, 0.07, random=False)
    101
    """
    bound = Fraction(str(sigma)) ** 2 * d / Fraction(str(delta))
    if random and sigma > 0:
        bound += d + 1
    return max(d, math.floor(bound) + 1)


def rows_for_target(problem: LinearProblem, sigma: float, delta: float) -> int:
    """Return an n such that least squares has an excess risk below δ on n rows, and on any more.

    This is the least such n wherever a formula gives it. Unlike `samples_needed` it may be below d, since a
    fit that interpolates can meet the target too.
    """
    design = problem.design
    target = Fraction(str(delta))
    if not design.random and Fraction(str(sigma)) ** 2 < target:  # the excess is never above σ²
        return 1
    if design.random and sigma == 0 and problem.signal == 0:
        return 1
    if design.random and sigma == 0 and design.is_isotropic:  # the excess is ‖θ*‖²(1 − n/d)
        return max(math.floor(design.d * (1 - target / Fraction(str(problem.signal)) ** 2)) + 1, 1)
    return samples_needed(design.d, sigma, delta, random=design.random)


def tail_sums(terms: Floats) -> Floats:
    """Return the sum of the `terms` after the first k, for k = 1..len(terms)."""
    return np.append(np.cumsum(terms[:0:-1])[::-1], 0)
