"""Find the answers files that a class handed in, and merge each student's files into one history."""

import heapq
import math
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from engine.errors import InputError
from engine.phrases import listed, quoted
from tui.lessons.answers_file import Submission, read_submission
from tui.lessons.class_grades import StudentWork
from tui.lessons.history import Event
from tui.lessons.model import Lesson
from tui.lessons.names import NameIndex, Person, person_key
from tui.lessons.variants import student_key

_MIN_ID_LENGTH = 4  # a shorter id, such as the 5 of week-5.json, may be in a path by chance


class RosterEntry(Person, Protocol):
    """Describe a student on a roster."""

    @property
    def name(self) -> str:
        """Return the student's name, made unique on the roster."""


@dataclass(frozen=True)
class _NamedSubmission:
    name: str
    submission: Submission


def collect(
    paths: Iterable[str], lesson: Lesson, roster: Sequence[RosterEntry] = ()
) -> tuple[list[StudentWork], list[str]]:
    """Read the answers files at `paths`, which are files or folders, and group them by student.

    Return each student's work, and warnings about the files that were merged or not used. Every student on
    the `roster` is included under the roster's spelling, with or without answers.
    """
    notes: list[str] = []
    index = NameIndex(roster)
    of_listed: list[list[_NamedSubmission]] = [[] for _ in roster]
    of_others: dict[str, list[_NamedSubmission]] = {}
    works = []
    handed_in = sorted(
        _read_submissions(paths, lesson, notes), key=lambda file: (os.path.getmtime(file.name), file.name)
    )
    spellings = {_name_words(file.submission.student) for file in handed_in}
    for file in handed_in:
        typed = file.submission.student
        found = index.candidates(typed)
        if len(found) > 1:
            found = _choose_among_namesakes(file, found, roster, spellings)
        elif not found and (found := _owner_by_path(file.name, roster)):
            notes.append(
                f"{file.name} has the name {quoted(typed)}, and is taken for {roster[found[0]].name}'s."
            )
        if len(found) == 1:
            of_listed[found[0]].append(file)
        elif found:
            name = f"{typed} ({file.name})"
            works.append(StudentWork(name, file.submission.history, name, typed))
            notes.append(
                f"{file.name} could be from {' or '.join(roster[each].name for each in found)}, "
                "and has a row of its own. Put the student's id in the file's name."
            )
        else:
            of_others.setdefault(person_key(typed), []).append(file)
    for student, files in zip(roster, of_listed, strict=True):
        variant_name = files[-1].submission.student if files else student.name
        history = _merge_files(student.name, files, notes)
        works.append(
            StudentWork(student.name, history, student.listed_name, variant_name, tuple(student.identifiers))
        )
    for files in of_others.values():
        name = files[-1].submission.student
        works.append(StudentWork(name, _merge_files(name, files, notes), name, name))
        if roster:
            notes.append(
                f"{name}, of {files[-1].name}, is not on the roster. If that is a slip, put the file in a "
                "folder with the student's name or id."
            )
    return sorted(works, key=lambda work: student_key(work.name)), notes


def _name_words(name: str) -> frozenset[str]:
    """Return the set of a name's words, in lower case but with their accents."""
    return frozenset(student_key(name).replace(",", " ").split())


def _choose_among_namesakes(
    file: _NamedSubmission,
    namesakes: list[int],
    roster: Sequence[RosterEntry],
    spellings: set[frozenset[str]],
) -> list[int]:
    """Return the roster indices, among `namesakes`, of the students who may have sent this file.

    An id in the path decides, or else the accents. Anyone may leave their accents out, so a name without
    accents decides only if the other namesakes' names are among the `spellings` of the class's files.
    """
    if by_id := [each for each in namesakes if _has_id(file.name, roster[each].identifiers)]:
        return by_id
    typed = file.submission.student
    listed_as = {each: _name_words(roster[each].listed_name) for each in namesakes}
    if typed.isascii() and not spellings.issuperset(listed_as.values()):
        return namesakes
    return [each for each in namesakes if listed_as[each] == _name_words(typed)] or namesakes


def _owner_by_path(path: str, roster: Sequence[RosterEntry]) -> list[int]:
    """Return the roster index of the only student whose id or name is in the path, as a list; or else []."""
    # Moodle's downloads add _123_assignsubmission_file to the name.
    folder = person_key(os.path.basename(os.path.dirname(path)).partition("_")[0])
    owners = [
        index
        for index, student in enumerate(roster)
        if person_key(student.listed_name) == folder
        or _has_id(path, [one for one in student.identifiers if len(one.partition("@")[0]) >= _MIN_ID_LENGTH])
    ]
    return owners if len(owners) == 1 else []


def _has_id(path: str, identifiers: Iterable[str]) -> bool:
    """Return whether a file's name or folder contains one of the ids, as in a course system's downloads."""
    last_parts = "/".join(Path(path).parts[-2:])
    patterns = (rf"(?<![^\W_]){re.escape(one.partition('@')[0] or one)}(?![^\W_])" for one in identifiers)
    return any(re.search(pattern, last_parts, re.IGNORECASE) for pattern in patterns)


def _merge_files(student: str, files: Sequence[_NamedSubmission], notes: list[str]) -> Sequence[Event]:
    """Merge the events of a student's files, given oldest first. If there are several, warn in `notes`."""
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
        + (" For two students, give a --roster with both, and their ids." if len(spellings) > 1 else "")
    )
    return merge_histories([*undated.values(), *dated])


def merge_histories(histories: Iterable[Sequence[Event]]) -> list[Event]:
    """Merge several lists of a student's answers and notices in order of time, dropping duplicates."""
    events = heapq.merge(*histories, key=lambda event: -math.inf if event.time is None else event.time)
    return list({event.model_dump_json(): event for event in events}.values())


def _read_submissions(paths: Iterable[str], lesson: Lesson, notes: list[str]) -> Iterator[_NamedSubmission]:
    """Yield the answers files for this lesson at `paths`. Append a warning to `notes` for each other file."""
    files = {os.path.realpath(file): file for name in paths for file in _files_in(name, notes)}
    for file in files.values():
        try:
            submission = read_submission(file)
        except InputError as error:
            notes.append(f"{error} It is not graded.")
            continue
        if submission.is_for(lesson):
            notes += submission.notes
            yield _NamedSubmission(file, submission)
        else:
            notes.append(
                f"{file} answers another lesson, {quoted(submission.lesson)}. It is not graded, "
                "unless the key has that title."
            )


def _files_in(name: str, notes: list[str]) -> Iterator[str]:
    """Yield the named file, or the JSON files in the named folder and those below it.

    A warning is appended to `notes` for unreadable folders and for files that are not JSON.
    """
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
