"""Standard errors, t and p of least squares."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import engine
from engine.files import parse_table
from engine.limits import Limits
from engine.tables import prepare

RNG = np.random.default_rng(3)
X = RNG.normal(size=(60, 3)) * [1, 100, 0.01] + [5, -300, 2]
Y = X[:, 0] + RNG.normal(size=60)
DESIGN = np.column_stack([np.ones(60), X])


def coefficients(X, y, **params):
    return engine.select_model(X, y, **{"method": "ols", "test_fraction": 0, **params}).coefficients


def test_table_3_2_of_the_elements_of_statistical_learning(public_data):
    file = public_data / "tables/prostate/prostate.data"
    data = prepare(parse_table(file.read_bytes(), file.name, Limits()), split_column="train", limits=Limits())
    table = coefficients(data.X, data.Y, train=data.train)
    assert table["t"][1:] == pytest.approx([5.37, 2.75, -1.40, 2.06, 2.47, -1.87, -0.15, 1.74], abs=0.005)
    assert table["se"][1] == pytest.approx(0.10744, abs=5e-6)
    # The book scales each feature by its standard deviation over all 97 rows.
    scale = data.X.std(axis=0, ddof=1)
    assert table["coefficient"][1:] * scale == pytest.approx(
        [0.68, 0.26, -0.14, 0.21, 0.31, -0.29, -0.02, 0.27], abs=0.005
    )
    assert table["se"][1:] * scale == pytest.approx(
        [0.13, 0.10, 0.10, 0.10, 0.12, 0.15, 0.15, 0.15], abs=0.005
    )


@pytest.mark.parametrize("standardize", [True, False])
def test_independent_rows_get_the_textbook_formula(standardize):
    theta, squares, *_ = np.linalg.lstsq(DESIGN, Y)
    se = np.sqrt(squares / 56 * np.diag(np.linalg.inv(DESIGN.T @ DESIGN)))
    table = coefficients(X, Y, standardize=standardize)
    assert_allclose(table["se"], se, rtol=1e-6)
    assert_allclose(table["p"], 2 * stats.t.sf(abs(theta / se), 56), rtol=1e-6)


def test_groups_get_the_sandwich_formula():
    groups = np.arange(60) % 15
    residuals = Y - DESIGN @ np.linalg.lstsq(DESIGN, Y)[0]
    scores = np.array([residuals[groups == group] @ DESIGN[groups == group] for group in range(15)])
    bread = np.linalg.inv(DESIGN.T @ DESIGN)
    se = np.sqrt(np.diag(bread @ scores.T @ scores @ bread) * 15 / 14 * 59 / 56)
    table = coefficients(X, Y, group=groups)
    assert_allclose(table["se"], se, rtol=1e-6)
    assert_allclose(table["p"], 2 * stats.t.sf(abs(table["t"]), 14))


def test_only_the_coefficients_that_the_data_determines_are_tested():
    collinear = coefficients(np.column_stack([X, X[:, 1] + 50 * X[:, 2]]), Y)
    assert np.isnan(collinear["se"]).tolist() == [False, False, True, True, True]
    assert_allclose(collinear["t"][:2], coefficients(X, Y)["t"][:2], rtol=1e-6)


@pytest.mark.parametrize(("rows", "y"), [(4, Y), (3, Y), (60, 2 * X[:, 0])], ids=["square", "wide", "exact"])
def test_a_fit_without_residuals_has_no_p(rows, y):
    assert np.isnan(coefficients(X[:rows], y[:rows])["p"]).all()


def test_other_methods_have_no_standard_errors_and_kernels_no_coefficients():
    assert np.isnan(coefficients(X, Y, method="ridge")["se"]).all()
    with pytest.raises(engine.InputError, match="method='ols'"):
        coefficients(X, Y, method="kernel")
