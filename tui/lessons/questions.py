"""Fill in a question with one student's numbers, and compare a typed answer with the right answer."""

import math
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from engine.errors import InputError
from engine.phrases import quoted
from tui.core.state import State
from tui.formatting import number
from tui.lessons import answer_parsing, placeholders
from tui.lessons.model import DEFAULT_TOLERANCE, Lesson, Question, Step
from tui.lessons.placeholders import LiveValues

MAX_ANSWER_LENGTH = 4000
MAX_DIGITS = 10
_ASKS_PERCENTAGE = re.compile(r"%|per ?cent", re.IGNORECASE)

# A callback that runs a state's lab, and returns the values that placeholders can name.
Evaluate = Callable[[State], LiveValues]


@dataclass(frozen=True)
class FilledQuestion:
    """Hold a question with one student's numbers filled in, and its right answer for those numbers."""

    id: str
    text: str
    choices: tuple[str, ...]
    expected: float | str | None = None  # None if the lesson does not hold the answer
    expects_number: bool = False
    tolerance: float = DEFAULT_TOLERANCE
    points: float | None = None
    expects_several: bool = False
    rounded: float | None = None  # the right answer as a style such as {x:.2f} rounds it, which is right too
    rests_on_correction: bool = False  # whether the first release may have expected another answer

    @property
    def is_written(self) -> bool:
        """Return whether the answer is free text, and not a number or a choice."""
        return not self.choices and not self.expects_number

    def read(self, typed: str) -> str:
        """Validate a typed answer, and return the text to store. An InputError says how to correct it."""
        text = typed.strip()
        if not text:
            raise InputError("The answer is empty.")
        if len(text) > MAX_ANSWER_LENGTH:
            raise InputError(f"An answer can have at most {MAX_ANSWER_LENGTH:,} characters. Shorten it.")
        if self.choices:
            if picked := self.picked(text):
                return join_choices(picked)
            listed = ", ".join(answer_parsing.label_choices(self.choices))
            what = "a list, such as a,c, of" if self.expects_several else "one of"
            raise InputError(f"{quoted(text)} is not {what} the choices: {listed}.")
        if self.expects_number and not answer_parsing.possible_numbers(text):
            raise InputError(f"{quoted(text)} is not a number. Give one such as 0.125, 1/8 or 2 - sqrt(3).")
        return text

    def picked(self, answer: str) -> list[str]:
        """Return the choices that an answer names, or [] if it cannot be read as choices."""
        if self.expects_several:
            return answer_parsing.read_choices(answer, self.choices)
        choice = answer_parsing.read_choice(answer, self.choices)
        return [] if choice is None else [choice]

    def numbers_in(self, answer: str) -> list[float]:
        """Return the numbers that an answer can mean. Where a percentage is asked for, 13% may mean 13."""
        numbers = answer_parsing.possible_numbers(answer)
        if answer.rstrip().endswith("%") and _ASKS_PERCENTAGE.search(self.text):
            return [*numbers, *(100 * value for value in numbers)]
        return numbers

    def is_right(self, answer: str) -> bool | None:
        """Return whether an answer is right, or None if the question has no stored right answer."""
        if self.expected is None:
            return None
        if self.choices:
            return join_choices(self.picked(answer)) == self.expected
        if isinstance(self.expected, str):
            return answer_parsing.fold_text(answer) == answer_parsing.fold_text(self.expected)
        return any(map(self.is_right_number, self.numbers_in(answer)))

    def is_right_number(self, given: float) -> bool:
        """Return whether `given` is within the relative tolerance of `expected`, or equals `rounded`."""
        if self.expected is None or isinstance(self.expected, str):
            return False
        is_rounded = self.rounded is not None and is_close(given, self.rounded, 0)
        return is_rounded or is_close(given, self.expected, self.tolerance)

    @property
    def expected_text(self) -> str:
        """Return the right answer as text, with enough digits to be within the tolerance."""
        if self.expected is None or isinstance(self.expected, str):
            return self.expected or ""
        if self.rounded is not None:
            return number(self.rounded, MAX_DIGITS)
        needed = 1 - math.floor(math.log10(self.tolerance)) if self.tolerance else MAX_DIGITS
        return number(self.expected, min(max(needed, placeholders.DIGITS), MAX_DIGITS))


# A callback that fills in the question of a step, which holds one student's variant.
Fill = Callable[[Step], FilledQuestion]


def join_choices(choices: Iterable[str]) -> str:
    """Return one or several choices as the text of one answer."""
    return "; ".join(choices)


def is_close(given: float, expected: float, tolerance: float) -> bool:
    """Return whether `given` is within the relative tolerance of `expected`, the boundary included."""
    if expected == 0:
        return abs(given) < placeholders.ROUNDING_ERROR
    slack = 10.0 ** (1 - MAX_DIGITS)  # in floating point, 1.01 − 1 is more than 0.01
    return abs(given - expected) <= (tolerance + slack) * abs(expected)


def question_templates(question: Question | None) -> list[str]:
    """Return the texts of a question that may contain placeholders."""
    if question is None:
        return []
    answer = [question.answer] if isinstance(question.answer, str) else []
    return [question.text, *question.choices, *answer]


def parameter_values(step: Step) -> LiveValues:
    """Return the placeholder values of a step that need no computation: its lab's or varied parameters."""
    return (
        placeholders.parameter_values(step.state.params)
        if step.state
        else placeholders.variant_values(step.variant)
    )


