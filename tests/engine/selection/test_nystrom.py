"""Kernels through landmarks, against explicit features and refitting."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import engine
from engine.kernel.kernels import KERNELS, gram
from engine.limits import Limits
from engine.selection.cross_validation import group_residuals

RNG = np.random.default_rng(3)
X = RNG.normal(size=(120, 3))
Y = np.column_stack([np.sin(2 * X[:, 0]) + X[:, 1], X[:, 2] ** 2]) + 5 + RNG.normal(0, 0.2, (120, 2))
NAMED = [name for name in KERNELS if name != "linear"]


def ridge_with_intercept(features, y, shift):
    centre = features.mean(axis=0)
    centred = features - centre
    theta = np.linalg.solve(centred.T @ centred + shift * np.eye(len(centre)), centred.T @ (y - y.mean()))
    return lambda new: (new - centre) @ theta + y.mean()


@pytest.mark.parametrize("kernel", NAMED)
def test_every_figure_is_that_of_ridge_on_the_explicit_features(kernel, monkeypatch):
    monkeypatch.setattr("engine.selection.nystrom.ROWS_AT_ONCE", 17)
    selection = engine.select_model(X, Y, kernel=kernel, landmarks=15, s_min=-12, s_max=0, s_step=6)
    split, path = selection.split, selection.models[0].path
    points = split.X[path.rows]
    values, vectors = np.linalg.eigh(gram(kernel, points, points, 1 / 3))
    train, test = (
        gram(kernel, rows, points, 1 / 3) @ vectors / values**0.5 for rows in (split.X, split.X_test)
    )
    y, y_test, n = split.Y[:, 1], split.Y_test[:, 1], len(train)
    assert len(points) == 15 == selection.landmarks
    for index, lam in enumerate(path.complexity):
        model = ridge_with_intercept(train, y, n * lam)
        left_out = [
            ridge_with_intercept(np.delete(train, i, 0), np.delete(y, i), n * lam)(train[i]) for i in range(n)
        ]
        hat_trace = sum(
            ridge_with_intercept(train, unit, n * lam)(row)
            for unit, row in zip(np.eye(n), train, strict=True)
        )
        assert path.cv[index, 1] == pytest.approx(np.sqrt(np.mean((left_out - y) ** 2)), rel=1e-7)
        assert path.train[index, 1] == pytest.approx(np.sqrt(np.mean((model(train) - y) ** 2)), rel=1e-7)
        assert path.test[index, 1] == pytest.approx(np.sqrt(np.mean((model(test) - y_test) ** 2)), rel=1e-7)
        assert path.df[index, 1] == pytest.approx(hat_trace - 1, rel=1e-7)
        predicted = path.predict(split, X[~split.is_train], index, 1)
        assert_allclose(predicted, model(test) + split.target_means[1], rtol=1e-7)


@pytest.mark.parametrize("kernel", NAMED)
def test_with_every_row_it_is_kernel_ridge_with_a_free_intercept(kernel):
    selection = engine.select_model(
        X, Y[:, 0], kernel=kernel, landmarks=5000, lam=1e-3, train=np.arange(120) < 60
    )
    split = selection.split
    n = len(split.X)
    system = np.ones((n + 1, n + 1))
    system[:n, :n] = gram(kernel, split.X, split.X, 1 / 3) + n * 1e-3 * np.eye(n)
    system[n, n] = 0
    *alpha, intercept = np.linalg.solve(system, np.append(Y[split.is_train, 0], 0))
    expected = gram(kernel, split.X_test, split.X, 1 / 3) @ alpha + intercept
    assert selection.landmarks == n
    assert_allclose(selection.predict(X[~split.is_train]), expected, rtol=1e-6)


def test_rows_that_add_nothing_are_no_landmarks():
    assert len(engine.select_model(X, Y, kernel="poly", landmarks=50).models[0].path.rows) == 20  # C(6, 3)
    mostly_one_row = np.where(np.arange(120)[:, None] % 4, X[0], X)
    selection = engine.select_model(mostly_one_row, Y, kernel="laplace", landmarks=10, test_fraction=0)
    assert len(np.unique(mostly_one_row[selection.models[0].path.rows], axis=0)) == 10


def test_leave_one_out_is_unknown_where_the_fit_interpolates():
    selection = engine.select_model(X, Y[:, 0], kernel="laplace", landmarks=60, lam=0)
    assert np.isnan(selection.path["cv_rmse"]).all()
    assert selection.path["train_rmse"] < 1e-8


def test_landmarks_begin_past_the_exact_limit_whatever_the_users_limits(monkeypatch):
    monkeypatch.setattr("engine.selection.candidates.MAX_EXACT_ROWS", 59)
    monkeypatch.setattr("engine.selection.candidates.DEFAULT_LANDMARKS", 12)
    laptop = engine.select_model(X, Y)
    assert laptop.landmarks == 12
    assert_array_equal(
        engine.select_model(X, Y, limits=Limits(kernel_rows=20)).path["cv_rmse"], laptop.path["cv_rmse"]
    )
    assert engine.select_model(X[:118], Y[:118]).landmarks is None
    assert engine.select_model(X, Y, kernel="linear", landmarks=5).landmarks is None
    for limits, rows in (
        (Limits(kernel_rows=20), 118),
        (Limits(kernel_rows=10), 120),
        (Limits(work=1e6), 120),
    ):
        with pytest.raises(engine.InputError, match="landmarks"):
            engine.select_model(X[:rows], Y[:rows], limits=limits)


def test_an_own_kernel_is_refused():
    with pytest.raises(engine.InputError, match="named kernels, and not with dot"):
        engine.select_model(X, Y, kernel=np.dot, landmarks=5)


def test_no_array_of_rows_by_landmarks_is_held():
    many = np.random.default_rng(0).normal(size=(60_000, 2))
    engine.select_model(X, Y, kernel="gaussian", landmarks=5)  # the imports
    tracemalloc.start()
    engine.select_model(many, many[:, 0], kernel="laplace", landmarks=200, lam=1e-3)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 30_000 * 200 * 8 / 3


def test_housing_is_within_a_hundredth_of_the_exact_fit(public_data):
    table = engine.read_table(public_data / "tables/housing/housing.csv")
    selection = engine.select_model(table.X, table.y, kernel="gaussian")
    assert selection.chosen["test_rmse"] == pytest.approx(53_744, rel=0.01)


def test_a_singular_block_spoils_only_its_own_group():
    # The last digit that is added to the diagonal makes the second block exactly singular.
    blocks = np.array([[2 * np.eye(2)], [np.diag([1, -4 * np.spacing(1.0)])]])
    residuals = group_residuals(blocks, np.ones((4, 1, 1))).ravel()
    assert residuals == pytest.approx([0.5, 0.5, np.nan, np.nan], nan_ok=True)
