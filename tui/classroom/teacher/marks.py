"""Load the answers in a class's database for marking, and return the marked sheets to the students."""

import time
from collections.abc import Iterable, Mapping, Sequence

from tui.classroom.identity import Enrolment, Student
from tui.classroom.store.database import Database
from tui.lessons.class_grades import Grades, StudentWork
from tui.lessons.collect_answers import merge_histories
from tui.lessons.history import Event, Notice, NoticeKind
from tui.lessons.marked_sheet import Sheet
from tui.lessons.names import person_key
from tui.lessons.versions import version_of


def load_work(
    database: Database, title: str, known: Mapping[str, Enrolment], absentees: Sequence[str] = ()
) -> tuple[dict[Student, StudentWork], list[str]]:
    """Return each student's work on the lesson with this title, and notes on names that were merged.

    `known` has a roster's students by key, whose names and identifiers are used. `absentees` lists those of
    its keys that get a StudentWork even if they have answered nothing.
    """
    proven: dict[str, tuple[Student, list[Event]]] = {key: (known[key].student(), []) for key in absentees}
    spellings: dict[str, list[tuple[Student, list[Event]]]] = {}
    for student, history in database.histories(title):
        if not student.is_proven:
            spellings.setdefault(person_key(student.name), []).append((student, history))
        else:
            proven[student.key] = known[student.key].student() if student.key in known else student, history
    works: dict[Student, StudentWork] = {}
    for key, (student, history) in proven.items():
        listed = known.get(key) or Enrolment(student.name, student.name, ())
        is_name_taken = any(work.name == student.name for work in works.values())
        name = f"{student.name} ({student.login})" if is_name_taken else student.name
        works[student] = StudentWork(
            name, history, listed.listed_name, student.variant_name, listed.identifiers
        )
    proven_names = {person_key(work.listed_name) for work in works.values()}
    notes = []
    for person, entries in spellings.items():
        student = entries[-1][0]
        # Anyone can give any name without a roster, so this work never counts as a proven student's.
        name = student.name + (" (unproven)" if person in proven_names else "")
        works[student] = StudentWork(
            name, merge_histories([history for _, history in entries]), name, student.name
        )
        if len(entries) > 1:
            notes.append(f"{' and '.join(repr(each.name) for each, _ in entries)} are graded as one student.")
    return dict(sorted(works.items(), key=lambda item: item[0].id)), notes


def return_sheets(database: Database, grades: Grades, sheets: Mapping[Student, Sheet]) -> bool:
    """Store each student's marked sheet, and return whether that closes the lesson to the whole class.

    A sheet reveals correct answers, so its student's later answers count as late. So do everyone else's,
    unless the lesson's due time is still to come.
    """
    key = grades.lesson
    is_closed = key.due_time is None or key.due_time <= time.time()
    # Each notice names a version of its question, so that it leaves another lesson of this title alone.
    versions = {step.id: [version_of(key, step)] for step in key.questions}
    for marks in grades.marks.values():
        for mark in marks:
            known = versions[mark.step.id]
            if mark.answer and mark.answer.version and mark.answer.version not in known:
                known.append(mark.answer.version)  # as a handout has it, or the key before an edit

    def notices(kind: NoticeKind, ids: Iterable[str]) -> list[Notice]:
        return [Notice(kind=kind, id=id, version=version) for id in ids for version in versions[id]]

    with database.transaction():
        for student, sheet in sheets.items():
            database.set_sheet(student, key.title, sheet.model_dump_json())
            answered = [item.id for item in sheet.items if item.answer is not None]
            database.add_events(key.title, student, notices("told", answered))
        if is_closed:
            database.add_events(key.title, None, notices("revealed", versions))
    return is_closed
