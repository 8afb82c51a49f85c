"""Make the handout, the students' copy of a lesson, from the key, the teacher's copy with the answers.

Each step is first run in several variants, which are the parameter values that different students get.
"""

import itertools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomli_w

from engine.errors import InputError
from engine.phrases import listed
from tui import labs
from tui.core.input_files import state_file_names
from tui.core.params import fields
from tui.lessons import placeholders, questions, variants
from tui.lessons.model import Lesson, Step
from tui.lessons.questions import Evaluate, FilledQuestion
from tui.lessons.state_tables import paths_for_lesson_in, paths_from_lesson, relocate_value

ALL_VARIANTS = 24  # a step with no more than this has every one tried
MAX_CORNERS = 16
SAMPLED_STUDENTS = 8
# The keys that a handout keeps. Listing these, and not the secret ones, keeps a future key out by default.
_PUBLIC_KEYS = ("id", "lab", "view", "cursor", "scale", "question", "choices", "predict", "keep_chart")


@dataclass(frozen=True)
class TriedStep:
    """Hold a step, and a copy of it for each set of parameter values with which it ran without an error."""

    step: Step
    variants: list[Step]
    questions: list[FilledQuestion]  # one for each variant, if it asks

    @property
    def variant_count(self) -> int:
        """Return how many combinations the step's varied parameters have, tried or not."""
        return math.prod(map(len, self.step.vary.values()))


def variants_to_try(lesson: Lesson, step: Step) -> list[dict[str, Any]]:
    """Choose the combinations of a step's varied parameters to test, each as a dict by name.

    Up to ALL_VARIANTS, all are chosen. Beyond that: the default, up to MAX_CORNERS combinations of first and
    last values, every listed value, and the values of at least SAMPLED_STUDENTS made-up students.
    """
    vary = step.vary
    spread = [variants.default_values(step.table, vary)]
    if math.prod(map(len, vary.values())) <= ALL_VARIANTS:
        spread += _combinations(vary)
    else:
        ends = {name: [options[0], options[-1]] for name, options in vary.items()}
        spread += itertools.islice(_combinations(ends), MAX_CORNERS)
        spread.append({name: options[-1] for name, options in vary.items()})
        lists = {name: options for name, options in vary.items() if isinstance(options, list)}
        for number in range(max([SAMPLED_STUDENTS, *map(len, lists.values())])):
            values = variants.values_for_student(lesson, step, f"student {number}")
            spread.append(
                values | {name: options[number] for name, options in lists.items() if number < len(options)}
            )
    return [values for index, values in enumerate(spread) if values not in spread[:index]]


def _combinations(options: Mapping[str, Sequence[Any]]) -> Iterator[dict[str, Any]]:
    return (dict(zip(options, values, strict=True)) for values in itertools.product(*options.values()))


def try_step(lesson: Lesson, step: Step, evaluate: Evaluate) -> TriedStep:
    """Run a step with each of its `variants_to_try`, and raise an InputError that names the first to fail.

    `evaluate` runs a lab, and returns the values for the step's placeholders.
    """
    tried = TriedStep(step, [], [])
    for varied in variants_to_try(lesson, step):
        variant = variants.step_with(lesson, step, varied)
        try:
            values = evaluate(variant.state) if variant.state else questions.parameter_values(variant)
            questions.check_step(variant, values)
        except InputError as error:
            setting = f", with {variants.describe_variant(varied)}" if varied else ""
            raise InputError(f"{lesson.location(step)}{setting}: {error}") from None
        tried.variants.append(variant)
        if step.question is not None:
            tried.questions.append(questions.fill_question(variant, values))
    return tried


def handout_text(lesson: Lesson, tried: Sequence[TriedStep], folder: Path) -> str:
    """Return the TOML of the students' copy of a lesson, without answers, explanations or comments.

    `tried` has `try_step`'s result for each step. Data files' paths are made relative to the copy's `folder`.
    """
    from_key, to_handout = paths_from_lesson(lesson.file), paths_for_lesson_in(folder)
    steps = [_public_step(one, lambda file: to_handout(from_key(file))) for one in tried]
    # The title is always written, since variants depend on it and its default is the file's name.
    heading = {"format": 3, "title": lesson.title, "feedback": "later"}
    due = {} if lesson.due is None else {"due": lesson.due}  # with its offset, for students in other zones
    return tomli_w.dumps({**heading, **due, "steps": steps})


def _public_step(tried: TriedStep, map_path: Callable[[str], str]) -> dict[str, Any]:
    """Return a step's table without its answer and explanation. `map_path` converts data files' paths."""
    step = tried.step
    table = {key: step.table[key] for key in _PUBLIC_KEYS if key in step.table}
    if step.question is None:
        table |= {"text": step.text} if step.text else {}
    else:
        if step.question.points is not None:
            table["points"] = step.question.points
        if all(question.expects_number for question in tried.questions):
            table["expects"] = "number"
        elif step.question.expects_several:
            table["expects"] = "several"
    if step.state is None:
        return table | ({"vary": step.table["vary"]} if step.vary else {})
    known = fields(labs.load(step.state.lab).params)

    def relocated(name: str, value: Any) -> Any:
        field = known[name.replace("-", "_")]
        return (
            relocate_value(field, value, map_path)
            if field.info.refers_to == "file" and isinstance(value, str)
            else value
        )

    for key in ("params", "pinned"):
        if key in step.table:
            table[key] = {name: relocated(name, value) for name, value in step.table[key].items()}
    if "vary" in step.table:
        table["vary"] = {
            name: [relocated(name, value) for value in options] if isinstance(options, list) else options
            for name, options in step.table["vary"].items()
        }
    return table


def cautions(lesson: Lesson, tried: Sequence[TriedStep]) -> Iterator[str]:
    """Yield warnings on answers that may leak, text that the handout keeps, and data files that it needs.

    `tried` has `try_step`'s result for each step of the lesson.
    """
    for one in tried:
        yield from (f"{lesson.location(one.step)}: {caution}" for caution in _step_cautions(lesson, one))
    kept = [str(step.number) for step in lesson.steps if step.text and step.question is None]
    if kept:
        steps = "step" if len(kept) == 1 else "steps"
        yield f"The handout keeps the text of {steps} {listed(kept, most=30)}, where nothing is asked."
    states = [variant.state for one in tried for variant in one.variants if variant.state]
    if files := sorted({file for state in states for file in state_file_names(state)}):
        yield f"Students need {listed(files, most=30)} too, in the same place relative to the handout."


def _step_cautions(lesson: Lesson, tried: TriedStep) -> Iterator[str]:
    """Yield a warning if a typed answer is the same in all variants, or its placeholder is in the handout."""
    step, question = tried.step, tried.step.question
    if question is None or question.answer is None:
        return
    answers = {one.expected_text for one in tried.questions}
    if len(tried.variants) > 1 and len(answers) == 1 and not question.choices:
        yield "the answer is the same in every variant that was tried."
    if not isinstance(question.answer, str) or not placeholders.is_one_placeholder(question.answer):
        return
    (name,) = placeholders.names_in(question.answer)
    if any(name in placeholders.names_in(text) for text in (question.text, *question.choices)):
        yield f"the question or a choice holds {question.answer}, which is the answer."
    for other in lesson.steps:
        if other.state == step.state and other.question is None and name in placeholders.names_in(other.text):
            yield f"the text of step {other.number} shows {question.answer} for the same parameters."
