"""Standard errors, ties, repeated splits and further models."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import binomtest
from sklearn.datasets import load_diabetes
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline

import engine
from engine.limits import Limits
from engine.monitor import Monitor
from engine.selection.arguments import NAMED_MODELS
from engine.selection.uncertainty import false_difference_rate

RNG = np.random.default_rng(5)
X = RNG.normal(size=(90, 3)) * [1, 10, 100]
Y = 50 + np.sin(2 * X[:, 0]) + X[:, 1] / 10 + RNG.normal(0, 0.3, 90)


class Column:
    """Fit least squares on one feature."""

    def __init__(self, index):
        self.index = index

    def fit(self, X, y):
        self.line = np.polyfit(X[:, self.index], y, 1)

    def predict(self, X):
        return np.polyval(self.line, X[:, self.index])


def test_one_split_takes_its_errors_from_the_test_rows_in_pairs():
    selection = engine.select_model(X, Y, test_fraction=0.4)
    split, table = selection.split, selection.comparison
    squares = np.array(
        [(m.path.fitted_values(split, m.path.best(0), 0) - Y)[~split.is_train] ** 2 for m in selection.models]
    )
    rmse = np.sqrt(squares.mean(axis=1))
    errors = squares.std(axis=1, ddof=1) / 6 / (2 * rmse)
    gaps = squares - squares[rmse.argmin()]
    assert_allclose(table["test_rmse"], rmse)
    assert_allclose(table["test_se"], errors)
    assert_allclose([m.path.test_se[m.path.best(0), 0] for m in selection.models], errors)
    assert_array_equal(table["tied"], gaps.mean(axis=1) <= 2 * gaps.std(axis=1, ddof=1) / 6)
    assert set(table["tied"]) == {True, False}


@pytest.mark.parametrize("params", [{}, {"method": "lasso", "s_step": 8}, {"landmarks": 9}], ids=str)
def test_repeats_are_the_runs_of_the_next_seeds(params):
    params |= {"test_fraction": 0.4}
    runs = [engine.select_model(X, Y, seed=seed, **params) for seed in range(7, 11)]
    repeated = engine.select_model(X, Y, seed=7, repeats=4, **params)
    errors = np.array([run.best["test_rmse"] for run in runs])
    gaps = errors - errors[:, [errors.mean(axis=0).argmin()]]
    factor = np.sqrt(1 / 4 + 36 / 54)
    table = repeated.comparison
    assert_allclose(table["test_rmse"], errors.mean(axis=0))
    assert_allclose(table["test_se"], errors.std(axis=0, ddof=1) * factor)
    assert_array_equal(table["tied"], gaps.mean(axis=0) <= 2 * gaps.std(axis=0, ddof=1) * factor)
    assert_array_equal(repeated.path["cv_rmse"], runs[0].path["cv_rmse"])


def test_the_kernels_tie_on_the_diabetes_data():
    table = engine.select_model(*load_diabetes(return_X_y=True, scaled=False), repeats=10).comparison
    assert dict(zip(table["model"], table["wins"], strict=True)) == {
        "linear": 9,
        "poly": 0,
        "gaussian": 0,
        "laplace": 1,
    }
    assert table["tied"].all()


@pytest.mark.parametrize(("repeats", "seeds"), [(1, 300), (3, 150), (10, 80)])
def test_equal_models_are_called_different_as_seldom_as_stated_and_unequal_ones_nearly_always(repeats, seeds):
    def called_different(seed, weights):
        rng = np.random.default_rng(seed)
        features = rng.normal(size=(200, 2))
        y = features @ weights + rng.normal(size=200)
        # So large a penalty predicts the mean, and leaves the contest to the two columns.
        table = engine.select_model(
            features, y, method="ridge", lam=1e9, repeats=repeats, against=[Column(0), Column(1)]
        ).comparison
        return not table["tied"][1:].all()

    stated = false_difference_rate(repeats) if repeats > 1 else 0.0455  # the normal's tails
    wrong = sum(called_different(seed, [1, 1]) for seed in range(seeds))
    assert binomtest(wrong, seeds, stated).pvalue > 0.01
    assert np.mean([called_different(seed, [1.5, 0.5]) for seed in range(12)]) > 0.9


def test_the_same_model_twice_is_a_tie():
    for repeats in (1, 3):
        selection = engine.select_model(X, Y, method="ols", against=LinearRegression(), repeats=repeats)
        table = selection.comparison
        assert table["model"].tolist() == ["ols", "LinearRegression"]
        assert table["tied"].all()
        assert table["test_rmse"][1] == pytest.approx(table["test_rmse"][0], rel=1e-12)


def test_a_further_method_is_tuned_as_it_would_be_alone():
    names = [name for name in NAMED_MODELS if name not in ("knn", "boosting", "ols")]
    table = engine.select_model(X, Y, method="ols", lam=5, against=names, seed=2, kernel="laplace").comparison
    alone = [engine.select_model(X, Y, method=name, seed=2, kernel="laplace").best for name in names]
    assert_allclose(table["test_rmse"][1:], [best["test_rmse"][0] for best in alone])
    fixed = engine.select_model(X, Y, kernel="linear", lam=5, against="ridge", seed=2).comparison
    assert fixed["test_rmse"][1] == pytest.approx(alone[names.index("ridge")]["test_rmse"][0])


def test_the_neighbours_are_those_that_leave_one_out_chooses():
    selection = engine.select_model(X[:30], Y[:30], method="ols", against="knn")
    split = selection.split
    y = split.Y[:, 0]
    left_out = [cross_val_predict(KNeighborsRegressor(k), split.X, y, cv=LeaveOneOut()) for k in range(1, 15)]
    k = 1 + int(np.argmin(np.mean((left_out - y) ** 2, axis=1)))
    misses = KNeighborsRegressor(k).fit(split.X, y).predict(split.X_test) - split.Y_test[:, 0]
    knn = selection.scores(0)[1]
    assert knn.setting == {"neighbours": k}
    assert knn.test.value == pytest.approx(np.sqrt(np.mean(misses**2)))


def test_among_many_equal_rows_none_is_its_own_neighbour():
    noise = np.random.default_rng(0).normal(size=600)
    selection = engine.select_model(np.arange(600)[:, None] % 2, noise, method="ols", against="knn")
    assert selection.scores(0)[1].setting["neighbours"] > 10


@pytest.mark.parametrize("unit", [1e-60, 1, 1e60])
def test_boosting_finds_a_step_in_any_units(unit):
    features = np.random.default_rng(1).normal(size=(300, 2))
    y = unit * (np.sign(features[:, 0]) + 0.05 * np.random.default_rng(2).normal(size=300))
    table = engine.select_model(features, y, method="ridge", against="boosting").comparison
    assert table["wins"].tolist() == [0, 1]
    assert table["tied"].tolist() == [False, True]
    assert table["test_rmse"][1] < 0.3 * unit


@pytest.mark.parametrize("params", [{}, {"landmarks": 10}, {"method": "pcr"}], ids=str)
def test_nothing_from_the_test_rows_reaches_a_model(params, few_draws):
    is_train = np.arange(90) % 3 > 0
    gapped = np.where(np.random.default_rng(0).random(X.shape) < 0.1, np.nan, X)
    # The first row is a test row, and stays as it is, so that predictions there can be compared.
    changed = ~is_train & (np.arange(90) > 0)
    others = np.where(changed[:, None], -7 * gapped[::-1] + 1e3, gapped), np.where(is_train, Y, -1e4 * Y)
    against = ["lasso", "knn", "boosting", Column(0)]
    first, second = (
        engine.select_model(*data, train=is_train, missing="mean", against=against, s_step=5, **params)
        for data in ((gapped, Y), others)
    )
    assert_array_equal(first.path["cv_rmse"], second.path["cv_rmse"])
    assert_array_equal(first.predict(gapped), second.predict(gapped))
    assert_allclose(first.learning["train_rmse"], second.learning["train_rmse"], rtol=1e-12)
    for ((a,),), ((b,),) in zip(first.against, second.against, strict=True):
        assert a.fit.setting == b.fit.setting
        assert a.fit.predictions[0] == b.fit.predictions[0]


def test_gaps_are_filled_as_scikit_learn_fills_them():
    gapped = np.where(np.random.default_rng(0).random(X.shape) < 0.3, np.nan, X + 1e6)
    selection = engine.select_model(gapped, Y, missing="mean", kernel="gaussian")
    is_train = selection.split.is_train
    filled = SimpleImputer().fit(gapped[is_train]).transform(gapped)
    assert_allclose(
        selection.path["test_rmse"],
        engine.select_model(filled, Y, kernel="gaussian").path["test_rmse"],
        rtol=1e-5,
    )
    pipeline = make_pipeline(SimpleImputer(), LinearRegression()).fit(gapped, Y)
    least_squares = engine.select_model(gapped, Y, missing="mean", method="ols")
    assert_allclose(least_squares.predict(gapped), pipeline.predict(gapped))
    with pytest.raises(engine.InputError, match="missing='mean'"):
        engine.select_model(gapped, Y, missing="drop")


def test_a_feature_that_no_training_row_has_changes_nothing():
    is_train = np.arange(90) < 50
    wider = np.column_stack([X, np.where(is_train, np.nan, 1e3)])
    params = {"train": is_train, "missing": "mean", "gamma": 0.3}
    assert_allclose(
        engine.select_model(wider, Y, **params).best["test_rmse"],
        engine.select_model(X, Y, **params).best["test_rmse"],
    )


class Faulty:
    def __init__(self, predictions):
        self.predictions = predictions

    def fit(self, X, y):
        X[:] = y[:] = 0

    def predict(self, X):
        return self.predictions(len(X))


@pytest.mark.parametrize(
    ("estimator", "fault"),
    [
        (Faulty(lambda rows: 1 / 0), "Faulty raised ZeroDivisionError in predict"),
        (Faulty(lambda rows: exit(1)), "Faulty raised SystemExit"),
        (Faulty(lambda rows: np.zeros((rows, 2))), r"Faulty predicted the shape \(45, 2\) for 45 rows"),
        (Faulty(lambda rows: 3.0), r"Faulty predicted the shape \(\)"),
        (Faulty(lambda rows: [np.nan] + [0] * (rows - 1)), "Faulty predicted NaN or infinity for 1 of 45"),
        (Faulty(lambda rows: None), "Faulty predicted None"),
        (Faulty(lambda rows: ["1"] * rows), "Faulty predicted a list that is not of real numbers"),
        (Faulty, "Faulty raised TypeError being called without arguments"),
        (Column(9), r"Column raised IndexError in fit"),
        (3, "int has no method fit"),
        ("forest", "against must be one of"),
    ],
)
def test_a_faulty_estimator_is_named(estimator, fault):
    with pytest.raises(engine.InputError, match=fault) as caught:
        engine.select_model(X, Y, method="ols", against=[estimator])
    assert caught.value.fields == ("against",)


def test_an_estimator_cannot_spoil_the_data_or_keep_state():
    own = Column(0)
    alone = engine.select_model(X, Y, method="ols", against=[own]).comparison["test_rmse"]
    spoiler = Faulty(lambda rows: np.zeros((rows, 1)))
    after = engine.select_model(X, Y, method="ols", against=[spoiler, own]).comparison["test_rmse"]
    assert_array_equal(after[[0, 2]], alone)
    assert not hasattr(own, "line")


class NoWork(Monitor):
    def progress(self, fraction, stage=""):
        pytest.fail("the work began")


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"repeats": 1001}, "repeats must be 1,000 or less"),
        ({"landmarks": 5001}, "landmarks must be 5,000 or less"),
        ({"against": [Column(0)] * 21}, "21 models: the limit is 20"),
        ({"repeats": 50, "limits": Limits(repeated_work=1e9)}, r"Try repeats=1\d\."),
        ({"against": "boosting", "limits": Limits(work=1e9)}, "leave boosting out of against"),
        ({"against": "subset", "limits": Limits(subset_columns=2)}, "3 columns for best subset"),
        ({"repeats": 2, "train": np.arange(90) < 50}, "training rows are marked"),
        ({"repeats": 2, "test_fraction": 0}, "repeats compares models on test rows"),
        ({"against": "knn", "test_fraction": 0}, "against compares models on test rows"),
    ],
)
def test_refusals_come_before_any_work(params, message):
    with pytest.raises(engine.InputError, match=message):
        engine.select_model(X, Y, monitor=NoWork(), **params)
