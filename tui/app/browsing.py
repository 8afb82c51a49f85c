"""What the app offers to open: named data and the files in a folder."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from engine.errors import InputError
from tui import labs, lessons
from tui.core import datasets
from tui.core.params import Field, fields
from tui.core.policy import Policy

MOST_ENTRIES = 2000


@dataclass(frozen=True)
class Entry:
    name: str
    about: str
    value: str
    folder: bool = False


def source_field(lab: str) -> Field | None:
    """The parameter that says which data the lab works on."""
    return next((field for field in fields(labs.load(lab).params).values() if field.info.positional), None)


def named(field: Field) -> Iterator[Entry]:
    from tui.labs.graph.catalogue import ABOUT  # not at launch

    for name in field.info.options:
        about = ABOUT.get(name, "")
        if entry := datasets.DATASETS.get(name):
            about = entry.title + ("" if datasets.present(name) else " (to be downloaded)")
        yield Entry(name, about, name)


def files(folder: str, policy: Policy) -> list[Entry]:
    """The folders, then the files, that the policy lets this user see in `folder`."""
    entries = [
        Entry(f"{name}/", "", _joined(folder, name), True)
        if is_folder
        else Entry(name, "", _joined(folder, name))
        for name, is_folder in policy.listing(folder)[:MOST_ENTRIES]
    ]
    up = Entry("../", "the folder above", os.path.normpath(os.path.join(folder, "..")), True)
    return entries if policy.guest and folder == "." else [up, *entries]


def _joined(folder: str, name: str) -> str:
    path = Path(folder, name).as_posix()
    # A bare word could be taken for a data set or a family of graphs.
    return f"./{path}" if path.replace("-", "").isalnum() or path.startswith(("~", "-")) else path


def lesson_entries(policy: Policy) -> list[Entry]:
    """The shipped lessons, then those in the folder at hand."""
    entries = []
    for name in [
        *lessons.shipped(),
        *(e.value for e in files(".", policy) if lessons.is_lesson(e.name) and not e.folder),
    ]:
        try:
            lesson = lessons.open_lesson(name, policy)
        except InputError:
            continue  # some other TOML file; opening it with o says what is wrong
        entries.append(Entry(lesson.title, "" if name in lessons.shipped() else name, name))
    return entries
