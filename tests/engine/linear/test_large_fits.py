"""Fits that are large enough for Cholesky's factorisation, on both sides of each switch to another route."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import hadamard

import engine
from engine.linear.lasso import lasso_path
from engine.linear.methods import LASSO

# Their Gram matrices need no care, a compensated product, and another route.
CLOSENESS = [0, 2**4, 2**8, 2**11, 2**16]


def whole_design(n, d, closeness):
    """Return whole numbers in columns that share a part `closeness` times as large as their own."""
    rng = np.random.default_rng(n + d)
    return (rng.integers(-9, 10, (n, d)) + closeness * rng.integers(-9, 10, (n, 1))).astype(float)


@pytest.mark.parametrize("closeness", CLOSENESS)
@pytest.mark.parametrize("half", [999, 1000])
def test_ols_keeps_its_digits_beside_a_large_residual_in_any_units(half, closeness):
    # Each row comes twice, with opposite residuals, so θ is known exactly.
    X = np.tile(whole_design(half, 10, closeness), (2, 1))
    residual = np.random.default_rng(0).integers(-(10**4), 10**4, half)
    theta, units = np.arange(1.0, 11), 2.0 ** np.arange(-100, 100, 20)
    y = X @ theta + np.append(residual, -residual)
    assert_allclose(engine.ols(X * units, y) * units, theta, rtol=1e-13 * max(closeness, 10))


@pytest.mark.parametrize("closeness", CLOSENESS)
@pytest.mark.parametrize("d", [999, 1000])
def test_ols_has_the_least_norm_on_wide_data(d, closeness):
    X = whole_design(d, 20, closeness).T
    theta = np.arange(-10.0, 10) @ X  # in the row space
    error = np.linalg.norm(engine.ols(X, X @ theta) - theta) / np.linalg.norm(theta)
    assert error < 1e-14 * max(closeness, 1)


@pytest.mark.parametrize("lam", [0, 1e-20, 1e-9, 1e-4, 1, 1e300])
@pytest.mark.parametrize("is_wide", [False, True])
def test_ridge_on_dependent_columns_and_rows_meets_its_closed_form(is_wide, lam):
    left, right = hadamard(1024)[:, :8] / 32, hadamard(64)[:, 8:16] / 8
    if is_wide:
        left, right = right, left
    singular = np.arange(1.0, 9) * 32
    y = np.random.default_rng(0).standard_normal(len(left))
    expected = right @ (y @ left * singular / (singular**2 + len(y) * lam))
    theta = engine.ridge(left * singular @ right.T, y, lam)
    assert_allclose(theta, expected, rtol=0, atol=1e-12 * abs(expected).max())


@pytest.mark.parametrize(("x_unit", "y_unit"), [(1e-170, 1), (1e170, 1), (1e-90, 1e-300), (1e90, 1e300)])
def test_ols_survives_squares_that_overflow_or_vanish(x_unit, y_unit):
    X = whole_design(2000, 10, 16)
    assert_allclose(engine.ols(X * x_unit, X.sum(axis=1) * y_unit), y_unit / x_unit, rtol=1e-12)


def lasso_problem(n, d, kind):
    rng = np.random.default_rng(n + d)
    X = rng.standard_normal((n, d))
    match kind:
        case "correlated":
            X += 30 * rng.standard_normal((n, 1))
        case "nearly equal":
            X[:, 1] = X[:, 0] + 1e-6 * X[:, 1]
        case "dependent":
            X[:, 1], X[:, 2], X[:, 7] = X[:, 0], X[:, 3] + X[:, 4], 0
        case "units":
            X *= np.logspace(-3, 3, d)
        case "tied":
            X = np.sign(X)
    y = X[:, :5].sum(axis=1) + rng.integers(-1, 2, n)
    X.flags.writeable = y.flags.writeable = False
    return X, y


def assert_optimal(X, y, lam, theta):
    slopes = (y - X @ theta) @ X / len(X)
    excess = np.where(theta == 0, abs(slopes) - lam, abs(slopes - lam * np.sign(theta)))
    scale = np.linalg.norm(y) + np.linalg.norm(X, axis=0) @ abs(theta)
    assert (excess <= 1e-13 * np.linalg.norm(X, axis=0) * scale / len(X)).all()


KINDS = ["plain", "correlated", "nearly equal", "dependent", "units", "tied"]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("shape", [(63, 40), (64, 40), (64, 64), (70, 150), (600, 40)])
def test_the_lasso_is_optimal_along_its_path_and_alone(shape, kind):
    X, y = lasso_problem(*shape, kind)
    lams = np.append(4.0 ** np.arange(3, -12, -1), 0)
    for path in (lasso_path(X, y, lams), LASSO.path(X, y[:, None], lams).coefficients[:, :, 0]):
        for lam, theta in zip(lams, path, strict=True):
            assert_optimal(X, y, lam, theta)
    for lam in (0.3, 1e-3):
        assert_optimal(X, y, lam, engine.lasso(X, y, lam))


@pytest.mark.parametrize("d", [500, 501])
def test_the_lasso_on_orthogonal_columns_is_soft_thresholding(d):
    X = hadamard(512)[:, :d].astype(float)
    theta = np.random.default_rng(0).standard_normal(d)
    expected = np.sign(theta) * np.maximum(abs(theta) - 0.7, 0)
    assert_allclose(engine.lasso(X, X @ theta, 0.7), expected, atol=1e-13)


@pytest.mark.parametrize("closeness", CLOSENESS)
def test_the_lasso_without_a_penalty_keeps_the_digits_of_least_squares(closeness):
    X, theta = whole_design(300, 10, closeness), np.arange(1.0, 11)
    assert_allclose(engine.lasso(X, X @ theta, 0), theta, rtol=1e-13 * max(closeness, 1))
