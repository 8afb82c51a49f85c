"""The geometry of the linear lab's linked charts and contours."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.tui.labs.linear.support import draw_view, run
from tests.tui.labs.support import companion, layer
from tui.labs import linear


@pytest.mark.parametrize("method", ["ols", "lasso", "descent"])
def test_the_coefficients_beside_the_risk_are_those_of_the_table(method):
    result = run(method=method, d=6, trials=10)
    picture, table = companion(linear.LAB, result, result.data.best), result.table("coefficients")
    assert_allclose(layer(picture, "estimate θ̂").length, table["estimate"], atol=1e-12)
    assert_allclose(layer(picture, "truth θ*").y, table["truth"])


@pytest.mark.parametrize("correlation", [0, 0.95])
def test_the_stated_spread_of_least_squares_is_near_its_closed_form(correlation):
    result = run(correlation=correlation)
    X, _ = result.data.example.data()
    title = companion(linear.LAB, result, 19).panels[0].title
    stated = float(title.split()[2])
    assert stated == pytest.approx(np.sqrt(np.trace(np.linalg.inv(X.T @ X)) / 20), rel=0.15)


def test_each_contour_has_one_training_loss():
    result = run(method="ridge", d=2, correlation=0.7)
    X, y = result.data.example.data()
    picture = draw_view(result, "bowl", 0.5)
    contour, fit = layer(picture, "loss"), layer(picture, "fit")
    losses = np.mean((X @ [contour.x, contour.y] - y[:, None]) ** 2, axis=0)
    assert_allclose(losses, np.mean((X @ [*fit.x, *fit.y] - y) ** 2))


@pytest.mark.parametrize(("method", "order"), [("ridge", 2), ("lasso", 1)])
@pytest.mark.parametrize("d", [2, 8])
def test_the_contour_touches_the_penalty_without_entering_it(method, order, d):
    picture = draw_view(run(method=method, d=d, correlation=0.5, trials=2), "bowl", 0.125)
    contour, region = layer(picture, "loss"), layer(picture, "penalty")
    radius = np.linalg.norm([region.x, region.y], order, axis=0)
    assert_allclose(radius, radius[0])
    assert 1 - 1e-9 < np.linalg.norm([contour.x, contour.y], order, axis=0).min() / radius[0] < 1.01


def test_descent_crosses_the_bowl_from_the_origin_to_least_squares():
    result = run(method="descent", d=2, correlation=0.7)
    X, y = result.data.example.data()
    path = layer(draw_view(result, "bowl"), "path")
    expected = [[0, 0], X.T @ y / np.linalg.norm(X, 2) ** 2, np.linalg.lstsq(X, y)[0]]
    assert_allclose(np.column_stack([path.x, path.y])[[0, 1, -1]], expected)
