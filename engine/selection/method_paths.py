"""Validating least squares and its remedies on real data, with an intercept.

Here and in `kernel_paths`, cache keys leave out the split: the monitor's own key must name it.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from engine.arrays import Floats, Ints
from engine.linalg.eigensystem import Eigensystem, design_eigensystem, stacked_product
from engine.linear.methods import OLS, PCR, RIDGE, LinearSmoother, Method
from engine.monitor import UNMONITORED, Monitor
from engine.selection.components import can_refit_each_row, component_squares
from engine.selection.leave_one_out import ridge_errors, smoother_errors, smoother_train_and_gcv
from engine.selection.paths import LinearPath, RidgePath
from engine.selection.splits import FOLDS, TrainTestSplit, folds, split_and_scale
from engine.selection.uncertainty import held_out_errors

# The share of the work that is the fit to all training rows, beside one for each fold.
WHOLE_FIT = 1 / (FOLDS + 1)


def uses_leave_one_out(method: Method, n: int, d: int) -> bool:
    """Whether the method is validated by leave-one-out on n rows of d features, and not by five folds."""
    return can_refit_each_row(n, d) if method is PCR else isinstance(method, LinearSmoother)


def validate_method(
    split: TrainTestSplit, method: Method, lams: Floats, seed: int = 0, monitor: Monitor = UNMONITORED
) -> LinearPath:
    """The method's training, cross-validated and test errors at every complexity.

    Linear smoothers get exact leave-one-out. Methods that look at y to select get five folds, and offer
    the path so far as an estimate after each. Principal components are found again for each row left
    out, or on large data for each fold. Least squares is one model, on all the columns: their order in a
    file means nothing.
    """
    if method is RIDGE:
        return validate_ridge(split, lams, monitor)
    if method is OLS:
        unpenalised = validate_ridge(split, np.zeros(1), monitor)
        return replace(unpenalised, complexity=np.array([split.X.shape[1]], float))

    fits = method.path(split.X, split.Y, lams, seed, monitor.subtask(end=WHOLE_FIT))
    coefficients = np.ascontiguousarray(fits.coefficients.transpose(1, 0, 2))
    test, test_se = _errors(split.X_test, coefficients, split.Y_test)
    unknown = np.full(test.shape, np.nan)
    path = LinearPath(
        complexity=fits.complexity,
        df=fits.df,
        train=unknown,
        cv=unknown,
        gcv=unknown,
        test=test,
        test_se=test_se,
        coefficients=coefficients,
    )
    if fits.basis is None or fits.gains is None:

        def squares(fold: TrainTestSplit, subtask: Monitor) -> Floats:
            fitted = method.path(fold.X, fold.Y, lams, seed, subtask).coefficients.transpose(1, 0, 2)
            errors, _ = _errors(fold.X_test, fitted, fold.Y_test)
            return len(fold.X_test) * errors**2

        train, _ = _errors(split.X, coefficients, split.Y)
        return _with_folds(replace(path, train=train), split, squares, seed, monitor)

    if method is PCR:
        train, gcv = smoother_train_and_gcv(fits.basis, fits.gains, split.Y)
        path = replace(path, train=np.sqrt(train), gcv=np.sqrt(gcv))
        if uses_leave_one_out(method, *split.X.shape):
            return replace(path, cv=np.sqrt(_refitted_components(split, monitor.subtask(start=WHOLE_FIT))))
        return _with_folds(path, split, lambda fold, _: component_squares(fold), seed, monitor)

    errors = smoother_errors(fits.basis, fits.gains, split.Y, monitor.subtask(start=WHOLE_FIT, end=0.5))
    loo = errors.loo
    if np.isnan(loo).any() and isinstance(method, LinearSmoother) and method.regressors is not None:
        loo = _with_leverage_one(loo, method.regressors(split.X, seed), split.Y, monitor.subtask(start=0.5))
    return replace(path, train=np.sqrt(errors.train), cv=np.sqrt(loo), gcv=np.sqrt(errors.gcv))


def validate_ridge(split: TrainTestSplit, lams: Floats, monitor: Monitor = UNMONITORED) -> RidgePath:
    """The path of ridge with a free intercept. Time and memory are linear in the number of rows."""
    system, loadings = factorised_design(split, monitor)
    shifts = len(split.Y) * lams
    inverses = system.inverses(shifts)
    coefficients = stacked_product(loadings, system.coordinates(inverses, split.Y))
    errors = ridge_errors(system, split.Y, shifts, monitor)
    test, test_se = _errors(split.X_test, coefficients, split.Y_test)
    return RidgePath(
        complexity=lams,
        df=np.broadcast_to((inverses @ system.values)[:, None], errors.train.shape),
        train=np.sqrt(errors.train),
        cv=np.sqrt(errors.loo),
        gcv=np.sqrt(errors.gcv),
        test=test,
        test_se=test_se,
        coefficients=coefficients,
        system=system,
    )


def factorised_design(split: TrainTestSplit, monitor: Monitor) -> tuple[Eigensystem, Floats]:
    """The `design_eigensystem` of the training features, computed once."""
    return monitor.cached("design eigensystem", lambda: design_eigensystem(split.X))


def _without(rows: Ints | int, split: TrainTestSplit) -> TrainTestSplit:
    """The training rows, split and scaled anew with these held out."""
    is_train = np.ones(len(split.X), bool)
    is_train[rows] = False
    return split_and_scale(split.X, split.Y, is_train, standardize=split.standardized)


def _refitted_components(split: TrainTestSplit, monitor: Monitor) -> Floats:
    """The mean squared leave-one-out error with each number of principal components: (d, targets)."""
    n, d = split.X.shape
    squares = np.zeros((d, split.Y.shape[1]))
    for row in range(n):
        monitor.progress(row / n)
        squares += component_squares(_without(row, split))
    return squares / float(n)


def _with_folds(
    path: LinearPath,
    split: TrainTestSplit,
    fold_squares: Callable[[TrainTestSplit, Monitor], Floats],
    seed: int,
    monitor: Monitor,
) -> LinearPath:
    """`path` with its cross-validated error. `fold_squares` fits a fold, and sums its squared misses."""
    n = len(split.X)
    held_out = folds(n, seed)
    bounds = np.linspace(WHOLE_FIT, 1, len(held_out) + 1).tolist()
    squares = np.zeros(path.train.shape)
    rows_done = 0

    def current_path() -> LinearPath:
        return path

    for number, rows in enumerate(held_out, start=1):
        subtask = monitor.subtask(start=bounds[number - 1], end=bounds[number])
        subtask.progress(0)
        squares += fold_squares(_without(rows, split), subtask)
        rows_done += len(rows)
        path = replace(path, cv=np.sqrt(squares / rows_done), folds=number)
        if number < len(held_out):
            monitor.estimate(current_path)
    return path


def _with_leverage_one(loo: Floats, regressors: Floats, Y: Floats, monitor: Monitor) -> Floats:
    """`loo` with its gaps filled: where a row has leverage 1, the refit is the one of least norm."""
    loo = loo.copy()
    for index in np.flatnonzero(np.isnan(loo[:, 0])):
        monitor.progress(index / len(loo))
        if index >= regressors.shape[1]:
            loo[index] = loo[index - 1]
        else:
            system, _ = design_eigensystem(regressors[:, : index + 1])
            loo[index] = ridge_errors(system, Y, np.zeros(1)).loo[0]
    return loo


def _errors(X: Floats, coefficients: Floats, Y: Floats) -> tuple[Floats, Floats]:
    """The RMSE (m, targets) of `coefficients` (d, m, targets) on X and Y, and its standard error."""
    contiguous = np.ascontiguousarray(coefficients)
    return held_out_errors(lambda rows: stacked_product(X[rows], contiguous), Y, fits=contiguous.shape[1])
