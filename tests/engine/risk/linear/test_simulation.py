import math
from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine.linear.methods import METHODS, RIDGE
from engine.monitor import UNMONITORED, Monitor
from engine.risk.linear import fixed_design, learning_curves, simulation, theory
from engine.risk.linear.approximation import sparse_approximation
from engine.risk.linear.problem import Design, LinearProblem

LAMS = np.array([1, 0.1, 0.01])


class CheckingProgress(Monitor):
    def progress(self, fraction, stage=""):
        assert 0 <= fraction <= 1


def problem(n, d, decay=0, random=True, sparsity=3, signal=1.0):
    design = Design(n=n, d=d, decay=decay, random=random, seed=0)
    return LinearProblem(design=design, signal=signal, sparsity=sparsity)


def risk_of(case, name, lams=LAMS, sigma=1.0, trials=300):
    return simulation.method_risk(
        case, METHODS[name], lams, sigma=sigma, trials=trials, monitor=CheckingProgress()
    )


def curve(case, sizes, trials):
    return learning_curves.size_risk(case, sizes, sigma=0.5, trials=trials, monitor=CheckingProgress())


@pytest.mark.parametrize("random", [False, True])
@pytest.mark.parametrize("name", METHODS)
def test_risk_agrees_with_a_plain_simulation_on_whole_data_sets(name, random):
    case, rng, trials = problem(16, 4, 1, random, 2), np.random.default_rng(1), 300
    misses, tests, trains = [], [], []
    for _ in range(trials):
        X, new = (
            (rng.standard_normal((2, 16, 4)) / np.sqrt([1, 2, 3, 4]))
            if random
            else [case.design.example()] * 2
        )
        y = X @ case.theta + 0.7 * rng.standard_normal(16)
        theta = METHODS[name].path(X, y[:, None], LAMS).coefficients[:, :, 0]
        misses.append(theta - case.theta)
        tests.append(0.49 + np.mean((misses[-1] @ new.T) ** 2, axis=1))
        trains.append(np.mean((theta @ X.T - y) ** 2, axis=1))
    risk = risk_of(case, name, sigma=0.7, trials=trials)
    for found, draws in ((risk.test, tests), (risk.train, trains)):
        assert (abs(found - np.mean(draws, axis=0)) < 5 * np.std(draws, axis=0) / trials**0.5).all()
    metric, mean = np.diag(1 / np.arange(1, 5)) if random else X.T @ X / 16, np.mean(misses, axis=0)
    assert_allclose(risk.bias2, np.sum(mean @ metric * mean, axis=1), atol=0.01, rtol=0.3)
    assert_allclose(risk.test, risk.noise + risk.bias2 + risk.variance)


def test_least_squares_formulas_at_known_values():
    def excess(n, d, sigma=1, random=True):
        return theory.least_squares_excess(n, d, sigma, random=random, norm2=1)

    assert (excess(50, 40, random=False), excess(50, 40)) == pytest.approx((0.8, 40 / 9))
    assert excess(20, 41) == pytest.approx(21 / 41 + 1)
    assert [math.isinf(excess(10, d)) for d in range(8, 13)] == [False, True, True, True, False]
    assert [excess(10, d, sigma=0) for d in (9, 10, 11)] == pytest.approx([0, 0, 1 / 11])


@pytest.mark.parametrize(("decay", "sparsity"), [(0, 3), (0, 40), (1, 40)])
def test_first_columns_formula_matches_simulation_away_from_the_peak(decay, sparsity):
    case = problem(20, 40, decay, sparsity=sparsity)
    risk, formula = risk_of(case, "ols"), theory.first_columns_excess(case, 1)
    rows = np.r_[0:14, 26:40] if decay == 0 else np.r_[0:14]
    assert (abs(risk.test - 1 - formula)[rows] < 4 * risk.test_se[rows]).all()
    assert np.isnan(formula[21:]).all() == (decay > 0)


@pytest.mark.parametrize(("n", "d", "decay"), [(200, 100, 0), (200, 100, 1), (200, 100, 2), (100, 200, 1)])
def test_ridge_formula_is_within_one_percent_of_simulation(n, d, decay):
    case, lams = problem(n, d, decay, sparsity=d), np.array([0.1, 0.01] if decay else [0.1])
    formula = theory.ridge_excess(case, 1, lams)
    assert_allclose(risk_of(case, "ridge", lams, trials=100).test - 1, formula, rtol=0.01)
    if decay == 0:
        assert formula[0] == pytest.approx(0.603567, abs=5e-7)


def test_ridge_formula_has_the_right_limits():
    lams = np.array([1e18, 1e-300, 0])
    assert_allclose(theory.ridge_excess(problem(50, 10), 1, lams), [1, 10 / 40, 10 / 39])
    assert_allclose(theory.ridge_excess(problem(10, 50), 1, lams), [1, 0.8 + 10 / 40, 0.8 + 10 / 39])
    assert_allclose(theory.ridge_excess(problem(10, 10), 1, lams), [1, 0.5e150, np.inf])


def test_the_lasso_gives_the_textbook_curve():
    case = problem(50, 35, sparsity=10, signal=0.8**0.5)
    risk = risk_of(case, "lasso", 2.0 ** np.array([0, -4, -12]), 0.6, 500)
    assert_allclose(risk.test, [1.16, 0.66, 1.3], rtol=0.08)
    # The mean of 2000 sets fitted by scikit-learn's Lasso, whose standard error is 0.002.
    assert abs(risk.test[1] - 0.632) < 4 * risk.test_se[1]


