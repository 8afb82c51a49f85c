"""List what the user can choose to open: named data, files, lessons and recently used values."""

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


@dataclass(frozen=True)
class Entry:
    """Hold one line of a list to choose from. `value` is what a parameter or a command would be given."""

    name: str
    about: str = ""
    value: str = ""
    is_folder: bool = False


def source_field(lab: str) -> Field | None:
    """Return the parameter that names the lab's data set or graph, or None if the lab has none."""
    return next((field for field in fields(labs.load(lab).params).values() if field.info.positional), None)


def named_data(field: Field) -> Iterator[Entry]:
    """Yield an entry for each data set or graph that the parameter accepts by name."""
    options = field.info.options
    for name in options:
        about = options[name] if isinstance(options, Mapping) else ""
        if name in datasets.DATASETS:
            about = datasets.DATASETS[name].title
        if datasets.needs_download(name):
            about += " (to be downloaded)"
        yield Entry(name, about, name)


def files(folder: str, policy: Policy) -> list[Entry]:
    """Return entries for the subfolders, then the files, that the policy lets the user see in `folder`.

    The parent folder comes first, except at the top of a guest's files.
    """
    entries = [
        Entry(f"{name}/" if is_folder else name, value=_file_argument(folder, name), is_folder=is_folder)
        for name, is_folder in policy.listing(folder)[:MAX_ENTRIES]
    ]
    if policy.guest and folder == ".":
        return entries
    above = os.path.normpath(os.path.join(folder, ".."))
    return [Entry("../", "the folder above", above, is_folder=True), *entries]


def _file_argument(folder: str, name: str) -> str:
    """Return a file's path, with ./ in front if it could be mistaken for a name or a flag."""
    path = Path(folder, name).as_posix()
    # A bare word could be taken for a data set or a family of graphs.
    return f"./{path}" if path.replace("-", "").isalnum() or path.startswith(("~", "-")) else path


def lesson_entries(policy: Policy) -> list[Entry]:
    """Return entries for the shipped lessons, then for the lessons in the current folder."""
    entries = [Entry(title, value=name) for name, title in lessons.shipped_titles().items()]
    for file in files(".", policy):
        if file.is_folder or not lessons.is_lesson(file.name):
            continue
        # Another TOML file is left out. Opening it with o says what is wrong.
        if lesson := lessons.try_open_lesson(file.value, policy):
            entries.append(Entry(lesson.title, file.value, file.value))
    return entries


class RecentValues:
    """Remember the files, kernels and graphs that the user has used, so that the arrow keys offer them.

    Each is stored with its dependents: the parameters that belong to that value, such as a file's target
    column.
    """

    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._used: dict[str, list[Any]] = {}  # by the parameter's name, which labs may share
        self._dependents: dict[Hashable, dict[str, Any]] = {}

    def remember(self, params: Params) -> None:
        """Record each file or piece of code in `params`, with the values of its dependent parameters."""
        values = dict(params)
        for name, field in fields(type(params)).items():
            if field.info.refers_to is None:
                continue
            value = values[name]
            dependents = {other: values[other] for other in field.info.dependents if other in values}
            self._dependents[_dependents_key(field, value, params)] = dependents
            used = self._used.setdefault(name, [])
            if value not in (*used, *editing.step_choices(field)) and self._exists(field, value):
                used.append(value)

    def dependents(self, field: Field, value: Any, params: Params) -> dict[str, Any]:
        """Return the dependent parameters as they were when `field` last had `value`, or else their
        defaults.
        """
        known = fields(type(params))
        last = self._dependents.get(_dependents_key(field, value, params), {})
        return {name: last.get(name, known[name].default) for name in field.info.dependents if name in known}

    def next_value(self, field: Field, value: Any, direction: int) -> Any:
        """Return the value after (`direction` 1) or before (−1) `value`, skipping any that needs a
        download.
        """
        if field.info.refers_to is None:
            return editing.step_value(field, value, direction)
        values = [*editing.step_choices(field), *self._used.get(field.name, [])]
        candidates = editing.cycle_from(values, value, direction)
        return next((candidate for candidate in candidates if not datasets.needs_download(candidate)), value)

    def _exists(self, field: Field, value: Any) -> bool:
        """Return whether the value is code or a readable file, and not a mistyped file name."""
        if field.info.refers_to == "code":
            return True
        return self._policy.stdin is not None if value == "-" else self._policy.version(value) is not None


def _dependents_key(field: Field, value: Any, params: Params) -> Hashable:
    """Return the key under which the dependents of a parameter's value are stored."""
    # A default can stand for something else, such as a typed graph, and each lab has its own.
    return field.name, value, type(params) if value == field.default else None
