"""Fit and validate the linear methods (least squares, ridge, the lasso and others) with an intercept."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from engine.arrays import Floats
from engine.linalg.eigensystem import design_eigensystem, stacked_product
from engine.linear.methods import DESCENT, OLS, PCR, RIDGE, LinearSmoother, Method
from engine.monitor import UNMONITORED, Monitor
from engine.selection.cross_validation import (
    FULL_FIT_SHARE,
    Fitter,
    Predictor,
    ridge_held_out,
    ridge_train_and_gcv,
    smoother_held_out,
    smoother_train_and_gcv,
    validate_by_folds,
    validate_by_refitting,
)
from engine.selection.regularisation_paths import HeldOut, LinearPath, RidgePath
from engine.selection.splits import TrainTestSplit
from engine.selection.uncertainty import rmse_with_se

# A row helps to shape its own principal components, so leaving it out takes a factorisation of its own.
# Past either of these limits, PCR is validated by five folds instead.
MAX_REFITTED_ROWS = 1_000
MAX_REFIT_WORK = 1e9
# Small searches are mostly overhead, so their folds are fitted in one stack. Larger searches take a fold at a
# time, which bounds their memory and gives early estimates.
MAX_STACKED_COLUMNS = {"forward": 120, "backward": 120, "subset": 20}
MAX_STACKED_CELLS = 250_000


def uses_leave_one_out(method: Method, n: int, d: int) -> bool:
    """Return whether the method is validated by leave-one-out on n independent rows of d features.

    True for least squares, ridge and the sketch, and for PCR within MAX_REFITTED_ROWS and MAX_REFIT_WORK.
    """
    if method is PCR:
        return n <= MAX_REFITTED_ROWS and n * n * d * min(n, d) <= MAX_REFIT_WORK
    # The shortcut for leaving a row out holds for a minimiser, which descent that stops early is not.
    return isinstance(method, LinearSmoother) and method is not DESCENT


def validate_method(
    split: TrainTestSplit, method: Method, lams: Floats, seed: int = 0, monitor: Monitor = UNMONITORED
) -> LinearPath:
    """Return the method's training, cross-validated and test errors at every complexity.

    Validation is by exact leave-one-out if `uses_leave_one_out` and the rows' structure allows it, and
    otherwise by five folds. Least squares is one model, on all the columns: their order in a file means
    nothing.
    """
    if method is RIDGE:
        return validate_ridge(split, lams, seed, monitor)
    if method is OLS:
        unpenalised = validate_ridge(split, np.zeros(1), seed, monitor.subtask())
        return replace(unpenalised, complexity=np.array([split.X.shape[1]], float))

    fits = method.path(split.X, split.Y, lams, seed, monitor.subtask(end=FULL_FIT_SHARE))
    coefficients = np.ascontiguousarray(fits.coefficients.transpose(1, 0, 2))
    test, test_se = _errors(split.X_test, coefficients, split.Y_test)
    if fits.basis is None or fits.gains is None:
        train, gcv = _errors(split.X, coefficients, split.Y)[0], np.full(test.shape, np.nan)
    else:
        train, gcv = smoother_train_and_gcv(fits.basis, fits.gains, split.Y)
    path = LinearPath(
        complexity=fits.complexity,
        df=fits.df,
        train=train,
        held_out=HeldOut.unknown(*test.shape),
        gcv=gcv,
        test=test,
        test_se=test_se,
        coefficients=coefficients,
    )

    structure = split.training_structure
    subtask = monitor.subtask(start=FULL_FIT_SHARE, convert=lambda estimate: estimate)
    if not (structure.allows_leave_one_out and uses_leave_one_out(method, *split.X.shape)):
        max_columns = MAX_STACKED_COLUMNS.get(method.name, 0)
        at_once = split.X.shape[1] <= max_columns and split.X.size <= MAX_STACKED_CELLS
        return validate_by_folds(path, split, _fitter(method, lams, seed), seed, subtask, at_once=at_once)
    if method is PCR:
        return validate_by_refitting(path, split, _fitter(method, lams, seed), subtask)
    assert isinstance(method, LinearSmoother)
    assert fits.basis is not None
    assert fits.gains is not None
    held_out = smoother_held_out(fits.basis, fits.gains, split.Y, structure, subtask.subtask(end=0.5))
    if np.isnan(held_out.mse).any() and method.regressors is not None:
        regressors = method.regressors(split.X, seed)
        held_out = _refit_leverage_one(held_out, regressors, split, subtask.subtask(start=0.5))
    return replace(path, held_out=held_out)


def validate_ridge(
    split: TrainTestSplit, lams: Floats, seed: int = 0, monitor: Monitor = UNMONITORED
) -> RidgePath:
    """Return the path of ridge with a free intercept. Time and memory are linear in the number of rows."""
    system, loadings = split.factors
    shifts = len(split.Y) * lams
    inverses = system.inverses(shifts)
    coefficients = stacked_product(loadings, system.coordinates(inverses, split.Y))
    train, gcv = ridge_train_and_gcv(system, split.Y, shifts)
    test, test_se = _errors(split.X_test, coefficients, split.Y_test)
    probes, probe_weights = split.probes
    path = RidgePath(
        complexity=lams,
        df=np.broadcast_to((inverses @ system.values)[:, None], train.shape),
        train=train,
        held_out=HeldOut.unknown(*train.shape),
        gcv=gcv,
        test=test,
        test_se=test_se,
        noise_gain=inverses**2 @ (probe_weights @ (probes @ loadings) ** 2),
        coefficients=coefficients,
        system=system,
    )
    structure = split.training_structure
    if structure.allows_leave_one_out:
        return replace(path, held_out=ridge_held_out(system, split.Y, shifts, structure, monitor))
    return validate_by_folds(path, split, _fitter(RIDGE, lams, seed), seed, monitor)


def _fitter(method: Method, lams: Floats, seed: int) -> Fitter:
    """Return the function that fits the method's whole path to each fold."""

    def fit(folds: Sequence[TrainTestSplit], monitor: Monitor) -> list[Predictor]:
        paths = method.coefficients_of_each([(fold.X, fold.Y) for fold in folds], lams, seed, monitor)
        return [partial(stacked_product, W=np.ascontiguousarray(each.transpose(1, 0, 2))) for each in paths]

    return fit


def _refit_leverage_one(
    held_out: HeldOut, regressors: Floats, split: TrainTestSplit, monitor: Monitor
) -> HeldOut:
    """Return a copy of `held_out` with its NaN errors replaced by those of the minimum-norm refit.

    They arise where a row has leverage 1. Complexity number k uses the first k + 1 columns of `regressors`.
    """
    mse, residuals = held_out.mse.copy(), held_out.residuals.copy()
    for index in np.flatnonzero(np.isnan(mse[:, 0])):
        monitor.progress(index / len(mse))
        system, _ = design_eigensystem(regressors[:, : index + 1])
        refitted = ridge_held_out(system, split.Y, np.zeros(1), split.training_structure)
        mse[index], residuals[:, index] = refitted.mse[0], refitted.residuals[:, 0]
    return replace(held_out, mse=mse, residuals=residuals)


def _errors(X: Floats, coefficients: Floats, Y: Floats) -> tuple[Floats, Floats]:
    """Return the RMSE of m fits on X and Y, and its standard error, each (m, targets).

    `coefficients` is (d, m, targets).
    """
    contiguous = np.ascontiguousarray(coefficients)
    return rmse_with_se(lambda rows: stacked_product(X[rows], contiguous), Y, fits=contiguous.shape[1])
