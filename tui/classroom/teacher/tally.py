"""The answers to a live question as charts and a sentence. No name comes in here."""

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

LABEL_WIDTH = 20  # of a choice beside its bar
SHORT_LABEL_WIDTH = 8  # where two charts stand side by side


@dataclass(frozen=True)
class Answer:
    """One student's answer, and the question with their own numbers."""

    question: FilledQuestion
    text: str

    @property
    def is_right(self) -> bool:
        """Whether it is known to be right."""
        return bool(self.question.is_right(self.text))


# The answers to each time that the question was asked. At most the last two are shown.
Rounds = Sequence[Sequence[Answer]]


@dataclass(frozen=True)
class Tally:
    """A chart for each round, and what to say of them."""

    charts: list[Chart]
    sentence: str


def choice_tally(labels: Sequence[str], rounds: Rounds, *, reveals: bool) -> Tally:
    """A bar for each choice. They are counted by their place, since their numbers may be a student's own."""
    width = LABEL_WIDTH if len(rounds) == 1 else SHORT_LABEL_WIDTH
    places = range(len(labels))
    charts = []
    for title, answers in _titled(rounds):
        counts = np.zeros(len(labels), int)
        right = np.zeros_like(counts)
        for answer in answers:
            for index in indices(answer.question, answer.text):
                counts[index] += 1
                right[index] += reveals and index in indices(
                    answer.question, str(answer.question.expected or "")
                )
        names = [f"{truncated(label, width)} {count:3}" for label, count in zip(labels, counts, strict=True)]
        x = Axis("students", low=0, high=max(counts.max(), 1), integer=True)
        layers = _bars(np.array(places), counts, right, width=0.6, horizontal=True)
        charts.append(Chart(title, layers, x=x, y=Axis(names=names, reverse=True)))
    return Tally(charts, "")


def indices(question: FilledQuestion, text: str) -> list[int]:
    """Return the index of each choice that an answer names."""
    return [question.choices.index(choice) for choice in question.picked(text)]


def number_tally(rounds: Rounds, *, reveals: bool) -> Tally:
    """A histogram of the numbers; or if the right answers differ, of how each compares with its own."""
    expected = {_expected(answer) for answers in rounds for answer in answers} - {None}
    if len(expected) <= 1:
        label, sentence, target = "answer", "", next(iter(expected), None)
    elif 0 in expected:
        label, target = "answer − own right answer", 0.0
        sentence = "Right answers differ, so each student's is subtracted from their answer: 0 is right."
    else:
        label, target = "answer ÷ own right answer", 1.0
        sentence = "Right answers differ, so each answer is divided by that student's own: 1 is right."

    def plotted(answer: Answer) -> float:
        value, own = _number(answer), _expected(answer)
        if len(expected) <= 1:
            return value
        if own is None:
            return np.nan
        return value - own if 0 in expected else value / own

    values = [np.array([plotted(answer) for answer in answers]) for answers in rounds]
    # Until the reveal, not even the axis may depend on a right answer that is common to all.
    marked = target if reveals or len(expected) > 1 else None
    bins = bins_for(np.concatenate(values), include=marked)
    charts = []
    for (title, answers), own_values in zip(_titled(rounds), values, strict=True):
        is_right = np.array([reveals and answer.is_right for answer in answers], bool)
        counts = bins.counts(own_values)
        layers = _bars(bins.centres, counts, bins.counts(own_values[is_right]), width=0.8 * bins.width)
        if marked is not None:
            layers.insert(0, Rule("right answer", "x", marked, colour="plain"))
        x = Axis(label, low=bins.low, high=bins.high)
        y = Axis("students", low=0, high=max(counts.max(), 1), integer=True)
        charts.append(Chart(title, layers, x=x, y=y))
    return Tally(charts, f"{sentence} {_left_out(bins, values[-1])}".strip())


def _expected(answer: Answer) -> float | None:
    expected = answer.question.expected
    return None if expected is None or isinstance(expected, str) else expected


def _number(answer: Answer) -> float:
    """The number that was meant: of two readings of 1,200, the one that is marked right."""
    readings = answer.question.numbers_in(answer.text) or [np.nan]
    return next(filter(answer.question.is_right_number, readings), readings[0])


def _left_out(bins: Bins, values: np.ndarray) -> str:
    outside = {
        f"below {number(bins.low)}": np.count_nonzero(values < bins.low),
        f"above {number(bins.high)}": np.count_nonzero(values > bins.high),
        "not a number": np.count_nonzero(np.isnan(values)),
    }
    parts = [f"{count} {where}" for where, count in outside.items() if count]
    return f"Off the chart: {', '.join(parts)}." if parts else ""


def _bars(
    at: np.ndarray, counts: np.ndarray, right: np.ndarray, *, width: float, horizontal: bool = False
) -> list[Layer]:
    """The counts, with the part that is `right` in a colour of its own."""
    layers: list[Layer] = [Bars("", at, counts, colour="blue", width=width, horizontal=horizontal)]
    if right.any():
        layers.append(Bars("right", at, right, colour="green", width=width, horizontal=horizontal))
    return layers


def _titled(rounds: Rounds) -> list[tuple[str, Sequence[Answer]]]:
    prefixes = ["Before: ", "Now: "] if len(rounds) == 2 else [""]
    return [
        (prefix + counted(len(answers), "answer"), answers)
        for prefix, answers in zip(prefixes, rounds, strict=True)
    ]


def share_right(rounds: Rounds) -> str:
    """How many were right, and how many the time before."""
    *earlier, last = (f"{sum(one.is_right for one in answers)} of {len(answers)}" for answers in rounds)
    return f"Right: {last}" + (f" (before, {earlier[-1]})." if earlier else ".")


def text_panel(answers: Sequence[Answer]) -> TextPanel:
    """Answers in words, the commonest first. The order tells nothing of who gave which."""
    spelling = {answer_parsing.fold_text(answer.text): answer.text for answer in answers}
    counts = Counter(answer_parsing.fold_text(answer.text) for answer in answers)
    ranked = sorted(counts, key=lambda text: (-counts[text], text))
    return TextPanel("", lines=[f"{counts[text]} × {spelling[text]}" for text in ranked])
