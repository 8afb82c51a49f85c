"""Write a state as a lesson's step: in a new file, or appended to a file whose comments and layout stay."""

import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import tomli_w

from engine.errors import InputError
from tui import labs
from tui.core.file_writing import writable_path, write_file
from tui.core.policy import Policy
from tui.core.state import State
from tui.lessons import placeholders, read_lesson_bytes
from tui.lessons.reader import parse
from tui.lessons.state_tables import NEWEST_FORMAT, paths_for_lesson_in, state_to_table


def add_step(name: str, state: State, text: str, policy: Policy) -> int:
    """Append a step that shows `state` with `text` to the named lesson file, and return the step's number."""
    from engine.files import decode  # not at launch

    writable_path(name, policy)
    raw = read_lesson_bytes(name, policy)
    lesson = parse(raw, name)
    old = decode(raw, name)
    if lesson.format < 3:  # there, a step without a view may mean another than it does today
        state = replace(state, view=labs.load(state.lab).view(state.view, state.params).name)
    step = _step_table(
        state, text if lesson.format == 1 else placeholders.escape(text), Path(name).expanduser().parent
    )
    wanted = tomllib.loads(old)
    wanted["steps"].append(step)
    new = next(
        (candidate for candidate in _candidate_texts(old, step) if _parses_to(candidate, wanted)), None
    )
    if new is None:
        raise InputError(
            f"Cannot add a step to {name} as it is laid out. Save under another name, and paste."
        )
    content = new.replace("\n", "\r\n" if b"\r\n" in raw else "\n").encode(errors="replace")
    parse(content, name)  # it may have grown past the limit
    write_file(name, content, policy)
    return len(lesson.steps) + 1


def _candidate_texts(old: str, step: Mapping[str, Any]) -> Iterator[str]:
    """Yield the ways to append a step to the TOML text `old`, most likely first.

    The first adds a [[steps]] table. The others insert an inline table before each closing bracket.
    """
    lines = [f"{key} = {_inline_toml(value)}" for key, value in step.items() if not isinstance(value, dict)]
    for key, table in step.items():
        if isinstance(table, dict):
            lines += [
                "",
                f"[steps.{key}]",
                *(f"{name} = {_inline_toml(value)}" for name, value in table.items()),
            ]
    yield "\n".join([old.removesuffix("\n"), "", "[[steps]]", *lines, ""])
    end = len(old)
    while (end := old.rfind("]", 0, end)) >= 0:
        for comma in ("", ", "):
            yield f"{old[:end]}{comma}{_inline_toml(step)}{old[end:]}"


def _inline_toml(value: Any) -> str:
    """Return the value as TOML on one line."""
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {_inline_toml(item)}" for key, item in value.items()) + " }"
    if isinstance(value, list):
        return "[" + ", ".join(map(_inline_toml, value)) + "]"
    return tomli_w.dumps({"value": value}).removeprefix("value = ").rstrip("\n")


def _parses_to(text: str, wanted: Mapping[str, Any]) -> bool:
    try:
        return tomllib.loads(text) == wanted
    except tomllib.TOMLDecodeError:
        return False


def _step_table(state: State, text: str, folder: Path) -> dict[str, Any]:
    """Return the table of a step that shows `state` with `text`, for a lesson saved in `folder`."""
    try:
        return {"lab": state.lab, "text": text, **state_to_table(state, paths_for_lesson_in(folder))}
    except InputError as error:
        raise InputError(f"This cannot be saved as a lesson: {error}") from None


def one_step_lesson(state: State, title: str, text: str, folder: Path) -> str:
    """Return the TOML of a lesson whose only step shows `state`, to be saved in `folder`."""
    step = _step_table(state, placeholders.escape(text), folder)
    return tomli_w.dumps({"format": NEWEST_FORMAT, "title": title, "steps": [step]})