@pytest.mark.parametrize(
    ("d", "sigma", "delta", "fixed", "random"),
    [
        (7, 1, 0.07, 101, 109),
        (10, 0.3, 0.1, 10, 21),
        (10, 1, 0.3, 34, 45),
        (10, 1, 50, 10, 12),
        (5, 0, 1, 5, 5),
    ],
)
def test_samples_needed(d, sigma, delta, fixed, random):
    assert [theory.samples_needed(d, sigma, delta, random=flag) for flag in (False, True)] == [fixed, random]


@pytest.mark.parametrize("random", [False, True])
def test_learning_curve_meets_the_formulas(random):
    sizes = [(20, 1), (20, 10), (40, 10), (20, 40), (1, 12)] + ([] if random else [(20, 20), (1, 1)])
    risk = curve(problem(20, 10, random=random, sparsity=15), sizes, 500)
    formula = [theory.least_squares_excess(n, d, 0.5, random=random, norm2=1) for n, d in sizes]
    assert (abs(risk.test - 0.25 - formula) < 4 * risk.test_se).all()
    assert_allclose(risk.train, [0.25 * max(1 - d / n, 0) for n, d in sizes], rtol=0.06)
    assert_allclose(risk.bias2, [random * max(1 - n / d, 0) ** 2 for n, d in sizes], rtol=0.06)


def test_a_steep_decay_costs_no_digits_when_columns_outnumber_rows():
    case = problem(200, 230, decay=6)
    tests, spreads = [], []
    for trial in range(2):
        X, noise = case.design.inputs(trial), case.design.noise(trial, 200)
        solver = np.linalg.pinv(X, rcond=0)
        lost = (solver @ X @ case.theta - case.theta) ** 2
        tests.append(case.design.variances @ (lost + 0.25 * (solver @ noise) ** 2))
        spreads.append(case.design.variances @ (lost + np.sum(solver**2, axis=1)))
    assert curve(case, [(200, 230)], 2).test[0] == pytest.approx(0.25 + np.mean(tests), rel=1e-6)
    assert risk_of(case, "ols", trials=2).test[-1] == pytest.approx(1 + np.mean(spreads), rel=1e-6)


@pytest.mark.parametrize("random", [False, True])
def test_batching_changes_no_number(random, monkeypatch):
    case, sizes = problem(8, 5, 1, random), [(8, 5), (3, 5)]

    def numbers():
        risks = curve(case, sizes, 7), risk_of(case, "pcr", trials=7)
        checks = fixed_design.simulated_test_error(case, RIDGE, LAMS, sigma=1, trials=7, monitor=UNMONITORED)
        parts = [getattr(risk, name) for risk in risks for name in ("bias2", "variance", "train", "test_se")]
        return np.concatenate([*parts, *checks])

    whole = numbers()
    for module in (learning_curves, fixed_design):
        monkeypatch.setattr(
            module, "trial_batches", lambda trials, cells: [range(1), range(1, 4), range(4, 7)]
        )
    monkeypatch.setattr(simulation, "MAX_CACHED_CELLS", 0)
    monkeypatch.setattr(simulation, "BATCH_CELLS", 1)
    assert_allclose(numbers(), whole, rtol=1e-10)


def test_the_simulation_beside_an_exact_risk_is_the_mean_over_each_trials_own_fit():
    case, trials = problem(8, 5, 1, random=False), 1200  # more than one batch
    X, design = case.design.example(), case.design
    hat = X @ np.linalg.solve(X.T @ X + 8 * 0.3 * np.eye(5), X.T)
    f = X @ case.theta
    errors = [4 + np.mean((hat @ (f + 2 * design.noise(trial, 8)) - f) ** 2) for trial in range(trials)]
    mean, error = fixed_design.simulated_test_error(
        case, RIDGE, np.array([0.3]), sigma=2, trials=trials, monitor=UNMONITORED
    )
    assert_allclose([mean[0], error[0]], [np.mean(errors), np.std(errors, ddof=1) / trials**0.5])


@pytest.mark.parametrize("random", [False, True])
def test_sparse_approximation_equals_brute_force(random):
    case = problem(9, 6, 1, random, 5)
    X = np.diag(np.sqrt(case.design.variances)) if random else case.design.example() / 3
    f = X @ case.theta
    expected = [
        min(np.sum((f - X[:, c] @ np.linalg.pinv(X[:, c]) @ f) ** 2) for c in combinations(range(6), k))
        for k in range(1, 7)
    ]
    assert_allclose(sparse_approximation(case, exact=True), expected, atol=1e-12)
    assert (sparse_approximation(case, exact=False) >= np.array(expected) - 1e-12).all()


def test_approximation_of_smoothers_in_random_design():
    case = problem(30, 6, sparsity=4)
    assert_allclose(risk_of(case, "ols", trials=2).subspace_error, [0.75, 0.5, 0.25, 0, 0, 0], atol=1e-12)
    # Isotropic inputs have their components in uniformly random directions.
    assert_allclose(risk_of(case, "pcr", trials=2).subspace_error, 1 - np.arange(1, 7) / 6, atol=1e-12)


@pytest.mark.parametrize(("n", "d"), [(30, 6), (12, 7), (6, 15)])
@pytest.mark.parametrize("name", ["ridge", "pcr"])
def test_integrating_isotropic_directions_agrees_with_drawing_them(name, n, d):
    integrated, drawn = (risk_of(problem(n, d, decay), name, trials=500) for decay in (0, 1e-12))
    assert (abs(integrated.test - drawn.test) <= 4 * drawn.test_se).all()
    for part in ("bias2", "variance", "train", "df"):
        assert_allclose(getattr(integrated, part), getattr(drawn, part), atol=0.03)
    if name == "pcr":
        assert_allclose(integrated.subspace_error, drawn.subspace_error, atol=0.03)
