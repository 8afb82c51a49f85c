"""Grade a whole class: combine the automatic marks with the teacher's, and build the tables of results."""

import hashlib
import math
import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from engine.errors import InputError
from engine.phrases import counted, listed, quoted
from tui.charts.model import Columns
from tui.lessons import versions
from tui.lessons.answer_parsing import fold_text, read_number
from tui.lessons.history import Answer, Event, QuestionVersion
from tui.lessons.model import Lesson, Step
from tui.lessons.names import NameIndex
from tui.lessons.questions import Evaluate, Fill, question_filler
from tui.lessons.retired import SUCCESSORS, retired_questions
from tui.lessons.scoring import Mark, mark_student

TABLES = ("marks", "free", "questions", "answers")
EXTRA_CREDIT = "!"  # follows points above a question's maximum, which are otherwise refused as a typo


@dataclass(frozen=True)
class StudentWork:
    """Hold a student's identity, and their answers and notices at a lesson, which are none if absent."""

    name: str  # unique in the class
    history: Sequence[Event]
    listed_name: str  # without the suffix that distinguishes namesakes
    variant_name: str  # the spelling that selects their variants
    identifiers: tuple[str, ...] = ()  # their ids and addresses, if a roster gives any

    @property
    def answers(self) -> list[Answer]:
        """Return every answer that the student sent, oldest first."""
        return [event for event in self.history if isinstance(event, Answer)]


@dataclass(frozen=True)
class TeacherMark:
    """Hold a row of the marks file: the teacher's points or comment on one student's answer."""

    student: str
    id: str
    points: float | None
    comment: str
    checksum: str = ""  # of the answer that was marked; empty in a row that was typed by hand
    row: int = 0  # in the file, from 1
    is_extra_credit: bool = False  # whether the points were written with EXTRA_CREDIT

    @property
    def points_text(self) -> str:
        """Return the points as the teacher would type them, or "" if there are none."""
        return "" if self.points is None else f"{self.points:.12g}" + EXTRA_CREDIT * self.is_extra_credit

    def applied_to(self, mark: Mark) -> Mark:
        """Return the automatic `mark` with the teacher's comment, and with the teacher's points if given."""
        if self.points is None:
            return replace(mark, comment=self.comment)
        return replace(mark, points=self.points, comment=self.comment, is_manual=True)

    def check_points(self, step: Step) -> None:
        """Raise an InputError if the points exceed the step's maximum and are not marked as extra credit."""
        if (self.points or 0) > max_points(step) and not self.is_extra_credit:
            raise InputError(
                f"{self.points_text} is more than the {max_points(step):g} that {step.id} is worth. "
                f"For extra credit, write {self.points_text}{EXTRA_CREDIT}"
            )

    def is_outdated(self, mark: Mark) -> bool:
        """Return whether the student's answer in `mark` has changed since the teacher marked it."""
        return bool(self.checksum) and self.checksum != answer_checksum(mark)


@dataclass(frozen=True)
class Grades:
    """Hold each student's marks, by name and in the order of the questions, and warnings for the teacher."""

    lesson: Lesson
    works: Sequence[StudentWork]
    marks: Mapping[str, Sequence[Mark]]
    notes: Sequence[str]
    fill: Fill  # remembers the variants that were computed for the marks

    @property
    def possible(self) -> float:
        """Return the most points that a student can earn."""
        return math.fsum(map(max_points, self.lesson.questions))

    @property
    def unmarked(self) -> int:
        """Count the answers that are worth points and that the teacher has yet to mark."""
        return sum(
            mark.points is None and max_points(mark.step) > 0 for own in self.marks.values() for mark in own
        )

    def total(self, student: str) -> float:
        """Return the sum of a student's points, with unmarked answers as 0."""
        return math.fsum(mark.points or 0 for mark in self.marks[student])


def max_points(step: Step) -> float:
    """Return the most points that a student can earn at a step."""
    return (step.question.points or 0) if step.question else 0


def answer_checksum(mark: Mark) -> str:
    """Return a short hash of the marked answer.

    It starts with a letter, so a spreadsheet keeps it as text.
    """
    text = mark.answer.text if mark.answer else ""
    return "c" + hashlib.sha256(text.encode(errors="replace")).hexdigest()[:8]


