"""Wherever an argument carries labels, they are matched, or the one at fault is named."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LinearRegression

import engine
from engine import InputError

RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.standard_normal((30, 3)), columns=["c", "a", "b"], index=[f"r{i}" for i in range(30)])
Y = X @ [1.0, 10.0, 100.0]
SHUFFLED = Y.sample(frac=1, random_state=0)


@pytest.mark.parametrize(
    "use",
    [
        engine.ols,
        lambda X, y: engine.ridge(X, y, 0.1),
        lambda X, y: engine.lasso(X, y, 0.1),
        lambda X, y: engine.ridge_objective(X, y, 0.1, [1, 2, 3]),
        lambda X, y: engine.ridge_gradient(X, y, 0.1, [1, 2, 3]),
        lambda X, y: engine.ridge_risk(X, y, 1, [0, 1]).bias2,
        lambda X, y: engine.KernelRidge("poly", 0.1).fit(X, y).alpha,
        lambda X, y: engine.KernelRidge("poly", 0.1).fit(X, Y).score(X, y),
        lambda X, y: engine.select_model(X, y, method="ridge").path["test_rmse"],
    ],
)
def test_y_follows_the_index_of_x(use):
    assert_allclose(use(X, SHUFFLED), use(X.to_numpy(), Y.to_numpy()), atol=1e-9)


@pytest.mark.parametrize(
    ("y", "fault"),
    [
        (Y.reset_index(drop=True), "y has no row labelled 'r0'"),
        (pd.concat([Y, pd.Series({"extra": 1.0})]), "y has a row labelled 'extra'"),
        (pd.concat([Y, Y[["r3"]]]), "the label 'r3' is repeated"),
    ],
)
def test_an_index_that_does_not_fit_is_named(y, fault):
    with pytest.raises(InputError, match=fault):
        engine.ols(X, y)


def test_equal_indexes_may_repeat_a_label():
    assert_allclose(engine.ols(pd.concat([X, X]), pd.concat([Y, Y])), [1, 10, 100])


def test_theta_follows_the_columns():
    assert engine.ridge_objective(X, Y, 0, pd.Series({"a": 10, "b": 100, "c": 1})) == pytest.approx(0)


FITS = pytest.mark.parametrize(
    "fit",
    [
        lambda X: engine.KernelRidge("linear", 1e-12).fit(X, Y),
        lambda X: engine.select_model(X, Y, method="ols"),
        lambda X: engine.select_model(X, Y, method="ols", feature_names=["p", "q", "r"]),
    ],
)


@FITS
@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_new_rows_are_matched_by_name(fit, frame):
    model = fit(pl.from_pandas(X) if frame is pl.DataFrame else X)
    assert_allclose(model.predict(frame({"a": [1.0], "other": [7.0], "b": [2.0], "c": [3.0]})), [213], 1e-5)


@FITS
@pytest.mark.parametrize("rows", [np.array, pd.DataFrame])
def test_new_rows_without_names_are_taken_in_order(fit, rows):
    assert_allclose(fit(X).predict(rows([[3.0, 1.0, 2.0]])), [213], 1e-5)


@FITS
def test_a_column_that_new_rows_lack_is_named(fit):
    with pytest.raises(InputError, match=r"1 column.*: b\."):
        fit(X).predict(X.rename(columns={"b": "z"}))


@FITS
def test_a_model_of_unnamed_columns_takes_named_rows_in_order(fit):
    assert_allclose(fit(X.set_axis(range(3), axis=1)).predict(X), Y, 1e-5)


def test_feature_names_of_an_array_are_matched_too():
    selection = engine.select_model(X.to_numpy(), Y, method="ols", feature_names=list(X))
    assert_allclose(selection.predict(X[sorted(X)]), Y)


def test_groups_follow_the_index_of_y_beside_an_array():
    group = pd.Series(np.arange(30) // 3, X.index)
    splits = [
        engine.select_model(X.to_numpy(), Y, group=each).split
        for each in (group, group.iloc[::-1].sample(30, random_state=1))
    ]
    assert splits[0].is_train.tolist() == splits[1].is_train.tolist()


def test_the_points_of_decompose_are_matched_by_name():
    parts = engine.decompose(LinearRegression(), X, lambda rows: rows[:, 0], 1, points=X[sorted(X)], trials=3)
    assert_allclose(parts.points, X)