def values_without_running(step: Step, templates: list[str]) -> LiveValues | None:
    """Return the values to fill in these templates, or None if that requires running the lab."""
    values = parameter_values(step)
    return values if all(placeholders.can_fill(template, values) for template in templates) else None


def values_for(step: Step, templates: list[str], evaluate: Evaluate) -> LiveValues:
    """Return the values to fill in these templates of a step.

    `evaluate` runs the step's lab. It is called only if a template names something other than a parameter.
    """
    values = values_without_running(step, templates)
    if values is not None:
        return values
    return evaluate(step.state) if step.state else parameter_values(step)


@contextmanager
def locating_errors(lesson: Lesson, step: Step) -> Iterator[None]:
    """Prefix the step's location to the message of any InputError raised in the block."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{lesson.location(step)}: {error}") from None


@contextmanager
def _hiding_key_errors(step: Step) -> Iterator[None]:
    """Replace any InputError in the block with one that gives no details, if `step.is_secret`.

    The original message could quote the right answer to a student.
    """
    try:
        yield
    except InputError:
        if step.is_secret:
            raise InputError(
                "it has a mistake. Tell the teacher, who can see it with: eigenlab assign"
            ) from None
        raise


def compute_question(lesson: Lesson, step: Step, evaluate: Evaluate) -> FilledQuestion:
    """Fill in the step's question, after running its lab with `evaluate` if the question needs that."""
    with locating_errors(lesson, step):
        return fill_question(step, values_for(step, question_templates(step.question), evaluate))


def question_filler(lesson: Lesson, evaluate: Evaluate) -> Fill:
    """Return a function that does `compute_question` for a step of this lesson, and caches the result.

    Many students get the same parameter values, but a class has more sets of values than a Context's cache
    holds, so the labs would otherwise run again for each student.
    """
    cache: dict[tuple[int, State | None, str], FilledQuestion] = {}

    def fill(step: Step) -> FilledQuestion:
        key = step.number, step.state, repr(step.variant)  # a variant's values may be lists
        if key not in cache:
            cache[key] = compute_question(lesson, step, evaluate)
        return cache[key]

    return fill


def check_step(step: Step, values: LiveValues) -> None:
    """Raise an InputError if the step's text or question cannot be filled in from `values`."""
    with _hiding_key_errors(step):
        placeholders.fill(step.text, values)
    if step.question is not None:
        fill_question(step, values)


def fill_question(step: Step, values: LiveValues) -> FilledQuestion:
    """Return the step's question with its placeholders filled in and its right answer computed.

    `values` must be computed from `step.state`, and not from parameters that the user has changed since.
    """
    question = step.question
    assert question is not None
    text = placeholders.fill(question.text, values, "question")
    choices = tuple(placeholders.fill(choice, values, "choices") for choice in question.choices)
    with _hiding_key_errors(step):
        expected = _expected_answer(question, choices, values)
        formula = question.answer if isinstance(question.answer, str) else ""
        is_rounded = isinstance(expected, float) and ":" in formula
        rounded = placeholders.evaluate_formula(formula, values, rounded=True) if is_rounded else None
    # The right answer can depend on the lab's results through the formula, or through a choice's text.
    names = [name for template in (formula, *question.choices) for name in placeholders.names_in(template)]
    return FilledQuestion(
        step.id,
        text,
        choices,
        expected,
        expects_number=question.expects_number or isinstance(expected, float),
        tolerance=question.tolerance,
        points=question.points,
        expects_several=question.expects_several,
        rounded=rounded if rounded is not None and math.isfinite(rounded) else None,
        rests_on_correction=any(values[name].is_corrected for name in names),
    )


def _expected_answer(question: Question, choices: tuple[str, ...], values: LiveValues) -> float | str | None:
    """Return the right answer as a number or text, or None. `choices` are the filled-in choices."""
    answer = question.answer
    if isinstance(answer, tuple):
        return join_choices(choices[question.choices.index(choice)] for choice in answer)
    if not isinstance(answer, str):
        return answer
    if answer in question.choices:
        return choices[question.choices.index(answer)]
    if placeholders.is_one_placeholder(answer):
        value = placeholders.look_up(placeholders.names_in(answer)[0], values, "answer")
    else:
        amount = placeholders.evaluate_formula(answer, values)
        amount = 0.0 if abs(amount) < placeholders.ROUNDING_ERROR else amount
        value = placeholders.LiveValue(f"{amount:.12g}", amount, is_missing=not math.isfinite(amount))
    if choices:
        if (
            placeholders.is_one_placeholder(answer)
            and (styled := placeholders.fill(answer, values)) in choices
        ):
            return styled
        return _choice_for(value, choices, question.tolerance)
    if value.is_missing:
        raise InputError(f"answer is {answer}, which has no finite value with these parameters.")
    return value.text if value.number is None else value.number


def _choice_for(value: placeholders.LiveValue, choices: tuple[str, ...], tolerance: float) -> str:
    """Return the choice that spells the value, or else the only numeric choice within the tolerance of it."""
    if (choice := answer_parsing.matching_choice(value.text, choices)) is not None:
        return choice
    close = [
        choice
        for choice in choices
        if value.number is not None
        and any(
            is_close(reading, value.number, tolerance) for reading in answer_parsing.possible_numbers(choice)
        )
    ]
    if len(close) != 1:
        raise InputError(f"answer comes to {value.text}, which is not one of the choices.")
    return close[0]
