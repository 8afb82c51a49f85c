"""Every cross-validated error is compared with really leaving the rows out and fitting again."""

import itertools
import tracemalloc

import numpy as np
import pytest

from engine.kernel.kernels import KERNELS, Kernel
from engine.linear.methods import METHODS, sketch_matrix
from engine.selection import linear_fits
from engine.selection.kernel_fits import validate_kernels
from engine.selection.linear_fits import validate_method
from engine.selection.resampling import RowStructure
from engine.selection.splits import split_and_scale

LAMS = np.array([4, 1e-2, 1e-6, 2.0**-60, 0])
SHAPES = ["plain", "wide", "square", "duplicates", "constant", "collinear", "leverage one", "two rows"]


def awkward_problem(shape):
    """Return a problem with two targets and four test rows."""
    rng = np.random.default_rng(SHAPES.index(shape))
    n, d = {"wide": (7, 12), "square": (6, 5), "two rows": (2, 3)}.get(shape, (14, 4))
    X, Y = rng.normal(size=(n + 4, d)), rng.normal(5, 1, size=(n + 4, 2))
    if shape == "duplicates":
        X[1] = X[2] = X[0]
    if shape == "constant":
        X[:, 1] = 0.1
    if shape == "collinear":
        X[:, 1] = X[:, 2] + 2 * X[:, 3]
    if shape == "leverage one":
        X[:, 1] = np.arange(n + 4) == 3
    return split_and_scale(X, Y, np.arange(n + 4) < n)


def rmse(misses):
    return np.sqrt(np.mean(np.square(misses), axis=0))


def refitted(predict, X, Y):
    return rmse([Y[i] - predict(np.delete(X, i, 0), np.delete(Y, i, 0), X[[i]])[0] for i in range(len(X))])


def ridge_by_hand(shift):
    def predict(X, Y, new):
        centre, mean, d = X.mean(axis=0), Y.mean(axis=0), X.shape[1]
        stack_blocks = np.vstack([X - centre, np.sqrt(shift) * (shift > 1e-14) * np.eye(d)])
        inverse = np.linalg.pinv(stack_blocks, 1e-11) * (abs(stack_blocks).max() > 1e-11)
        return mean + (new - centre) @ inverse[:, : len(X)] @ (Y - mean)

    return predict


def kernel_ridge_by_hand(kernel, shift):
    def predict(X, Y, new):
        inverse = np.linalg.pinv(kernel(X, X) + shift * np.eye(len(X)), 1e-13)
        return Y.mean(axis=0) + kernel(new, X) @ (inverse @ (Y - Y.mean(axis=0)))

    return predict


def assert_matches(path, index, predict, split, X, X_test):
    close = {"rtol": 1e-6, "atol": 1e-8}
    np.testing.assert_allclose(path.cv[index], refitted(predict, X, split.Y), **close)
    np.testing.assert_allclose(path.train[index], rmse(split.Y - predict(X, split.Y, X)), **close)
    np.testing.assert_allclose(path.test[index], rmse(split.Y_test - predict(X, split.Y, X_test)), **close)
    everywhere = predict(X, split.Y, np.vstack([X, X_test]))[:, 1] + split.target_means[1]
    np.testing.assert_allclose(path.fitted_values(split, index, 1), everywhere, **close)


@pytest.mark.parametrize("name", KERNELS)
@pytest.mark.parametrize("shape", SHAPES)
def test_leave_one_out_equals_refitting_each_kernel(name, shape):
    split, kernel = awkward_problem(shape), Kernel(name, 0.4, 2)
    (path,) = validate_kernels(split, [kernel], LAMS)
    for index, shift in enumerate(len(split.X) * LAMS):
        predict = ridge_by_hand(shift) if name == "linear" else kernel_ridge_by_hand(kernel, shift)
        assert_matches(path, index, predict, split, split.X, split.X_test)


def test_leave_one_out_equals_refitting_an_indefinite_kernel():
    split, kernel = awkward_problem("plain"), Kernel("tanh", function=lambda x, z: np.tanh(x @ z + 1))
    (path,) = validate_kernels(split, [kernel], LAMS[:3])
    assert path.negative_eigenvalue == pytest.approx(np.linalg.eigvalsh(np.tanh(split.X @ split.X.T + 1))[0])
    for index, lam in enumerate(LAMS[:3]):
        assert_matches(path, index, kernel_ridge_by_hand(kernel, 14 * lam), split, split.X, split.X_test)


