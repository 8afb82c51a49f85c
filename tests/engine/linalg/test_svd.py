"""Test each route of the SVD on matrices whose factors are known."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import hadamard

import engine
from engine.linalg.eigensystem import design_eigensystem
from engine.linalg.svd import thin_svd


def known_factors(rows, condition):
    """Return U (rows, 16), whose columns are centred, s (16,) and V (16, 16)."""
    right = np.linalg.qr(np.random.default_rng(0).standard_normal((16, 16))).Q
    return hadamard(rows)[:, 1:17] / rows**0.5, np.geomspace(1, 1 / condition, 16), right


@pytest.mark.parametrize("condition", [10, 1e3, 2e5, 1e9])
@pytest.mark.parametrize("is_wide", [False, True])
def test_the_factors_keep_their_digits_at_any_condition(is_wide, condition):
    left, singular, right = known_factors(128, condition)
    X = (left * singular @ right.T).T if is_wide else left * singular @ right.T
    svd = thin_svd(X)
    assert_allclose(svd.singular, singular, rtol=0, atol=1e-14)
    assert_allclose(svd.basis.T @ svd.basis, np.eye(16), atol=1e-13)
    assert_allclose(svd.directions.T @ svd.directions, np.eye(16), atol=1e-13)
    assert_allclose(svd.basis * svd.singular @ svd.directions.T, X, atol=1e-14)


@pytest.mark.parametrize("copies", [0, 1])
def test_wide_centred_rows_lose_the_constant_direction(copies):
    X = np.random.default_rng(0).standard_normal((12, 60))
    X[:copies] = X[-1]
    X -= X.mean(axis=0)
    system, loadings = design_eigensystem(X)
    assert len(system.values) == 11 - copies
    assert_allclose(system.vectors * system.values @ system.vectors.T, X @ X.T, atol=1e-12)
    assert_allclose(loadings, X.T @ system.vectors, atol=1e-12)


@pytest.mark.parametrize("condition", [3, 1e6])
@pytest.mark.parametrize("rows", [32, 2048])
def test_ridge_risk_on_reduced_rows_meets_its_closed_form(rows, condition):
    left, singular, right = known_factors(rows, condition)
    lams = np.array([0, 1e-9, 1e-4])
    gains = singular**2 / (singular**2 + rows * lams[:, None])
    # The constant is orthogonal to X, so it adds its square to bias².
    risk = engine.ridge_risk(left * singular @ right.T, left.sum(axis=1) + 0.5, 2, lams)
    assert_allclose(risk.bias2, np.sum((1 - gains) ** 2, axis=1) / rows + 0.25, rtol=1e-9)
    assert_allclose(risk.variance, 4 * np.sum(gains**2, axis=1) / rows, rtol=1e-9)
    assert_allclose(risk.train, risk.test - 8 * gains.sum(axis=1) / rows, rtol=1e-9)
