"""The linear lab's sentences and notes say only what its numbers show."""

import random
import re

import numpy as np
import pytest

from engine.errors import Caution
from engine.linear.methods import METHODS
from engine.risk.linear.learning_curves import excess_by_formula
from tests.tui.labs.linear.support import draw_view, run
from tests.tui.labs.support import layer
from tui.charts.tables import series_of
from tui.core.context import Context
from tui.core.lab import MAX_SENTENCE
from tui.core.messages import with_flags, with_labels
from tui.formatting import number
from tui.labs.linear import LAB
from tui.labs.linear.display import setting

CHOICES = {
    "design": ["fixed", "random"],
    "n": [1, 2, 4, 6, 12, 30],
    "d": [1, 3, 6],
    "sigma": [0, 0.2, 1, 1, 1000],
    "signal": [0, 0.1, 1, 1, 1000],
    "decay": [0, 0, 3],
    "correlation": [0, 0, 0.9],
    "sparsity": [1, 2, 6],
    "s_min": [-14, -4],
    "s_max": [-2, 4],
    "s_step": [2],
    "delta": [1e-6, 0.1, 5],
    "trials": [2, 10],
    "seed": range(100),
}


def check_risk(result, picture, index):
    risk, sentence = result.data, picture.sentence
    test, best, last = risk.test, risk.best, len(risk.test) - 1
    assert number(test.min()) in sentence
    if "lowest at" in sentence:
        assert f"lowest at {setting(risk, best)} " in sentence
        assert ("simplest model tried" in sentence) == (best == 0)
        assert ("most complex model tried" in sentence) == (best == last)
    if "still falling" in sentence or "levelled off" in sentence:
        assert (np.diff(test) <= 0.011 * test[1:] + 1e-20).all()
    if "infinite" in sentence:
        assert result.params.n < risk.complexity[best]
        assert np.isinf(risk.theory[result.params.n - 1])
    if "mainly by" in sentence:
        assert risk.trials == 0 or risk.trials >= 10
    for end, pattern in ((0, r"simplest (?:model )?loses mainly by (\w+)"), (last, r"complex \D*?by (\w+)")):
        if match := re.search(pattern, sentence):
            more_bias = risk.bias2[end] - risk.bias2[best] > risk.variance[end] - risk.variance[best]
            assert match[1] == ("bias²" if more_bias else "variance")
    assert ("±" in picture.readout["test"]) == (risk.test_se[index] > 0 and not risk.unsteady[index])


def check_splits(result, picture, index):
    risk, sentence = result.data, picture.sentence
    bias2, approximation = risk.bias2[index], risk.approximation[index]
    assert f"{number(bias2)} + {number(risk.variance[index])};" in sentence
    assert f"{number(approximation)} + {number(risk.estimation[index])}." in sentence
    if "but for chance" in sentence:
        assert risk.trials > 0
        assert result.params.method in ("ols", "sketch")
    elif "agree" in sentence:
        assert bias2 == pytest.approx(approximation, abs=1e-9 * risk.excess[index])
    elif "differ" in sentence or "rules out" in sentence:
        assert bias2 != approximation
        assert risk.trials == 0 or risk.trials >= 10
    first = layer(picture, "bias²").length + layer(picture, "variance").length
    assert first == pytest.approx(
        layer(picture, "approximation").length + layer(picture, "estimation").length
    )


def check_sizes(result, picture, index):
    params, sentence = result.params, picture.sentence
    n, d = map(int, re.match(r"At n = (\d+), d = (\d+)", sentence).groups())
    noise = params.sigma**2
    if "interpolates" in sentence:
        assert d >= n
        assert picture.readout["train"] == 0
    if "all variance" in sentence:
        divisor = n if params.design == "fixed" else n - d - 1
        assert f"= {number(noise * d / divisor)}," in sentence
        assert picture.readout["bias²"] == 0
    if "recovered exactly" in sentence:
        assert picture.readout["simulated"] == "0"
    assert ("infinite" in sentence) == (params.design == "random" and noise > 0 and abs(n - d) <= 1)
    if match := re.search(r"Every n has|from n = (\d+) on", sentence):
        first = int(match[1] or 1)
        if params.signal == params.sigma == 0:  # which with decay has no formula, and needs none
            return

        def meets_target(rows):
            return excess_by_formula(result.data.problem, params.sigma, (rows, d)) < params.delta * (
                1 - 1e-13
            )

        assert all(map(meets_target, range(first, first + 2 * d + 3)))
        assert first == 1 or not meets_target(first - 1)


def check_noise(result, picture, index):
    table = result.table("directions")
    count = np.count_nonzero(table["noise"] > table["signal"])
    assert f"in {count} of {len(table['noise'])} direction" in picture.sentence
    assert f"= {number(np.sum(table['noise'] ** 2 + table['signal'] ** 2))};" in picture.sentence


