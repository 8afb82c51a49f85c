"""Approximation error: the excess risk of the best model in a method's class."""

import numpy as np

from engine.arrays import Floats, Progress
from engine.linear_problem import Problem
from engine.methods import METHODS
from engine.subset import unbounded
from engine.theory import tails

# Past this many columns, an exact search would cost more than the stepwise method that it serves.
SEARCHED_COLUMNS = 20


def searchable(problem: Problem) -> bool:
    """Whether the best k columns for the noiseless labels are quick to find exactly."""
    n, d = problem.design.n, problem.design.d
    return problem.design.random or (d <= SEARCHED_COLUMNS and unbounded(d, min(n, d)) <= 20_000)


def sparse_approximation(problem: Problem, exact: bool, progress: Progress) -> Floats:
    """The least excess risk of a θ with k = 1..d non-zero entries; unless `exact`, a bound from above."""
    design = problem.design
    if design.random:
        return tails(problem.powers)  # the columns are independent, and the strongest come first
    X = design.condensed(0)
    f = X @ problem.theta
    errors = np.where(np.arange(1, design.d + 1) < np.count_nonzero(problem.theta), np.inf, 0)
    for name in ["subset"] if exact else ["ols", "forward", "backward"]:
        theta = METHODS[name].path(X, f[:, None], np.zeros(0), design.seed, progress).coefficients[:, :, 0]
        errors = np.minimum(errors, np.mean((theta @ X.T - f) ** 2, axis=1))
    return problem.cleaned(errors)
