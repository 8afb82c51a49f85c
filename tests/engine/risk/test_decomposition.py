import numpy as np
import pytest
from numpy.testing import assert_allclose

import engine

X = np.random.default_rng(0).standard_normal((20, 3))


def truth(inputs):
    return inputs.sum(axis=1)


class Ridge:
    def __init__(self, lam):
        self.lam = lam

    def fit(self, inputs, y):
        self.theta = np.linalg.solve(inputs.T @ inputs + len(y) * self.lam * np.eye(3), inputs.T @ y)

    def predict(self, inputs):
        return inputs @ self.theta


def test_fixed_design_agrees_with_the_exact_risk_overall_and_at_each_point():
    parts, exact = (
        engine.decompose(Ridge(0.5), X, truth, 2, trials=1500),
        engine.ridge_risk(X, truth(X), 2, 0.5),
    )
    for name in ("bias2", "variance", "test"):
        assert abs(getattr(parts, name) - getattr(exact, name)[0]) < 3 * getattr(parts, f"{name}_se") < 0.06
    hat, each = X @ np.linalg.solve(X.T @ X + 10 * np.eye(3), X.T), parts.pointwise
    assert (abs(each.variance - 4 * np.sum(hat**2, axis=1)) < 4 * each.variance_se).all()
    assert (abs(each.bias2 - (hat @ truth(X) - truth(X)) ** 2) < 4 * each.bias2_se).all()
    assert_allclose(each.test, each.noise + each.bias2 + each.variance)
    assert parts.test == pytest.approx(each.test.mean())


def test_least_squares_is_unbiased_in_random_design():
    parts = engine.decompose(Ridge(0), lambda rng: rng.standard_normal((20, 3)), truth, 1, trials=600)
    assert parts.points.shape == (1000, 3)
    assert parts.bias2 < 0.002
    assert parts.variance == pytest.approx(3 / (20 - 3 - 1), rel=0.12)


def test_standard_errors_match_the_spread_over_seeds():
    runs = [engine.decompose(Ridge(0.5), X, truth, 2, trials=25, seed=seed) for seed in range(100)]
    for name in ("bias2", "variance", "test"):
        claimed = np.sqrt(np.mean([getattr(run, f"{name}_se") ** 2 for run in runs]))
        assert claimed == pytest.approx(np.std([getattr(run, name) for run in runs]), rel=0.2)


def test_a_full_tree_is_all_variance_and_is_itself_left_unfitted():
    from sklearn.tree import DecisionTreeRegressor

    tree = DecisionTreeRegressor(random_state=0)
    parts = engine.decompose(tree, X, truth, 1, trials=60)
    assert parts.bias2 < 0.02
    assert abs(parts.variance - 1) < 3 * parts.variance_se
    assert not hasattr(tree, "tree_")


def test_no_noise_and_a_rough_estimator():
    class Rough:
        def fit(self, inputs, y):
            inputs[:] = 0

        def predict(self, inputs):
            inputs[:] = 0
            return inputs[:, :1]

    before = X.copy()
    parts = engine.decompose(Rough(), X, truth, 0, points=[[1, 1, 1], [1, 0, 0]], trials=3)
    assert (parts.bias2, parts.variance, parts.test_se) == (5, 0, 0)
    assert parts.pointwise.bias2.tolist() == [9, 1]
    assert np.array_equal(X, before)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("estimator", Ridge),
        ("estimator", object()),
        ("estimator", Ridge(np.nan)),
        ("X", X[0]),
        ("X", lambda rng: X * np.nan),
        ("truth", truth(X)),
        ("truth", lambda inputs: inputs),
        ("sigma", -1),
        ("points", X[:, :2]),
        ("trials", 2),
        ("trials", 10.5),
        ("trials", 10**9),
        ("seed", -1),
    ],
)
def test_a_bad_argument_is_named(name, value):
    with pytest.raises(engine.InputError, match=name) as caught:
        engine.decompose(**{"estimator": Ridge(1), "X": X, "truth": truth, "sigma": 1, name: value})
    assert name in caught.value.fields
