"""What each view of tradeoff says, against the result's own numbers, over seeded random settings."""

import re

import numpy as np
import pytest

from tui.core import editing
from tui.core.context import Context
from tui.core.lab import MAX_SENTENCE
from tui.core.params import fields
from tui.formatting import number
from tui.labs.tradeoff import LAB
from tui.labs.tradeoff.display import setting

SETTINGS = {
    "model": ["knn", "poly", "kernel", "spline", "tree", "bagging"],
    "trees": [1, 4],
    "design": ["fixed", "random"],
    "truth": ["sine", "step", "runge", "linear", "0", "1000*x^2"],
    "sigma": [0, 0.1, 0.7, 100],
    "n": [1, 2, 5, 12, 40],
    "trials": [2, 30],
    "kernel": ["linear", "gaussian", "laplace"],
    "s_min": [-30, -3],
    "s_max": [-2, 20],
}


def run(**values):
    return LAB.run(LAB.params.parse(values), Context())


def draw(result, view, index=0):
    return LAB.view(view, result.params).draw(result, index, Context())


def check_risk(result, picture, index):
    risk, sentence = result.data, picture.sentence
    test, best, last = risk.test, risk.best, len(risk.test) - 1
    assert number(test[best]) in sentence
    if last == 0 or "at every complexity" in sentence:
        assert np.allclose(test, test[0])
        return
    assert f"lowest at {setting(risk, best)} " in sentence
    assert test[best] == pytest.approx(test.min())
    assert ("simplest model tried" in sentence, "most complex model tried" in sentence) == (
        best == 0,
        best == last,
    )
    if "still falling" in sentence or "levelled off" in sentence:
        assert (test <= 1.011 * np.minimum.accumulate(test) + 1e-20).all()
    if "still falling" in sentence:
        assert test[-1] < test[-2]
    if "may fall again" in sentence:
        assert risk.noise[-1] + risk.variance[-1] < test[best]
    for which, part in re.findall(
        r"(simplest|complex)(?: model)?(?: loses mainly)? by (bias²|variance)", sentence
    ):
        end = 0 if which == "simplest" else last
        blamed = risk.bias2 if part == "bias²" else risk.variance
        assert blamed[end] - blamed[best] > (test[end] - test[best]) / 2 > 0
        assert blamed[end] >= risk.excess[end] / 2
        assert result.summary["exact"] or result.params.trials > 2


def check_sets(result, picture, index):
    errors = result.data.per_set(result.params.trials, Context().limits)
    train, test = errors.train[:, index], errors.test[:, index]
    below = np.sum((train < test) & ~np.isclose(train, test, rtol=1e-9, atol=0))
    assert f" in {below} of {len(test)} sets" in picture.sentence
    assert f"{number(train.mean())} and {number(test.mean())}" in picture.sentence


def check_fits(result, picture, index):
    bias2, variance, sentence = result.data.bias2[index], result.data.variance[index], picture.sentence
    assert f"miss) is {number(bias2)} " in sentence
    assert f"scatter) is {number(variance)}." in sentence
    assert "Bias costs" not in sentence or bias2 > variance
    assert "Variance costs" not in sentence or variance > bias2
    assert picture.panels[0].layers[-1].label == "truth"


def check_sample(result, picture, index):
    train, test = result.data.train[index], result.data.test[index]
    assert f"{number(train)} on its own labels (train) and {number(test)} on new" in picture.sentence


def check_pointwise(result, picture, index):
    error, sentence = picture.panels[0].layers[-1].y, picture.sentence
    assert number(error.max()) in sentence
    assert ("training input" in sentence) == (result.params.design == "fixed")
    assert "at every" not in sentence or np.allclose(error, error[0])


@pytest.mark.parametrize("seed", range(80))
def test_every_sentence_is_true(seed):
    rng = np.random.default_rng(seed)
    values = {name: options[rng.integers(len(options))] for name, options in SETTINGS.items()}
    values["n"] = max(values["n"], 3 if values["model"] == "spline" else 1)
    result = run(**values, max_degree=int(rng.integers(values["n"])), seed=seed)
    index = int(rng.integers(len(result.data.test)))
    checks = {
        "risk": check_risk,
        "sets": check_sets,
        "fits": check_fits,
        "pointwise": check_pointwise,
        "sample": check_sample,
    }
    for view in LAB.views:
        picture = draw(result, view.name, index)
        assert len(picture.sentence) <= MAX_SENTENCE
        checks[view.name](result, picture, index)
        result.params.changed(**picture.try_instead)


def test_a_short_range_of_degrees_claims_no_valley_and_offers_a_longer_one():
    result = run(model="poly", truth="runge", sigma=0.1, max_degree=3)
    picture = draw(result, "risk")
    assert "Past degree 3 it may fall again" in picture.sentence
    longer = LAB.run(result.params.changed(**picture.try_instead), Context())
    assert longer.summary["best_test"] < result.summary["best_test"] / 3
    assert not draw(longer, "risk").try_instead


def test_an_error_of_0_at_the_inputs_is_not_claimed_between_them():
    result = run(model="poly", n=12, max_degree=11, truth="step", sigma=0)
    picture = draw(result, "pointwise", 11)
    assert "0 at every training input" in picture.sentence
    assert picture.try_instead == {"design": "random"}


def test_an_unsteady_mean_is_shown_without_a_standard_error():
    result = run(model="poly", design="random")
    assert draw(result, "risk", 7).readout["test"] == "0.663 (unsteady)"
    assert "±" in draw(result, "risk", 1).readout["test"]


def test_the_arrows_step_through_the_named_truths_from_a_formula():
    field = fields(LAB.params)["truth"]
    assert LAB.params.parse({"truth": " Runge"}).truth == "runge"
    assert [editing.step_value(field, truth, 1) for truth in ("sin(3*x)", "sine")] == ["sine", "step"]


@pytest.mark.parametrize("truth", ["sine", "step", "runge", "linear", "abs(x)", "sin(120*x)^2*x^2"])
def test_only_a_truth_that_outruns_the_test_points_gets_a_note(truth):
    notes = run(truth=truth, design="random", trials=2).notes
    assert any("too quickly" in note for note in notes) == ("120" in truth)