@pytest.mark.parametrize("name", ["ols", "sketch"])
@pytest.mark.parametrize("shape", SHAPES)
def test_leave_one_out_equals_refitting_each_projection(name, shape):
    split = awkward_problem(shape)
    d = split.X.shape[1]
    path = validate_method(split, METHODS[name], LAMS, seed=3)
    assert path.complexity.tolist() == ([d] if name == "ols" else list(range(1, d + 1)))
    columns = {"ols": np.eye(d), "sketch": sketch_matrix(d, 3)}[name]
    for index, k in enumerate(path.complexity.astype(int)):
        inputs = split.X @ columns[:, :k], split.X_test @ columns[:, :k]
        assert_matches(path, index, ridge_by_hand(0), split, *inputs)


@pytest.mark.parametrize("by_folds", [False, True])
@pytest.mark.parametrize("shape", SHAPES)
def test_principal_components_are_found_again_in_each_fold(shape, by_folds, monkeypatch):
    if by_folds:
        monkeypatch.setattr(linear_fits, "MAX_REFITTED_ROWS", 1)
    split = awkward_problem(shape)
    n, d = split.X.shape
    squares = np.zeros((d, 2))
    for out in [fold.held_out for fold in RowStructure(n).folds(3)] if by_folds else np.arange(n)[:, None]:
        X, Y = np.delete(split.X, out, axis=0), np.delete(split.Y, out, axis=0)
        scale = np.where(X.std(axis=0) > 1e-9, X.std(axis=0), 1)
        inside, outside = (X - X.mean(axis=0)) / scale, (split.X[out] - X.mean(axis=0)) / scale
        directions = np.linalg.svd(inside)[2].T
        for k in range(1, d + 1):
            theta = np.linalg.lstsq(inside @ directions[:, :k], Y - Y.mean(axis=0), rcond=1e-10)[0]
            misses = outside @ directions[:, :k] @ theta + Y.mean(axis=0) - split.Y[out]
            squares[k - 1] += (misses**2).sum(axis=0)
    path = validate_method(split, METHODS["pcr"], LAMS, seed=3)
    np.testing.assert_allclose(path.cv, np.sqrt(squares / n), rtol=1e-7)
    assert path.folds == (min(n, 5) if by_folds else None)


def test_leave_one_out_of_a_wild_row_keeps_its_digits():
    rng = np.random.default_rng(0)
    X, Y = rng.normal(size=(12, 2)), rng.normal(size=(12, 1))
    X[0, 0] = 1e8
    split = split_and_scale(X, Y, np.ones(12, bool), standardize=False)
    path = validate_method(split, METHODS["ols"], LAMS)
    np.testing.assert_allclose(path.cv[0], refitted(ridge_by_hand(0), X, Y), rtol=1e-5)


def test_leave_one_out_and_gcv_are_different_numbers():
    split = split_and_scale(
        np.array([[0.0], [1], [2], [10]]),
        np.array([[0.0], [1], [1], [5]]),
        np.ones(4, bool),
        standardize=False,
    )
    path = validate_method(split, METHODS["ridge"], np.array([1 / 4]))
    assert (path.cv.item() ** 2, path.gcv.item() ** 2) == pytest.approx((0.543857, 0.168269), abs=1e-6)


@pytest.mark.parametrize("lam", [0.1, 0])
def test_a_kernels_gcv_uses_the_trace_of_the_whole_smoother(lam):
    split, kernel = awkward_problem("duplicates"), Kernel("laplace", 0.4)
    (path,) = validate_kernels(split, [kernel], np.array([lam]))
    H = kernel_ridge_by_hand(kernel, 14 * lam)(split.X, np.eye(14), split.X)
    np.testing.assert_allclose(path.gcv, path.train / (1 - np.trace(H) / 14))


@pytest.mark.parametrize("shape", ["plain", "wide"])
def test_the_linear_kernels_weights_solve_their_equation(shape):
    split = awkward_problem(shape)
    (path,) = validate_kernels(split, [Kernel("linear")], LAMS)
    K, y = split.X @ split.X.T, split.Y[:, 0]
    np.testing.assert_allclose(
        path.weights(split, 1, 0)[1], np.linalg.solve(K + len(K) / 100 * np.eye(len(K)), y)
    )
    np.testing.assert_allclose(path.weights(split, 4, 0)[1], np.linalg.pinv(K, 1e-12) @ y)


