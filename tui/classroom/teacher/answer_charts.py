"""Chart the answers to a live question. This module never sees a student's name."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.phrases import counted
from tui.charts.histogram import Bins, bins_for
from tui.charts.model import Axis, Bars, Chart, Layer, Rule, TextPanel
from tui.charts.text import truncated
from tui.formatting import number
from tui.lessons import answer_parsing
from tui.lessons.questions import FilledQuestion

LABEL_WIDTH = 20  # columns for a choice's label beside its bar
SHORT_LABEL_WIDTH = 8  # the same, when two charts are side by side


@dataclass(frozen=True)
class MarkedAnswer:
    """Hold one student's answer, with the question as filled in with that student's own numbers."""

    question: FilledQuestion
    text: str

    @property
    def is_right(self) -> bool:
        """Return whether the answer is right. It is False if the question has no right answer."""
        return bool(self.question.is_right(self.text))


# A round holds the answers from one time that the question was asked. There are one or two rounds.
Rounds = Sequence[Sequence[MarkedAnswer]]


@dataclass(frozen=True)
class AnswerCharts:
    """Hold a chart for each round of answers, and a sentence that explains the charts."""

    charts: list[Chart]
    sentence: str


def chart_choices(labels: Sequence[str], rounds: Rounds, *, is_revealed: bool) -> AnswerCharts:
    """Return a bar chart of the choices for each round, with right choices in green if `is_revealed`.

    Choices are counted by position, since their text may hold a student's own numbers.
    """
    width = LABEL_WIDTH if len(rounds) == 1 else SHORT_LABEL_WIDTH
    positions = range(len(labels))
    charts = []
    for title, answers in _with_titles(rounds):
        counts = np.zeros(len(labels), int)
        right = np.zeros_like(counts)
        for answer in answers:
            for index in choice_indices(answer.question, answer.text):
                counts[index] += 1
                right[index] += is_revealed and index in choice_indices(
                    answer.question, str(answer.question.expected or "")
                )
        names = [f"{truncated(label, width)} {count:3}" for label, count in zip(labels, counts, strict=True)]
        x = Axis("students", low=0, high=max(counts.max(), 1), integer=True)
        layers = _count_bars(np.array(positions), counts, right, width=0.6, horizontal=True)
        charts.append(Chart(title, layers, x=x, y=Axis(names=names, reverse=True)))
    return AnswerCharts(charts, "")


def choice_indices(question: FilledQuestion, text: str) -> list[int]:
    """Return the index in `question.choices` of each choice that the answer `text` names."""
    return [question.choices.index(choice) for choice in question.picked(text)]


def chart_numbers(rounds: Rounds, *, is_revealed: bool) -> AnswerCharts:
    """Return a histogram of the numeric answers for each round, with right answers in green if `is_revealed`.

    If right answers differ between students, plot each answer's ratio to that student's right answer, or the
    difference if a right answer is 0.
    """
    expected = {_expected_number(answer) for answers in rounds for answer in answers} - {None}
    if len(expected) <= 1:
        label, sentence, target = "answer", "", next(iter(expected), None)
    elif 0 in expected:
        label, target = "answer − own right answer", 0.0
        sentence = "Right answers differ, so each student's is subtracted from their answer: 0 is right."
    else:
        label, target = "answer ÷ own right answer", 1.0
        sentence = "Right answers differ, so each answer is divided by that student's own: 1 is right."

    def plotted_value(answer: MarkedAnswer) -> float:
        value, own = _parse_number(answer), _expected_number(answer)
        if len(expected) <= 1:
            return value
        if own is None:
            return np.nan
        return value - own if 0 in expected else value / own

    values = [np.array([plotted_value(answer) for answer in answers]) for answers in rounds]
    # Until the reveal, not even the axis may depend on a right answer that is common to all.
    rule_position = target if is_revealed or len(expected) > 1 else None
    bins = bins_for(np.concatenate(values), include=rule_position)
    charts = []
    for (title, answers), round_values in zip(_with_titles(rounds), values, strict=True):
        is_right = np.array([is_revealed and answer.is_right for answer in answers], bool)
        counts = bins.counts(round_values)
        layers = _count_bars(
            bins.centres, counts, bins.counts(round_values[is_right]), width=0.8 * bins.width
        )
        if rule_position is not None:
            layers.insert(0, Rule("right answer", "x", rule_position, colour="plain"))
        x = Axis(label, low=bins.low, high=bins.high)
        y = Axis("students", low=0, high=max(counts.max(), 1), integer=True)
        charts.append(Chart(title, layers, x=x, y=y))
    return AnswerCharts(charts, f"{sentence} {_describe_off_chart(bins, values[-1])}".strip())


def _expected_number(answer: MarkedAnswer) -> float | None:
    """Return this student's right answer, or None if it is missing or is not a number."""
    expected = answer.question.expected
    return None if expected is None or isinstance(expected, str) else expected


def _parse_number(answer: MarkedAnswer) -> float:
    """Return the number in an answer, or NaN. If it is ambiguous, as 1,200 is, prefer the right reading."""
    readings = answer.question.numbers_in(answer.text) or [np.nan]
    return next(filter(answer.question.is_right_number, readings), readings[0])


def _describe_off_chart(bins: Bins, values: np.ndarray) -> str:
    """Return a sentence that counts the values outside the bins, or "" if there are none."""
    outside = {
        f"below {number(bins.low)}": np.count_nonzero(values < bins.low),
        f"above {number(bins.high)}": np.count_nonzero(values > bins.high),
        "not a number": np.count_nonzero(np.isnan(values)),
    }
    parts = [f"{count} {where}" for where, count in outside.items() if count]
    return f"Off the chart: {', '.join(parts)}." if parts else ""


def _count_bars(
    positions: np.ndarray, counts: np.ndarray, right: np.ndarray, *, width: float, horizontal: bool = False
) -> list[Layer]:
    """Return bars of height `counts`, overlaid with green bars for the `right` part of each count."""
    layers: list[Layer] = [Bars("", positions, counts, colour="blue", width=width, horizontal=horizontal)]
    if right.any():
        layers.append(Bars("right", positions, right, colour="green", width=width, horizontal=horizontal))
    return layers


def _with_titles(rounds: Rounds) -> list[tuple[str, Sequence[MarkedAnswer]]]:
    """Return (chart title, answers) for each round."""
    prefixes = ["Before: ", "Now: "] if len(rounds) == 2 else [""]
    return [
        (prefix + counted(len(answers), "answer"), answers)
        for prefix, answers in zip(prefixes, rounds, strict=True)
    ]


def describe_right_count(rounds: Rounds) -> str:
    """Return a sentence that counts the right answers in the last round, and in the round before."""
    *earlier, last = (f"{sum(answer.is_right for answer in answers)} of {len(answers)}" for answers in rounds)
    return f"Right: {last}" + (f" (before, {earlier[-1]})." if earlier else ".")


def list_written_answers(answers: Sequence[MarkedAnswer]) -> TextPanel:
    """Return a panel of free-text answers, the commonest first, so that the order identifies nobody."""
    spelling = {answer_parsing.fold_text(answer.text): answer.text for answer in answers}
    counts = Counter(answer_parsing.fold_text(answer.text) for answer in answers)
    ranked = sorted(counts, key=lambda text: (-counts[text], text))
    return TextPanel("", lines=[f"{counts[text]} × {spelling[text]}" for text in ranked])
