"""Marking the answers that a class server has stored."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from engine.phrases import counted
from tui.classroom.identity import Student, StudentId
from tui.lessons.grading import Grades, grade
from tui.lessons.history import Event
from tui.lessons.marking import Evaluate
from tui.lessons.rule import standing
from tui.lessons.schema import Lesson


def grade_stored(
    key: Lesson, stored: Sequence[tuple[Student, list[Event]]], roster: Iterable[str], evaluate: Evaluate
) -> tuple[Grades, list[bool]]:
    """The grades of answers that are given oldest first, and whether each row's name is proven.

    Each name on the `roster` has a row, with or without answers. An answer is marked in the variant that the
    student saw, even if their name has been respelt since.
    """
    by_student: dict[StudentId, dict[str, dict[str, str]]] = defaultdict(lambda: defaultdict(dict))
    latest: dict[StudentId, Student] = {}
    for student, history in stored:
        latest[student.id] = student
        for id in {event.id for event in history}:
            if answer := standing([event for event in history if event.id == id], key.due_time).counted:
                by_student[student.id][answer.student][id] = answer.text
        by_student[student.id].setdefault(student.name, {})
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
