"""The geometry of the linked charts, the animations and the textbook figures of tradeoff and linear."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine.risk.curves.api import MODELS
from tests.tui.labs import linear_support
from tests.tui.labs.linear_support import layer, look
from tui.core.context import Context
from tui.core.lab import Picture
from tui.labs import linear, tradeoff


def run_tradeoff(**values):
    return tradeoff.LAB.run(tradeoff.LAB.params.parse(values), Context())


def companion(lab, result, index):
    return Picture([lab.views[0].companion.draw(result, index, Context())], "")


@pytest.mark.parametrize("model", MODELS)
def test_the_fit_beside_the_risk_has_the_first_sets_training_error(model):
    result = run_tradeoff(model=model, trials=5, trees=4)
    picture = companion(tradeoff.LAB, result, 3)
    labels, fit = layer(picture, "labels"), layer(picture, "fit")
    errors = result.data.per_set(5, Context().limits)
    assert np.mean((np.interp(labels.x, fit.x, fit.y) - labels.y) ** 2) == pytest.approx(errors.train[0, 3])


@pytest.mark.parametrize("lab", [tradeoff.LAB, linear.LAB])
def test_a_companions_axes_stay_still_as_the_cursor_moves(lab):
    result = lab.run(lab.params.parse({}), Context())
    assert companion(lab, result, 0).panels[0].y == companion(lab, result, 19).panels[0].y


def test_the_bold_curves_of_sets_are_the_means_of_all_the_light_ones():
    result = run_tradeoff()
    picture = tradeoff.LAB.view("sets", result.params).draw(result, 0, Context())
    for name in ("train", "test"):
        assert layer(picture, name).y.shape == (100, 50)
        assert_allclose(layer(picture, f"mean {name}").y, layer(picture, name).y.mean(axis=0))


@pytest.mark.parametrize(
    ("index", "titles", "kept"),
    [
        (41, ["Simpler: 50 neighbours", "Best: 9 neighbours", "More complex: 1 neighbour"], 1),
        (30, ["Simpler: 20 neighbours", "Best: 9 neighbours", "More complex: 1 neighbour"], 0),
        (47, ["Simpler: 50 neighbours", "Best: 9 neighbours", "More complex: 3 neighbours"], 2),
    ],
)
def test_fits_compares_three_models_and_always_keeps_the_cursors(index, titles, kept):
    result = run_tradeoff()
    charts = tradeoff.LAB.view("fits", result.params).draw(result, index, Context()).panels
    assert [chart.title for chart in charts] == titles
    assert [chart.optional for chart in charts] == [place != kept for place in range(3)]


@pytest.mark.parametrize("model", ["knn", "bagging"])
def test_playing_fits_draws_each_training_set_with_its_own_fit(model):
    result = run_tradeoff(model=model, trials=4, trees=3)
    view = tradeoff.LAB.view("fits", result.params)
    still = next(chart for chart in view.draw(result, 3, Context()).panels if not chart.optional)
    frames = [
        view.animation.draw(result, 3, frame, Context()) for frame in range(view.animation.frames(result))
    ]
    assert_allclose([layer(frame, "fit").y for frame in frames], still.layers[0].y)
    assert len({tuple(layer(frame, "labels").y) for frame in frames}) == 4


def test_playing_sets_adds_one_set_to_each_frame():
    result = run_tradeoff(trials=3)
    animation = tradeoff.LAB.view("sets", result.params).animation
    assert [len(layer(animation.draw(result, 0, frame, Context()), "test").y) for frame in range(3)] == [
        1,
        2,
        3,
    ]


@pytest.mark.parametrize("method", ["ols", "lasso", "descent"])
def test_the_coefficients_beside_the_risk_are_those_of_the_table(method):
    result = linear_support.run(method=method, d=6, trials=10)
    picture, table = companion(linear.LAB, result, result.data.best), result.table("coefficients")
    assert_allclose(layer(picture, "estimate θ̂").length, table["estimate"], atol=1e-12)
    assert_allclose(layer(picture, "truth θ*").y, table["truth"])


@pytest.mark.parametrize("correlation", [0, 0.95])
def test_the_stated_spread_of_least_squares_is_near_its_closed_form(correlation):
    result = linear_support.run(correlation=correlation)
    X, _ = result.data.example.data()
    title = companion(linear.LAB, result, 19).panels[0].title
    stated = float(title.split()[2])
    assert stated == pytest.approx(np.sqrt(np.trace(np.linalg.inv(X.T @ X)) / 20), rel=0.15)


def test_each_contour_has_one_training_loss():
    result = linear_support.run(method="ridge", d=2, correlation=0.7)
    X, y = result.data.example.data()
    picture = look(result, "bowl", 0.5)
    contour, fit = layer(picture, "loss"), layer(picture, "fit")
    losses = np.mean((X @ [contour.x, contour.y] - y[:, None]) ** 2, axis=0)
    assert_allclose(losses, np.mean((X @ [*fit.x, *fit.y] - y) ** 2))


@pytest.mark.parametrize(("method", "order"), [("ridge", 2), ("lasso", 1)])
@pytest.mark.parametrize("d", [2, 8])
def test_the_contour_touches_the_penalty_without_entering_it(method, order, d):
    picture = look(linear_support.run(method=method, d=d, correlation=0.5, trials=2), "bowl", 0.125)
    contour, region = layer(picture, "loss"), layer(picture, "penalty")
    radius = np.linalg.norm([region.x, region.y], order, axis=0)
    assert_allclose(radius, radius[0])
    assert 1 - 1e-9 < np.linalg.norm([contour.x, contour.y], order, axis=0).min() / radius[0] < 1.01


def test_descent_crosses_the_bowl_from_the_origin_to_least_squares():
    result = linear_support.run(method="descent", d=2, correlation=0.7)
    X, y = result.data.example.data()
    path = layer(look(result, "bowl"), "path")
    expected = [[0, 0], X.T @ y / np.linalg.norm(X, 2) ** 2, np.linalg.lstsq(X, y)[0]]
    assert_allclose(np.column_stack([path.x, path.y])[[0, 1, -1]], expected)
