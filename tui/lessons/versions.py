"""Compare a question as a student saw it with the same question after the teacher has edited the lesson."""

import contextlib
import hashlib
import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from functools import cache
from typing import Any

from engine.errors import InputError
from tui.core.context import Context
from tui.core.datasets import DATASETS
from tui.core.input_files import state_file_names
from tui.core.params import Params, fields
from tui.core.policy import Policy
from tui.lessons import variants
from tui.lessons.answer_parsing import fold_text
from tui.lessons.history import QuestionVersion, Shown
from tui.lessons.model import Lesson, Step
from tui.lessons.state_tables import paths_from_lesson, with_underscore_keys

MIN_SIMILARITY = 0.6  # by difflib's ratio: two texts below this are not edits of each other
_NUMBER = re.compile(r"\d+(?:\.\d+)?")


def version_of(lesson: Lesson, step: Step) -> QuestionVersion:
    """Return a snapshot of a step's question text, choices and parameters, to be stored with each answer.

    Comparing snapshots later shows whether the teacher has edited the question. A snapshot has neither the
    right answer nor any student's own values, so it is the same for every student.
    """
    assert step.question is not None
    asked: dict[str, Any] = {
        "file": os.path.basename(lesson.file),
        "text": step.question.text,
        "choices": step.question.choices,
        "vary": {
            name: [_json_value(step, name, value) for value in options] if type(options) is list else options
            for name, options in with_underscore_keys(step.table.get("vary", {})).items()
        },
    }
    if (state := step.state) is not None:

        def fixed(params: Params, varied: set[str]) -> dict[str, Any]:
            return {name: _json_value(step, name, value) for name, value in params if name not in varied}

        asked |= {"lab": state.lab, "view": state.view, "cursor": state.cursor}
        asked["params"] = fixed(state.params, set(step.vary))
        if state.pinned is not None:
            asked["pinned"] = fixed(
                state.pinned, step.vary.keys() - with_underscore_keys(step.table["pinned"])
            )
    return QuestionVersion(**asked)


def variant_of(step: Step) -> dict[str, Any]:
    """Return the student's own values of the step's varied parameters, in the form stored with an answer."""
    return {name: _json_value(step, name, value) for name, value in step.variant.items()}


def with_data_checksums(lesson: Lesson, policy: Policy) -> Lesson:
    """Return the lesson with each question's `data_checksums` set, from the files that `policy` may read.

    A file that cannot be read gets no checksum: running the step reports that error.
    """

    @cache
    def checksum(file: str) -> dict[str, str]:
        from tui.core.sources import read_bytes  # not at launch

        with contextlib.suppress(InputError):
            # Git and mail programs change line endings, which changes no result.
            content = read_bytes(file, Context(policy)).replace(b"\r\n", b"\n")
            return {os.path.basename(file): hashlib.sha256(content).hexdigest()[:16]}
        return {}

    def with_checksums(step: Step) -> Step:
        if step.state is None or not step.takes_answer:
            return step
        known, files = fields(type(step.state.params)), _data_files(step)
        for name, options in step.vary.items():
            if known[name].info.refers_to == "file":
                files += map(paths_from_lesson(lesson.file), filter(known[name].names_file, options))
        return replace(step, data_checksums=dict(pair for file in files for pair in checksum(file).items()))

    return replace(lesson, steps=tuple(map(with_checksums, lesson.steps)))


def data_checksums_of(step: Step) -> dict[str, str]:
    """Return the checksums of only those data files that the step reads with one student's own values."""
    names = set(map(os.path.basename, _data_files(step)))
    return {name: checksum for name, checksum in step.data_checksums.items() if name in names}


def edited_data_files(step: Step, shown: Shown) -> list[str]:
    """Return the names of the step's data files whose contents differ from those that a student was shown."""
    return [
        name for name, seen in shown.data_checksums.items() if step.data_checksums.get(name, seen) != seen
    ]


def _data_files(step: Step) -> list[str]:
    """Return the paths of the files named by the step's parameters, or by those of its comparison result."""
    names = state_file_names(step.state) if step.state else ()
    return [name for name in names if name != "-" and name not in DATASETS]


def _json_value(step: Step, name: str, value: Any) -> Any:
    """Return a parameter's value for storing as JSON. A path loses its folder, which differs in a handout."""
    if isinstance(value, tuple):
        return list(value)
    if step.state is not None and fields(type(step.state.params))[name].names_file(value):
        return os.path.basename(value)
    return value


