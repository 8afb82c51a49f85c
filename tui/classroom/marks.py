"""Marking the answers that a class server has stored."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from engine.phrases import counted
from tui.classroom.identity import Student, StudentId
from tui.classroom.store.records import StoredAnswer
from tui.lessons.grading import Grades, grade
from tui.lessons.marking import Evaluate
from tui.lessons.schema import Lesson


def grade_stored(
    key: Lesson, stored: Sequence[StoredAnswer], roster: Iterable[str], evaluate: Evaluate
) -> tuple[Grades, list[bool]]:
    """The grades of answers that are given oldest first, and whether each row's name is proven.

    Each name on the `roster` has a row, with or without answers. An answer is marked in the variant that the
    student saw, even if their name has been respelt since.
    """
    by_student: dict[StudentId, dict[str, dict[str, str]]] = defaultdict(lambda: defaultdict(dict))
    latest: dict[StudentId, Student] = {}
    for each in stored:
        by_student[each.student.id][each.student.name][each.question] = each.answer
        latest[each.student.id] = each.student
    for student in map(Student.on_roster, roster):
        if student.id not in latest:
            by_student[student.id][student.name] = {}
            latest[student.id] = student
    proven_names = {student.name for student in latest.values() if student.is_proven}

    marks = {}
    notes: list[str] = []
    students = sorted(latest.values(), key=lambda student: student.id)
    for student in students:
        by_spelling = grade(key, by_student[student.id], evaluate)
        notes += by_spelling.notes
        is_namesake = not student.is_proven and student.name in proven_names
        marks[student.name + (" (unproven)" if is_namesake else "")] = [
            next((mark for mark in of_question if mark.answer is not None), of_question[0])
            for of_question in zip(*by_spelling.marks.values(), strict=True)
        ]
    if unproven := sum(not student.is_proven for student in students):
        notes.append(f"Unproven: {counted(unproven, 'name')}. Without --roster, anyone can give any name.")
    return Grades(key, marks, notes), [student.is_proven for student in students]
