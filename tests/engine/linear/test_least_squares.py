import re

import numpy as np
import pytest
from numpy.testing import assert_allclose

import engine

RNG = np.random.default_rng(0)
X, Y, THETA = RNG.standard_normal((12, 4)), RNG.standard_normal(12), RNG.standard_normal(4)


@pytest.mark.parametrize("name", ["Filip", "Longley", "Norris", "Wampler1", "Wampler5"])
def test_nist_coefficients_have_seven_digits_in_any_order(public_data, name):
    lines = (public_data / "tables" / "nist" / f"{name}.dat").read_text().splitlines()
    certified = np.array([float(line.split()[1]) for line in lines if re.match(r"\s+B\d+\s", line)])
    data = np.loadtxt(lines[60:])
    x, y = data[:, 1:], data[:, 0]
    design = x ** np.arange(len(certified)) if x.shape[1] == 1 else np.column_stack([np.ones(len(x)), x])
    assert_allclose(engine.ols(design, y), certified, rtol=1e-7)
    rng = np.random.default_rng(0)
    for _ in range(10):
        rows, columns = rng.permutation(len(y)), rng.permutation(len(certified))
        assert_allclose(engine.ols(design[rows][:, columns], y[rows]), certified[columns], rtol=1e-7)


def test_a_large_residual_does_not_cost_digits():
    # Sixth differences vanish on a quintic, so this residual is orthogonal to every column.
    design = np.vander(np.arange(21.0), 6)
    residual = np.convolve(np.arange(15.0) % 4 + 1, [1, -6, 15, -20, 15, -6, 1]) * 1e6
    assert_allclose(engine.ols(design, design.sum(axis=1) + residual), np.ones(6), rtol=1e-7)


@pytest.mark.parametrize("solve", [engine.ols, lambda X, y: engine.ridge(X, y, 1e-40)])
def test_units_do_not_hide_a_coefficient(solve):
    scaled = X[:, :2] * [1e7, 1]
    assert_allclose(solve(scaled, scaled @ [2e-7, 3]), [2e-7, 3], rtol=1e-9)
    x = 4e9 + np.arange(20)
    assert_allclose(solve(np.column_stack([np.ones(20), x]), 2 * (x - 4e9) + 5), [5 - 8e9, 2], rtol=1e-6)


@pytest.mark.parametrize("unit", [1e-6, 1, 1e6])
def test_ten_points_are_interpolated_by_degree_nine(unit):
    design = np.vander(np.linspace(0, unit, 10), 10)
    assert_allclose(design @ engine.ols(design, Y[:10]), Y[:10], atol=1e-7)


EDGE_CASES = {
    "tall": X,
    "wide": X.T,
    "dependent": np.column_stack([X, 100 * (X[:, 0] + 2 * X[:, 1])]),
    "two constants": np.column_stack([np.full(12, 3), X, np.ones(12)]),
    "zero column": np.column_stack([X, np.zeros(12)]),
    "duplicate rows": X[[0, 1, 0, 1, 0, 1]],
    "one row": X[:1],
    "one number": np.array([[2.0]]),
    "all zero": np.zeros((3, 2)),
}


@pytest.mark.parametrize("design", EDGE_CASES.values(), ids=EDGE_CASES)
def test_least_norm_and_ridge_at_any_rank(design):
    (n, d), y = design.shape, Y[: len(design)]
    least_norm = np.linalg.pinv(design, rcond=1e-12) @ y
    assert_allclose(engine.ols(design, y), least_norm, atol=1e-11)
    for lam in (0, 1e-30, 1e-13):
        assert_allclose(engine.ridge(design, y, lam), least_norm, atol=1e-9)
    hat = design @ (solver := np.linalg.solve(design.T @ design + n * 0.3 * np.eye(d), design.T))
    assert_allclose(engine.ridge(design, y, 0.3), solver @ y, atol=1e-10)
    risk = engine.ridge_risk(design, y, 2, [0.3, 0])
    assert_allclose(risk.bias2[0], np.mean((y - hat @ y) ** 2))
    assert_allclose(risk.variance, [4 * np.sum(hat**2) / n, 4 * np.linalg.matrix_rank(design) / n])
    assert_allclose(risk.test, 4 + risk.bias2 + risk.variance)
    assert_allclose(risk.train, risk.test - 2 * 4 * risk.df / n, atol=1e-12)


def test_ridge_risk_meets_the_reference_values():
    design = np.random.default_rng(0).standard_normal((50, 10))
    risk = engine.ridge_risk(design, design.sum(axis=1) / np.sqrt(10), 1, [0.1, 1])
    assert_allclose(risk.bias2, [0.00817141, 0.23983022], atol=5e-9)
    assert_allclose(risk.variance, [0.16002648, 0.04856015], atol=5e-9)


def test_a_square_design_interpolates():
    risk = engine.ridge_risk(X[:4], Y[:4], 3, 0)
    assert (risk.train[0], risk.test[0]) == (0, 18)


def test_a_penalty_of_one_gives_slope_two_fifths():
    assert_allclose(engine.ridge([[-1], [0], [1]], [-1, 0, 1], 1), [0.4])


def test_gradient_and_hessian_match_finite_differences():
    def slopes(function):
        return [
            (function(X, Y, 0.3, THETA + h) - function(X, Y, 0.3, THETA - h)) / 2e-4 for h in 1e-4 * np.eye(4)
        ]

    assert_allclose(engine.ridge_gradient(X, Y, 0.3, THETA), slopes(engine.ridge_objective), atol=1e-9)
    assert_allclose(engine.ridge_hessian(X, 0.3), slopes(engine.ridge_gradient), atol=1e-9)
    assert_allclose(engine.ridge_gradient(X, Y, 0.3, engine.ridge(X, Y, 0.3)), 0, atol=1e-13)
    assert np.linalg.eigvalsh(engine.ridge_hessian(X.T, 0.3))[0] == pytest.approx(0.3)


CALLS = {
    engine.ols: {"X": X, "y": Y},
    engine.ridge: {"X": X, "y": Y, "lam": 1},
    engine.ridge_risk: {"X": X, "f": Y, "sigma": 1, "lams": [1]},
    engine.ridge_objective: {"X": X, "y": Y, "lam": 1, "theta": THETA},
    engine.ridge_gradient: {"X": X, "y": Y, "lam": 1, "theta": THETA},
    engine.ridge_hessian: {"X": X, "lam": 1},
}


@pytest.mark.parametrize("function", CALLS)
def test_a_bad_argument_is_named(function):
    for name, good in CALLS[function].items():
        good = np.asarray(good, float)
        bad = [good * np.nan, good * np.inf, good * 1j, [], None, "text", [[1], [1, 2]], good[None, None]]
        bad.append(np.ma.masked_array(good, True))
        bad += [-good] if name in ("lam", "lams", "sigma") else [good[0] if name == "X" else good[1:]]
        for value in bad:
            with pytest.raises(engine.InputError, match=rf"^{name} ") as caught:
                function(**{**CALLS[function], name: value})
            assert caught.value.fields == (name,)


@pytest.mark.parametrize("function", CALLS)
def test_inputs_are_left_alone(function):
    arguments = {name: np.array(value, float) for name, value in CALLS[function].items()}
    function(**arguments)
    for name, value in arguments.items():
        assert np.array_equal(value, CALLS[function][name])
