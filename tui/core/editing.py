"""A parameter's value as it is shown, typed and stepped."""

import math
import shlex
from collections.abc import Sequence
from typing import Any

from engine.errors import InputError
from engine.phrases import numeral
from tui.core.params import Field

_ROUND = (10, 12, 15, 20, 25, 30, 40, 50, 60, 80)


def word(value: Any) -> str:
    """One value, exactly."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    return numeral(value) if isinstance(value, float) else str(value)


def typed(field: Field, value: Any) -> str:
    """The text that `read` turns back into `value`."""
    if field.many:
        return shlex.join(map(word, value))
    return "" if value is None else word(value)


def shown(field: Field, value: Any) -> str:
    return (" ".join(map(word, value)) if field.many else typed(field, value)) or field.info.unset


def read(field: Field, text: str) -> Any:
    """Typed text in the shape that the field wants; the Params check the rest. Nothing is the default."""
    text = text.strip()
    if not text or (text.lower() == field.info.unset and field.default in (None, ())):
        return field.default
    if not field.many:
        return text
    words = shlex.shlex(text, posix=True)
    words.whitespace_split, words.commenters, words.escape = True, "", ""
    try:
        return tuple(words)
    except ValueError:
        raise InputError(f"{field.label} has a quote that is never closed. Close it.", field.name) from None


def stepped(field: Field, value: Any, direction: int) -> Any:
    """The next value to the right (1) or left (−1), within the bounds. Free text stays as it is."""
    info = field.info
    if field.kind is bool:
        return not value
    if options := field.choices or info.options:
        choices = [(option,) for option in options] if field.many else list(options)
        return _cycled([*([] if field.default in choices else [field.default]), *choices], value, direction)
    if field.kind not in (int, float):
        return value
    low, high = -math.inf if info.low is None else info.low, math.inf if info.high is None else info.high
    moved = []
    for item in value if field.many else [] if value is None else [value]:
        if item <= low and direction < 0 and field.default in (None, ()):
            return field.default
        step = _rounder(item, direction, field.kind) if info.step == "round" else item + direction * info.step
        moved.append(field.kind(min(max(float(f"{round(step, 30):.12g}"), low), high)))
    moved = moved or [field.kind(info.start if info.start is not None else min(max(1, low), high))]
    return tuple(moved) if field.many else moved[0]


def _cycled(choices: Sequence[Any], value: Any, direction: int) -> Any:
    if value not in choices:
        return choices[0 if direction > 0 else -1]
    return choices[(choices.index(value) + direction) % len(choices)]


def _rounder(value: float, direction: int, kind: type) -> float:
    if kind is int and value + direction <= 10:
        return value + direction
    if value <= 0:
        return 0.001 * (direction > 0)
    power = math.floor(math.log10(value))
    ladder = [float(f"{digits}e{p - 1}") for p in (power - 1, power, power + 1) for digits in _ROUND]
    return min(v for v in ladder if v > value) if direction > 0 else max(v for v in ladder if v < value)
