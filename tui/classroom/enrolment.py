"""Match each row of a roster with a student in the class's database.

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
from tui.classroom.store.known_rosters import remember_roster
from tui.lessons.names import NameIndex, match_people, matching_key, person_key


class ClassList:
    """Hold the students on a roster, by key and in the roster's order."""

    def __init__(self, students: Sequence[Enrolment], ambiguities: Sequence[str] = ()) -> None:
        self.students = {student.key: student for student in students}
        self.ambiguities = list(ambiguities)  # a sentence for each row that is left out, with the remedy
        self._in_order = list(students)
        self._index = NameIndex(students)

    def find(self, typed_name: str) -> Enrolment | None:
        """Return the one student who has this login, name, id or address, or None if none or several do."""
        if matching_key(typed_name) in self.students:
            return self.students[matching_key(typed_name)]
        candidates = self._index.candidates(typed_name)
        return self._in_order[candidates[0]] if len(candidates) == 1 else None


def enrol(roster: Roster, database: Database) -> ClassList:
    """Match the roster with `match_roster`, and store and return the result. Call this in a transaction."""
    class_list = match_roster(roster, database)
    stored = set(database.enrolments())
    database.set_enrolments([student for student in class_list.students.values() if student not in stored])
    names = {key: [student.listed_name, *student.identifiers] for key, student in class_list.students.items()}
    remember_roster(database, Path(roster.file), names, is_complete=not class_list.ambiguities)
    return class_list


def match_roster(roster: Roster, database: Database) -> ClassList:
    """Match each row of the roster with a stored student, or give it a new key. Nothing is stored.

    A row that could be a stored student, as could another row, is left out and reported in `ambiguities`.
    """
    entries, enrolled = roster.entries, database.enrolments()
    variant_names = {
        index: enrolled[enrolled_index].variant_name
        for index, enrolled_index in match_people(entries, enrolled, names_first=True).items()
        if not _are_different_people(entries[index], enrolled[enrolled_index])
    }
    unlisted = [student for student in enrolled if student.variant_name not in variant_names.values()]
    legacy = _legacy_students(database, enrolled)
    claims = {
        index: claim
        for index, entry in enumerate(entries)
        if index not in variant_names and (claim := _find_previous_name(entry, legacy, unlisted))
    }
    claim_counts = Counter(map(matching_key, claims.values()))
    taken = {student.key for student in enrolled} | legacy.keys()
    students, ambiguities = [], []
    for index, entry in enumerate(entries):
        name = variant_names.get(index) or claims.get(index)
        if index in claims and claim_counts[matching_key(claims[index])] > 1:
            ambiguities.append(
                f"{roster.file}, line {entry.lines[0]}: {entry.name} is one of several who could be the "
                f"student that the class knows as {quoted(claims[index])}. Take the newcomers out of "
                "the roster, run `eigenlab class codes`, and put them back."
            )
            continue
        if name is None:
            numbered = (f"{entry.name} {number}" for number in itertools.count(2))
            name = next(
                candidate
                for candidate in itertools.chain([entry.name], numbered)
                if matching_key(candidate) not in taken
            )
            taken.add(matching_key(name))
        students.append(Enrolment(name, entry.name, entry.identifiers))
    return ClassList(students, ambiguities)


def _are_different_people(entry: Entry, student: Enrolment) -> bool:
    """Return whether a row and a stored student share a name, and are known to be namesakes by their ids."""
    is_shared = bool(entry.disambiguator) or student.listed_name != student.name
    ours, theirs = ({id.casefold().lstrip("0") for id in each.identifiers} for each in (entry, student))
    return is_shared and bool(ours and theirs) and not ours & theirs


def _legacy_students(database: Database, enrolled: Sequence[Enrolment]) -> dict[str, str]:
    """Return the students who have a password or a visit but no enrolment, as in a schema 1 database.

    The result maps each key to the name at their last visit, which is empty if they never logged in.
    """
    visitors = {day.student.key: day.student.name for day in database.attendance() if day.student.is_proven}
    keys = (database.passwords().keys() | visitors.keys()) - {student.key for student in enrolled}
    return {key: visitors.get(key, "") for key in keys}


def _find_previous_name(entry: Entry, legacy: Mapping[str, str], unlisted: Sequence[Enrolment]) -> str | None:
    """Return the name under which the database may know a row that matches no enrolment, or None.

    `legacy` is from `_legacy_students`, and `unlisted` has the enrolled students whom no row matches.
    """
    surname, comma, given = entry.listed_name.partition(",")
    spellings = [
        entry.first_cell,
        entry.name,
        entry.listed_name,
        f"{given.strip()} {surname}" if comma else "",
    ]
    known = [name for name in spellings if matching_key(name) in legacy]
    if known:
        # A teacher who tried two rosters has left two records, of which the one in use counts.
        name = max(known, key=lambda name: bool(legacy[matching_key(name)]))
        return name if name == entry.first_cell else legacy[matching_key(name)] or name
    for student in unlisted if entry.disambiguator else ():
        if not student.identifiers and person_key(student.name) == person_key(entry.listed_name):
            return student.variant_name
    return None
