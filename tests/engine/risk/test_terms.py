import numpy as np
import pytest

from engine.risk.terms import debiased, smoother_risk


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
