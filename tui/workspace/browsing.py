"""What the app offers to open: named data, the files in a folder, and lessons."""

import os
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tui import labs, lessons
from tui.core import datasets, editing
from tui.core.params import Field, Params, fields
from tui.core.policy import Policy

MAX_ENTRIES = 2000


class Choices:
    """Remembers the values of each parameter that refers to a file or code, with their dependents."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._own: dict[str, list[Any]] = {}  # by the parameter's name, which labs may share
        self._dependents: dict[Hashable, dict[str, Any]] = {}

    def remember(self, params: Params) -> None:
        """Note these parameters' files and code, with the values that belong to each."""
        values = dict(params)
        for name, field in fields(type(params)).items():
            if field.info.refers_to is None:
                continue
            value = values[name]
            dependents = {other: values[other] for other in field.info.dependents if other in values}
            self._dependents[_key(field, value, params)] = dependents
            own = self._own.setdefault(name, [])
            if value not in (*own, *editing.step_choices(field)) and self._exists(field, value):
                own.append(value)

    def dependents(self, field: Field, value: Any, params: Params) -> dict[str, Any]:
        """The values of the parameters that belong to `value`: as it last had them, or else the defaults."""
        known = fields(type(params))
        last = self._dependents.get(_key(field, value, params), {})
        return {name: last.get(name, known[name].default) for name in field.info.dependents if name in known}

    def stepped(self, field: Field, value: Any, direction: int) -> Any:
        """The next value to the right (1) or left (−1). One that would start a download is passed over."""
        if field.info.refers_to is None:
            return editing.step_value(field, value, direction)
        values = [*editing.step_choices(field), *self._own.get(field.name, [])]
        candidates = editing.cycle_from(values, value, direction)
        return next((candidate for candidate in candidates if not datasets.needs_download(candidate)), value)

    def _exists(self, field: Field, value: Any) -> bool:
        """Whether the value is worth offering again: a mistyped file name is not."""
        if field.info.refers_to == "code":
            return True
        return self._policy.stdin is not None if value == "-" else self._policy.version(value) is not None


@dataclass(frozen=True)
class Entry:
    """A line in a list to choose from. `value` is what a parameter or a command would be given."""

    name: str
    about: str = ""
    value: str = ""
    is_folder: bool = False


def source_field(lab: str) -> Field | None:
    """The parameter that says which data the lab works on, if it has one."""
    return next((field for field in fields(labs.load(lab).params).values() if field.info.positional), None)


def named_data(field: Field) -> Iterator[Entry]:
    """The data sets and graphs that the field knows by name."""
    options = field.info.options
    for name in options:
        about = options[name] if isinstance(options, Mapping) else ""
        if name in datasets.DATASETS:
            about = datasets.DATASETS[name].title
        if datasets.needs_download(name):
            about += " (to be downloaded)"
        yield Entry(name, about, name)


def files(folder: str, policy: Policy) -> list[Entry]:
    """The folders, then the files, that the policy lets this user see in `folder`."""
    entries = [
        Entry(f"{name}/" if is_folder else name, value=_joined(folder, name), is_folder=is_folder)
        for name, is_folder in policy.listing(folder)[:MAX_ENTRIES]
    ]
    if policy.guest and folder == ".":
        return entries
    above = os.path.normpath(os.path.join(folder, ".."))
    return [Entry("../", "the folder above", above, is_folder=True), *entries]


def _joined(folder: str, name: str) -> str:
    path = Path(folder, name).as_posix()
    # A bare word could be taken for a data set or a family of graphs.
    return f"./{path}" if path.replace("-", "").isalnum() or path.startswith(("~", "-")) else path


def lesson_entries(policy: Policy) -> list[Entry]:
    """The shipped lessons, then those in the current folder, each by its title."""
    entries = [Entry(title, value=name) for name, title in lessons.shipped_titles().items()]
    for file in files(".", policy):
        if file.is_folder or not lessons.is_lesson(file.name):
            continue
        # Another TOML file is left out. Opening it with o says what is wrong.
        if lesson := lessons.try_open_lesson(file.value, policy):
            entries.append(Entry(lesson.title, file.value, file.value))
    return entries


def _key(field: Field, value: Any, params: Params) -> Hashable:
    # A default can stand for something else, such as a typed graph, and each lab has its own.
    return field.name, value, type(params) if value == field.default else None
