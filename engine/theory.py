"""Closed forms for the excess risk, the test error less σ², with Gaussian inputs.

The result is infinity where the mean is infinite, and NaN where no formula is known.
"""

import math
from fractions import Fraction

import numpy as np

from engine.arrays import Floats
from engine.linear_problem import Problem


def least_squares_excess(
    n: int, d: int, sigma: float, *, random: bool, norm2: float, omitted: float = 0.0
) -> float:
    """For least squares on d columns.

    `norm2` is ‖θ*‖² on those columns, or NaN unless they are isotropic. `omitted` is the variance of what
    other columns add to the labels. Both matter in random design only.

    >>> least_squares_excess(50, 40, 1, random=False, norm2=1)
    0.8
    """
    if not random:
        return sigma**2 * min(n, d) / n
    noise = sigma**2 + omitted
    if abs(n - d) <= 1 and noise > 0:
        return math.inf
    if d <= n:
        return omitted + (noise and noise * d / (n - d - 1))
    return omitted + norm2 * (1 - n / d) + (noise and noise * n / (d - n - 1))


def heavy_tailed(n: int, d: int) -> bool:
    """Whether, in random design, much of least squares' mean comes from sets too rare to be drawn.

    The excess risk of one set has an infinite variance for |n − d| ≤ 3, and an infinite skew up to 5.
    """
    return abs(n - d) <= 5


def first_columns_excess(problem: Problem, sigma: float) -> Floats:
    """For least squares on the first p = 1..d columns, in random design."""
    design = problem.design
    omitted = tails(problem.powers)
    norms2 = np.cumsum(problem.theta**2) * (np.nan if design.decay else 1)
    return np.array(
        [
            least_squares_excess(design.n, p + 1, sigma, random=True, norm2=norms2[p], omitted=omitted[p])
            for p in range(design.d)
        ]
    )


def ridge_excess(problem: Problem, sigma: float, lams: Floats) -> Floats:
    """For ridge in random design: exact at λ = 0, and otherwise in the limit of large n and d."""
    n, d, variances = problem.design.n, problem.design.d, problem.design.variances
    excess = np.full(len(lams), first_columns_excess(problem, sigma)[-1])
    positive = lams[lams > 0]
    # Newton's method on κ − λ − κ df₁/n, which is convex: from above the root it falls straight to it.
    kappa = positive + variances.sum() / n
    for _ in range(2000):
        kept = variances / (variances + kappa[:, None])
        lost = kappa[:, None] / (variances + kappa[:, None])
        slack = (n - d + np.sum(lost * (1 + kept), axis=1)) / n  # 1 − df₂/n, keeping its digits at n = d
        previous, kappa = kappa, (positive + kappa * np.sum(kept * lost, axis=1) / n) / slack
        if (kappa >= previous * (1 - 1e-12)).all():
            break
    excess[lams > 0] = (lost**2 @ problem.powers + sigma**2 * np.sum(kept**2, axis=1) / n) / slack
    return excess


def samples_needed(d: int, sigma: float, delta: float, *, random: bool) -> int:
    """The least n at which least squares on d columns has excess risk strictly below δ, and n ≥ d.

    σ and δ count as the decimals that were typed: in binary, 7/0.07 falls just short of 100.

    >>> samples_needed(7, 1, 0.07, random=False)
    101
    """
    bound = Fraction(str(sigma)) ** 2 * d / Fraction(str(delta))
    return max(d, math.floor(bound) + 1 + (d + 1 if random and sigma > 0 else 0))


def tails(terms: Floats) -> Floats:
    """For k = 1, 2, …, the sum of the terms after the first k."""
    return np.append(np.cumsum(terms[:0:-1])[::-1], 0)
