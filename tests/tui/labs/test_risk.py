"""The sentence and the charts on risk that several labs share."""

import numpy as np
import pytest

from engine.risk.bias_variance import Risk, simulated_risk
from tests.tui.labs.support import companion
from tui.core.context import Context
from tui.labs import linear, tradeoff
from tui.labs.risk import risk_sentence


def sentence(risk, **options):
    return risk_sentence(risk, [f"k = {k}" for k in range(len(risk.test))], **options)


def exact(bias2, variance):
    bias2, variance, zeros = np.array(bias2, float), np.array(variance, float), np.zeros(len(bias2))
    return Risk(bias2, variance, noise=zeros, train=zeros, test=bias2 + variance, test_se=zeros, df=zeros)


@pytest.mark.parametrize(
    ("bias2", "variance", "words"),
    [
        (
            [9, 1, 0],
            [0, 1, 5],
            "k = 1 (2). The simplest model loses mainly by bias², the most complex by var",
        ),
        ([9, 4, 1], [0, 0, 0], "the most complex model tried, and is still falling"),
        ([9, 1.0001, 1], [0, 0, 0], "the most complex model tried, where it has levelled off"),
        ([9, 4, 0], [0, 0, 0], "the most complex model tried, and can fall no further"),
        ([3, 2, 0], [0, 5, 1], "the most complex model tried, after a rise to 7 at k = 1"),
        ([0, 0, 0], [1, 2, 3], "the simplest model tried. The most complex loses mainly by variance"),
        ([4, 0, 0], [0, 0, 0], "the most complex does as well"),
        ([1, 1, 1], [0, 0, 0], "1 at every complexity"),
    ],
)
def test_the_sentence_follows_the_shape_of_the_curve(bias2, variance, words):
    assert words in sentence(exact(bias2, variance))


def test_a_valley_is_claimed_only_if_no_further_model_can_beat_it():
    assert "may fall again" in sentence(exact([9, 4, 4], [0, 1, 2]), open_ended=True)
    assert "may fall again" not in sentence(exact([9, 1, 1], [0, 1, 2]), open_ended=True)


@pytest.mark.parametrize(("trials", "most_blamed"), [(2, 0), (30, 0.15)])
def test_simulation_noise_is_seldom_blamed_on_bias_or_variance(trials, most_blamed):
    blamed = []
    for excess in np.random.default_rng(0).exponential(size=(200, trials, 3)):  # three equal models
        risk = simulated_risk(excess=excess, bias2=np.zeros(3), train=excess, df=excess, sigma=1)
        blamed.append("loses" in sentence(risk))
    assert np.mean(blamed) <= most_blamed


def test_two_ends_that_tie_with_the_best_are_not_blamed():
    scatter = np.random.default_rng(0).normal(size=(50, 4))
    excess = np.array([5.01, 5, 9, 5.01]) + scatter - scatter.mean(axis=0)
    risk = simulated_risk(excess=excess, bias2=np.zeros(4), train=excess, df=excess, sigma=1)
    assert sentence(risk).endswith("k = 1 (6), but both ends are within simulation noise of that.")


def test_one_huge_error_does_not_hide_that_a_model_is_worse():
    excess = np.random.default_rng(0).uniform(1, 2, (50, 2)) * [1, 3]
    excess[0, 1] = 1e9
    risk = simulated_risk(excess=excess, bias2=np.zeros(2), train=excess, df=excess, sigma=1)
    assert "loses mainly by variance" in sentence(risk)


@pytest.mark.parametrize("lab", [tradeoff.LAB, linear.LAB])
def test_a_companions_axes_stay_still_as_the_cursor_moves(lab):
    result = lab.run(lab.params.parse({}), Context())
    assert companion(lab, result, 0).panels[0].y == companion(lab, result, 19).panels[0].y