def test_selection_is_redone_in_each_fold():
    rng = np.random.default_rng(1)
    X, y = rng.normal(size=(23, 6)), rng.normal(size=23)
    split = split_and_scale(X, y[:, None], np.ones(23, bool))
    path = validate_method(split, METHODS["subset"], LAMS, seed=4)
    misses, choices = [], set()
    for _, held in RowStructure(23).folds(4):
        kept = np.setdiff1d(np.arange(23), held)
        designs = [np.column_stack([np.ones(23), X[:, pair]]) for pair in itertools.combinations(range(6), 2)]
        fits = [np.linalg.lstsq(design[kept], y[kept])[:2] for design in designs]
        choices.add(best := int(np.argmin([error for _, error in fits])))
        misses.extend(y[held] - designs[best][held] @ fits[best][0])
    assert len(choices) > 1
    assert path.cv[1, 0] == pytest.approx(rmse(misses))


@pytest.mark.parametrize("name", ["forward", "backward", "subset"])
@pytest.mark.parametrize("rows", [7, 8, 40])  # the folds have fewer rows than columns, about as many, or more
def test_folds_fitted_at_once_equal_folds_fitted_singly(name, rows, monkeypatch):
    rng = np.random.default_rng(2)
    split = split_and_scale(rng.normal(size=(rows, 6)), rng.normal(size=(rows, 2)), np.ones(rows, bool))
    stacked = validate_method(split, METHODS[name], LAMS)
    monkeypatch.setattr(linear_fits, "MAX_STACKED_CELLS", 0)
    singly = validate_method(split, METHODS[name], LAMS)
    assert stacked.folds == singly.folds
    np.testing.assert_allclose(stacked.held_out.residuals, singly.held_out.residuals, rtol=1e-9)


def test_the_lassos_folds_match_a_pipeline():
    from sklearn.linear_model import Lasso
    from sklearn.model_selection import cross_val_predict
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    rng = np.random.default_rng(2)
    X = rng.normal(size=(31, 4)) * [1, 10, 100, 0.1]
    y = X[:, 0] + rng.normal(size=31)
    split = split_and_scale(X, y[:, None], np.ones(31, bool))
    path = validate_method(split, METHODS["lasso"], np.array([0.1]))
    parts = [(np.setdiff1d(np.arange(31), held), held) for _, held in RowStructure(31).folds(0)]
    predicted = cross_val_predict(make_pipeline(StandardScaler(), Lasso(0.1, tol=1e-12)), X, y, cv=parts)
    assert path.cv.item() == pytest.approx(rmse(y - predicted))


def test_descent_is_run_again_in_each_fold():
    rng = np.random.default_rng(3)
    X = rng.normal(size=(31, 4)) @ rng.normal(size=(4, 4)) + 7
    y = X[:, 0] + rng.normal(size=31)
    path = validate_method(split_and_scale(X, y[:, None], np.ones(31, bool)), METHODS["descent"], LAMS)
    misses = []
    for kept, held in RowStructure(31).folds(0):
        scaled = (X - X[kept].mean(axis=0)) / X[kept].std(axis=0)
        centred, theta = y - y[kept].mean(), np.zeros(4)
        for _ in range(12):
            gradient = scaled[kept].T @ (scaled[kept] @ theta - centred[kept])
            theta -= gradient / np.linalg.norm(scaled[kept], 2) ** 2
        misses.extend(centred[held] - scaled[held] @ theta)
    assert path.cv[path.complexity == 12].item() == pytest.approx(rmse(misses))


# Descent on unscaled columns would need 10¹⁴ steps here.
@pytest.mark.parametrize("name", [name for name in METHODS if name != "descent"])
@pytest.mark.parametrize("standardize", [True, False])
def test_coefficients_come_back_in_the_datas_own_units(name, standardize):
    X = np.random.default_rng(0).normal(size=(30, 3)) * [1e7, 1, 1] + [0, 0, 4e9]
    y = 3 + 2e-7 * X[:, 0] - 5 * X[:, 1] + 0.5 * (X[:, 2] - 4e9)
    split = split_and_scale(X, y[:, None], np.ones(30, bool), standardize=standardize)
    path = validate_method(split, METHODS[name], np.zeros(1))
    intercept, slopes = path.unscaled_coefficients(split, -1, 0)
    np.testing.assert_allclose([intercept, *slopes], [3 - 2e9, 2e-7, -5, 0.5], rtol=1e-6)
    np.testing.assert_allclose(path.predict(split, X[:3], -1, 0), y[:3], atol=1e-6)


@pytest.mark.parametrize("name", METHODS)
def test_memory_follows_the_data_and_not_the_grid(name):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(100_000, 4))
    split = split_and_scale(
        X, X[:, :1] + rng.normal(size=(len(X), 1)), RowStructure(len(X)).training_mask(0.5, 0)
    )
    tracemalloc.start()
    path = validate_method(split, METHODS[name], 2.0 ** -np.arange(100))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5 * X.nbytes
    assert path.cv.min() == pytest.approx(1, abs=0.02)
