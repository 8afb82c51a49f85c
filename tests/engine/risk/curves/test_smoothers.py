"""Smoothers on a curve, against fits made one at a time by the textbook formulas."""

import numpy as np
import pytest
from numpy.polynomial import legendre
from scipy.interpolate import make_smoothing_spline

from engine import curve_risk
from engine.kernel.kernels import Kernel
from engine.monitor import UNMONITORED
from engine.risk.curves.models import KernelRidgeModel, NearestNeighbours, Polynomials, SmoothingSpline
from engine.risk.curves.problem import TRUTHS, CurveProblem, even_inputs, quadrature
from engine.risk.curves.simulation import measure_smoother
from engine.risk.curves.smoothers import polynomial_smoother

LAMS = np.array([1, 1e-2, 1e-4])


def natural_spline(x, y, lam, z):
    """scipy's smoothing spline, continued as a straight line past the inputs, where scipy's stays cubic."""
    spline = make_smoothing_spline(x, y, lam=lam)
    inside = np.clip(z, x[0], x[-1])
    return spline(inside) + spline(inside, 1) * (z - inside)


def by_hand(model, x, y, z):
    """Return the fits at z, a row per complexity."""
    if model == "poly":
        return np.array([legendre.legval(z, legendre.legfit(x, y, degree)) for degree in range(5)])
    if model == "knn":
        order = np.argsort(np.round(abs(z[:, None] - x), 10), axis=1, kind="stable")
        return np.array([y[order[:, :k]].mean(axis=1) for k in range(len(x), 0, -1)])
    if model == "spline":
        return np.array([natural_spline(x, y, len(x) * lam, z) for lam in LAMS])
    K, Kz = (np.exp(-3 * (points[:, None] - x) ** 2) for points in (x, z))
    return np.array([Kz @ np.linalg.solve(K + len(x) * lam * np.eye(len(x)), y) for lam in LAMS])


def smoother(model, x, z):
    n = x.shape[1]
    models = {
        "poly": Polynomials(n, 4),
        "knn": NearestNeighbours(n),
        "kernel": KernelRidgeModel(n, tuple(LAMS), Kernel("gaussian", gamma=3.0)),
        "spline": SmoothingSpline(n, tuple(LAMS)),
    }
    return models[model].smoother(x, z, UNMONITORED)


def training_sets(n, trials, batch, fixed, seed):
    return CurveProblem(truth=TRUTHS["sine"], n=n, random=not fixed, seed=seed).training_sets(trials, batch)


@pytest.mark.parametrize("model", ["poly", "knn", "kernel", "spline"])
@pytest.mark.parametrize("fixed", [True, False])
def test_fits_match_the_textbook(model, fixed):
    z = np.linspace(-1, 1, 23)
    x, labels = next(training_sets(12, 4, 4, fixed, seed=1))
    fit = smoother(model, x, z)
    for index, y in enumerate(labels):
        inputs = x[0 if fixed else index]
        assert fit.predicted(labels)[index] == pytest.approx(by_hand(model, inputs, y, z), abs=1e-8)
        assert fit.fitted(labels)[index] == pytest.approx(by_hand(model, inputs, y, inputs), abs=1e-8)


@pytest.mark.parametrize("model", ["poly", "knn", "kernel", "spline"])
def test_fixed_risk_matches_the_hat_matrix(model):
    n, sigma = 15, 0.4
    x = even_inputs(n)
    f = np.sin(np.pi * x)
    fit = smoother(model, x[None], x)
    measured = measure_smoother(
        fit, TRUTHS["sine"], x=x[None], noise=np.zeros((1, n)), points=x, weights=np.full(n, 1 / n)
    )
    risk = measured.fixed_design_risk(sigma, n)
    hats = np.stack([by_hand(model, x, unit, x) for unit in np.eye(n)], axis=-1)
    df = np.trace(hats, axis1=1, axis2=2)
    assert risk.bias2 == pytest.approx(((hats @ f - f) ** 2).mean(axis=1), abs=1e-10)
    assert risk.variance == pytest.approx(sigma**2 * (hats**2).sum(axis=(1, 2)) / n)
    assert risk.df == pytest.approx(df)
    assert risk.train == pytest.approx(risk.test - 2 * sigma**2 * df / n, abs=1e-10)


@pytest.mark.parametrize("model", ["poly", "knn", "kernel"])
def test_random_risk_matches_plain_simulation(model):
    n, sigma, trials, rng = 25, 0.5, 1500, np.random.default_rng(5)
    z = (np.arange(200) + 0.5) / 100 - 1
    fits = []
    for _ in range(trials):
        x = np.sort(rng.uniform(-1, 1, n))
        fits.append(by_hand(model, x, np.sin(np.pi * x) + sigma * rng.standard_normal(n), z))
    errors = ((np.array(fits) - np.sin(np.pi * z)) ** 2).mean(axis=2) + sigma**2
    bias2 = ((np.mean(fits, axis=0) - np.sin(np.pi * z)) ** 2).mean(axis=1)

    points, weights = quadrature(50)
    x, noise = next(training_sets(n, trials, trials, False, seed=0))
    measured = measure_smoother(
        smoother(model, x, points), TRUTHS["sine"], x=x, noise=noise, points=points, weights=weights
    )
    risk = measured.simulated_risk(sigma, n, weights)
    assert (
        abs(risk.test - errors.mean(axis=0)) < 4 * np.hypot(risk.test_se, errors.std(axis=0) / trials**0.5)
    ).all()
    assert risk.bias2 == pytest.approx(bias2, rel=0.08, abs=2e-3)
    train, test = measured.as_drawn(sigma)
    assert train.mean(axis=0) == pytest.approx(risk.train, rel=0.03)
    assert test.mean(axis=0) == pytest.approx(risk.test, rel=0.08)


@pytest.mark.parametrize("x", [np.linspace(0, 1e-6, 10), 4e9 + np.arange(10.0), np.linspace(-1, 1, 60)])
def test_the_highest_degree_interpolates_in_any_units(x):
    y = np.random.default_rng(0).standard_normal((1, len(x)))
    assert polynomial_smoother(x[None], x[:1], len(x) - 1).fitted(y)[0, -1] == pytest.approx(y[0], abs=1e-9)


@pytest.mark.parametrize("n", [3, 4, 50, 400])
def test_the_spline_runs_from_a_line_to_interpolation(n):
    line = curve_risk(model="poly", n=n, max_degree=1)
    stiff, free = (curve_risk(model="spline", n=n, lam=lam) for lam in (1e12, 0))
    assert (stiff.df[0], stiff.test[0]) == pytest.approx((2, line.test[1]))
    assert (free.df[0], free.train[0], free.test[0]) == pytest.approx((n, 0, 2 * 0.7**2), abs=1e-7)


def test_the_spline_keeps_its_digits_when_two_inputs_nearly_meet():
    x = np.linspace(-1, 1, 11)
    y = np.random.default_rng(0).standard_normal(11)
    # Two equal labels at one input act as one label of weight 2.
    expected = make_smoothing_spline(x, y, w=np.where(np.arange(11) == 4, 2, 1), lam=12 * LAMS[2])(x)
    fit = smoother("spline", np.insert(x, 5, x[4] + 1e-12)[None], x)
    assert fit.predicted(np.insert(y, 5, y[4])[None])[0, 2] == pytest.approx(expected, abs=1e-9)


def test_sets_do_not_depend_on_the_batch():
    whole, parts = (list(training_sets(5, 7, batch, False, 3)) for batch in (7, 2))
    for side in (0, 1):
        assert (np.concatenate([part[side] for part in parts]) == whole[0][side]).all()
