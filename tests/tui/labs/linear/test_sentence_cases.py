"""One fixed case for each branch of each sentence and note of the linear lab.

A case is the parameters, the cursor, the words that must be said, and the fact that they claim. The fact is
worked out from the result's tables and charts, or written out from a closed form.
"""

import numpy as np
import pytest
from pytest import approx

from engine.limits import Limits
from tests.tui.labs.support import RANDOM, assert_sentence, layer, sentence_case
from tui.core.messages import with_flags

QUICK = {"trials": 10, "s_step": 2}
TWINS = {"d": 2, "correlation": 0.99, "trials": 10}


def bars(case):
    """Return the ranking's excess risks by method, best first."""
    lengths = layer(case.picture, "bias²").length + layer(case.picture, "variance").length
    return {
        name.split()[0]: length for name, length in zip(case.picture.panels[0].y.names, lengths, strict=False)
    }


def fit(case):
    """Fit the example training set again, and return its coefficients at the cursor."""
    risk = case.result.data
    X, y = risk.example.data()
    return risk.method.path(X, y[:, None], risk.complexity).coefficients[case.at, :, 0]


def curvatures(case):
    X, _ = case.result.data.example.data()
    return np.linalg.eigvalsh(X.T @ X / len(X))


CASES = [
    (
        "risk",
        RANDOM | {"n": 10, "d": 60, "sparsity": 60, "trials": 20},
        None,
        "the most complex model tried, past a peak at 10 columns",
        lambda c: c.best == 59 and np.isnan(c.theory[9]),
    ),
    (
        "risk",
        RANDOM | {"n": 10, "d": 60, "sparsity": 30, "signal": 9, "trials": 20},
        None,
        "), past a peak at 10 columns",
        lambda c: 10 < c.best < 59 and np.isnan(c.theory[9]),
    ),
    (
        "risk",
        {"method": "descent", "decay": 1, "sigma": 0.5},
        None,
        "lowest at 6 steps",
        lambda c: c.complexity[c.best] == 6,
    ),
    (
        "vs-d",
        {},
        20,
        "excess is σ²d/n = 0.4, all variance; simulated excess 0.398",
        lambda c: (
            layer(c.picture, "simulated test").y[c.at] - 1
            == approx(float(c.read["simulated excess"].split()[0]), abs=1e-3)
        ),
    ),
    (
        "vs-d",
        {"d": 6, "sigma": 0.2, "sparsity": 1, "seed": 41, "trials": 10},
        None,
        "off by chance",
        lambda c: (
            0.04 * 1.12 - layer(c.picture, "simulated test").y[c.at]
            > 3 * layer(c.picture, "simulated test").error[c.at]
        ),
    ),
    (
        "vs-d",
        {},
        50,
        "interpolates: training error 0, test error 2σ² = 2",
        lambda c: layer(c.picture, "simulated test").y[c.at] == approx(2, rel=0.05),
    ),
    ("vs-d", RANDOM | QUICK, 50, "the mean test error is infinite", lambda c: np.isinf(c.read["test"])),
    (
        "vs-d",
        RANDOM | QUICK | {"sigma": 0},
        20,
        "recovered exactly",
        lambda c: layer(c.picture, "simulated test").y[c.at] == 0,
    ),
    (
        "vs-d",
        RANDOM | {"n": 21, "d": 4},
        None,
        "σ²d/(n − d − 1) = 0.25, all variance",
        lambda c: layer(c.picture, "simulated test").y[c.at] == approx(1.25, abs=0.03),
    ),
    (
        "vs-d",
        RANDOM | {"n": 8, "d": 6, "trials": 10},
        None,
        "(unsteady)",
        lambda c: np.isnan(layer(c.picture, "simulated test").error[c.at]),
    ),
    (
        "vs-d",
        RANDOM | {"n": 10, "d": 40},
        None,
        "interpolates, with excess 1.09",
        lambda c: c.read["excess"] == approx(3 / 4 + 10 / 29),
    ),
    (
        "vs-d",
        RANDOM | {"n": 10, "d": 40, "correlation": 0.5},
        None,
        "and no formula",
        lambda c: np.isnan(c.read["excess"]),
    ),
    (
        "vs-n",
        QUICK,
        None,
        "Excess < δ from n = 201 on",
        lambda c: c.result.summary["samples_needed"] == 20 * 10 + 1,
    ),
    (
        "vs-n",
        QUICK | {"delta": 1e-5},
        None,
        "Excess < δ from n ≈ 2e6 on",
        lambda c: c.result.summary["samples_needed"] == 2_000_001,
    ),
    (
        "vs-n",
        QUICK | {"sigma": 0.2},
        None,
        "Every n has excess < δ",
        lambda c: layer(c.picture, "test").y.max() < 0.04 + 0.1,
    ),
    ("splits", {}, 3, "They agree, unlike ridge's", lambda c: c.bias2[c.at] == c.approximation[c.at] > 0),
    (
        "splits",
        {"method": "ridge", "lam": 0},
        None,
        "The two splits agree",
        lambda c: c.bias2[0] == c.approximation[0],
    ),
    (
        "splits",
        {"method": "ridge"},
        None,
        "A penalty rules out no θ",
        lambda c: c.bias2[c.at] > c.approximation[c.at] == 0,
    ),
    (
        "splits",
        {"method": "descent"},
        None,
        "Stopping rules out no θ",
        lambda c: c.bias2[c.at] > c.approximation[c.at] == 0,
    ),
    (
        "splits",
        RANDOM | {"method": "forward", "d": 8},
        2,
        "The two splits differ",
        lambda c: c.approximation[c.at] - c.bias2[c.at] > 0.1,
    ),
    (
        "splits",
        RANDOM | QUICK | {"d": 6, "n": 8},
        1,
        "agree but for chance",
        lambda c: c.bias2[0] == approx(c.approximation[0], rel=0.1),
    ),
    (
        "splits",
        QUICK | {"d": 6, "method": "lasso"},
        None,
        "noise hides any gap",
        lambda c: abs(c.bias2 - c.approximation)[c.at] < c.test_se[c.at],
    ),
    (
        "noise",
        {"sigma": 0},
        None,
        "in 0 of 20 directions. E‖θ̂‖² = signal + noise = 1 + 0 = 1; simulated: 1",
        lambda c: not layer(c.picture, "noise σ/s").y.any(),
    ),
    (
        "gains",
        {"method": "ridge", "lam": 1},
        None,
        "ridge keeps 71.5% of the strongest direction and 8.87% of the weakest",
        lambda c: (curvatures(c) / (curvatures(c) + 1))[[-1, 0]] == approx([0.715, 0.0887], abs=5e-4),
    ),
    (
        "gains",
        {"method": "descent"},
        1,
        "descent keeps 100% of the strongest direction and 3.88% of the weakest. Ridge at λ = 1/(ηt) = 2.51",
        lambda c: (
            [curvatures(c)[0] / curvatures(c)[-1], curvatures(c)[-1]] == approx([0.0388, 2.51], rel=3e-3)
        ),
    ),
    ("gains", {"method": "pcr"}, 7, "keeps 7 of 20 directions whole", lambda c: c.df[c.at] == 7),
    (
        "paths",
        {"sigma": 0},
        5,
        "uses 5 of 20 columns and has length 1, against 1 for least squares",
        lambda c: fit(c) == approx(c.result.data.problem.theta),
    ),
    (
        "bowl",
        {"method": "ridge", "n": 10, "lam": 0.25},
        None,
        "upward by at least 0.25",
        lambda c: curvatures(c)[0] == approx(0),
    ),
    (
        "bowl",
        {"method": "ridge", "lam": 0},
        None,
        "the bottom of the bowl",
        lambda c: layer(c.picture, "fit").x == approx(layer(c.picture, "least loss").x),
    ),
    (
        "bowl",
        {"method": "ridge", "lam": 0, "n": 10},
        None,
        "floor is level",
        lambda c: curvatures(c)[0] == approx(0),
    ),
    ("bowl", TWINS | {"method": "lasso"}, 16, "holds θ₁ and θ₂ at exactly 0", lambda c: not fit(c).any()),
    (
        "bowl",
        TWINS | {"method": "lasso", "seed": 3},
        0.1,
        "at a corner",
        lambda c: np.count_nonzero(fit(c)) == 1,
    ),
    ("bowl", TWINS | {"method": "lasso"}, 0.1, "on a side", lambda c: fit(c).all()),
    (
        "bowl",
        QUICK | {"method": "lasso", "d": 1, "sigma": 0},
        0.25,
        "where least squares has 1.",
        lambda c: fit(c) == approx(1 - 0.25 / curvatures(c)),
    ),
    (
        "bowl",
        {"method": "descent"},
        1,
        "has gone 3.88% of the way",
        lambda c: layer(c.picture, "fit").x / layer(c.picture, "least loss").x == approx(0.0388, rel=3e-3),
    ),
    (
        "bowl",
        {"method": "descent", "n": 10},
        64,
        "never moves along the level floor",
        lambda c: layer(c.picture, "path").x == approx(0),
    ),
    (
        "bowl",
        {"method": "descent", "d": 1, "sigma": 0},
        1,
        "first step of descent reaches least squares",
        lambda c: fit(c) == approx([1]),
    ),
    (
        "ranking",
        QUICK | {"d": 6, "sigma": 1000, "sparsity": 1},
        None,
        "ridge leads, with excess 489. It still improves at the grid's end: raise --s-max",
        lambda c: (
            bars(sentence_case("linear", "ranking", c.result.params.given() | {"s_max": 12}))["ridge"]
            < min(bars(c).values())
        ),
    ),
    (
        "ranking",
        QUICK | {"d": 1, "s_min": -4},
        None,
        "But ridge still improves at the grid's end: lower --s-min",
        lambda c: (
            bars(sentence_case("linear", "ranking", c.result.params.given() | {"s_min": -12}))["ridge"]
            < bars(c)["ridge"]
        ),
    ),
    (
        "ranking",
        QUICK | RANDOM | {"d": 1},
        None,
        "No remedy clearly beats least squares",
        lambda c: bars(c)["least"] - min(bars(c).values()) < 2 * float(c.read["excess"].split()[-1]),
    ),
    (
        "ranking",
        QUICK | RANDOM | {"d": 6, "n": 6},
        None,
        "against ∞ for least squares",
        lambda c: np.isnan(c.theory[-1]),
    ),
    (
        "ranking",
        QUICK | RANDOM | {"d": 3, "n": 8},
        None,
        "against an unsteady 0.778",
        lambda c: round(bars(c)["least"], 3) == 0.778,
    ),
    (
        "ranking",
        QUICK | {"d": 6},
        None,
        "forward, with excess 0.0707 against 0.12 for least squares. It is too close to backward",
        lambda c: bars(c)["backward"] == approx(min(bars(c).values()), rel=0.05),
    ),
    (
        "ranking",
        QUICK | {"d": 6, "signal": 0.3, "trials": 9},
        None,
        "that may be chance",
        lambda c: min(bars(c).values()) < bars(c)["least"],
    ),
    (
        "ranking",
        QUICK | {"d": 1, "signal": 0},
        None,
        "lasso, with excess 0 against 0.02 for least squares. That is the simplest",
        lambda c: c.picture.panels[0].y.names[0] == "lasso λ=16*",
    ),
    (
        "ranking",
        QUICK | {"d": 3, "signal": 0.1, "decay": 3},
        None,
        "Best remedy: ridge, with excess 0.00414 against 0.06 for least squares. The oracle is told",
        lambda c: next(iter(bars(c))) == "ridge",
    ),
    (
        "ranking",
        {"d": 31, "trials": 2, "s_step": 2},
        None,
        "Too large to run: subset",
        lambda c: "subset" not in bars(c),
    ),
]

