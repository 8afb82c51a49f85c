"""Parse and validate a lesson file of any format. An error names the step and the key at fault."""

import math
import tomllib
from collections.abc import Mapping
from datetime import date, datetime, time
from pathlib import Path
from typing import Any, get_args

from engine.errors import InputError
from engine.limits import require
from tui.lessons import placeholders, variants
from tui.lessons.answer_parsing import fold_text, matching_choice, possible_numbers
from tui.lessons.model import DEFAULT_TOLERANCE, Feedback, Lesson, Question, Step, step_location
from tui.lessons.state_tables import (
    NEWEST_FORMAT,
    STATE_KEYS,
    check_keys,
    migrate_step,
    paths_from_lesson,
    state_from_table,
)

MAX_BYTES = 1_000_000
MAX_CHOICES = 26  # each has a letter
_LESSON_KEYS_1 = {"format": int, "title": str, "steps": list}
_LESSON_KEYS = {**_LESSON_KEYS_1, "feedback": str, "due": date}
_STEP_KEYS_1 = {**STATE_KEYS, "question": str, "text": str}
_QUESTION_KEYS = {
    "choices": list,
    "answer": int | float | str | list,
    "tolerance": int | float,
    "points": int | float,
    "expects": str,
    "predict": bool,
    "keep_chart": bool,
}
_STEP_KEYS = {"id": str, **_STEP_KEYS_1, "vary": dict, **_QUESTION_KEYS}
_GRADEBOOK_COLUMNS = ("student", "total", "possible", "identity")


def parse(raw: bytes, name: str) -> Lesson:
    """Parse the bytes of a lesson file, or raise an InputError that locates the mistake.

    `name` is the file's name as the user gave it. Paths of data files are relative to its folder.
    """
    from engine.files import decode  # not at launch

    require(len(raw), MAX_BYTES, f"bytes or more in {name}", "Split the lesson.")
    text = decode(raw, name)
    location = name
    try:
        lesson = tomllib.loads(text)
        version = _read_format(lesson)
        feedback = _read_feedback(lesson)
        due = _read_due_time(lesson["due"]) if "due" in lesson else None
        steps: list[Step] = []
        for number, table in enumerate(lesson["steps"], 1):
            location = step_location(name, number)
            if version == 1:
                _refuse_newer_keys(table, _STEP_KEYS_1, _STEP_KEYS)
            check_keys(table, _STEP_KEYS_1 if version == 1 else _STEP_KEYS)
            if version < 3:
                table = migrate_step(table)
            step = (
                _read_format_1_step(number, table, name) if version == 1 else _read_step(number, table, name)
            )
            _check_id(step, steps)
            steps.append(step)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{name} is not valid TOML: {error}. Correct it there.") from None
    except (ValueError, OverflowError) as error:
        raise InputError(
            f"{location}: {error}"
        ) from None  # as a plain string, it names a parameter by its key
    return Lesson(lesson.get("title") or Path(name).stem, tuple(steps), name, version, feedback, due)


def _read_format(lesson: Mapping[str, Any]) -> int:
    """Return the lesson's format number, after checking that its top-level keys belong to that format."""
    version = lesson.get("format")
    if type(version) is not int or version < 1:
        raise InputError(f"a lesson starts with the line: format = {NEWEST_FORMAT}")
    if version > NEWEST_FORMAT:
        raise InputError(
            f"it has format {version}, and this eigenlab reads up to {NEWEST_FORMAT}. Upgrade eigenlab."
        )
    if version == 1:
        _refuse_newer_keys(lesson, _LESSON_KEYS_1, _LESSON_KEYS)
    check_keys(lesson, _LESSON_KEYS_1 if version == 1 else _LESSON_KEYS)
    if not lesson.get("steps"):
        raise InputError("it has no steps. Add a [[steps]] table that names a lab.")
    return version


def _refuse_newer_keys(table: Any, old: Mapping[str, Any], new: Mapping[str, Any]) -> None:
    """Raise an InputError if a table of format 1 uses a key that is in `new` but not in `old`."""
    for key in table if isinstance(table, dict) else ():
        if key in new and key not in old:
            raise InputError(f"the key {key!r} is unknown in format 1. Start the file with: format = 2")


def _read_feedback(lesson: Mapping[str, Any]) -> Feedback:
    word = lesson.get("feedback", "instant").strip().lower()
    if word not in get_args(Feedback):
        raise InputError('feedback must be "instant" or "later".')
    return "later" if word == "later" else "instant"


def _read_due_time(given: date) -> datetime:
    """Return the due time with its UTC offset. A date alone means the end of that day, in local time."""
    moment = given if isinstance(given, datetime) else datetime.combine(given, time(23, 59, 59))
    return moment if moment.tzinfo else moment.astimezone()


def _read_format_1_step(step_number: int, table: Any, file: str) -> Step:
    """Read a step of format 1, where braces are literal and a question is an unanswered prediction."""
    text = placeholders.escape(table.get("text", "").strip())
    asked = placeholders.escape(table.get("question", "").strip())
    question = Question(asked, predict=True) if asked else None
    return Step(step_number, state_from_table(table, paths_from_lesson(file)), text, question, table=table)


