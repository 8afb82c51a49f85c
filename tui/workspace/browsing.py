"""What the app offers to open: named data, the files in a folder, and lessons."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from tui import labs, lessons
from tui.core import datasets
from tui.core.params import Field, fields
from tui.core.policy import Policy

MAX_ENTRIES = 2000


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
