"""Approximation error: the excess risk of the best model in a method's class."""

import numpy as np

from engine.arrays import Floats
from engine.linear.methods import BACKWARD, FORWARD, OLS, SUBSET
from engine.linear.subset import unprunable_subsets
from engine.monitor import UNMONITORED, Monitor
from engine.risk.linear.problem import LinearProblem
from engine.risk.linear.theory import tail_sums

# Past these, an exact search would cost more than the stepwise method that it serves.
MAX_SEARCHED_COLUMNS = 20
MAX_SEARCHED_SUBSETS = 20_000


def is_quick_to_search(problem: LinearProblem) -> bool:
    """Return whether the best k columns for noiseless labels can be found within the MAX_SEARCHED limits."""
    n, d = problem.design.n, problem.design.d
    if problem.design.random and not problem.design.correlation:
        return True
    rank = d if problem.design.random else min(n, d)
    return d <= MAX_SEARCHED_COLUMNS and unprunable_subsets(d, rank) <= MAX_SEARCHED_SUBSETS


def sparse_approximation(problem: LinearProblem, *, exact: bool, monitor: Monitor = UNMONITORED) -> Floats:
    """Return the least excess risk of a θ with k non-zero entries, for k = 1..d: (d,).

    Unless `exact`, greedy searches replace best subset, and the result is an upper bound.
    """
    design = problem.design
    if design.random and not design.correlation:
        return tail_sums(problem.contributions)  # the columns are independent, and the strongest come first
    # In random design, d rows with XᵀX/d = Σ stand for all new rows.
    X = design.root * design.d**0.5 if design.random else design.condensed(0)
    f = X @ problem.theta
    errors = np.where(np.arange(1, design.d + 1) < np.count_nonzero(problem.theta), np.inf, 0)
    for method in [SUBSET] if exact else [OLS, FORWARD, BACKWARD]:
        thetas = method.path(X, f[:, None], np.zeros(0), design.seed, monitor).coefficients[:, :, 0]
        errors = np.minimum(errors, np.mean((thetas @ X.T - f) ** 2, axis=1))
    return problem.without_rounding(errors)


def subspace_approximation(problem: LinearProblem, directions: Floats) -> Floats:
    """Return the least random-design excess risk of a θ in the span of the first k `directions` (d, r).

    The result (d,) has an entry for each k = 1..d.
    """
    basis, _ = np.linalg.qr(problem.design.whitened(directions.T).T)
    truth = problem.design.whitened(problem.theta)
    coordinates = truth @ basis
    outside = float(np.sum((truth - basis @ coordinates) ** 2))
    squares = np.zeros(len(truth))
    squares[: len(coordinates)] = coordinates**2
    return tail_sums(squares) + outside
