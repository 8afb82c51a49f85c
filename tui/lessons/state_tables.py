"""Convert between a `State` and the TOML table of a lesson's step, and migrate steps of older formats.

Saved files must always keep opening, so a key never changes its meaning.
"""

import math
import os
from collections.abc import Callable, Mapping
from datetime import date
from pathlib import Path
from typing import Any, get_args

from engine.errors import InputError
from tui import labs
from tui.core.params import Field, Params, fields
from tui.core.state import AxisScale, State

NEWEST_FORMAT = 3
STATE_KEYS = {"lab": str, "view": str, "cursor": int | float, "scale": str, "params": dict, "pinned": dict}
_AUTO = "auto"  # TOML has no null, and in formats 1 and 2 an omitted parameter may mean something else
_KINDS = {
    bool: "true or false",
    int: "a whole number",
    int | float: "a number",
    int | float | str | list: "a number, text in quotes, or a list of choices",
    date: "a date and time without quotes, such as 2027-03-01T23:59:00",
    str: "text in quotes",
    list: "a list",
    dict: "a table of parameters",
}
# The view that a step without one showed in formats 1 and 2, for the labs that now open on another.
_FORMAT_2_FIRST_VIEWS = {"spectrum": "graph", "smooth": "graph"}


def check_keys(table: Any, kinds: Mapping[str, Any]) -> None:
    """Raise an InputError if a TOML table has a key that `kinds` lacks, or a value of the wrong type."""
    if not isinstance(table, dict):
        raise InputError("a step must be a [[steps]] table.")
    for key, value in table.items():
        if key not in kinds:
            raise InputError(f"the key {key!r} is unknown. The keys here are: {', '.join(kinds)}.")
        is_stray_switch = isinstance(value, bool) and kinds[key] is not bool  # to Python, True is an int
        if is_stray_switch or not isinstance(value, kinds[key]):
            raise InputError(f"{key} must be {'[[steps]] tables' if key == 'steps' else _KINDS[kinds[key]]}.")


def with_underscore_keys(table: Mapping[str, Any]) -> dict[str, Any]:
    """Return the table with underscores for the hyphens in its keys, as parameters are named."""
    return {name.replace("-", "_"): value for name, value in table.items()}


def _changed_defaults(model: type[Params]) -> dict[str, Field]:
    """Return the parameters whose default in formats 1 and 2 differs from today's."""
    return {name: field for name, field in fields(model).items() if field.info.format_2_default is not None}


def migrate_step(table: Mapping[str, Any]) -> dict[str, Any]:
    """Convert a step of format 1 or 2 to format 3, by spelling out the old defaults that it relies on."""
    step = dict(table)
    if "lab" not in step:
        return {"keep_chart": True, **step} if "question" in step and "vary" not in step else step
    lab = step["lab"].strip().lower()
    if lab in _FORMAT_2_FIRST_VIEWS:
        step.setdefault("view", _FORMAT_2_FIRST_VIEWS[lab])
    model = labs.load(lab).params
    varied = with_underscore_keys(step.get("vary", {}))  # both params and pinned take these from the variant
    for key in ("params", "pinned") if "pinned" in step else ("params",):
        given = step.get(key, {})
        old_defaults = {
            name: _toml_value(field.info.format_2_default)
            for name, field in _changed_defaults(model).items()
            if name not in with_underscore_keys(given) and name not in varied
        }
        if old_defaults:
            step[key] = given | old_defaults
    return step


def _toml_value(value: Any) -> Any:
    if value is None:
        return _AUTO
    return list(value) if isinstance(value, tuple) else value


def paths_from_lesson(lesson_file: str) -> Callable[[str], str]:
    """Return a function that makes a path written in a lesson relative to the current folder."""
    return lambda file: os.path.normpath(os.path.join(os.path.dirname(lesson_file), file))


def paths_for_lesson_in(folder: Path) -> Callable[[str], str]:
    """Return a function that makes a path relative to `folder`, for writing in a lesson there."""

    def relative(file: str) -> str:
        path = Path(file).expanduser().absolute()
        here = folder.resolve()
        path = path.parent.resolve() / path.name
        return Path(os.path.relpath(path, here) if path.anchor == here.anchor else path).as_posix()

    return relative


def state_from_table(table: Mapping[str, Any], map_path: Callable[[str], str] = str) -> State:
    """Return the validated state that a step's table describes. `map_path` converts data files' paths."""
    check_keys({key: table[key] for key in STATE_KEYS if key in table}, STATE_KEYS)
    if "lab" not in table:
        raise InputError(f"it names no lab. Add lab = one of {', '.join(labs.LABS)}.")
    words = {key: table[key].strip().lower() for key in ("lab", "view", "scale") if key in table}
    lab = labs.load(words["lab"])

    def params(key: str) -> Params:
        given = with_underscore_keys(table.get(key, {}))
        for name, field in _changed_defaults(lab.params).items():
            if field.optional and given.get(name) == _AUTO:
                given[name] = None
        found: Params = lab.params.parse(given)
        return found.parse(_relocated_values(found, map_path))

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


def state_to_table(state: State, map_path: Callable[[str], str] = str) -> dict[str, Any]:
    """Return a state as a step's table. `map_path` converts data files' paths.

    Defaults are written out, so that changing a default later changes no saved lesson.
    """

    def values(params: Params) -> dict[str, Any]:
        """Return the parameters to write: those that were given, and those that have an effect."""
        known = fields(type(params))
        # With every changed default spelled out, the table means the same in a lesson of any format.
        always = {*params.given(), *_changed_defaults(type(params))}
        return {
            name: _toml_value(value)
            for name, value in _relocated_values(params, map_path).items()
            if name in always or (value not in (None, (), "") and known[name].applies(params))
        }

    table = {"lab": state.lab, "view": state.view, "cursor": state.cursor, "scale": state.scale}
    pinned = {} if state.pinned is None else {"pinned": values(state.pinned)}
    return {**{k: v for k, v in table.items() if v is not None}, "params": values(state.params), **pinned}


def _relocated_values(params: Params, map_path: Callable[[str], str]) -> dict[str, Any]:
    """Return the parameters as a dict, with `map_path` applied to each data file's path."""
    known = fields(type(params))
    return {name: relocate_value(known[name], value, map_path) for name, value in params}


def relocate_value(field: Field, value: Any, map_path: Callable[[str], str]) -> Any:
    """Return a parameter's value, with `map_path` applied if it is a data file's path.

    Raise an InputError if the value names Python code or standard input, which a lesson may not use.
    """
    options = field.info.options
    items = value if field.many else [value]
    if field.info.refers_to == "code" and any(item not in options for item in items):
        raise InputError(f"a lesson never runs code, so {field.name} must be among: {', '.join(options)}.")
    if not field.names_file(value):
        return value
    if value == "-":
        raise InputError("a lesson cannot hold standard input. Put the data in a file, and name that.")
    file = map_path(value)
    return "./" + file if file in (*options, "-") else file
