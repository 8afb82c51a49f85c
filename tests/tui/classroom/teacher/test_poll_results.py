"""What the presenter's charts and sentences make of a class's responses."""

import re

import numpy as np
import pytest

from engine import curve_risk
from engine.errors import InputError
from tui.charts.histogram import MAX_BINS, bins_for
from tui.charts.model import Bars, CurveSet, Rule
from tui.charts.terminal import TerminalStyle, draw
from tui.classroom.sample_problem import SampleProblem
from tui.classroom.teacher import answer_charts
from tui.classroom.teacher.samples_charts import VIEWS, ClassSamples
from tui.core.lab import MAX_SENTENCE
from tui.formatting import number
from tui.labs.tradeoff.params import TradeoffParams
from tui.lessons.questions import FilledQuestion

EXTREMES = [1e300, -1.7e308, 1e9, 5e-324, 0.0]


def answer(text, expected, choices=()):
    return answer_charts.MarkedAnswer(
        FilledQuestion("id", "?", choices, expected, not choices, 0.01, 1), str(text)
    )


def bars(chart, label=""):
    (layer,) = (one for one in chart.layers if isinstance(one, Bars) and one.label == label)
    return {
        round(float(at), 6): int(count) for at, count in zip(layer.at, layer.length, strict=True) if count
    }


@pytest.mark.parametrize("others", [[0.5], [0.5, 0.6], [0, 0], [-3, 4, 4], [1000, 1001] * 50])
@pytest.mark.parametrize("absurd", [1e300, -1e300, 1e9])
def test_one_absurd_number_changes_no_bin(others, absurd):
    bins = bins_for(np.array([*others, absurd]))
    assert bins.counts(np.array([*others, absurd])).sum() == len(others)
    assert bins.high - bins.low <= 4 * max(np.max(np.abs(others)), 1)


def test_a_common_mistake_stays_on_the_chart():
    values = np.array([0.541] * 60 + [54.1] * 40)
    assert bins_for(values).counts(values).sum() == 100


def test_every_number_is_in_a_bar_or_counted_under_the_chart():
    rng = np.random.default_rng(0)
    for _ in range(150):
        scale = 10.0 ** rng.integers(-12, 13)
        given = [
            *scale * rng.normal(rng.integers(3), 1, rng.integers(1, 30)),
            *rng.choice(EXTREMES, rng.integers(3)),
        ]
        rights = rng.choice([0, scale, 2 * scale, 1e-200], rng.integers(1, 3))
        answers = [answer(value, float(rng.choice(rights))) for value in given]
        result = answer_charts.chart_numbers([answers], is_revealed=True)
        (chart,) = result.charts
        drawn = next(layer for layer in chart.layers if isinstance(layer, Bars))
        outside = sum(map(int, re.findall(r"(\d+) (?:below|above)", result.sentence)))
        assert sum(drawn.length) + outside == len(given)
        assert len(drawn.at) <= MAX_BINS + 1
        assert len(draw(result.charts, 79, 15, TerminalStyle()).rows) == 15


def test_own_numbers_are_set_against_their_own_right_answers():
    result = answer_charts.chart_numbers(
        [[answer(3, 3.0), answer("1,200", 1200.0), answer(10, 5.0)]], is_revealed=True
    )
    assert (bars(result.charts[0]), bars(result.charts[0], "right")) == ({1: 2, 2: 1}, {1: 2})
    result = answer_charts.chart_numbers([[answer(0, 0.0), answer(7, 5.0)]], is_revealed=False)
    assert bars(result.charts[0]) == {0: 1, 2: 1}
    assert "subtracted" in result.sentence


def test_nothing_depends_on_the_right_answer_before_the_reveal():
    def rows(expected, is_revealed):
        charts = answer_charts.chart_numbers(
            [[answer(value, expected) for value in (1, 2, 2)]], is_revealed=is_revealed
        ).charts
        assert any(isinstance(layer, Rule) for layer in charts[0].layers) == is_revealed
        return draw(charts, 79, 15, TerminalStyle()).rows

    assert rows(2.0, is_revealed=False) == rows(40.0, is_revealed=False)
    assert rows(2.0, is_revealed=True) != rows(40.0, is_revealed=True)


def test_choices_with_own_numbers_are_counted_by_their_place():
    answers = [answer("2", "2", ("2", "4")), answer("3", "6", ("3", "6")), answer("8", "8", ("4", "8"))]
    (chart,) = answer_charts.chart_choices(["(a) …", "(b) …"], [answers], is_revealed=True).charts
    assert (bars(chart), bars(chart, "right")) == ({0: 2, 1: 1}, {0: 1, 1: 1})


@pytest.mark.parametrize(
    ("students", "given"),
    [
        (1, {}),
        (3, {"n": 1}),
        (3, {"n": 200, "sigma": 100}),
        (100, {"sigma": 0.1}),
        (12, {"model": "poly", "n": 16, "design": "random", "trials": 10}),
        (5, {"model": "poly", "sigma": 0, "truth": "0*x", "design": "random", "trials": 2}),
        (5, {"model": "kernel", "s_step": 0.25}),
        (2, {"model": "kernel", "lam": 0, "n": 5}),
        (4, {"model": "spline"}),
        (4, {"model": "tree", "design": "random"}),
        (4, {"model": "bagging", "trees": 5}),
    ],
)
def test_the_views_of_the_samples_say_what_was_computed(students, given):
    params = TradeoffParams.parse(given)
    problem, risk = SampleProblem(params), curve_risk(**dict(params))
    rng = np.random.default_rng(students)
    chosen = rng.choice(problem.offered_indices, students)
    samples = [problem.draw_sample(0, number) for number in range(students)]
    index = int(rng.choice(problem.offered_indices))
    pictures = [
        view.draw(ClassSamples(risk, samples, chosen, problem.offered_indices), index) for view in VIEWS
    ]
    for picture in pictures:
        assert len(picture.sentence) <= MAX_SENTENCE
        assert "–" not in picture.sentence
        assert len(draw(picture.panels, 79, 19, TerminalStyle()).rows) == 19
    fits, choices, common, _ = pictures
    if students == 100:
        assert sum(len(layer.y) for layer in fits.panels[0].layers if isinstance(layer, CurveSet)) == 100

    pattern = r"lowest at (.*) \((.*)\): (\d+) chose that, (\d+) simpler, (\d+) more complex"
    named, least, *counts = re.search(pattern, choices.sentence).groups()
    best = next(index for index in problem.offered_indices if problem.describe_complexity(index) == named)
    assert least == number(risk.test[problem.offered_indices].min())
    assert list(map(int, counts)) == [sum(chosen == best), sum(chosen < best), sum(chosen > best)]
    assert number(risk.variance[index]) == re.findall(r" is (\S+)[.;](?: |$)", common.sentence)[-1]
    assert ("exact" in common.sentence) == (
        not risk.test_se.any() and params.design == "fixed" and students > 1
    )


@pytest.mark.parametrize(("given", "remedy"), [({"sigma": 0}, "Raise the noise"), ({"n": 201}, "Lower")])
def test_sets_that_would_be_equal_or_too_large_are_refused(given, remedy):
    with pytest.raises(InputError, match=remedy):
        SampleProblem(TradeoffParams.parse(given))
