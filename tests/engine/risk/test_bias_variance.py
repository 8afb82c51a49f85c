import numpy as np
import pytest

import engine
from engine.risk.bias_variance import debiased, is_dominated, smoother_risk


def test_debiasing_removes_the_variance_of_the_mean():
    fits = np.random.default_rng(0).normal(1.0, 2.0, (4, 200_000))  # four trials at each of many points
    raw, scatter = (fits.mean(axis=0) ** 2).mean(), fits.var(axis=0).mean()
    assert raw == pytest.approx(2, rel=0.02)
    assert debiased(np.array([raw]), np.array([scatter]), 4) == pytest.approx([1], rel=0.03)


def test_smoother_risk_matches_the_hat_matrix():
    rng = np.random.default_rng(2)
    basis, gains, f = np.linalg.qr(rng.standard_normal((9, 4)))[0], rng.random((1, 4)), rng.standard_normal(9)
    hat, risk = basis * gains @ basis.T, smoother_risk(basis, gains, f, 0.5)
    assert risk.bias2[0] == pytest.approx(np.mean((hat @ f - f) ** 2))
    assert risk.train[0] == pytest.approx(risk.bias2[0] + 0.25 * np.sum((np.eye(9) - hat) ** 2) / 9)


@pytest.mark.parametrize(
    ("params", "most_warned"),
    [({"model": "poly", "max_degree": 9}, 0.8), ({"model": "knn", "n": 12}, 0.2)],
)
def test_the_stated_interval_covers_the_truth_unless_a_warning_says_otherwise(params, most_warned):
    truth = engine.curve_risk(design="random", trials=8_000, seed=1000, **params)
    runs = [engine.curve_risk(design="random", seed=seed, **params) for seed in range(40)]
    misses = np.array([abs(run.test - truth.test) / np.hypot(run.test_se, truth.test_se) for run in runs])
    warned = np.array([run.dominated for run in runs])
    assert np.mean(misses[~warned] <= 2) > 0.88
    assert np.mean(misses[~warned] > 3) < 0.04
    assert warned.mean() < most_warned
    if params["model"] == "poly":  # where the interval is known to fail
        assert np.mean(misses[:, 7] <= 2) < 0.8
        assert warned[:, 7].all()


def test_mild_tails_and_equal_errors_are_not_dominated():
    errors = np.random.default_rng(0).chisquare(5, (100, 400))
    assert is_dominated(errors).mean() < 0.02
    assert not is_dominated(np.ones((100, 1))).any()
