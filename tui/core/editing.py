"""Format a parameter's value as text, parse typed text, and step a value with the arrow keys."""

import math
import shlex
from collections.abc import Iterator, Sequence
from typing import Any

from engine.errors import InputError, Message, Parameter
from engine.phrases import numeral
from tui.core.params import Field

_ROUND_DIGITS = (10, 12, 15, 20, 25, 30, 40, 50, 60, 80)


def format_value(value: Any) -> str:
    """Format a single value as text, without rounding. True and False become "yes" and "no"."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    return numeral(value) if isinstance(value, float) else str(value)


def input_text(field: Field, value: Any) -> str:
    """Format a parameter's value as the user would type it, so that parsing the text gives it back."""
    if field.many:
        return shlex.join(map(format_value, value))
    return "" if value is None else format_value(value)


def display_text(field: Field, value: Any) -> str:
    """Format a parameter's value for the panel and reports. An unset value shows as a word such as "auto"."""
    text = " ".join(map(format_value, value)) if field.many else input_text(field, value)
    return text or field.info.unset


def parse_input(field: Field, text: str) -> Any:
    """Parse typed text into a string, or a tuple of strings for a list. Empty text gives the default.

    `Params.parse` then converts and validates the result.
    """
    text = text.strip()
    if not text or (text.lower() == field.info.unset and field.default in (None, ())):
        return field.default
    if not field.many:
        return text
    words = shlex.shlex(text, posix=True)
    words.whitespace_split = True
    words.commenters = words.escape = ""  # names hold #, and Windows paths hold backslashes
    try:
        return tuple(words)
    except ValueError:
        message = Message(Parameter(field.name), " has a quote that is never closed. Close it.")
        raise InputError(message, field.name) from None


def step_choices(field: Field) -> list[Any]:
    """Return the values that the arrow keys cycle through for this parameter, or [] for a number."""
    if field.kind is bool:
        return [None, True, False] if field.optional else [False, True]
    options = field.choices or field.info.options
    values = [(option,) for option in options] if field.many else list(options)
    if field.default not in values and (values or field.info.refers_to):
        return [field.default, *values]
    return values


def cycle_from(values: Sequence[Any], value: Any, direction: int) -> Iterator[Any]:
    """Yield all of `values` cyclically, starting after `value`. `direction` is 1, or −1 for backwards."""
    ordered = list(values[::direction])
    start = ordered.index(value) + 1 if value in ordered else 0
    yield from ordered[start:] + ordered[:start]


def step_value(field: Field, value: Any, direction: int) -> Any:
    """Return a parameter's next value, within its bounds. `direction` is 1 for up, or −1 for down.

    A choice or a switch cycles through its values. Free text does not change.
    """
    if field.kind not in (int, float):
        return next(cycle_from(step_choices(field), value, direction), value)
    if field.info.step is None:
        return value
    low = -math.inf if field.info.low is None else field.info.low
    high = math.inf if field.info.high is None else field.info.high
    if value in (None, ()):
        numbers = [min(max(1, low), high) if field.info.start is None else field.info.start]
    else:
        numbers = value if field.many else [value]
        if direction < 0 and min(numbers) <= low and field.default in (None, ()):
            return field.default
        numbers = [min(max(_next_number(field, number, direction), low), high) for number in numbers]
    return tuple(map(field.kind, numbers)) if field.many else field.kind(numbers[0])


def _next_number(field: Field, number: float, direction: int) -> float:
    """Return the number one step up (1) or down (−1): by `field.info.step`, or along _ROUND_DIGITS × 10ᵏ."""
    if isinstance(field.info.step, int | float):
        # Without the rounding, 0.1 + 0.2 would show all its digits.
        return float(f"{round(number + direction * field.info.step, 12):.12g}")
    if field.kind is int and number + direction <= 10:
        return number + direction
    if number <= 0:
        return 0.001 if direction > 0 else 0.0
    power = math.floor(math.log10(number))
    near = [float(f"{digits}e{p}") for p in (power - 2, power - 1, power) for digits in _ROUND_DIGITS]
    if direction > 0:
        return min(value for value in near if value > number)
    return max(value for value in near if value < number)
