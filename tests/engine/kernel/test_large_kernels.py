"""Test the routes that kernels take on many rows or columns against their definitions."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import engine
from engine.kernel.kernels import gram
from engine.linalg.eigensystem import gram_eigensystem


@pytest.mark.parametrize("d", [19, 20])
def test_the_laplace_kernel_on_many_columns(d):
    X = np.random.default_rng(0).standard_normal((400, d))
    assert_allclose(gram("laplace", X, X, 0.1), np.exp(-0.1 * abs(X[:, None] - X).sum(axis=2)), rtol=1e-13)


@pytest.mark.parametrize("lam", [1e-8, 1e-3, 10])
@pytest.mark.parametrize("noise", [0, 1])
def test_the_linear_kernel_on_many_rows_predicts_as_ridge_does(noise, lam):
    rng = np.random.default_rng(0)
    X, new = rng.standard_normal((300, 4)), rng.standard_normal((2000, 4))
    y = X.sum(axis=1) + noise * rng.standard_normal(300)
    theta = np.linalg.lstsq(np.vstack([X, (300 * lam) ** 0.5 * np.eye(4)]), np.append(y, np.zeros(4)))[0]
    model = engine.KernelRidge("linear", lam).fit(X, y)
    assert_allclose(model.predict(new), new @ theta, rtol=0, atol=1e-13 + noise * 1e-15 / lam)
    assert_allclose(model.alpha * 300 * lam, y - X @ theta, rtol=0, atol=1e-13)


@pytest.mark.parametrize(
    ("name", "d", "is_low_rank"), [("poly", 5, True), ("gaussian", 1, True), ("laplace", 1, False)]
)
def test_a_gram_matrix_of_low_rank_keeps_its_eigensystem(name, d, is_low_rank):
    X = np.random.default_rng(0).standard_normal((400, d))
    X[1] = X[0]  # so that the first rows are dependent under every kernel
    K = gram(name, X, X, 1 / d)
    system = gram_eigensystem(K, is_semidefinite=True)
    expected = np.linalg.eigvalsh(K)
    assert (np.count_nonzero(system.values) <= 100) == is_low_rank
    assert_allclose(np.sort(system.values), expected, rtol=0, atol=1e-14 * expected[-1])
    assert_allclose(system.vectors.T @ system.vectors, np.eye(400), atol=1e-13)
    assert_allclose(system.vectors * system.values @ system.vectors.T, K, rtol=0, atol=1e-14 * expected[-1])


def test_a_polynomial_kernel_of_low_rank_is_validated_as_refitting_would():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((400, 3))
    X -= X.mean(axis=0)
    y = np.sin(X.sum(axis=1))
    selection = engine.select_model(X, y, kernel="poly", lam=1e-4, test_fraction=0, standardize=False)
    K = (1 + X @ X.T / 3) ** 3
    residuals = selection.models[0].path.held_out.residuals[:, 0, 0]
    for row in range(5):
        others = np.arange(400) != row
        mean = y[others].mean()
        alpha = np.linalg.solve(K[others][:, others] + 400e-4 * np.eye(399), y[others] - mean)
        assert_allclose(residuals[row], y[row] - mean - K[row, others] @ alpha, atol=1e-9)
