"""Rows in groups and in time: the split, and every validation error against really refitting."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import Lasso, Ridge
from sklearn.model_selection import LeaveOneGroupOut, TimeSeriesSplit, cross_val_predict
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import engine
from engine.kernel.kernels import KERNELS, Kernel
from engine.linear.methods import METHODS, sketch_matrix
from engine.selection import diagnostics
from engine.selection.kernel_fits import validate_kernels
from engine.selection.linear_fits import validate_method
from engine.selection.resampling import GroupedRows, TimeOrderedRows
from engine.selection.splits import split_and_scale
from tests.engine.selection.test_cross_validation import kernel_ridge_by_hand, ridge_by_hand, rmse

LAMS = np.array([4, 1e-2, 1e-6, 0])
GROUPS = np.array([0, 1, 1, 2, 2, 2, 3, 4, 4, 5, 6, 6, 7, 0])


def grouped(shape):
    rng = np.random.default_rng(len(shape))
    X, Y = rng.normal(size=(14, 20 if shape == "wide" else 3)), rng.normal(size=(14, 2))
    if shape == "repeats":
        X, Y = X[GROUPS], Y[GROUPS]
    if shape == "a feature of one group":
        X[:, 1] = GROUPS == 2
    return split_and_scale(X, Y, np.ones(14, bool), GroupedRows.of(GROUPS))


def without_each_group(predict, X, Y):
    misses = np.empty(Y.shape)
    for group in set(GROUPS):
        out = group == GROUPS
        misses[out] = Y[out] - predict(X[~out], Y[~out], X[out])
    return misses


SHAPES = ["plain", "wide", "repeats", "a feature of one group"]


@pytest.mark.parametrize("name", KERNELS)
@pytest.mark.parametrize("shape", SHAPES)
def test_leaving_out_each_group_equals_refitting_each_kernel(name, shape):
    split, kernel = grouped(shape), Kernel(name, 0.4, 2)
    (path,) = validate_kernels(split, [kernel], LAMS)
    for index, shift in enumerate(14 * LAMS):
        predict = ridge_by_hand(shift) if name == "linear" else kernel_ridge_by_hand(kernel, shift)
        misses = without_each_group(predict, split.X, split.Y)
        assert_allclose(path.held_out.residuals[:, index], misses, rtol=1e-4, atol=1e-5)
        assert_allclose(path.cv[index], rmse(misses), rtol=1e-6 if shift else 1e-4)  # λ = 0 is a limit


@pytest.mark.parametrize("shape", SHAPES)
def test_leaving_out_each_group_equals_refitting_each_projection(shape):
    split = grouped(shape)
    path = validate_method(split, METHODS["sketch"], LAMS, seed=3)
    columns = split.X @ sketch_matrix(split.X.shape[1], 3)
    for k in range(1, columns.shape[1] + 1):
        misses = without_each_group(ridge_by_hand(0), columns[:, :k], split.Y)
        assert_allclose(path.cv[k - 1], rmse(misses), rtol=1e-5)


def test_leaving_out_each_group_equals_refitting_through_landmarks():
    split, kernel = grouped("plain"), Kernel("laplace", 0.4)
    (path,) = validate_kernels(split, [kernel], LAMS[:2], landmarks=6)
    points = split.X[path.rows]
    features = kernel(split.X, points) @ np.linalg.inv(np.linalg.cholesky(kernel(points, points))).T
    for index, shift in enumerate(14 * LAMS[:2]):
        assert_allclose(path.cv[index], rmse(without_each_group(ridge_by_hand(shift), features, split.Y)))


def test_all_the_components_left_out_by_group_are_least_squares():
    split = grouped("plain")
    path = validate_method(split, METHODS["pcr"], LAMS)
    assert_allclose(path.cv[-1], rmse(without_each_group(ridge_by_hand(0), split.X, split.Y)))


@pytest.mark.parametrize("seed", range(30))
def test_no_split_fold_half_or_learning_order_parts_a_group(seed):
    rng = np.random.default_rng(seed)
    labels = rng.permutation(np.repeat(np.arange(12), rng.geometric(rng.choice([0.05, 0.6]), 12)))
    structure = GroupedRows.of(labels)
    is_train = structure.training_mask(0.3, seed)
    assert abs(is_train.mean() - 0.7) <= (structure.largest_group + 1) / len(labels)
    folds = structure.folds(seed)
    sides = [(is_train, ~is_train), structure.halves(rng), *folds]
    assert all(set(labels[one]).isdisjoint(labels[other]) for one, other in sides)
    assert sorted(np.concatenate([fold.held_out for fold in folds])) == list(range(len(labels)))
    assert np.count_nonzero(np.diff(labels[structure.learning_order(rng)])) == 11


@pytest.mark.parametrize("seed", range(30))
def test_no_split_or_fold_learns_from_the_future(seed):
    times = np.random.default_rng(seed).integers(0, 25, 60)
    structure = TimeOrderedRows.of(times)
    is_train = structure.training_mask(0.4, seed)
    for earlier, later in [(is_train, ~is_train), *structure.folds(seed)]:
        assert times[earlier].max() < times[later].min()
    ends = [times[structure.rows_for_repeat(repeat, 3)].max() for repeat in range(3)]
    assert times.max() == ends[0] > ends[1] > ends[2]


RNG = np.random.default_rng(1)
X = RNG.normal(size=(120, 3)) * [1, 10, 0.1]
Y = X[:, 0] + np.sin(X[:, 1] / 5) + RNG.normal(0, 0.3, 120)


@pytest.mark.parametrize("method", ["ridge", "lasso"])
def test_forward_validation_matches_scikit_learns(method):
    order = np.random.default_rng(0).permutation(120)
    selection = engine.select_model(X[order], Y[order], time=order, method=method, lam=0.05)
    misses = []
    for train, held_out in TimeSeriesSplit(5).split(X[:60]):
        model = Ridge(0.05 * len(train)) if method == "ridge" else Lasso(0.05, tol=1e-12)
        pipeline = make_pipeline(StandardScaler(), model).fit(X[train], Y[train])
        misses.extend(Y[held_out] - pipeline.predict(X[held_out]))
    assert_array_equal(selection.split.is_train, order < 60)
    assert_allclose(selection.chosen["cv_rmse"], rmse(misses))
    assert selection.validation == "5 folds, forwards in time"


def test_large_groups_take_folds_of_whole_groups():
    groups = np.arange(120) // 30
    selection = engine.select_model(X, Y, group=groups, kernel="gaussian", lam=0.01, test_fraction=0)
    misses = np.empty(120)
    for train, out in LeaveOneGroupOut().split(X, groups=groups):
        scaler = StandardScaler().fit(X[train])
        predict = kernel_ridge_by_hand(Kernel("gaussian", 1 / 3), 0.01 * len(train))
        misses[out] = Y[out] - predict(scaler.transform(X[train]), Y[train], scaler.transform(X[out]))
    assert_allclose(selection.chosen["cv_rmse"], rmse(misses))
    assert selection.validation == "4 folds of whole groups"


def test_a_table_with_each_row_twice_is_as_hard_as_the_table():
    twice = np.tile(X, (2, 1)), np.tile(Y, 2)
    once = engine.select_model(X, Y, kernel="laplace", lam=1e-4, test_fraction=0).chosen["cv_rmse"]
    kept_together = engine.select_model(*twice, kernel="laplace", lam=1e-4, test_fraction=0)
    parted = engine.select_model(*twice, kernel="laplace", lam=1e-4, test_fraction=0, split="random")
    assert_allclose(kept_together.chosen["cv_rmse"], once)
    assert parted.chosen["cv_rmse"] < once / 2
    assert "120 rows repeat" in kept_together.notes[0]


def test_copies_of_the_test_rows_do_not_shrink_the_standard_error():
    is_train = np.arange(120) < 60
    once = engine.select_model(X, Y, method="ols", train=is_train)
    copies = engine.select_model(np.tile(X, (4, 1)), np.tile(Y, 4), method="ols", train=np.tile(is_train, 4))
    assert_allclose(copies.standard_errors(copies.models[0], 0), once.comparison["test_se"])
    assert_allclose(copies.comparison["test_se"], once.comparison["test_se"] / 2, rtol=0.01)


def test_nothing_gains_from_memorising_a_group(few_draws):
    """Each subject has a target of pure noise, which only a leak could predict."""
    rng = np.random.default_rng(0)
    subjects = np.repeat(np.arange(60), 4)
    features = rng.normal(size=(60, 3))[subjects] + rng.normal(0, 0.01, (240, 3))
    y = rng.normal(size=60)[subjects]
    params = {"kernel": "laplace", "against": ["knn", "boosting", "lasso"], "repeats": 2, "s_step": 4}
    selection = engine.select_model(features, y, group=subjects, **params)
    assert selection.comparison["test_rmse"].min() > 0.8
    assert selection.scores(0)[1].setting["neighbours"] > 4
    assert selection.learning["train_rmse"][-3:].min() > 0.3
    assert selection.decomposition["variance"][-1] > 0.1
    assert engine.select_model(features, y, kernel="laplace").chosen["test_rmse"] < 0.6


def test_neighbours_are_tuned_on_the_folds_of_whole_groups():
    selection = engine.select_model(X, Y, group=np.arange(120) // 3, method="ols", against="knn")
    split = selection.split
    folds, y = split.training_structure.folds(0), split.Y[:, 0]
    errors = [rmse(cross_val_predict(KNeighborsRegressor(k), split.X, y, cv=folds) - y) for k in range(1, 40)]
    assert selection.scores(0)[1].setting == {"neighbours": 1 + np.argmin(errors)}


def test_the_baseline_leaves_out_whole_groups():
    split = grouped("plain")
    misses = without_each_group(lambda X, Y, new: Y.mean(axis=0), split.X, split.Y)
    assert diagnostics.baseline_rmse(split, 1) == pytest.approx(rmse(misses)[1])


DAYS = np.arange("2023-12-01", "2024-03-30", dtype="datetime64[D]")


@pytest.mark.parametrize(
    "time", [DAYS, DAYS.tolist(), DAYS.astype(str), [day.strftime("%d/%m/%Y") for day in DAYS.tolist()]]
)
def test_time_may_be_dates_of_any_kind(time):
    assert_array_equal(engine.select_model(X, Y, method="ols", time=time).split.is_train, np.arange(120) < 60)


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"time": "date"}, "values, and not its name"),
        ({"group": [1, 2]}, r"shape \(120,\)"),
        ({"time": DAYS, "group": DAYS}, "different splits"),
        ({"time": np.append(np.arange(119.0), np.nan)}, r"time\[119\] is missing"),
        ({"group": np.arange(120) // 60}, "same group"),
        ({"time": np.zeros(120)}, "same time"),
        ({"split": "time"}, "split must be one of auto, random"),
    ],
)
def test_a_bad_time_or_group_is_named(params, message):
    with pytest.raises(engine.InputError, match=message):
        engine.select_model(X, Y, **params)
