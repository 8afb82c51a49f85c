import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

import engine
from engine.limits import Limits


@pytest.mark.parametrize("design", ["fixed", "random"])
@pytest.mark.parametrize("truth", [lambda x: np.sin(np.pi * x), lambda x: math.sin(math.pi * x)])
def test_a_function_gives_the_numbers_of_the_named_truth(truth, design):
    own, named = (engine.curve_risk(truth=each, design=design, n=9, trials=5) for each in (truth, "sine"))
    assert_allclose(
        [own.bias2, own.variance, own.train], [named.bias2, named.variance, named.train], atol=1e-14
    )


def test_a_truth_may_be_constant_or_overwrite_its_argument():
    def doubled(x):
        x *= 2
        return x

    assert not engine.curve_risk(truth=lambda x: 3, n=5).bias2.any()
    risk = engine.curve_risk(truth=doubled, model="poly", max_degree=0, design="random", n=400, trials=20)
    assert risk.bias2[0] == pytest.approx(4 / 3, abs=1e-3)


def test_the_highest_degree_is_integrated_exactly():
    risk = engine.curve_risk(model="poly", max_degree=60, design="random", n=200, trials=2)
    points, weights = risk.problem.test_points(risk.model.polynomial_degree)
    assert np.polynomial.Legendre.basis(60)(points) ** 2 @ weights == pytest.approx(1 / 121, rel=1e-12)


@pytest.mark.parametrize("design", ["fixed", "random"])
def test_example_fits_and_each_sets_errors_are_those_of_the_sets_drawn(design):
    risk = engine.curve_risk(model="poly", max_degree=3, design=design, n=12, trials=6, sigma=0.5)
    example, errors = risk.example_fits(2, sets=6), risk.per_set(6, Limits())
    parabola = np.polynomial.Polynomial.fit(example.x[0], example.y[0], 2)
    assert_allclose(example.fits[0], parabola(example.grid), atol=1e-12)
    assert errors.train[0, 2] == pytest.approx(np.mean((parabola(example.x[0]) - example.y[0]) ** 2))
    points, weights = risk.problem.test_points(3)
    assert errors.test[0, 2] == pytest.approx(
        0.25 + (parabola(points) - np.sin(np.pi * points)) ** 2 @ weights
    )
    noiseless = [
        np.polynomial.Polynomial.fit(x[0], np.sin(np.pi * x[0]), 2)
        for x, _ in risk.problem.training_sets(6, 1)
    ]
    assert_allclose(example.mean_fit, np.mean([fit(example.grid) for fit in noiseless], axis=0), atol=1e-12)


def test_interpolation_has_a_training_error_below_its_test_error_in_every_set_only_with_noise():
    for sigma, optimistic in ((1, 8), (0, 0)):
        assert engine.curve_risk(sigma=sigma, n=10).per_set(8, Limits()).optimistic_sets(-1) == optimistic


@pytest.mark.parametrize(
    ("params", "field"),
    [
        ({"sigma": -1}, "sigma"),
        ({"sigma": 1e200}, "sigma"),
        ({"n": 2.5}, "n"),
        ({"model": "forest"}, "model"),
        ({"model": "poly", "max_degree": 50}, "max_degree"),
        ({"model": "kernel", "kernel": "rbf"}, "kernel"),
        ({"model": "kernel", "lam": np.nan}, "lam"),
        ({"model": "kernel", "s_step": 0}, "s_step"),
        ({"model": "kernel", "n": 100_000}, "n"),
        ({"design": "random", "trials": 1}, "trials"),
        ({"seed": -1}, "seed"),
        ({"truth": [1, 2]}, "truth"),
        ({"truth": lambda x: x[:2]}, "truth"),
        ({"truth": lambda x: x * np.nan}, "truth"),
    ],
)
def test_bad_input_is_named(params, field):
    with pytest.raises(engine.InputError) as caught:
        engine.curve_risk(**params)
    assert field in caught.value.fields
    assert "--" not in str(caught.value)


def test_pointwise_bias_leaves_out_the_scatter_of_a_mean_of_few_fits():
    risk = engine.curve_risk(
        model="poly", max_degree=0, design="random", truth="linear", n=3, trials=4, sigma=0
    )
    means = np.array([x.mean() for x, _ in risk.problem.training_sets(4, 1)])
    parts = risk.pointwise(0)
    assert_allclose(
        parts.bias2, np.maximum((means.mean() - parts.x) ** 2 - means.var(ddof=1) / 4, 0), atol=1e-14
    )