def check_gains(result, picture, index):
    singular, complexity = result.table("directions")["singular_value"], result.data.complexity[index]
    if result.params.method == "pcr":
        assert f"keeps {min(complexity, len(singular))} of {len(singular)} " in picture.sentence
        return
    percent = 100 * singular**2 / (singular**2 + result.params.n * complexity)
    if result.params.method == "descent":
        percent = 100 * (1 - (1 - singular**2 / singular[0] ** 2) ** complexity)
    stated = [float(text) for text in re.findall(r"(\S+)%", picture.sentence)]
    assert stated == pytest.approx(percent[[0, -1]], rel=0.006)


def check_paths(result, picture, index):
    risk = result.data
    X, y = risk.example.data()
    theta = risk.method.path(X, y[:, None], risk.complexity, result.params.seed).coefficients[index, :, 0]
    used, *lengths = re.search(r"uses (\d+) .* length (\S+), against (\S+) for", picture.sentence).groups()
    assert int(used) == np.count_nonzero(theta)
    expected = [np.linalg.norm(theta), np.linalg.norm(np.linalg.pinv(X) @ y)]
    assert list(map(float, lengths)) == pytest.approx(expected, rel=0.006)


def check_bowl(result, picture, index):
    risk, sentence = result.data, picture.sentence
    X, y = risk.example.data()
    complexity, curvatures = risk.complexity[index], np.linalg.eigvalsh(X.T @ X / len(X))
    theta = risk.method.path(X, y[:, None], risk.complexity).coefficients[index, :, 0]
    if result.params.method == "ridge":
        assert float(re.search(r"at least (\S+) in", sentence)[1]) == pytest.approx(
            curvatures[0] + complexity, rel=0.006
        )
    elif result.params.method == "lasso":
        drawn = theta[[0, 1 if result.params.correlation else -1]] if len(theta) > 1 else theta
        assert ("exactly 0" in sentence) == (not drawn.any())
        assert ("corner" in sentence) == (len(drawn) == 2 and np.count_nonzero(drawn) == 1)
        assert ("side" in sentence) == (np.count_nonzero(drawn) == 2)
    elif match := re.search(r"(\S+)%", sentence):
        share = 1 - (1 - curvatures[0] / curvatures[-1]) ** complexity
        assert float(match[1]) == pytest.approx(100 * share, rel=0.006)
    else:
        assert ("level floor" in sentence) == (len(theta) > len(X))


def check_ranking(result, picture, index):
    sentence, names = picture.sentence, picture.panels[0].y.names[:-2]
    lengths = layer(picture, "bias²").length + layer(picture, "variance").length
    excess = {name.split()[0]: length for name, length in zip(names, lengths, strict=True)}
    least_squares = excess.pop("least")
    if match := re.match(r"Best remedy: (\w+), with excess (\S+)", sentence):
        assert excess[match[1]] == pytest.approx(min(excess.values()))
        assert match[2] == number(excess[match[1]])
        assert excess[match[1]] < least_squares or "∞" in sentence
    elif match := re.match(r"On this grid (\w+)", sentence):
        assert names[0].startswith(match[1])
        assert any(name.endswith("*") and "λ" in name for name in names)
        assert picture.try_instead
    else:
        assert sentence.startswith("No remedy clearly beats")
        estimate = re.search(r"(\S+) ±", sentence)
        assert number(least_squares) in sentence or number(float(estimate[1])) == number(least_squares)
    if result.params.method != "ols" and result.params.lam is None:
        own = next(name for name in names if name.startswith(result.params.method))
        risk = result.data
        assert own.endswith("*") == (len(risk.test) > 1 and risk.best in (0, len(risk.test) - 1))


CHECKS = {
    "risk": check_risk,
    "vs-d": check_sizes,
    "vs-n": check_sizes,
    "splits": check_splits,
    "noise": check_noise,
    "gains": check_gains,
    "paths": check_paths,
    "bowl": check_bowl,
    "ranking": check_ranking,
}


def check_grid_notes(result):
    risk = result.data
    notes = [note for note in result.notes if "on the grid" in note]
    at_end = risk.method.penalised and len(risk.test) > 1 and risk.best in (0, len(risk.test) - 1)
    assert len(notes) == at_end
    if notes and isinstance(notes[0], Caution):
        assert risk.test[risk.best] < risk.test[1 if risk.best == 0 else -2]
        assert risk.df[risk.best] > 0


@pytest.mark.parametrize("method", METHODS)
def test_every_sentence_agrees_with_the_numbers(method, settings=12):
    rng = random.Random(method)
    for _ in range(settings):
        values, context = {name: rng.choice(options) for name, options in CHOICES.items()}, Context()
        print(values)  # shown if it fails
        result = run(context, method=method, **values)
        check_grid_notes(result)
        for view in LAB.views_for(result.params):
            axis = view.cursor_axis(result)
            for index in {axis.default_index, rng.randrange(len(axis.values))}:
                picture = view.draw(result, index, context)
                assert len(with_labels(picture.sentence, LAB.params)) <= MAX_SENTENCE
                CHECKS[view.name](result, picture, index)
                result.params.changed(**picture.try_instead)  # which must not be refused