NOTES = [
    (
        RANDOM | QUICK | {"n": 10},
        "Between 9 columns and 11 columns the expected test error is infinite",
        lambda c: np.flatnonzero(np.isnan(c.theory)).tolist() == [8, 9, 10],
    ),
    (
        RANDOM | QUICK | {"n": 21},
        "At 20 columns the expected test error is infinite",
        lambda c: np.flatnonzero(np.isnan(c.theory)).tolist() == [19],
    ),
    (
        RANDOM | QUICK | {"n": 20, "method": "descent"},
        "least squares on all columns has an infinite",
        lambda c: c.test[-1] > 5 * c.test.min(),
    ),
    (
        RANDOM | QUICK | {"n": 8, "d": 6},
        "about as many degrees of freedom as rows",
        lambda c: c.df[-1] == 6,
    ),
    (
        QUICK | {"n": 8, "d": 6, "method": "forward"},
        "In places between 1 column and 4 columns a few training sets",
        lambda c: (c.test > c.result.data.median)[[0, 3]].all(),
    ),
    (
        QUICK | {"method": "lasso", "signal": 0, "d": 4},
        "Every coefficient is 0 there",
        lambda c: c.df[c.best] == 0,
    ),
    (
        RANDOM | QUICK | {"method": "ridge"},
        "so it is approximate here",
        lambda c: c.theory == approx(c.test, rel=0.1),
    ),
    (
        {"method": "forward", "d": 25, "trials": 2},
        "a bound from above",
        lambda c: c.approximation[0] > 0,
    ),
    (
        {"d": 3, "sparsity": 9},
        "every entry of θ* is non-zero",
        lambda c: c.result.table("coefficients")["truth"].all(),
    ),
]


@pytest.mark.parametrize(
    ("view", "values", "cursor", "words", "fact"), CASES, ids=[case[3] for case in CASES]
)
def test_a_sentence_is_said_where_it_is_true(view, values, cursor, words, fact):
    assert_sentence(sentence_case("linear", view, values, cursor), words, fact)


@pytest.mark.parametrize(("values", "words", "fact"), NOTES, ids=[case[1] for case in NOTES])
def test_a_note_is_given_where_it_is_true(values, words, fact):
    case = sentence_case("linear", "risk", values)
    assert words in " ".join(map(with_flags, case.result.notes))
    assert fact(case)


@pytest.mark.parametrize(
    ("view", "limits", "words", "drawn"),
    [
        ("vs-d", Limits(cells=100), "Simulating every d is past the limits", False),
        ("ranking", Limits(cells=100), "too large to run every method on", False),
        ("ranking", Limits(cells=12_000), "Too large to run: ridge, lasso, descent", True),
    ],
)
def test_a_view_says_what_the_limits_kept_it_from(view, limits, words, drawn):
    assert_sentence(
        sentence_case("linear", view, {"d": 6}, limits=limits),
        words,
        lambda c: bool(c.picture.panels) == drawn,
    )
