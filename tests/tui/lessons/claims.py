"""Check what a lesson's step says against that step's screen.

    with claims("bias-variance", "floor") as step:
        step.answer_is(0.7**2)
        step.says("a minimum: {} at", step.layer("test").y.min())
        step.says("variance rises", holds=(np.diff(step.layer("variance").y) > 0).all())

A phrase must be in the step's question or text, word for word. `{name}` stands for a number, which must be
the value of that name in the read-out, else the summary, else the parameters, to the digits given. `{}` takes
the next argument instead. A comparison or a formula needs `holds`, which also vouches for the digits written
out in its phrase. Leaving the block fails if the step has a typed number that no claim covered, or an answer
that was not checked. `each_variant` does the same for every variant of a step.
"""

import itertools
import math
import re
from contextlib import contextmanager

import numpy as np
import pytest

from tui import lessons
from tui.charts.model import Chart
from tui.core.context import Context
from tui.core.policy import Policy
from tui.lessons import placeholders, questions, variants
from tui.workspace.scene import result_and_scene, run_lab

RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻−", "0123456789--")
# 2⁻¹⁰, or 1,200.5 with perhaps a sign, an exponent or a percent sign.
NUMBER = r"2[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+|[-−]?[0-9]+(?:,[0-9]{3})*(?:\.[0-9]+)?(?:e-?[0-9]+)?%?"
PLACEHOLDER = re.compile(r"\{([^{}]*)\}")
LIVE_START, LIVE_END = "\x02", "\x03"
CONTEXT = Context(Policy(guest=True))  # who cannot download; shared, so that each step is computed once


def value_and_tolerance(text):
    """Return the first number in `text`, and half a unit of its last digit."""
    written = re.search(NUMBER, text)[0]
    plain = written.translate(RAISED).replace(",", "")
    if re.fullmatch("2[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+", written):
        power = 2.0 ** int(plain[1:])
        return power, 1e-9 * power
    scale = 0.01 if plain.endswith("%") else 1
    mantissa, _, exponent = plain.rstrip("%").partition("e")
    last_digit = 10.0 ** (int(exponent or 0) - len(mantissa.partition(".")[2]))
    value = float(plain.rstrip("%")) * scale
    # A bare 0 is a claim of exactness, which 0.4 must not meet.
    return value, 1e-9 if plain == "0" else 0.5001 * last_digit * scale


def words_and_live_mask(template, values):
    """Return the filled template on one line, and for each character whether a placeholder wrote it."""
    marked = PLACEHOLDER.sub(
        lambda match: LIVE_START + placeholders.fill(match[0], values) + LIVE_END, template
    )
    pieces = re.split(f"[{LIVE_START}{LIVE_END}]", " ".join(marked.split()))
    mask = [index % 2 == 1 for index, piece in enumerate(pieces) for _ in piece]
    return "".join(pieces), np.array(mask, bool)


class StepClaims:
    """Check claims about a step's text against its result, and track which numbers they have covered."""

    def __init__(self, step):
        self.state = step.state
        values = {}
        if step.state is not None:
            self.result, self.scene = result_and_scene(step.state, CONTEXT)
            self.picture = self.scene.picture
            values = self.scene.live_values()
        self.question = step.question and questions.fill_question(step, values)
        self.is_answer_checked = self.question is None or self.question.expected is None
        template = f"{step.question.text if step.question else ''} {step.text}"
        self.words, self.covered = words_and_live_mask(template, values)

    def __getitem__(self, name):
        """Return the number of this name in the read-out, else the summary, else the parameters."""
        for values in (self.picture.readout, self.result.summary, dict(self.state.params)):
            if name in values:
                value = values[name]
                return value_and_tolerance(value)[0] if isinstance(value, str) else value
        raise AssertionError(f"{name!r} is not on the screen, whose read-out is {self.picture.readout}")

    def layer(self, label):
        """Return the first layer with this label in the step's charts."""
        charts = [panel for panel in self.picture.panels if isinstance(panel, Chart)]
        layers = [layer for chart in charts for layer in chart.layers]
        for layer in layers:
            if layer.label == label:
                return layer
        raise AssertionError(f"{label!r} is not drawn; these are: {[layer.label for layer in layers]}")

    def says(self, phrase, *values, holds=None):
        """Assert that the step has this phrase, that its numbers are right, and that it `holds`."""
        pieces = PLACEHOLDER.split(phrase)
        names = pieces[1::2]
        assert names or holds is not None, f"{phrase!r} checks nothing"
        assert names.count("") == len(values), f"{phrase!r} needs a value for each {{}}"
        pattern = f"({NUMBER})".join(map(re.escape, pieces[::2]))
        match = re.search(rf"(?<![0-9])(?<![0-9]\.){pattern}(?!\.?[0-9])", self.words)
        assert match, f"the step does not say {phrase!r}: {self.words}"
        given = iter(values)
        for group, name in enumerate(names, 1):
            actual = self[name] if name else next(given)
            stated, tolerance = value_and_tolerance(match[group])
            assert math.isclose(stated, actual, abs_tol=tolerance), f"{match[0]!r}, but it is {actual}"
            self.covered[slice(*match.span(group))] = True
        if holds is not None:
            assert holds, f"{match[0]!r} is false"
            self.covered[slice(*match.span())] = True

    def answer_is(self, value):
        """Assert that the key's answer is this number, which was worked out by other means."""
        assert self.question.expected == pytest.approx(value, rel=1e-6, abs=1e-12), "the answer is wrong"
        assert self.question.is_right(f"{value:.3g}" if self.question.tolerance else str(value))
        self.is_answer_checked = True

    def choices_are(self, *truths):
        """Assert, given whether each choice is true, that the key's answer is the only true one."""
        true = [choice for choice, is_true in zip(self.question.choices, truths, strict=True) if is_true]
        assert true == [self.question.expected], "the answer is wrong"
        self.is_answer_checked = True

    def with_params(self, **changes):
        """Return the lab's result with these parameters changed."""
        return run_lab(self.state.lab, self.state.params.changed(**changes), CONTEXT)

    def require_all_checked(self):
        """Assert that every typed number was claimed, and the answer checked."""
        assert not self.unclaimed_numbers(), f"no claim covers: {self.unclaimed_numbers()}"
        assert self.is_answer_checked, "nothing checks the answer"

    def unclaimed_numbers(self):
        """List each number that no claim covered, with the words before it."""
        return [
            self.words[max(match.start() - 20, 0) : match.end()]
            for match in re.finditer("[0-9]+", self.words)
            if not self.covered[slice(*match.span())].all()
        ]


def lesson_and_step(name, place):
    """Return the lesson, and its step with this id or this number from 1."""
    lesson = lessons.open_lesson(name, Policy())
    (step,) = (step for step in lesson.steps if place in (step.number, step.id))
    return lesson, step


@contextmanager
def claims(name, place):
    """Give the StepClaims of a step that has no variants, and then require that all of it was checked."""
    _, step = lesson_and_step(name, place)
    assert not step.vary, "use each_variant"
    claimed = StepClaims(step)
    yield claimed
    claimed.require_all_checked()


def each_variant(name, place):
    """Yield the StepClaims of every variant of a step, and require that all of each was checked."""
    lesson, step = lesson_and_step(name, place)
    for values in itertools.product(*step.vary.values()):
        claimed = StepClaims(variants.step_with(lesson, step, dict(zip(step.vary, values, strict=True))))
        yield claimed
        claimed.require_all_checked()