def parse_teacher_mark(
    student: str, id: str, points: str, comment: str, checksum: str, row: int = 0
) -> TeacherMark:
    """Parse the `points` that the teacher typed for one student's answer to the question `id`.

    Blank points become None, and anything but a number from 0 raises an InputError. `checksum` is the marked
    answer's `answer_checksum`, and `row` is the row in the marks file.
    """
    points = points.strip()
    # "1/2" could mean half a point, or one point out of two.
    number = None if "/" in points else read_number(points.removesuffix(EXTRA_CREDIT))
    if points and (number is None or number < 0):
        raise InputError(f"The points must be a plain number, 0 or more, and not {quoted(points)}.")
    return TeacherMark(student, id, number, comment, checksum, row, points.endswith(EXTRA_CREDIT))


def match_teacher_marks(
    rows: Sequence[TeacherMark], file: str, key: Lesson, works: Sequence[StudentWork]
) -> tuple[dict[tuple[str, str], TeacherMark], list[str]]:
    """Match each row of the marks file `file` to a student and a question.

    Return the rows by (student's name, question id), and a warning for each row that matches nothing. An
    ambiguous name, too many points or two conflicting rows raise an InputError.
    """
    steps = {fold_text(step.id): step for step in key.questions}
    by_name = {work.name: [index] for index, work in enumerate(works)}
    names = NameIndex([replace(work, identifiers=(*work.identifiers, work.variant_name)) for work in works])
    matched: dict[tuple[str, str], TeacherMark] = {}
    notes = []
    for row in rows:
        where = f"{file}, row {row.row}"
        if row.points is None and not row.comment:
            continue
        found = by_name.get(row.student) or names.candidates(row.student)
        step = steps.get(fold_text(row.id))
        if step is None:
            notes.append(f"{where} is not used: the key has no question {quoted(row.id)}.")
        elif not found:
            notes.append(f"{where} is not used: {quoted(row.student)} has no answers, and is on no --roster.")
        elif len(found) > 1:
            choices = " or ".join(works[index].name for index in found)
            raise InputError(f"{where}: {quoted(row.student)} could be {choices}. Write one of those.")
        else:
            try:
                row.check_points(step)
            except InputError as error:
                raise InputError(f"{where}: {error}") from None
            name = works[found[0]].name
            other = matched.setdefault((name, step.id), row)
            if (other.points, other.comment) != (row.points, row.comment):
                raise InputError(f"{where} and row {other.row} both mark {step.id} for {name}. Delete one.")
    return matched, notes


def grade(
    key: Lesson,
    works: Sequence[StudentWork],
    evaluate: Evaluate,
    teacher_marks: Mapping[tuple[str, str], TeacherMark] | None = None,
    *,
    count_late: bool = False,
) -> Grades:
    """Mark every student's answers against `key`, the teacher's lesson with the right answers.

    `evaluate` runs a lab, for a right answer that depends on its result. `teacher_marks` are the teacher's
    own points and comments by (student's name, question id), which override the automatic marks. With
    `count_late`, late answers earn points too.
    """
    other_files = _other_lessons_files(key, works)
    marks: dict[str, list[Mark]] = {}
    notes = []
    fill = question_filler(key, evaluate)
    retired = retired_questions(key)
    fill_retired = question_filler(retired or key, evaluate)
    for work in works:
        own = mark_student(key, work.history, fill, count_late=count_late, other_files=other_files)
        if retired:
            earlier = mark_student(retired, work.history, fill_retired, count_late=count_late)
            own = [_or_predecessor(mark, earlier) for mark in own]
        marks[work.name], outdated = _with_teachers_marks(work.name, own, teacher_marks or {})
        if outdated:
            notes.append(f"{work.name} has changed {listed(outdated)} since you marked it. Mark it again.")
    for file, names in other_files.items():
        notes.append(
            f"{file} has this title, but asks other questions, whose answers do not count here. "
            f"It was answered by {listed(names, most=10)}. "
            "Give each lesson a title of its own."
        )
    return Grades(key, works, marks, [*notes, *_marking_notes(works, marks, count_late)], fill)


