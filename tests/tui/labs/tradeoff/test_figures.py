"""The tradeoff lab's linked charts and animations."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine.risk.curves.api import MODELS
from tests.tui.labs.support import companion, layer
from tui.core.context import Context
from tui.labs import tradeoff


def run_tradeoff(**values):
    return tradeoff.LAB.run(tradeoff.LAB.params.parse(values), Context())


@pytest.mark.parametrize("model", MODELS)
def test_the_fit_beside_the_risk_has_the_first_sets_training_error(model):
    result = run_tradeoff(model=model, trials=5, trees=4)
    picture = companion(tradeoff.LAB, result, 3)
    labels, fit = layer(picture, "labels"), layer(picture, "fit")
    errors = result.data.per_set(5, Context().limits)
    assert np.mean((np.interp(labels.x, fit.x, fit.y) - labels.y) ** 2) == pytest.approx(errors.train[0, 3])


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
    assert [chart.optional for chart in charts] == [position != kept for position in range(3)]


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
