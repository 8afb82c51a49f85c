import numpy as np
import pytest
from numpy.testing import assert_allclose

import engine
from engine.linear.methods import RIDGE
from engine.risk.linear.ranking import RankedFit


def test_the_example_is_fitted_and_measured_as_by_hand():
    risk = engine.linear_risk(method="ridge", n=12, d=4, sigma=2, s_min=-2, s_max=0, s_step=1)
    example = risk.example
    X, y = example.data()
    assert_allclose(y - X @ risk.problem.theta, 2 * np.random.default_rng([0, 3, 0]).standard_normal(12))
    thetas = np.array([np.linalg.solve(X.T @ X + 12 * lam * np.eye(4), X.T @ y) for lam in (1, 0.5, 0.25)])
    lengths = example.lengths(example.path(RIDGE, risk.complexity))
    assert_allclose(lengths.from_truth, np.linalg.norm(thetas - 0.5, axis=1))
    assert_allclose(lengths.from_least_squares, np.linalg.norm(thetas - np.linalg.pinv(X) @ y, axis=1))
    objective = np.mean((y - X @ thetas[1]) ** 2) / 2 + 0.25 * thetas[1] @ thetas[1]
    assert example.ridge_minimum(risk.complexity, 1).objective == pytest.approx(objective)
    assert_allclose(example.ridge_gain_curve(0.5, np.array([1.0, 3.0])), [1 / 7, 9 / 15])


@pytest.mark.parametrize(("gap", "tie"), [(0.09, True), (0.11, False)])
def test_two_methods_tie_within_two_standard_errors_of_their_difference(gap, tie):
    def fit(excess, error):
        return RankedFit(
            method=RIDGE,
            complexity=1,
            bias2=excess,
            variance=0,
            excess_se=error,
            is_baseline=False,
            is_unsteady=False,
            end=None,
            improves_past_grid=False,
        )

    assert fit(1, 0.03).beats(fit(1 + gap, 0.04)) != tie


@pytest.mark.parametrize(
    ("params", "field"),
    [
        ({"method": "knn"}, "method"),
        ({"design": True}, "design"),
        ({"d": 0}, "d"),
        ({"n": 10**7}, "n"),
        ({"signal": "strong"}, "signal"),
        ({"decay": 500}, "decay"),
        ({"sparsity": 0}, "sparsity"),
        ({"delta": 0}, "delta"),
        ({"trials": 1}, "trials"),
        ({"s_min": 5}, "s_min"),
    ],
)
def test_bad_input_is_named(params, field):
    with pytest.raises(engine.InputError) as caught:
        engine.linear_risk(**params)
    assert field in caught.value.fields
    assert "--" not in str(caught.value)
