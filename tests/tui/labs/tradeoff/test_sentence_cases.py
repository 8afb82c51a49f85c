"""One fixed case for each branch of each sentence and note of the tradeoff lab.

A case is the parameters, the cursor, the words that must be said, and the fact that they claim. The fact is
worked out from the result's tables and charts, or written out from a closed form.
"""

import pytest
from pytest import approx

from tests.tui.labs.support import RANDOM, assert_sentence, is_within_noise, layer, loss_parts, sentence_case
from tui.core.messages import with_flags

CASES = [
    (
        "risk",
        {},
        None,
        "9 neighbours (0.561). The simplest model loses mainly by bias², the most complex by variance",
        lambda c: (
            c.complexity[c.best] == 9
            and loss_parts(c, 0) == ("bias", "bias")
            and loss_parts(c, -1) == ("variance", "variance")
        ),
    ),
    (
        "risk",
        {"model": "kernel", "kernel": "linear"},
        None,
        "the most complex adds variance but has more bias²",
        lambda c: loss_parts(c, -1) == ("variance", "bias"),
    ),
    (
        "risk",
        {"model": "kernel", "s_max": -8},
        None,
        "The simplest adds bias² but has more variance",
        lambda c: loss_parts(c, 0) == ("bias", "variance"),
    ),
    (
        "risk",
        {"truth": "0"},
        None,
        "the simplest model tried. The most complex loses mainly by variance",
        lambda c: c.best == 0 and not c.bias2.any(),
    ),
    (
        "risk",
        {"model": "spline", "lam": 0},
        None,
        "test error 0.98 = noise 0.49 + bias² 0 + variance 0.49",
        lambda c: c.test == approx([2 * 0.49]),
    ),
    ("risk", {"truth": "0", "sigma": 0}, None, "is 0 at every complexity", lambda c: not c.test.any()),
    ("risk", {"model": "tree", "trials": 9}, None, "too few training sets", lambda c: c.test_se.min() > 0),
    (
        "risk",
        RANDOM | {"n": 2, "trials": 10},
        None,
        "all the differences are within",
        lambda c: is_within_noise(c, slice(None)),
    ),
    (
        "risk",
        RANDOM | {"truth": "step", "n": 3},
        None,
        "the most complex is within simulation noise",
        lambda c: is_within_noise(c, -1),
    ),
    (
        "risk",
        RANDOM | {"model": "poly", "truth": "step", "sigma": 0, "trials": 10},
        None,
        "the most complex has 0.43",
        lambda c: round(c.test[-1], 2) == 0.43,
    ),
    (
        "risk",
        {"model": "poly", "truth": "linear", "sigma": 0},
        None,
        "the most complex does as well",
        lambda c: c.test[-1] == c.test.min() < c.test[0],
    ),
    (
        "risk",
        {"truth": "linear", "sigma": 0},
        None,
        "after a rise to 4.16e-4 at 2 neighbours",
        lambda c: c.test[-3] < c.test[-2] == approx((1 / 49) ** 2),
    ),
    (
        "risk",
        {"model": "kernel", "s_min": -3},
        None,
        "is still falling",
        lambda c: c.test[-1] < 0.99 * c.test[-2],
    ),
    ("risk", {"model": "poly", "sigma": 0}, None, "can fall no further", lambda c: c.test[-1] < 1e-20),
    (
        "risk",
        {"model": "kernel", "kernel": "linear", "sigma": 0, "s_min": -12},
        None,
        "where it has levelled off",
        lambda c: c.test[-2] > c.test[-1] > 0.9999 * c.test[-2],
    ),
    (
        "risk",
        {"model": "spline", "n": 5, "s_min": 1},
        None,
        "but may fall further: bias² is still",
        lambda c: (
            sentence_case("tradeoff", "risk", {"model": "spline", "n": 5}).test.min() < 0.99 * c.test.min()
        ),
    ),
    (
        "risk",
        {"model": "poly", "truth": "runge", "sigma": 0.1, "max_degree": 3},
        None,
        "Past degree 3 it may fall again",
        lambda c: c.noise[-1] + c.variance[-1] < c.test.min(),
    ),
    (
        "sets",
        {},
        1,
        "below test error in 100 of 100 sets; their means are 0 and 0.994",
        lambda c: not layer(c.picture, "train").y[:, -1].round(20).any(),
    ),
    (
        "sample",
        {},
        1,
        "averages 0 on its own labels (train) and 0.98 on new ones",
        lambda c: c.test[-1] == approx(2 * 0.49),
    ),
    (
        "fits",
        {},
        50,
        "is 0.49 and variance (the fits' scatter) is 0.0098. Bias costs more.",
        lambda c: c.variance[c.at] == approx(0.49 / 50),
    ),
    (
        "fits",
        {},
        1,
        "is 0 and variance (the fits' scatter) is 0.49. Variance costs more.",
        lambda c: c.variance[c.at] == approx(0.49),
    ),
    (
        "fits",
        {"model": "tree", "trials": 9},
        12,
        "scatter) is",
        lambda c: "costs more" not in c.picture.sentence,
    ),
    (
        "pointwise",
        {},
        1,
        "0.98 at every training input",
        lambda c: layer(c.picture, "expected error").y == approx(0.98),
    ),
    (
        "pointwise",
        RANDOM | {"truth": "0"},
        1,
        "0.98 at every x",
        lambda c: layer(c.picture, "expected error").y == approx(0.98),
    ),
    (
        "pointwise",
        {"truth": "linear"},
        50,
        "Among the training inputs, the expected error is largest at x = -1 (1.5), where bias² is 1 ",
        lambda c: layer(c.picture, "expected error").y.max() == approx(0.49 + 1 + 0.49 / 50),
    ),
    (
        "pointwise",
        RANDOM | {"truth": "x^2 + x"},
        50,
        "The expected error is largest at x = 1 ",
        lambda c: layer(c.picture, "expected error").y.argmax() == 99,
    ),
]

NOTES = [
    (
        RANDOM | {"model": "poly"},
        "can carry the mean test error",
        lambda c: c.test[-1] > 2 * c.result.data.median[-1],
    ),
    (RANDOM | {"model": "poly", "n": 9}, "From degree 4 on", lambda c: c.complexity[-1] == 8),
    (
        RANDOM | {"truth": "sin(120*x)^2*x^2", "trials": 2},
        "changes too quickly",
        lambda c: not c.result.summary["exact"],
    ),
    ({"model": "spline", "s_min": -6}, "lower --s-min", lambda c: c.best == len(c.test) - 1),
    ({"model": "spline", "s_max": -15}, "raise --s-max", lambda c: c.best == 0),
    (
        {"model": "spline", "truth": "linear"},
        "largest on the grid, but the error has levelled off",
        lambda c: c.test[0] == approx(0.49 * (1 + 2 / 50), rel=1e-4),
    ),
    (
        {"model": "spline", "s_min": -60},
        "near the size of rounding",
        lambda c: c.complexity[-1] < 1e-16,
    ),
]


@pytest.mark.parametrize(
    ("view", "values", "cursor", "words", "fact"), CASES, ids=[case[3] for case in CASES]
)
def test_a_sentence_is_said_where_it_is_true(view, values, cursor, words, fact):
    assert_sentence(sentence_case("tradeoff", view, values, cursor), words, fact)


@pytest.mark.parametrize(("values", "words", "fact"), NOTES, ids=[case[1] for case in NOTES])
def test_a_note_is_given_where_it_is_true(values, words, fact):
    case = sentence_case("tradeoff", "risk", values)
    assert words in " ".join(map(with_flags, case.result.notes))
    assert fact(case)
