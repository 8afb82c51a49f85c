"""The lesson file, format 1. Saved files must open for good, so a key never changes its meaning."""

import math
import os
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

import tomli_w

from engine.errors import InputError
from engine.limits import require
from tui import labs
from tui.core.params import Params, fields
from tui.core.read_files import ReadFiles
from tui.core.state import AxisScale, State

FORMAT = 1
MAX_BYTES = 1_000_000
_LESSON_KEYS = {"format": int, "title": str, "steps": list}
_STATE_KEYS = {"lab": str, "view": str, "cursor": int | float, "scale": str, "params": dict, "pinned": dict}
_STEP_KEYS = {**_STATE_KEYS, "question": str, "text": str}
_KINDS = {
    int: "a whole number",
    str: "text in quotes",
    list: "[[steps]] tables",
    dict: "a table of parameters",
}


@dataclass(frozen=True)
class Step:
    """A state to show, with its words."""

    state: State
    text: str = ""
    question: str = ""  # asked while the chart and the text are hidden


@dataclass(frozen=True)
class Lesson:
    """A titled sequence of steps, from the file that the user named `file`."""

    title: str
    steps: tuple[Step, ...]
    file: str

    def record_files(self, read: ReadFiles) -> None:
        """Add the lesson's own file to the record, and those that its steps read."""
        read.add(self.file)
        for step in self.steps:
            read.add_state(step.state)


def parse(raw: bytes, name: str) -> Lesson:
    """The lesson in these bytes. `name` is its file as the user named it; data is looked for beside it."""
    from engine.tables.unpack import decode  # not at launch

    require(len(raw), MAX_BYTES, f"bytes or more in {name}", "Split the lesson.")
    text = decode(raw, name)
    where = name
    try:
        lesson = tomllib.loads(text)
        version = lesson.get("format")
        if type(version) is int and version > FORMAT:
            raise InputError(
                f"it has format {version}, and this eigenlab reads up to {FORMAT}. Upgrade eigenlab."
            )
        if version != FORMAT:
            raise InputError(f"a lesson starts with the line: format = {FORMAT}")
        _check_keys(lesson, _LESSON_KEYS)
        if not lesson.get("steps"):
            raise InputError("it has no steps. Add a [[steps]] table that names a lab.")
        steps = []
        for index, step in enumerate(lesson["steps"], 1):
            where = f"{name}, step {index}"
            _check_keys(step, _STEP_KEYS)
            state = state_from(step, lambda file: os.path.normpath(os.path.join(os.path.dirname(name), file)))
            steps.append(Step(state, step.get("text", "").strip(), step.get("question", "").strip()))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{name} is not valid TOML: {error}. Correct it there.") from None
    except ValueError as error:
        raise InputError(f"{where}: {error}") from None  # as a plain string, it names a parameter by its key
    return Lesson(lesson.get("title") or Path(name).stem, tuple(steps), name)


def _check_keys(table: Any, kinds: Mapping[str, Any]) -> None:
    if not isinstance(table, dict):
        raise InputError("a step must be a [[steps]] table.")
    for key, value in table.items():
        if key not in kinds:
            raise InputError(f"the key {key!r} is unknown. The keys here are: {', '.join(kinds)}.")
        if isinstance(value, bool) or not isinstance(value, kinds[key]):
            raise InputError(f"{key} must be {_KINDS.get(kinds[key], 'a number')}.")


def state_from(table: Mapping[str, Any], moved: Callable[[str], str] = str) -> State:
    """The validated state that a step describes. `moved` gives each data file's name as seen from here."""
    _check_keys({key: table[key] for key in _STATE_KEYS if key in table}, _STATE_KEYS)
    if "lab" not in table:
        raise InputError(f"it names no lab. Add lab = one of {', '.join(labs.LABS)}.")
    words = {key: table[key].strip().lower() for key in ("lab", "view", "scale") if key in table}
    lab = labs.load(words["lab"])

    def params(key: str) -> Params:
        values = {name.replace("-", "_"): value for name, value in table.get(key, {}).items()}
        found: Params = lab.params.parse(values)
        return found.parse(_with_files(found, moved))

    state = State(
        lab.name,
        params("params"),
        words.get("view"),
        table.get("cursor"),
        words.get("scale"),
        params("pinned") if "pinned" in table else None,
    )
    lab.view(state.view, state.params)
    if state.scale not in (None, *get_args(AxisScale)):
        raise InputError('scale must be "linear" or "log".')
    if state.cursor is not None and not (abs(state.cursor) < 1e300 and math.isfinite(state.cursor)):
        raise InputError("cursor must be a finite number.")
    return state


def state_table(state: State, moved: Callable[[str], str] = str) -> dict[str, Any]:
    """The inverse of `state_from`. Defaults are written out, so that a later default changes no lesson."""

    def values(params: Params) -> dict[str, Any]:
        known = fields(type(params))
        given = params.given()
        return {
            name: list(value) if isinstance(value, tuple) else value
            for name, value in _with_files(params, moved).items()
            if name in given or (value not in (None, (), "") and known[name].applies(params))
        }

    table = {"lab": state.lab, "view": state.view, "cursor": state.cursor, "scale": state.scale}
    pinned = {} if state.pinned is None else {"pinned": values(state.pinned)}
    return {**{k: v for k, v in table.items() if v is not None}, "params": values(state.params), **pinned}


def _with_files(params: Params, moved: Callable[[str], str]) -> dict[str, Any]:
    values = dict(params)
    for name, field in fields(type(params)).items():
        value = values[name]
        options = field.info.options
        if field.info.refers_to == "code" and any(
            item not in options for item in (value if field.many else [value])
        ):
            raise InputError(f"a lesson never runs code, so {name} must be among: {', '.join(options)}.")
        if field.names_file(value):
            if value == "-":
                raise InputError(
                    "a lesson cannot hold standard input. Put the data in a file, and name that."
                )
            file = moved(value)
            values[name] = "./" + file if file in (*options, "-") else file
    return values


def lesson_text(state: State, title: str, text: str, folder: Path) -> str:
    """The text of a one-step lesson, to be kept in `folder`."""

    def beside(file: str) -> str:
        path = Path(file).expanduser().absolute()
        here = folder.resolve()
        path = path.parent.resolve() / path.name
        return Path(os.path.relpath(path, here) if path.anchor == here.anchor else path).as_posix()

    try:
        table = state_table(state, beside)
    except InputError as error:
        raise InputError(f"This cannot be saved as a lesson: {error}") from None
    step = {"lab": state.lab, "text": text, **table}
    return tomli_w.dumps({"format": FORMAT, "title": title, "steps": [step]})
