"""Check what a lesson's step says against that step's screen.

    with claims("bias-variance", 3) as step:
        step.says("a valley: {test} at {k} neighbours")
        step.says("costs {} rows", rows_after - rows_before)
        step.says("bias² falls", holds=step.layer("bias²").y[0] > step.layer("bias²").y[-1])

A phrase must be in the step's question or text, word for word. `{name}` stands for a number, which must be
the value of that name in the read-out, else the summary, else the parameters, to the digits given. `{}` takes
the next argument instead. A comparison or a formula needs `holds`, which also vouches for the digits written
out in its phrase. Leaving the block fails if the step has a number that no claim covered.
"""

import math
import re
from contextlib import contextmanager

import numpy as np

from tui import lessons
from tui.charts.model import Chart
from tui.core.context import Context
from tui.core.policy import Policy
from tui.workspace.scene import result_and_scene

RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻−", "0123456789--")
# 2⁻¹⁰, or 1,200.5 with perhaps a sign, an exponent or a percent sign.
NUMBER = r"2[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+|[-−]?[0-9]+(?:,[0-9]{3})*(?:\.[0-9]+)?(?:e-?[0-9]+)?%?"
PLACEHOLDER = re.compile(r"\{([^{}]*)\}")


def value_and_tolerance(text):
    """The first number in `text`, and half a unit of its last digit."""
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


class StepClaims:
    """A step's words, its `result` and `picture`, and which of its characters the claims have covered."""

    def __init__(self, step):
        self.state = step.state
        self.result, self.scene = result_and_scene(step.state, Context(Policy(guest=True)))
        self.picture = self.scene.picture
        self.words = " ".join(f"{step.question.text if step.question else ''} {step.text}".split())
        self.covered = np.zeros(len(self.words), bool)

    def __getitem__(self, name):
        """The number of this name in the read-out, else the summary, else the parameters."""
        for values in (self.picture.readout, self.result.summary, dict(self.state.params)):
            if name in values:
                value = values[name]
                return value_and_tolerance(value)[0] if isinstance(value, str) else value
        raise AssertionError(f"{name!r} is not on the screen, whose read-out is {self.picture.readout}")

    def layer(self, label):
        """The first layer with this label in the step's charts."""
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

    def unclaimed_numbers(self):
        """Each number that no claim covered, with the words before it."""
        return [
            self.words[max(match.start() - 20, 0) : match.end()]
            for match in re.finditer("[0-9]+", self.words)
            if not self.covered[slice(*match.span())].all()
        ]


@contextmanager
def claims(lesson, number):
    """Give the StepClaims of a lesson's step, counted from 1, and then require every number to be claimed."""
    step = StepClaims(lessons.open_lesson(lesson, Policy()).steps[number - 1])
    yield step
    assert not step.unclaimed_numbers(), f"no claim covers: {step.unclaimed_numbers()}"
