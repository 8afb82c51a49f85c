"""Choose each student's own parameter values, their variant, from a hash of their name.

Marks are recomputed from a student's name, perhaps years later and on another machine. So the variant that a
name gives must never change: not the hash, not its input, and not a range's default step.
"""

import hashlib
import math
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from engine.errors import InputError
from tui import labs
from tui.core.params import Params, fields
from tui.core.state import State
from tui.lessons.model import Lesson, Step
from tui.lessons.placeholders import plain_name
from tui.lessons.state_tables import (
    check_keys,
    paths_from_lesson,
    relocate_value,
    state_from_table,
    with_underscore_keys,
)

MIN_INTERVALS = 20  # in a range of real numbers that gives no step
MAX_VALUES = 10**12
_NO_OPTIONS = "it must be a list of values, or a range such as { from = 30, to = 90 }."
_RANGE_KEYS = {"from": int | float, "to": int | float, "step": int | float}


@dataclass(frozen=True)
class EvenlySpaced(Sequence[Any]):
    """Hold a range's values in exact arithmetic, so that 0.1 + 3 × 0.1 is 0.4 on every machine."""

    first: Fraction
    step: Fraction
    length: int
    kind: type

    def __len__(self) -> int:
        return self.length

    def __getitem__(self, index: Any) -> Any:
        return self.kind(self.first + self.step * range(self.length)[index])


def student_key(name: str) -> str:
    """Normalise a name for hashing: fold its case, strip outer spaces, and compose its accents."""
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", name.strip()).casefold())


def chosen_index(student: str, title: str, step_id: str, parameter: str, count: int) -> int:
    """Return the index, below `count`, of a student's value for one varied parameter.

    It is a hash of the student, the lesson's title, the step's id and the parameter's name.
    """
    parts = (student_key(student), title, step_id, parameter)
    message = unicodedata.normalize("NFC", "\n".join(parts)).encode(errors="replace")
    return int.from_bytes(hashlib.sha256(message).digest(), "big") % count


def for_student(lesson: Lesson, student: str | None) -> Lesson:
    """Return the lesson with each step's varied parameters set to this student's own values.

    If `student` is None, return the lesson unchanged.
    """
    if student is None:
        return lesson
    return replace(lesson, steps=tuple(step_for_student(lesson, step, student) for step in lesson.steps))


def step_for_student(lesson: Lesson, step: Step, student: str) -> Step:
    """Return the step with this student's parameters."""
    return step_with(lesson, step, values_for_student(lesson, step, student))


def values_for_student(lesson: Lesson, step: Step, student: str) -> dict[str, Any]:
    """Return this student's values of the step's varied parameters."""
    return {
        name: options[chosen_index(student, lesson.title, step.id, name, len(options))]
        for name, options in step.vary.items()
    }


def step_with(lesson: Lesson, step: Step, values: Mapping[str, Any]) -> Step:
    """Return the step with its varied parameters set to `values`."""
    if not values:
        return step
    if step.state is None:
        return replace(step, variant=values)
    try:
        return replace(step, state=state_with(step.table, values, lesson.file), variant=values)
    except InputError as error:
        raise InputError(
            f"{lesson.location(step)}: vary gives {describe_variant(values)}, but {error}"
        ) from None


def describe_variant(values: Mapping[str, Any]) -> str:
    """Return the values of varied parameters as text, such as "sigma = 0.3, n = 41"."""
    return ", ".join(f"{name} = {value}" for name, value in values.items())


def state_with(table: Mapping[str, Any], values: Mapping[str, Any], lesson_file: str) -> State:
    """Return the state of a step's TOML table, with its varied parameters set to `values`.

    A pinned result (a second one, shown for comparison) takes these values too, unless the step's `pinned`
    table sets its own. Data files are looked for beside `lesson_file`.
    """
    varied = {**table, "params": {**with_underscore_keys(table.get("params", {})), **values}}
    if "pinned" in table:
        varied["pinned"] = {**values, **with_underscore_keys(table["pinned"])}
    return state_from_table(varied, paths_from_lesson(lesson_file))