def step_as_seen(lesson: Lesson, step: Step, version: QuestionVersion, variant: Mapping[str, Any]) -> Step:
    """Return the teacher's step with the parameters that a student saw when they answered.

    `version` holds the fixed parameters, and `variant` the student's own values. Raise an InputError if the
    step's lab or data file has changed since. Both come from a student's file, so they may name only the
    step's own data files.
    """
    if version.lab != (step.state.lab if step.state else None):
        raise InputError("the step has another lab now.")
    if step.state is None:
        return replace(step, variant=variant)
    known = fields(type(step.state.params))
    given = [with_underscore_keys(step.table.get(key, {})) for key in ("params", "pinned")]

    def located(name: str, value: Any) -> Any:
        if not isinstance(value, str) or not known[name].names_file(value):
            return value
        for file in [*step.vary.get(name, ()), *(table.get(name) for table in given)]:
            if isinstance(file, str) and os.path.basename(file) == value:
                return file
        raise InputError(f"the step no longer reads {value}.")

    def with_files(values: Mapping[str, Any]) -> dict[str, Any]:
        return {name: located(name, value) for name, value in values.items() if name in known}

    table = {
        "lab": version.lab,
        "view": version.view,
        "cursor": version.cursor,
        "scale": step.state.scale,
        "params": with_files(version.params),
        "pinned": None if version.pinned is None else with_files(version.pinned),
    }
    table = {key: value for key, value in table.items() if value is not None}
    values = with_files(variant)
    return replace(step, state=variants.state_with(table, values, lesson.file), variant=values)


def is_same_question(old: QuestionVersion, new: QuestionVersion) -> bool:
    """Return whether answers to the `old` version of a question count as answers to the `new` one.

    Within one lesson file, the text must pass `is_rewording`. Another file with the same title may be next
    week's lesson, so across files the parameters must agree, and the text and choices differ only by typos.
    """
    if old.file == new.file:
        return old.text == new.text or is_rewording(old.text, new.text)
    return (
        differs_only_by_typos(old.text, new.text)
        and len(old.choices) == len(new.choices)
        and all(any(differs_only_by_typos(choice, other) for other in new.choices) for choice in old.choices)
        and has_same_parameters(old, new)
        and old.vary == new.vary
    )


def has_same_parameters(old: QuestionVersion, new: QuestionVersion) -> bool:
    """Return whether two snapshots of a question have the same lab, view, cursor and fixed parameters.

    A parameter that either of them varies between students is ignored.
    """

    def agree(first: Mapping[str, Any] | None, second: Mapping[str, Any] | None) -> bool:
        if first is None or second is None:
            return first is second
        return all(first[name] == second[name] for name in first.keys() & second.keys())

    return (
        (old.lab, old.view, old.cursor) == (new.lab, new.view, new.cursor)
        and agree(old.params, new.params)
        and agree(old.pinned, new.pinned)
    )


def is_rewording(old: str, new: str) -> bool:
    """Return whether `new` keeps every number in `old`, and contains `old` or has MIN_SIMILARITY to it."""
    old, new = fold_text(old), fold_text(new)
    if Counter(_NUMBER.findall(old)) - Counter(_NUMBER.findall(new)):
        return False
    return old in new or _similarity(old, new) >= MIN_SIMILARITY


def differs_only_by_typos(old: str, new: str) -> bool:
    """Return whether two texts differ only in case, spaces, punctuation, or one letter in some words.

    >>> differs_only_by_typos("The varaince grows", "the variance grows.")
    True
    >>> differs_only_by_typos("increase", "decrease")
    False
    """
    old_words, new_words = ([word.strip(".,;:?!") for word in fold_text(text).split()] for text in (old, new))
    if len(old_words) != len(new_words):
        return "".join(old_words) == "".join(new_words) and _NUMBER.findall(old) == _NUMBER.findall(new)
    return all(map(_is_typo, old_words, new_words))


def _is_typo(old: str, new: str) -> bool:
    """Return whether two words are equal, or have 3 or more letters and are anagrams or one letter apart."""
    if old == new:
        return True
    if not (old + new).isalpha() or min(len(old), len(new)) < 3:
        return False
    edits = [edit for edit in SequenceMatcher(None, old, new).get_opcodes() if edit[0] != "equal"]
    changed_letters = sum(max(end - start, to - at) for _, start, end, at, to in edits)
    return changed_letters == 1 or sorted(old) == sorted(new)


def _similarity(old: str, new: str) -> float:
    return 1.0 if old == new else SequenceMatcher(None, old, new, autojunk=False).ratio()


def match_choices(old: Sequence[str], new: Sequence[str]) -> dict[int, int]:
    """Map the index of each old choice to its index in `new`, where it may have moved or lost a typo.

    A reworded choice matches nothing, since "it increases" is very like "it decreases".
    """
    pairs = sorted(
        (-_similarity(before, after), i != j, i, j)
        for i, before in enumerate(old)
        for j, after in enumerate(new)
        if differs_only_by_typos(before, after)
    )
    matched: dict[int, int] = {}
    for *_, i, j in pairs:
        if i not in matched and j not in matched.values():
            matched[i] = j
    return matched
