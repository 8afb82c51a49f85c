"""Learning curves and the decomposition by halves, against theory."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import engine
from engine.limits import Limits
from engine.selection.subsampling import learning_curve


def linear_data(seed, rows, d, sigma):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, d))
    return X, X @ np.ones(d) / np.sqrt(d) + sigma * rng.normal(size=rows)


def test_least_squares_on_halves_has_the_variance_of_theory():
    m, d, sigma = 60, 8, 2
    tables = [
        engine.select_model(*linear_data(seed, 240, d, sigma), method="ols").decomposition
        for seed in range(30)
    ]
    # The mean of an inverse Wishart matrix gives the exact value, of which σ²(d + 1)/m is the limit.
    exact = sigma**2 * ((1 + 1 / m) * (m - 2) / (m - d - 2) - 1)
    assert tables[0]["train_rows"] == m
    assert np.mean([table["variance"] for table in tables]) == pytest.approx(exact, rel=0.07)
    assert np.mean([table["bias2_and_noise"] for table in tables]) == pytest.approx(sigma**2, rel=0.07)


def test_ridge_on_halves_agrees_with_the_engines_own_decomposition():
    m, d, sigma = 100, 40, 0.7
    grid = {"s_min": -6, "s_max": 2, "s_step": 2}
    theory = engine.linear_risk(
        method="ridge", design="random", n=m, d=d, sparsity=d, signal=1, sigma=sigma, trials=400, **grid
    )
    tables = [
        engine.select_model(
            *linear_data(seed, 4 * m, d, sigma), method="ridge", standardize=False, **grid
        ).decomposition
        for seed in range(60)
    ]
    mean = {
        name: np.mean([table[name] for table in tables], axis=0)
        for name in ("variance", "bias2_and_noise", "test")
    }
    assert_array_equal(tables[0]["complexity"], theory.complexity)
    intercept = mean["test"] / m  # which the engine's model does not have to estimate
    assert_allclose(mean["variance"], theory.variance + intercept, rtol=0.08)
    assert_allclose(mean["bias2_and_noise"], theory.bias2 + sigma**2, rtol=0.08)
    assert_allclose(mean["variance"] + mean["bias2_and_noise"], mean["test"])


def test_a_fit_that_interpolates_pure_noise_has_the_noise_as_its_variance():
    rng = np.random.default_rng(0)
    X, y = rng.uniform(size=(800, 1)), rng.normal(size=800)
    # Between neighbours this kernel draws straight lines, whose variance is on average 2σ²/3.
    table = engine.select_model(X, y, kernel="laplace", lam=1e-12).decomposition
    assert table["variance"] == pytest.approx(2 / 3, rel=0.15)


def test_the_learning_curve_of_least_squares_follows_theory():
    d, n = 4, 160
    curves = [
        engine.select_model(*linear_data(seed, 2 * n, d, 1), method="ols").learning for seed in range(25)
    ]
    sizes = curves[0]["train_rows"]
    test, train = (
        np.mean([curve[name] ** 2 for curve in curves], axis=0) for name in ("test_rmse", "train_rmse")
    )
    assert sizes[-1] == n
    assert n // 2 in sizes
    assert (np.diff(sizes) > 0).all()
    assert_allclose(test[1:], ((1 + 1 / sizes) * (sizes - 2) / (sizes - d - 2))[1:], rtol=0.1)
    assert_allclose(train, 1 - (d + 1) / sizes, rtol=0.12)


def test_the_curve_is_of_each_targets_chosen_model_and_ends_at_its_errors(few_draws):
    X, line = linear_data(0, 120, 2, 0.01)
    selection = engine.select_model(X, np.column_stack([line, X[:, 0] ** 2]), kernel=["linear", "poly"])
    curve = selection.learning
    last = curve["train_rows"] == 60
    assert selection.chosen["model"].tolist() == ["linear", "poly"]
    assert_allclose(curve["test_rmse"][last], selection.chosen["test_rmse"], atol=1e-12)
    assert_allclose(curve["train_rmse"][last], selection.chosen["train_rmse"])
    assert_allclose(curve["test_se"][last], selection.comparison["test_se"][[0, 3]], atol=1e-12)
    assert curve["test_rmse"][curve["train_rows"] == 30].max() < 0.05
    halves = selection.decomposition
    assert halves["test"][halves["target"] == "y2"].min() < 1e-4


def test_each_size_is_a_nested_subset_with_its_own_choice_of_complexity(monkeypatch):
    monkeypatch.setattr("engine.selection.subsampling.MAX_ORDERS", 1)
    X, y = linear_data(1, 80, 3, 1)
    selection = engine.select_model(X, y, kernel="gaussian")
    is_train = selection.split.is_train
    order = np.flatnonzero(is_train)[np.random.default_rng([0, 3]).permutation(40)]
    chosen = []
    for size in selection.learning["train_rows"]:
        rows = np.append(order[:size], np.flatnonzero(~is_train))
        chosen.append(engine.select_model(X[rows], y[rows], kernel="gaussian", train=is_train[rows]).chosen)
    assert_allclose(selection.learning["test_rmse"], [row["test_rmse"][0] for row in chosen], rtol=1e-6)
    assert len({row["complexity"][0] for row in chosen}) > 1


def test_a_wiggly_target_still_gains_from_rows_and_a_linear_one_plateaus():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(600, 4))
    wiggly = learning_curve(engine.select_model(X, np.sin(2 * X).sum(axis=1), kernel="gaussian"), 0)
    plain = learning_curve(engine.select_model(*linear_data(0, 4000, 2, 1), method="ridge"), 0)
    assert wiggly.is_falling
    assert not wiggly.has_plateaued
    assert plain.has_plateaued


def test_lower_limits_change_no_number(few_draws):
    X, y = linear_data(0, 60, 2, 1)
    laptop, lower = (engine.select_model(X, y, limits=limits) for limits in (Limits(), Limits(work=1e8)))
    assert_array_equal(laptop.learning["test_rmse"], lower.learning["test_rmse"])
    with pytest.raises(engine.InputError, match="for all the fits"):
        learning_curve(engine.select_model(X, y, limits=Limits(repeated_work=1e8)), 0)


@pytest.mark.parametrize("table", ["learning", "decomposition"])
def test_too_few_rows_are_named(table):
    X, y = linear_data(0, 6, 1, 1)
    for share, cause in ((0, "needs test rows"), (0.5, "there are 3 in all")):
        with pytest.raises(engine.InputError, match=cause):
            getattr(engine.select_model(X, y, test_fraction=share), table)
