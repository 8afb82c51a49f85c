"""Correlated columns against their covariance matrix, written out, and a plain simulation."""

from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine import linear_risk
from engine.linear.methods import METHODS
from engine.risk.linear.learning_curves import size_risk
from engine.risk.linear.problem import Design

COLUMNS = np.arange(5)


def covariance(correlation, decay=1):
    scales = (COLUMNS + 1.0) ** (-decay / 2)
    return correlation ** abs(COLUMNS - COLUMNS[:, None]) * np.outer(scales, scales)


def risk_of(method, **values):
    given = {"design": "random", "n": 30, "d": 5, "decay": 1, "correlation": 0.8, "sparsity": 3} | values
    return linear_risk(method=method, s_min=-6, s_max=0, s_step=3, **given)


@pytest.mark.parametrize("correlation", [-0.6, 0.0, 0.9])
def test_the_columns_have_the_stated_covariance(correlation):
    design = Design(n=200_000, d=5, decay=1, correlation=correlation, random=True, seed=0)
    assert_allclose(design.root.T @ design.root, covariance(correlation), atol=1e-14)
    for X in (design.example(), design.condensed(0)):
        assert_allclose(X.T @ X / len(X), covariance(correlation), atol=0.01)


@pytest.mark.parametrize("name", ["ols", "ridge", "pcr", "sketch", "forward", "descent"])
def test_the_risk_agrees_with_a_plain_simulation(name):
    risk, rng, trials = risk_of(name, trials=400), np.random.default_rng(1), 400
    misses = []
    for X in rng.multivariate_normal(np.zeros(5), covariance(0.8), (trials, 30)):
        y = X @ risk.problem.theta + rng.standard_normal(30)
        misses.append(
            METHODS[name].path(X, y[:, None], risk.complexity).coefficients[..., 0] - risk.problem.theta
        )
    excess = np.einsum("tmi,ij,tmj->tm", misses, covariance(0.8), misses)
    error = np.hypot(risk.test_se, excess.std(axis=0) / trials**0.5)
    assert (abs(risk.excess - excess.mean(axis=0)) < 4 * error).all()


def test_the_formula_for_least_squares_agrees_with_the_simulation():
    risk = risk_of("ols", trials=1000)
    assert (abs(risk.theory - risk.test) < 4 * risk.test_se).all()


def test_the_formula_for_ridge_is_near_the_simulation():
    risk = risk_of("ridge", n=200, d=60, trials=60)
    assert_allclose(risk.theory - 1, risk.excess, rtol=0.03)


def test_no_formula_is_claimed_past_interpolation():
    assert np.isnan(risk_of("ols", n=2, decay=0, trials=2).theory[3:]).all()


@pytest.mark.parametrize("name", ["ols", "subset"])
def test_the_approximation_error_is_that_of_the_best_columns(name):
    risk, sigma = risk_of(name, trials=20, sparsity=5), covariance(0.8)
    theta = risk.problem.theta

    def unexplained(columns):
        cross = sigma[list(columns)] @ theta
        return theta @ sigma @ theta - cross @ np.linalg.solve(sigma[np.ix_(columns, columns)], cross)

    choices = [combinations(range(5), k) if name == "subset" else [range(k)] for k in range(1, 6)]
    assert_allclose(risk.approximation, [min(map(unexplained, each)) for each in choices], atol=1e-12)


def test_least_squares_predicts_as_well_whatever_the_correlation():
    risk = size_risk(risk_of("ols", trials=2).problem, [(30, 2), (30, 5)], sigma=1, trials=1000)
    assert (abs(risk.excess - [2 / 27, 5 / 24]) < 4 * risk.test_se).all()


@pytest.mark.parametrize("correlation", [0, 0.5, 0.95])
def test_the_variance_of_two_coefficients_grows_by_the_inflation_factor(correlation):
    example = linear_risk(n=20_000, d=2, correlation=correlation, trials=2).example
    assert example.noise_norm2 == pytest.approx(2 / 20_000 / (1 - correlation**2), rel=0.04)


def test_the_lasso_picks_one_twin_where_ridge_shares():
    twins = {"d": 2, "sparsity": 2, "correlation": 0.999, "lam": 0.1, "trials": 2}
    lasso, ridge = (linear_risk(method=name, **twins) for name in ("lasso", "ridge"))
    picked, shared = (
        risk.example.redrawn_paths(risk.method, risk.complexity, 50)[:, 0] for risk in (lasso, ridge)
    )
    assert np.mean(np.count_nonzero(picked, axis=1) == 1) > 0.7
    assert_allclose(shared[:, 0], shared[:, 1], rtol=0.4)