def _read_step(step_number: int, table: Any, file: str) -> Step:
    """Build and validate a step from its table, which is in format 3."""
    text = table.get("text", "").strip()
    question = _read_question(table)
    id = table.get("id", "").strip()
    for key in ("vary", "answer", "choices", "points", "expects"):
        if key in table and not id:
            raise InputError(
                f'{key} needs an id, which names the step permanently. Add: id = "q{step_number}"'
            )
    vary = variants.read_vary(table)
    variant = variants.default_values(table, vary)
    known = placeholders.variant_values(variant)
    for key, template in _templates(text, question):
        unknown = [name for name in placeholders.names_in(template, key) if name not in known]
        if unknown and "lab" not in table:
            raise InputError(
                f"{key} has {{{unknown[0]}}}, but the step names no lab or vary to take it from."
            )
    if "lab" in table:
        if table.get("keep_chart"):
            raise InputError("keep_chart is for a question without a lab, and this step has its own.")
        state = variants.state_with(table, variant, file)
        return Step(step_number, state, text, question, id, vary, table, variant)
    for key in (*STATE_KEYS, "predict"):
        if table.get(key, False) is not False:
            raise InputError(f"{key} needs a lab, and the step names no lab.")
    if not text and question is None:
        raise InputError("it is empty. Give it a lab, a text or a question.")
    return Step(step_number, None, text, question, id, vary, table, variant)


def _templates(text: str, question: Question | None) -> list[tuple[str, str]]:
    """Return (key, text) for each part of a step that may contain placeholders."""
    found = [("text", text)]
    if question is not None:
        found += [("question", question.text), *(("choices", choice) for choice in question.choices)]
        if isinstance(question.answer, str):
            found.append(("answer", question.answer))
    return found


def _check_id(step: Step, earlier: list[Step]) -> None:
    """Raise an InputError if a step's id cannot be typed, is reserved, or repeats an earlier step's."""
    if not step.id:
        return
    if "=" in step.id or step.id.startswith("-") or not step.id.isprintable():
        raise InputError(f"the id {step.id!r} could not be typed as ID=VALUE. Use letters, digits and -.")
    if step.id.lower() in _GRADEBOOK_COLUMNS:
        raise InputError(f"the id {step.id!r} is the name of a column of the gradebook. Choose another.")
    for other in earlier:
        if fold_text(other.id) == fold_text(step.id):
            raise InputError(f"the id {step.id!r} is that of step {other.number} too. Choose another.")


def _read_question(table: Mapping[str, Any]) -> Question | None:
    """Build and validate the question in a step's table, or return None if the step asks nothing."""
    text = table.get("question", "").strip()
    if not text:
        for key in _QUESTION_KEYS:
            if table.get(key, False) is not False:
                raise InputError(f"{key} needs a question, and the step has none.")
        return None
    choices = _read_choices(table["choices"]) if "choices" in table else ()
    answer = _read_answer(table["answer"], choices) if "answer" in table else None
    for key in ("tolerance", "points"):
        if not 0 <= table.get(key, 0) < math.inf:
            raise InputError(f"{key} must be a finite number, 0 or more.")
    if "tolerance" in table and answer is None:
        raise InputError("tolerance needs an answer, and the step has none.")
    expects = table.get("expects")
    if expects not in (None, "several" if choices else "number"):
        raise InputError('expects can only be "number" without choices, or "several" with them.')
    if expects == "several" and isinstance(answer, str):
        answer = _read_right_choices([answer], choices)
    expects_several = expects == "several" or isinstance(answer, tuple)
    if expects_several and any(";" in choice for choice in choices):
        raise InputError("a choice cannot hold ; where several are right, since that separates the answers.")
    return Question(
        text,
        choices,
        answer,
        tolerance=table.get("tolerance", DEFAULT_TOLERANCE),
        points=table.get("points", None if answer is None else 1),
        expects_number=expects == "number",
        expects_several=expects_several,
        predict=table.get("predict", False),
    )


def _read_choices(items: list[Any]) -> tuple[str, ...]:
    if any(type(item) not in (str, int, float) or not str(item).strip() for item in items):
        raise InputError("choices must be a list of texts in quotes, or of numbers.")
    choices = tuple(" ".join(str(item).split()) for item in items)
    if not 2 <= len(choices) <= MAX_CHOICES:
        raise InputError(f"choices must list from 2 to {MAX_CHOICES}, not {len(choices)}.")
    if len(set(choices)) < len(choices):
        raise InputError("choices has the same choice twice.")
    return choices


def _read_answer(given: float | str | list[Any], choices: tuple[str, ...]) -> float | str | tuple[str, ...]:
    """Convert `given`, a step's `answer` in TOML, to a number, a formula, a choice or several choices."""
    if isinstance(given, list):
        return _read_right_choices(given, choices)
    text = str(given).strip()
    if (choice := matching_choice(text, choices)) is not None:
        return choice
    if placeholders.is_one_placeholder(text):
        return text
    if not placeholders.names_in(text, "answer"):
        if choices:
            raise InputError(f"answer is {text!r}, which is not among the choices: {', '.join(choices)}.")
        if numbers := possible_numbers(text):
            return numbers[0]
    try:
        placeholders.evaluate_formula(text, None)
    except InputError as error:
        rule = "answer must be a number, arithmetic over {names}, or one of a list of choices"
        raise InputError(f"{rule}, but {text!r} {error}") from None
    if not placeholders.names_in(text):
        raise InputError(f"answer must be a number that is finite, not {text!r}.")
    return text


def _read_right_choices(given: list[Any], choices: tuple[str, ...]) -> tuple[str, ...]:
    """Return the choices that a list in `answer` names, in the order of `choices`."""
    if not choices or not given:
        raise InputError("a list in answer names the right ones among the choices. Give both.")
    right = [matching_choice(str(item), choices) for item in given]
    if None in right:
        stray = str(given[right.index(None)])
        raise InputError(f"answer has {stray!r}, which is not among the choices: {', '.join(choices)}.")
    return tuple(choice for choice in choices if choice in right)
