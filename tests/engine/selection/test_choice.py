"""The guards on the choice of a kernel, and the rules for ties and outlier-driven errors."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import engine
from engine.kernel.kernels import Kernel
from engine.selection.kernel_fits import validate_kernels
from engine.selection.splits import split_and_scale
from engine.selection.uncertainty import is_dominated_by_outliers, rmse


def spending(seed):
    """Return a nearly straight line over a heavy-tailed feature, on which a cubic explodes now and then."""
    rng = np.random.default_rng(seed)
    income = rng.lognormal(0, 0.6, 120)
    return income[:, None], income**0.85 * rng.lognormal(0, 0.14, 120)


def test_the_guards_avoid_the_blow_ups_of_choosing_by_cv_error_alone():
    chosen, least, linear = [], [], []
    for seed in range(40):
        selection = engine.select_model(*spending(seed), s_step=2)
        best = selection.best
        chosen.append(selection.chosen["test_rmse"][0])
        least.append(best["test_rmse"][best["cv_rmse"].argmin()])
        linear.append(best["test_rmse"][0])
    assert np.mean(chosen) < 1.25 * np.mean(linear) < np.mean(least)


@pytest.mark.parametrize(
    "truth", [lambda X: np.sin(3 * X[:, 0]), lambda X: X[:, 0] ** 3, lambda X: X[:, 0] * X[:, 1]]
)
def test_a_curve_is_still_fitted_by_a_kernel(truth):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 2))
    selection = engine.select_model(X, truth(X) + rng.normal(0, 0.05, 200))
    assert selection.chosen["test_rmse"][0] < 1.3 * selection.best["test_rmse"].min()


def test_one_kernel_alone_is_always_chosen():
    assert engine.select_model(*spending(0), kernel="poly").chosen["model"].tolist() == ["poly"]


@pytest.mark.parametrize(("name", "landmarks"), [("linear", None), ("poly", None), ("laplace", 30)])
def test_the_noise_gain_is_the_variance_of_the_predictions_at_the_probes(name, landmarks):
    X = np.random.default_rng(0).normal(size=(30, 2))
    # With a unit vector as each target, the predictions are the smoother's weights.
    split = split_and_scale(X, np.eye(30), np.ones(30, bool))
    (path,) = validate_kernels(split, [Kernel(name, 0.5)], np.array([1e-3]), landmarks=landmarks)
    weights = np.column_stack(
        [path.evaluate(split, 1.5 * split.X, 0, target) for target in range(split.Y.shape[1])]
    )
    assert_allclose(
        path.noise_gain, np.mean(np.sum(weights**2, axis=1)), rtol=0.03 if name == "poly" else 1e-6
    )


@pytest.mark.parametrize("rows", [20, 100, 5000])
def test_an_error_is_outlier_driven_with_one_wild_row_and_seldom_otherwise(rows):
    def is_outlier_driven(misses):
        error = rmse(misses[None] ** 2)
        return is_dominated_by_outliers(error.value, error.error, rows)

    draws = np.random.default_rng(0).normal(size=(100, rows))
    assert np.mean([is_outlier_driven(misses) for misses in draws]) < 0.03
    draws[:, 0] = 2 * rows**0.5
    assert np.mean([is_outlier_driven(misses) for misses in draws]) > 0.95


@pytest.mark.parametrize("unit", [1e-12, 1e9])
def test_the_lasso_chooses_the_same_model_in_any_units(unit):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(80, 20))
    y = 2 * X[:, 0] + rng.normal(size=80)
    unit = 2.0 ** round(np.log2(unit))
    plain, scaled = (engine.select_model(X, factor * y, method="lasso").chosen for factor in (1, unit))
    assert_allclose(scaled["complexity"], unit * plain["complexity"])
    assert_allclose(scaled["test_rmse"], unit * plain["test_rmse"], rtol=1e-6)


@pytest.mark.parametrize("split", ["auto", "random"])
def test_engels_data_gets_no_cubic(public_data, split):
    table = engine.read_table(public_data / "defaults/engel.csv")
    assert engine.select_model(table.X, table.y, seed=6, split=split).chosen["model"] == ["linear"]


def test_the_worst_model_is_not_tied_with_the_winner_of_every_split(public_data):
    table = engine.read_table(public_data / "tables/other/winequality-red.csv")
    params = {"kernel": ["poly", "laplace"], "repeats": 10, "split": "random", "s_min": -14, "s_max": 0}
    comparison = engine.select_model(table.X, table.y, **params).comparison
    assert comparison["wins"].tolist() == [0, 10]
    assert comparison["tied"].tolist() == [False, True]


@pytest.mark.parametrize(
    ("unit", "given", "is_widened"),
    [
        (1e9, {"s_max": 10}, False),
        (1e9, {"s_min": -20}, True),
        (1e-12, {"s_min": -30}, False),
        (1e-12, {"s_max": 10}, True),
    ],
)
def test_the_lassos_grid_is_widened_only_at_an_end_that_is_not_given(unit, given, is_widened):
    X = np.random.default_rng(0).normal(size=(40, 4))
    lams = engine.select_model(X[:, :3], unit * (X[:, 0] + X[:, 3]), method="lasso", **given).complexity
    assert (lams.max() > 2**10 or lams.min() < 2**-30) == is_widened