def _with_teachers_marks(
    student: str, automatic: Sequence[Mark], teacher_marks: Mapping[tuple[str, str], TeacherMark]
) -> tuple[list[Mark], list[str]]:
    """Apply the teacher's marks, keyed by (student's name, question id), to one student's automatic marks.

    Return the marks, and the ids of the answers that have changed since the teacher marked them. Those keep
    their automatic marks.
    """
    marks, outdated = [], []
    for mark in automatic:
        row = teacher_marks.get((student, mark.step.id))
        if row is not None and row.is_outdated(mark):
            outdated.append(mark.step.id)
            row = None
        marks.append(mark if row is None else row.applied_to(mark))
    return marks, outdated


def _or_predecessor(mark: Mark, retired: Sequence[Mark]) -> Mark:
    """Return `mark`, or if the student skipped its question, their mark for the question that it replaced.

    `retired` are the student's marks for the questions that a shipped lesson asked in an earlier release.
    """
    for earlier in retired:
        if SUCCESSORS[earlier.step.id] == mark.step.id and earlier.answer and not mark.answer:
            if earlier.status == "late":
                return replace(earlier, step=mark.step)
            note = earlier.note or f"It is marked as {earlier.step.id}, which this question has replaced."
            return replace(earlier, step=mark.step, status="changed", note=note)
    return mark


def _other_lessons_files(key: Lesson, works: Sequence[StudentWork]) -> dict[str, list[str]]:
    """Return the lesson files that share only a title with the key, each with the students who answered it.

    This can be decided only if some students answered the key's own file. Another file is then the key's
    handout if each shared question is what the key asks now, or what it asked of one of those students.
    """
    asked: dict[str, dict[str, list[QuestionVersion]]] = {}  # the distinct versions, by file and id
    students: dict[str, list[str]] = {}  # by file
    for work in works:
        for answer in work.answers:
            if answer.version is not None:
                students.setdefault(answer.version.file, []).append(work.name)
                seen = asked.setdefault(answer.version.file, {}).setdefault(answer.id, [])
                if answer.version not in seen:
                    seen.append(answer.version)
    of_key = asked.pop(os.path.basename(key.file), None)
    if of_key is None:
        return {}
    for step in key.questions:
        of_key.setdefault(step.id, []).append(versions.version_of(key, step))

    def is_handout(questions: Mapping[str, list[QuestionVersion]]) -> bool:
        return all(
            any(versions.is_same_question(ours, theirs) for ours in of_key[id] for theirs in questions[id])
            for id in questions.keys() & of_key.keys()
        )

    return {file: list(dict.fromkeys(students[file])) for file in asked if not is_handout(asked[file])}


def _marking_notes(
    works: Sequence[StudentWork], marks: Mapping[str, Sequence[Mark]], count_late: bool
) -> Iterator[str]:
    """Yield warnings on late, changed and unmarked answers, grouping students by question and reason.

    `marks` is by student's name, and `count_late` says whether late answers earned points.
    """
    students: dict[tuple[str, str], list[str]] = {}
    has_late = False
    for work in works:
        reasons = [(id, "The key does not ask this.") for id in _answers_not_in_key(work, marks[work.name])]
        for mark in marks[work.name]:
            if mark.is_manual:
                continue
            is_late = mark.status == "late"
            has_late = has_late or is_late
            if mark.note:
                status = "" if mark.status == "counted" else f" ({mark.status})"
                outcome = " Its cell is empty." if mark.points is None and mark.status == "changed" else ""
                reasons.append((mark.step.id + status, mark.note + outcome))
            if mark.late and not is_late and not count_late:
                reasons.append((mark.step.id, "A later answer came too late, so the earlier one is marked."))
        for reason in reasons:
            students.setdefault(reason, []).append(work.name)
    for (question, note), names in students.items():
        who = names[0] if len(names) == 1 else f"{counted(len(names), 'student')} ({listed(names, most=10)})"
        yield f"{question}, {who}: {note}"
    if has_late and not count_late:
        yield "Late answers earn nothing. Add --count-late to count them, or give points with --marks."


