"""Deciding which student in the class's records each row of a roster is.

A student keeps their password, answers, folder and variants when the roster is exported again, when their
name is corrected, and when a namesake joins.
"""

import itertools
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from engine.phrases import quoted
from tui.classroom.identity import Enrolment
from tui.classroom.roster import Entry, Roster
from tui.classroom.store.database import Database
from tui.classroom.store.known_rosters import note_roster
from tui.lessons.names import NameIndex, match_people, matching_key, person_key


class ClassList:
    """The students on a roster, by their key and in the roster's order."""

    def __init__(self, students: Sequence[Enrolment], ambiguities: Sequence[str] = ()) -> None:
        self.students = {student.key: student for student in students}
        self.ambiguities = list(ambiguities)  # a sentence for each row that is left out, with the remedy
        self._in_order = list(students)
        self._index = NameIndex(students)

    def find(self, typed: str) -> Enrolment | None:
        """Return the student who has this login, name, id or address, if exactly one does."""
        if matching_key(typed) in self.students:
            return self.students[matching_key(typed)]
        candidates = self._index.candidates(typed)
        return self._in_order[candidates[0]] if len(candidates) == 1 else None


def enrol(roster: Roster, database: Database) -> ClassList:
    """Return the `match_roster`, and store it. Call this inside a transaction."""
    listed = match_roster(roster, database)
    stored = set(database.enrolments())
    database.set_enrolments([student for student in listed.students.values() if student not in stored])
    names = {key: [student.listed_name, *student.identifiers] for key, student in listed.students.items()}
    note_roster(database, Path(roster.file), names, is_complete=not listed.ambiguities)
    return listed


def match_roster(roster: Roster, database: Database) -> ClassList:
    """Match each row of the roster with a student in the records, or give it a new key. Nothing is stored."""
    entries, enrolled = roster.entries, database.enrolments()
    variant_names = {
        index: enrolled[other].variant_name
        for index, other in match_people(entries, enrolled, names_first=True).items()
        if not _are_namesakes(entries[index], enrolled[other])
    }
    unlisted = [student for student in enrolled if student.variant_name not in variant_names.values()]
    earlier = _from_before_enrolments(database, enrolled)
    claims = {
        index: claim
        for index, entry in enumerate(entries)
        if index not in variant_names and (claim := _earlier_name(entry, earlier, unlisted))
    }
    rivals = Counter(map(matching_key, claims.values()))
    taken = {student.key for student in enrolled} | earlier.keys()
    students, ambiguities = [], []
    for index, entry in enumerate(entries):
        name = variant_names.get(index) or claims.get(index)
        if index in claims and rivals[matching_key(claims[index])] > 1:
            ambiguities.append(
                f"{roster.file}, line {entry.lines[0]}: {entry.name} is one of several who could be the "
                f"student that the class knows as {quoted(claims[index])}. Take the newcomers out of "
                "the roster, run `eigenlab class codes`, and put them back."
            )
            continue
        if name is None:
            numbered = (f"{entry.name} {number}" for number in itertools.count(2))
            name = next(
                one for one in itertools.chain([entry.name], numbered) if matching_key(one) not in taken
            )
            taken.add(matching_key(name))
        students.append(Enrolment(name, entry.name, entry.identifiers))
    return ClassList(students, ambiguities)


def _are_namesakes(entry: Entry, student: Enrolment) -> bool:
    """Return whether a name is known to be shared, and these two who bear it have different identifiers."""
    is_shared = bool(entry.distinction) or student.listed_name != student.name
    ours, theirs = ({one.casefold().lstrip("0") for one in each.identifiers} for each in (entry, student))
    return is_shared and bool(ours and theirs) and not ours & theirs


def _from_before_enrolments(database: Database, enrolled: Sequence[Enrolment]) -> dict[str, str]:
    """Return the students whom an earlier release admitted: each key, with the name at their last visit.

    The name is empty for a student who has a password, and never came.
    """
    visitors = {day.student.key: day.student.name for day in database.attendance() if day.student.is_proven}
    keys = (database.passwords().keys() | visitors.keys()) - {student.key for student in enrolled}
    return {key: visitors.get(key, "") for key in keys}


def _earlier_name(entry: Entry, earlier: Mapping[str, str], unlisted: Sequence[Enrolment]) -> str | None:
    """Return the name under which the records may know an entry that matches no enrolment."""
    surname, comma, given = entry.listed_name.partition(",")
    spellings = [
        entry.first_cell,
        entry.name,
        entry.listed_name,
        f"{given.strip()} {surname}" if comma else "",
    ]
    known = [name for name in spellings if matching_key(name) in earlier]
    if known:
        # A teacher who tried two rosters has left two records, of which the one in use counts.
        name = max(known, key=lambda name: bool(earlier[matching_key(name)]))
        return name if name == entry.first_cell else earlier[matching_key(name)] or name
    for student in unlisted if entry.distinction else ():
        if not student.identifiers and person_key(student.name) == person_key(entry.listed_name):
            return student.variant_name
    return None
