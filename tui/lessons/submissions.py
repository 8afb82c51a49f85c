"""Finding the answers files that a class handed in, and joining each student's files into one history."""

import heapq
import math
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from engine.errors import InputError
from engine.phrases import listed, quoted
from tui.lessons.answers_file import Submission, read_submission
from tui.lessons.grading import Work
from tui.lessons.history import Event
from tui.lessons.matching import NameIndex, Person
from tui.lessons.names import person_key
from tui.lessons.schema import Lesson
from tui.lessons.variants import student_key


class Listed(Person, Protocol):
    """A student on a roster."""

    @property
    def name(self) -> str:
        """Their name, which is unique on the roster."""


@dataclass(frozen=True)
class _File:
    name: str
    submission: Submission


def collect(
    names: Iterable[str], lesson: Lesson, roster: Sequence[Listed] = ()
) -> tuple[list[Work], list[str]]:
    """Return each student's work in these files and folders, and notes on files that are merged or unused.

    Each student on the `roster` has a Work under the roster's spelling, with or without answers.
    """
    notes: list[str] = []
    index = NameIndex(roster)
    of_listed: list[list[_File]] = [[] for _ in roster]
    of_others: dict[str, list[_File]] = {}
    works = []
    for file in sorted(
        _files_for(names, lesson, notes), key=lambda file: (os.path.getmtime(file.name), file.name)
    ):
        typed = file.submission.student
        found = index.candidates(typed)
        if len(found) > 1:
            found = [each for each in found if _names_in_path(roster[each], file.name)] or found
        if len(found) == 1:
            of_listed[found[0]].append(file)
        elif found:
            name = f"{typed} ({file.name})"
            works.append(Work(name, file.submission.history, name, typed))
            notes.append(
                f"{file.name} could be from {' or '.join(roster[each].name for each in found)}, "
                "and has a row of its own. Put the student's id in the file's name."
            )
        else:
            of_others.setdefault(person_key(typed), []).append(file)
    for student, files in zip(roster, of_listed, strict=True):
        variant_name = files[-1].submission.student if files else student.name
        history = _joined(student.name, files, notes)
        works.append(
            Work(student.name, history, student.listed_name, variant_name, tuple(student.identifiers))
        )
    for files in of_others.values():
        name = files[-1].submission.student
        works.append(Work(name, _joined(name, files, notes), name, name))
        if roster:
            notes.append(f"{name}, of {files[-1].name}, is not on the roster.")
    return sorted(works, key=lambda work: student_key(work.name)), notes


def _names_in_path(student: Person, path: str) -> bool:
    """Return whether a file's path holds one of the student's ids, as a course system's downloads do."""
    patterns = (
        rf"(?<![^\W_]){re.escape(one.partition('@')[0] or one)}(?![^\W_])" for one in student.identifiers
    )
    return any(re.search(pattern, path, re.IGNORECASE) for pattern in patterns)


def _joined(student: str, files: Sequence[_File], notes: list[str]) -> Sequence[Event]:
    """Return one history from a student's files, which are given oldest first."""
    if len(files) < 2:
        return files[0].submission.history if files else []
    # Answers file 1 kept no times, so of its answers only the newest file's count, for each spelling.
    undated = {
        student_key(file.submission.student): events
        for file in files
        if (events := [event for event in file.submission.history if event.time is None])
    }
    dated = [[event for event in file.submission.history if event.time is not None] for file in files]
    spellings = list(dict.fromkeys(quoted(file.submission.student) for file in files))
    notes.append(
        f"{student} has {len(files)} files"
        + (f", as {listed(spellings)}" if len(spellings) > 1 else "")
        + f": {', '.join(file.name for file in files)}. They are graded as one student's."
    )
    return merged_histories([*undated.values(), *dated])


def merged_histories(histories: Iterable[Sequence[Event]]) -> list[Event]:
    """Return the events of several histories in order of time, with those that they share only once."""
    events = heapq.merge(*histories, key=lambda event: -math.inf if event.time is None else event.time)
    return list({event.model_dump_json(): event for event in events}.values())


def _files_for(names: Iterable[str], lesson: Lesson, notes: list[str]) -> Iterator[_File]:
    files = {os.path.realpath(file): file for name in names for file in _files_in(name, notes)}
    for file in files.values():
        try:
            submission = read_submission(file)
        except InputError as error:
            notes.append(f"{error} It is not graded.")
            continue
        if submission.is_for(lesson):
            notes += submission.notes
            yield _File(file, submission)
        else:
            notes.append(
                f"{file} answers another lesson, {quoted(submission.lesson)}. It is not graded, "
                "unless the key has that title."
            )


def _files_in(name: str, notes: list[str]) -> Iterator[str]:
    """Yield the named file, or the JSON files in the named folder and those below it."""
    name = os.path.expanduser(name)
    if not os.path.isdir(name):
        yield name
        return

    def note_unreadable(error: OSError) -> None:
        notes.append(f"Cannot read the folder {error.filename}: {error.strerror}.")

    others = []
    for folder, subfolders, files in os.walk(name, onerror=note_unreadable):
        # A zip file from a Mac holds a hidden companion of each file.
        subfolders[:] = sorted(one for one in subfolders if not one.startswith((".", "__MACOSX")))
        for file in sorted(one for one in files if not one.startswith(".")):
            if file.lower().endswith(".json"):
                yield os.path.join(folder, file)
            elif not file.lower().endswith((".toml", ".csv")):  # the teacher's own key, roster and marks
                others.append(os.path.relpath(os.path.join(folder, file), name))
    if others:
        notes.append(f"In {name}, only .json files are read, and so not {listed(others, most=10)}.")
