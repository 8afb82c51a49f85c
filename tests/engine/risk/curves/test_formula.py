import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose

import engine
from engine.risk.curves.formula import parse_formula

X = np.linspace(-1, 1, 14).reshape(2, 7)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("x**2 - abs(x)", X**2 - abs(X)),
        ("-x^2 + 2^-1", 0.5 - X**2),
        ("2^3^x", 2 ** (3**X)),
        ("SIN(π·X)", np.sin(np.pi * X)),
        ("1 − x² × 3", 1 - 3 * X**2),
        ("1/2*x - 1 - 1", X / 2 - 2),
        ("max(x, 0) + min(x, .5e-1)", np.maximum(X, 0) + np.minimum(X, 0.05)),
        ("sqrt(1 - x*x) * e", np.sqrt(1 - X * X) * np.e),
        ("log(x + 2) + exp(x) + tan(x)", np.log(X + 2) + np.exp(X) + np.tan(X)),
        ("sign(x - 0.12345) + floor(3*x)", np.sign(X - 0.12345) + np.floor(3 * X)),
        ("abs(x - 0.12345)**0.1", abs(X - 0.12345) ** 0.1),
        ("1/(1e-5 + (x - 0.12345)^2)", 1 / (1e-5 + (X - 0.12345) ** 2)),
        ("3", np.full(X.shape, 3)),
    ],
)
def test_a_formula_has_its_mathematical_meaning(text, values):
    assert_allclose(parse_formula(text)(X), values, atol=1e-14, strict=False)
    assert parse_formula(text)(X).shape == X.shape


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "one of sine"),
        ("sinus", "one of sine"),
        ("x+" * 100 + "x", "limit is 200"),
        ("-" * 150 + "x", "deep"),
        ("abs(" * 35 + "x" + ")" * 35, "deep"),
        ("2x", "product with *"),
        ("sin(x", "close each bracket"),
        ("x²3", "not a formula"),
        ("2(x)", "cannot use '2(x)'"),
        ("0x1", "cannot use '0x1'"),
        ("1j*x", "cannot use '1j'"),
        ("x + y", "cannot use 'y'"),
        ("x.real", "cannot use"),
        ("print(x)", "cannot use"),
        ("0,5*x", "cannot use"),
        ("x // 2", "cannot use"),
        ("x # a half", "cannot hold '#'"),
        ("sin(x, x)", "as in sin(x)"),
        ("max(x)", "as in max(x, 0)"),
        ("1/x", "at x = 0."),
        ("sqrt(x)", "at x = -1."),
        ("9**9**9**9", "finite"),
        ("tan(2*x)", "0.7854"),
        ("1e-9/(x - 0.12345)", "0.123"),
        ("1/(x*x - 0.5)**2", "0.707"),
        ("log(abs(x*x - 0.5))", "0.7071"),
    ],
)
def test_what_is_not_a_finite_formula_is_refused(text, cause):
    with pytest.raises(engine.InputError) as caught:
        engine.curve_risk(truth=text)
    assert cause in str(caught.value)
    assert caught.value.fields == ("truth",)


@pytest.mark.parametrize("design", ["fixed", "random"])
def test_a_formula_gives_the_numbers_of_the_named_truth(design):
    typed = engine.curve_risk(truth="1/(1 + 25*x^2)", design=design, trials=5)
    assert_allclose(typed.test, engine.curve_risk(truth="runge", design=design, trials=5).test)
    assert pickle.loads(pickle.dumps(typed)).problem == typed.problem