def _answers_not_in_key(work: StudentWork, marks: Sequence[Mark]) -> dict[str, Answer]:
    """Return, by id, the student's last answer to each question that the key does not ask."""
    ids = {mark.step.id for mark in marks} | {mark.answer.id for mark in marks if mark.answer}
    return {answer.id: answer for answer in work.answers if answer.id not in ids}


def tables(grades: Grades) -> dict[str, Columns]:
    """Return the TABLES by name: the gradebook, answers left to mark, question statistics, all answers."""
    given = [(name, mark) for name, own in grades.marks.items() for mark in own if mark.answer is not None]
    free = [
        _answer_row(name, mark) | {"possible": round_points(max_points(mark.step))}
        for name, mark in sorted(given, key=lambda pair: pair[1].step.number)
        if mark.points is None
    ]
    answers = [
        _answer_row(name, mark)
        | {
            "expected": expected_text(mark) or None,
            "points": round_points(mark.points),
            "status": mark.status,
        }
        for name, mark in given
    ]
    answers += [
        {"student": work.name, "id": id, "answer": answer.text, "status": "changed"}
        | {"question": answer.shown.text if answer.shown else ""}
        for work in grades.works
        for id, answer in _answers_not_in_key(work, grades.marks[work.name]).items()
    ]
    records = [
        _question_statistics(step, [mark for _, mark in given if mark.step is step])
        for step in grades.lesson.questions
    ]
    shared = ["student", "id", "question", "answer"]
    return {
        "marks": _gradebook(grades),
        "free": _columns(free, [*shared, "possible"]),
        "questions": _columns(records, list(records[0])),
        "answers": _columns(answers, [*shared, "expected", "points", "status"]),
    }


def expected_text(mark: Mark) -> str:
    """Return the right answer to the question as the student saw it, or "" if the key does not give it."""
    return mark.question.expected_text if mark.question else ""


def _columns(rows: Sequence[Mapping[str, Any]], names: Sequence[str]) -> Columns:
    return {name: [row.get(name) for row in rows] for name in names}


def _answer_row(student: str, mark: Mark) -> dict[str, Any]:
    assert mark.answer is not None
    question = mark.question.text if mark.question else ""
    return {"student": student, "id": mark.step.id, "question": question, "answer": _answer_text(mark)}


def _answer_text(mark: Mark) -> str:
    """Return the text of a marked answer, with a choice's letter replaced by its words."""
    assert mark.answer is not None
    try:
        return mark.question.read(mark.answer.text) if mark.question else mark.answer.text
    except InputError:
        return mark.answer.text


def _gradebook(grades: Grades) -> Columns:
    columns: dict[str, list[Any]] = {"student": list(grades.marks)}
    for index, step in enumerate(grades.lesson.questions):
        if step.question is not None and step.question.points is not None:
            columns[step.id] = [round_points(marks[index].points) for marks in grades.marks.values()]
    columns["total"] = [round_points(grades.total(student)) for student in grades.marks]
    columns["possible"] = [round_points(grades.possible)] * len(grades.marks)
    return columns


def _question_statistics(step: Step, marks: Sequence[Mark]) -> dict[str, Any]:
    """Return a question's row of statistics: how many answered, how many rightly, and the commonest error.

    Late answers that earn nothing are left out.
    """
    marks = [mark for mark in marks if mark.status != "late" or mark.points != 0]
    has_answer = step.question is not None and step.question.answer is not None
    right = sum(bool(mark.is_right) for mark in marks) if has_answer else None
    wrong = Counter(_answer_text(mark) for mark in marks if mark.is_right is False)
    commonest, count = wrong.most_common(1)[0] if wrong else (None, None)
    return {
        "id": step.id,
        "possible": round_points(max_points(step)),
        "answered": len(marks),
        "right": right,
        "share_right": round(right / len(marks), 3) if right is not None and marks else None,
        "commonest_wrong": commonest,
        "commonest_wrong_count": count,
    }


def round_points(points: float | None) -> float | None:
    """Return points without floating-point noise: 2 for 2.0, and 0.3 for 0.1 + 0.2."""
    if points is None:
        return None
    return int(points) if points == int(points) else round(points, 9)
