"""Least squares and its remedies on real data, with an intercept and cross-validation."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from engine.arrays import Floats, Progress, unwatched
from engine.eigensystem import Eigensystem, of_design
from engine.factors import projections
from engine.leave_one_out import projection_scores, ridge_scores
from engine.methods import METHODS, Method
from engine.sweep import LinearSweep, portion, sweep_ridge
from engine.validation import Problem, folds, mean_squared_errors, pose


def sweep_method(
    problem: Problem,
    design: tuple[Eigensystem, Floats],
    name: str,
    lams: Floats,
    seed: int = 0,
    progress: Progress = unwatched,
    watch: Callable[[LinearSweep, int], None] = lambda sweep, folds: None,
) -> LinearSweep:
    """The method `name` at every complexity, given `of_design(problem.X)`.

    Linear smoothers get exact leave-one-out, and methods that look at y to select get five folds.
    "ols" is one model, on all the columns: their order in a file means nothing.
    `watch` is handed the sweep after each fold, with the count of folds that it rests on.
    """
    if name == "ridge":
        return sweep_ridge(problem, design, lams, progress)
    if name == "ols":
        whole = sweep_ridge(problem, design, np.zeros(1), progress)
        return replace(whole, complexity=np.array([problem.X.shape[1]], float))
    method, X, Y = METHODS[name], problem.X, problem.Y
    path = method.path(X, Y, lams, seed, portion(progress, 0, 1 / 6))
    coefficients = np.ascontiguousarray(path.coefficients.transpose(1, 0, 2))
    test = mean_squared_errors(problem.X_test, coefficients, problem.Y_test)

    def scored(train: Floats, cv: Floats, gcv: Floats) -> LinearSweep:
        train, cv, gcv = np.sqrt([train, cv, gcv])
        return LinearSweep(path.complexity, path.df, train, cv, gcv, np.sqrt(test), coefficients)

    if path.basis is None or path.gains is None:
        train = mean_squared_errors(X, coefficients, Y)
        for done, cv in enumerate(_folded(problem, method, lams, seed, portion(progress, 1 / 6, 1)), 1):
            watch(sweep := scored(train, cv, train * np.nan), done)
        return sweep
    scores = projection_scores(path.basis, path.gains, Y, portion(progress, 1 / 6, 0.5))
    _refit_pinned(scores.loo, _inputs(name, X, design, seed), Y, portion(progress, 0.5, 1))
    return scored(scores.train, scores.loo, scores.gcv)


def _folded(
    problem: Problem, method: Method, lams: Floats, seed: int, progress: Progress
) -> Iterator[Floats]:
    """The mean squared error over the rows held out so far. Each fold scales and selects anew."""
    n = len(problem.X)
    parts, squares = folds(n, seed), []
    for done, held in enumerate(parts):
        train = np.ones(n, bool)
        train[held] = False
        fold = pose(problem.X, problem.Y, train, problem.standardized)
        share = portion(progress, done / len(parts), (done + 1) / len(parts))
        coefficients = method.path(fold.X, fold.Y, lams, seed, share).coefficients.transpose(1, 0, 2)
        squares.append(len(held) * mean_squared_errors(fold.X_test, coefficients, fold.Y_test))
        yield np.sum(squares, axis=0) / sum(map(len, parts[: done + 1]))


def _inputs(name: str, X: Floats, design: tuple[Eigensystem, Floats], seed: int) -> Floats:
    """The derived columns whose first k a projection method fits."""
    if name == "sketch":
        return X @ projections(X.shape[1], seed)
    return design[0].vectors * np.sqrt(design[0].values)


def _refit_pinned(loo: Floats, inputs: Floats, Y: Floats, progress: Progress) -> None:
    """Fill in the complexities with a row of leverage 1, where the refit is the one of least norm."""
    for k in np.flatnonzero(np.isnan(loo[:, 0])):
        progress(k / len(loo))
        if k >= inputs.shape[1]:
            loo[k] = loo[k - 1]
        else:
            loo[k] = ridge_scores(of_design(inputs[:, : k + 1])[0], Y, np.zeros(1)).loo[0]
