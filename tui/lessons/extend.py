"""Adding a step to a lesson file. The file's own text stays as it is, with its comments and layout."""

import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import tomli_w

from engine.errors import InputError
from tui import labs
from tui.core.policy import Policy
from tui.core.state import State
from tui.lessons import lesson_bytes, live
from tui.lessons.format import step_table
from tui.lessons.parsing import parse
from tui.lessons.writing import writable_path, write_file


def add_step(name: str, state: State, text: str, policy: Policy) -> int:
    """Add a last step that shows `state` to the named lesson file, and return that step's number."""
    from engine.files import decode  # not at launch

    writable_path(name, policy)
    raw = lesson_bytes(name, policy)
    lesson = parse(raw, name)
    old = decode(raw, name)
    if lesson.format < 3:  # there, a step without a view may mean another than it does today
        state = replace(state, view=labs.load(state.lab).view(state.view, state.params).name)
    step = step_table(
        state, text if lesson.format == 1 else live.escaped(text), Path(name).expanduser().parent
    )
    wanted = tomllib.loads(old)
    wanted["steps"].append(step)
    new = next((candidate for candidate in _candidates(old, step) if _reads_as(candidate, wanted)), None)
    if new is None:
        raise InputError(
            f"Cannot add a step to {name} as it is laid out. Save under another name, and paste."
        )
    content = new.replace("\n", "\r\n" if b"\r\n" in raw else "\n").encode(errors="replace")
    parse(content, name)  # it may have grown past the limit
    write_file(name, content, policy)
    return len(lesson.steps) + 1


def _candidates(old: str, step: Mapping[str, Any]) -> Iterator[str]:
    """Yield the text with the step as a last [[steps]] table, then inline wherever a list could end."""
    lines = [f"{key} = {_inline(value)}" for key, value in step.items() if not isinstance(value, dict)]
    for key, table in step.items():
        if isinstance(table, dict):
            lines += ["", f"[steps.{key}]", *(f"{name} = {_inline(value)}" for name, value in table.items())]
    yield "\n".join([old.removesuffix("\n"), "", "[[steps]]", *lines, ""])
    end = len(old)
    while (end := old.rfind("]", 0, end)) >= 0:
        for comma in ("", ", "):
            yield f"{old[:end]}{comma}{_inline(step)}{old[end:]}"


def _inline(value: Any) -> str:
    """Return the value as TOML on one line."""
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {_inline(item)}" for key, item in value.items()) + " }"
    if isinstance(value, list):
        return "[" + ", ".join(map(_inline, value)) + "]"
    return tomli_w.dumps({"value": value}).removeprefix("value = ").rstrip("\n")


def _reads_as(text: str, wanted: Mapping[str, Any]) -> bool:
    try:
        return tomllib.loads(text) == wanted
    except tomllib.TOMLDecodeError:
        return False
