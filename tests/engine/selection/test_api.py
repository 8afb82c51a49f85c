import numpy as np
import pytest
from numpy.testing import assert_allclose

import engine
from engine.limits import Limits
from engine.selection import diagnostics
from engine.selection.splits import split_and_scale

RNG = np.random.default_rng(0)
X = RNG.normal(size=(30, 2)) * [1, 50]
Y = np.column_stack([3 + 2 * X[:, 0] - X[:, 1] / 50, X[:, 0] ** 2])
X.flags.writeable = Y.flags.writeable = False


def test_each_target_gets_its_own_model_and_predictions_keep_the_shape_of_y():
    both = engine.select_model(X, Y, kernel=["linear", "poly"], degree=2)
    assert both.chosen["target"].tolist() == ["y1", "y2"]
    assert both.chosen["model"].tolist() == ["linear", "poly"]
    assert_allclose(both.predict([[2, 100]]), [[5, 4]], atol=1e-5)
    assert [model.name for model in both.ranked_models(1)] == ["poly", "linear"]
    assert engine.select_model(X, Y[:, 0]).predict(X[:3]).shape == (3,)
    assert engine.select_model(X, Y[:, :1]).predict(X[:3]).shape == (3, 1)


def test_the_result_outlives_changes_to_the_callers_arrays():
    features, labels = X.copy(), Y[:, 1].copy()
    selection = engine.select_model(features, labels, kernel="gaussian", test_fraction=0)
    before = selection.predict(X)
    features[:] = labels[:] = 0
    assert (selection.predict(X) == before).all()
    assert (selection.actual[:, 0] == Y[:, 1]).all()


def test_functions_are_kernels_under_their_own_names():
    def linear(x, z):
        return np.exp(-np.sum(abs(x - z)) / 2)

    kernels = ["laplace", linear, lambda x, z: x @ z, lambda x, z: 1.0]
    best = engine.select_model(X, Y[:, 1], kernel=kernels, lam=0.01).best
    assert best["model"].tolist() == ["laplace", "linear 2", "<lambda>", "<lambda> 2"]
    assert_allclose(best["gamma"], [0.5, np.nan, np.nan, np.nan])
    assert best["cv_rmse"][1] == pytest.approx(best["cv_rmse"][0])


def test_train_marks_the_training_rows():
    y = Y[:, 1]
    best = engine.select_model(X, y, method="ols", train=np.arange(30) < 20).best
    design = np.column_stack([np.ones(30), X])
    misses = design[20:] @ np.linalg.lstsq(design[:20], y[:20])[0] - y[20:]
    assert best["test_rmse"] == pytest.approx([np.sqrt(np.mean(misses**2))])


@pytest.mark.parametrize(
    ("method", "alpha"), [("ridge", 1.5), ("lasso", 0.1), ("kernel", 1.5), ("pcr", np.nan)]
)
def test_sklearn_alpha_follows_each_of_its_conventions(method, alpha):
    assert_allclose(engine.select_model(X, Y[:, 0], method=method, lam=0.1).chosen["sklearn_alpha"], [alpha])


def test_too_many_new_rows_are_refused():
    selection = engine.select_model(X, Y[:, 1], kernel="gaussian", lam=1, limits=Limits(work=1e5))
    assert len(selection.predict(X)) == 30
    with pytest.raises(engine.InputError, match="operations to predict"):
        selection.predict(np.tile(X, (10, 1)))


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"X": X[:, 0]}, "X must have shape"),
        ({"X": X[:1], "y": Y[:1]}, "X has 1 row"),
        ({"X": X * 1e200}, "Column x1 varies by"),
        ({"y": Y * 1e-200}, "Column y1 varies by"),
        ({"y": Y[:5]}, "y must have shape"),
        ({"y": Y * np.nan}, "y must be finite"),
        ({"method": "tree"}, "method must be one of"),
        ({"kernel": "mine.py:k"}, "pass a function"),
        ({"kernel": []}, "No kernel"),
        ({"gamma": [1, 0]}, "gamma must be"),
        ({"gamma": np.arange(1, 30)}, "kernel and gamma make 88"),
        ({"test_fraction": 1}, "test_fraction=1.0 leaves 0 training rows"),
        ({"standardize": "no"}, "standardize must be"),
        ({"sample": 1}, "sample must be"),
        ({"train": np.arange(30)}, "train must be true"),
        ({"train": np.arange(30) < 1}, "leaves 1 training row"),
        ({"target_names": ["a"]}, "1 names for 2 columns"),
        ({"drop": ["age"]}, "Pass it to read_table"),
        ({"limits": Limits(kernel_rows=10)}, "Try landmarks=10 or sample=20"),
    ],
)
def test_bad_input_is_named(params, message):
    with pytest.raises(engine.InputError, match=message):
        engine.select_model(**{"X": X, "y": Y, **params})


def test_a_misspelt_keyword_is_not_ignored():
    with pytest.raises(TypeError, match="'kernels'"):
        engine.select_model(X, Y, kernels="poly")


def test_without_test_rows_the_baseline_leaves_each_row_out():
    y = Y[:, 1]
    misses = [y[i] - np.delete(y, i).mean() for i in range(30)]
    split = split_and_scale(X, Y, np.ones(30, bool))
    assert diagnostics.baseline_rmse(split, 1) == pytest.approx(np.sqrt(np.mean(np.square(misses))))


def test_accuracy_by_hand():
    score = diagnostics.accuracy(np.array([0.0, 2, 4]), np.array([1.0, 0, 5]))
    assert (score.rmse, score.r2, score.worst) == pytest.approx((2**0.5, 0.25, 1))


def test_a_feature_is_singled_out_if_only_test_rows_vary_in_it():
    features = np.array([[1.0, 5, 0], [2, 5, 0], [3, 5, 7]])
    split = split_and_scale(features, features, np.array([True, True, False]))
    assert diagnostics.features_constant_in_training(split).tolist() == [2]


@pytest.mark.parametrize(("rows", "d", "exact"), [(40, 200, True), (1001, 2, False), (200, 170, False)])
def test_pcr_takes_five_folds_past_the_stated_size(rows, d, exact):
    X = np.random.default_rng(0).normal(size=(rows, d))
    selection = engine.select_model(X, X[:, 0], method="pcr", test_fraction=0)
    assert selection.leave_one_out == exact
    assert selection.models[0].path.folds == (None if exact else 5)
