"""Marking a class's answers against the key. Nothing that a student's file says of marks is believed."""

import math
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from engine.errors import InputError
from engine.phrases import listed, quoted
from tui.charts.model import Columns
from tui.lessons import marking, variants
from tui.lessons.answers_file import Submission, read_submission
from tui.lessons.marking import Evaluate
from tui.lessons.schema import Lesson, Step

TABLES = ("marks", "free", "questions", "answers")


@dataclass(frozen=True)
class Mark:
    """One student's answer to one question, and what it earned."""

    student: str
    step: Step
    question: str = ""  # with the student's own numbers
    answer: str | None = None  # None if they gave none
    expected: str | None = None
    is_right: bool | None = None  # None if the key does not say

    @property
    def points(self) -> float | None:
        """The points earned, or None if a person has to decide."""
        if self.answer is not None and self.is_right is None:
            return None
        return worth(self.step) if self.is_right else 0


@dataclass(frozen=True)
class Grades:
    """Each student's marks, in the order of the questions, and what could not be marked."""

    lesson: Lesson
    marks: Mapping[str, Sequence[Mark]]
    notes: Sequence[str]


def worth(step: Step) -> float:
    """The most points that a step gives."""
    return (step.question.points or 0) if step.question else 0


def collect(names: Iterable[str], lesson: Lesson) -> tuple[list[Submission], list[str]]:
    """Each student's submission among these files and folders, and a note on each file that is not used."""
    notes: list[str] = []
    by_student: dict[str, dict[str, Submission]] = {}
    files = {os.path.realpath(file): file for name in names for file in _files_in(name, notes)}
    for file in files.values():
        try:
            submission = read_submission(file)
        except InputError as error:
            notes.append(f"{error} It is not graded.")
            continue
        if submission.is_for(lesson):
            by_student.setdefault(variants.student_key(submission.student), {})[file] = submission
        else:
            notes.append(f"{file} answers another lesson, {quoted(submission.lesson)}. It is not graded.")
    submissions = []
    for _, own in sorted(by_student.items()):
        newest = max(own, key=lambda file: (os.path.getmtime(file), file))
        submissions.append(own[newest])
        if len(own) > 1:
            agree = all(other.answers == own[newest].answers for other in own.values())
            outcome = "Their answers are the same." if agree else f"Only {newest}, changed last, is graded."
            notes.append(f"{own[newest].student} has {len(own)} files: {', '.join(own)}. {outcome}")
    return submissions, notes


def _files_in(name: str, notes: list[str]) -> Iterator[str]:
    """The named file, or the JSON files in the named folder and those below it."""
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
            elif not file.lower().endswith(".toml"):
                others.append(os.path.relpath(os.path.join(folder, file), name))
    if others:
        notes.append(f"In {name}, only .json files are read, and so not {listed(others, most=10)}.")


def grade(lesson: Lesson, answers: Mapping[str, Mapping[str, str]], evaluate: Evaluate) -> Grades:
    """Mark each student's answers by id against their own variant of the key."""
    notes: list[str] = []
    marks = {}
    ids = {step.id for step in lesson.questions}
    for student, own in answers.items():
        marks[student] = [
            _mark(lesson, step, student, own.get(step.id, ""), evaluate, notes) for step in lesson.questions
        ]
        if unknown := [id for id in own if id not in ids]:
            notes.append(f"{student} answered {listed(unknown)}, which the key does not ask.")
    return Grades(lesson, marks, notes)


def _mark(lesson: Lesson, step: Step, student: str, given: str, evaluate: Evaluate, notes: list[str]) -> Mark:
    if not given.strip():
        return Mark(student, step)
    try:
        question = marking.computed_question(
            lesson, variants.step_for_student(lesson, step, student), evaluate
        )
    except InputError as error:
        notes.append(f"{student}'s answer is left for you to mark. {error}")
        return Mark(student, step, answer=given)
    if question.expected is None:
        return Mark(student, step, question.text, given)
    try:
        answer = question.read(given)
    except InputError as error:
        notes.append(f"{student} gets no points for {step.id}. {error}")
        return Mark(student, step, question.text, given, question.expected_text, is_right=False)
    return Mark(student, step, question.text, answer, question.expected_text, question.is_right(answer))


def tables(grades: Grades) -> dict[str, Columns]:
    """The tables of TABLES: the gradebook, what is left to mark, each question's record, and every answer."""
    given = [mark for marks in grades.marks.values() for mark in marks if mark.answer is not None]
    free = [
        mark
        for step in grades.lesson.questions
        for mark in given
        if mark.step is step and mark.points is None
    ]
    return {
        "marks": _gradebook(grades),
        "free": _answer_columns(free) | {"possible": [_tidy(worth(mark.step)) for mark in free]},
        "questions": _question_records(grades.lesson, given),
        "answers": _answer_columns(given)
        | {"expected": [mark.expected for mark in given], "points": [_tidy(mark.points) for mark in given]},
    }


def _gradebook(grades: Grades) -> dict[str, list[Any]]:
    questions = grades.lesson.questions
    columns: dict[str, list[Any]] = {"student": list(grades.marks)}
    for index, step in enumerate(questions):
        if step.question is not None and step.question.points is not None:
            columns[step.id] = [_tidy(marks[index].points) for marks in grades.marks.values()]
    columns["total"] = [
        _tidy(math.fsum(mark.points or 0 for mark in marks)) for marks in grades.marks.values()
    ]
    columns["possible"] = [_tidy(math.fsum(map(worth, questions)))] * len(grades.marks)
    return columns


def _answer_columns(marks: Sequence[Mark]) -> dict[str, list[Any]]:
    return {
        "student": [mark.student for mark in marks],
        "id": [mark.step.id for mark in marks],
        "question": [mark.question for mark in marks],
        "answer": [mark.answer for mark in marks],
    }


def _question_records(lesson: Lesson, given: Sequence[Mark]) -> dict[str, list[Any]]:
    rows = []
    for step in lesson.questions:
        marks = [mark for mark in given if mark.step is step]
        has_answer = step.question is not None and step.question.answer is not None
        right = sum(bool(mark.is_right) for mark in marks) if has_answer else None
        wrong = Counter(mark.answer for mark in marks if mark.is_right is False)
        commonest, count = wrong.most_common(1)[0] if wrong else (None, None)
        rows.append(
            {
                "id": step.id,
                "possible": _tidy(worth(step)),
                "answered": len(marks),
                "right": right,
                "share_right": round(right / len(marks), 3) if right is not None and marks else None,
                "commonest_wrong": commonest,
                "commonest_wrong_count": count,
            }
        )
    return {name: [row[name] for row in rows] for name in rows[0]}


def _tidy(points: float | None) -> float | None:
    """The points as a gradebook shows them: 2 for 2.0, and 0.3 for 0.1 + 0.2."""
    if points is None:
        return None
    return int(points) if points == int(points) else round(points, 9)