def test_no_more_rows_are_demanded_when_every_n_meets_the_target():
    picture = draw_view(run(sigma=0.2, d=40, n=10), "vs-n")
    assert picture.sentence.endswith("Every n has excess < δ.")
    assert layer(picture, "test").y.max() < 0.2**2 + 0.1
    assert "excess < δ" not in [each.label for each in picture.panels[0].layers]


def test_a_curve_that_rose_and_fell_is_said_to_have_a_peak():
    sentence = draw_view(run(design="random", n=10, d=60, sparsity=60, trials=20), "risk").sentence
    assert "most complex model tried, past a peak at 10 columns" in sentence


@pytest.mark.parametrize("method", ["ols", "sketch"])
def test_simulation_noise_does_not_part_the_splits(method):
    for seed in range(4):
        result = run(method=method, design="random", d=6, trials=20, seed=seed)
        assert all("agree" in draw_view(result, "splits", columns).sentence for columns in range(1, 7))


def test_the_splits_lead_to_a_method_for_which_they_differ():
    for values in ({}, {"signal": 0}, {"method": "ridge", "lam": 0}):
        picture = draw_view(run(**values), "splits")
        assert "agree" in picture.sentence
        after = draw_view(run(**values | picture.try_instead), "splits")
        assert after.readout["bias²"] > after.readout["approximation"] == 0
        assert not after.try_instead
    assert layer(draw_view(run(), "splits"), "approximation").length.max() > 0.1
    assert "differ" in draw_view(run(method="forward", design="random", d=8), "splits", 2).sentence


def test_two_trials_blame_nothing():
    assert "too few training sets" in draw_view(run(method="lasso", n=2, d=4, trials=2), "risk").sentence


def test_no_wider_grid_is_advised_once_every_coefficient_is_zero():
    for s_max in (4, 0):
        (note,) = run(method="lasso", signal=0, d=4, trials=10, s_max=s_max, s_step=4).notes[-1:]
        assert "largest on the grid" in note
        assert "is 0" in note
        assert not isinstance(note, Caution)


def test_the_ranking_names_a_method_that_the_grid_holds_back():
    values = {"signal": 1000, "sigma": 1000, "d": 8, "sparsity": 2, "trials": 10, "s_step": 1}
    picture = draw_view(run(**values), "ranking")
    assert with_flags(picture.sentence).endswith("lasso still improves at the grid's end: raise --s-max.")
    assert "lasso λ=16*" in picture.panels[0].y.names
    assert "grid" not in draw_view(run(**values | picture.try_instead), "ranking").sentence


def test_a_stored_answer_about_a_place_that_descent_moved_is_left_to_the_teacher():
    result = run(sparsity=20, trials=10, s_step=0.5)
    assert draw_view(result, "ranking", 2).readout["place 2"].startswith("descent")
    assert [draw_view(result, "ranking", position).corrected for position in (1, 2, 3)] == [False, True, True]


def test_the_ranking_sets_the_oracle_apart():
    picture = draw_view(run(d=8, trials=10, s_step=2), "ranking", 10)
    assert picture.panels[0].y.names[-2:] == ["", "ols first 5"]
    assert layer(picture, "oracle").length == pytest.approx([5 / 50])
    assert picture.readout["oracle"] == "ols, 5 columns"


@pytest.mark.parametrize("view", ["vs-d", "vs-n", "ranking", "splits"])
def test_exported_series_are_named(view):
    (chart,) = draw_view(run(design="random", decay=1, n=6, d=3, trials=2), view).panels
    labels = [each.label for each in chart.layers]
    assert all(labels)
    assert len(set(labels)) == len(labels)
    assert all("" not in series.x for series in series_of(chart))


@pytest.mark.parametrize(("method", "values"), [("ols", {}), ("pcr", {}), ("ridge", {"lam": 0})])
def test_a_stated_error_covers_the_formula(method, values):
    """Near n = d the standard error is far too small, so it must go unstated there."""
    stated, withheld = [], []
    for seed in range(12):
        for d in (6, 10, 12, 15, 17):
            risk = run(method=method, design="random", n=19, d=d, trials=30, seed=seed, **values).data
            covers = abs(risk.excess[-1] - d / (19 - d - 1)) < 2 * risk.test_se[-1]
            (withheld if risk.unsteady[-1] else stated).append(covers)
    assert len(stated) > 24
    assert np.mean(stated) > 0.85
    assert np.mean(withheld) < np.mean(stated)