def default_values(table: Mapping[str, Any], vary: Mapping[str, Sequence[Any]]) -> dict[str, Any]:
    """Return the varied parameters' values for a user who gives no name.

    `vary` lists the possible values of each. The value in the `params` of the step's `table` is used if there
    is one, and otherwise the first.
    """
    params = with_underscore_keys(table.get("params", {}))
    return {name: params.get(name, options[0]) for name, options in vary.items()}


def read_vary(table: Mapping[str, Any]) -> dict[str, Sequence[Any]]:
    """Validate a step's `vary` table, and return the possible values of each varied name."""
    model = labs.load(table["lab"].strip().lower()).params if "lab" in table else None
    vary: dict[str, Sequence[Any]] = {}
    for name, given in with_underscore_keys(table.get("vary", {})).items():
        try:
            if plain_name(name) in map(plain_name, vary):
                raise InputError("another name differs from it only in letter case, which {names} ignore.")
            vary[name] = (
                _read_free_values(given) if model is None else _read_parameter_values(model, name, given)
            )
        except InputError as error:
            raise InputError(f"vary.{name}: {error}") from None
    return vary


def _read_free_values(given: Any) -> Sequence[Any]:
    """Validate `given`, a list or range in `vary` for a step without a lab, and return its values.

    A range gives integers if all its numbers are integers.
    """
    if isinstance(given, dict):
        return _read_range(int if all(type(value) is int for value in given.values()) else float, given)
    if not isinstance(given, list) or not given:
        raise InputError(_NO_OPTIONS)
    if not all(
        type(value) is str or (type(value) in (int, float) and math.isfinite(value)) for value in given
    ):
        raise InputError("its values must be finite numbers, or texts in quotes.")
    return given


def _read_parameter_values(model: type[Params], name: str, given: Any) -> Sequence[Any]:
    """Validate `given`, a list or range in `vary` for the lab's parameter `name`, and return its values."""
    known = fields(model)
    if name not in known:
        raise InputError(f"there is no such parameter. This lab has: {', '.join(known)}.")
    options: Sequence[Any]
    if isinstance(given, dict):
        options = _read_range(known[name].kind, given)
        to_check = [options[0], options[-1]]
    elif isinstance(given, list) and given:
        options = to_check = given
    else:
        raise InputError(_NO_OPTIONS)
    for value in to_check:
        relocate_value(known[name], model.parse_one(name, value), str)  # refuses code and standard input
    return options


def _read_range(kind: type, given: Mapping[str, Any]) -> EvenlySpaced:
    """Validate a range table with from, to and step, and return its values as the type `kind`."""
    if kind not in (int, float):
        raise InputError("only a number can have a range. List its values.")
    check_keys(given, _RANGE_KEYS)
    if "from" not in given or "to" not in given or not all(map(math.isfinite, given.values())):
        raise InputError("a range needs finite numbers for both from and to.")
    exact = {key: Fraction(str(value)) for key, value in given.items()}
    if kind is int and any(value.denominator != 1 for value in exact.values()):
        raise InputError("from, to and step must be whole numbers for this parameter.")
    span = exact["to"] - exact["from"]
    if span < 0:
        raise InputError("from must not be more than to.")
    step = exact.get("step", Fraction(1) if kind is int else _default_step(span))
    if step <= 0 or span / step > MAX_VALUES:
        raise InputError(f"step must be more than 0, and give at most {MAX_VALUES:.0e} values.")
    return EvenlySpaced(exact["from"], step, span // step + 1, kind)


def _default_step(span: Fraction) -> Fraction:
    """Return the largest power of ten that cuts `span` into at least MIN_INTERVALS."""
    step = Fraction(10) ** len(str(math.ceil(span)))
    while span and span < MIN_INTERVALS * step:
        step /= 10
    return step
