"""What the server knows of each student, for the teacher's private page."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, Literal, Protocol

from pydantic import BaseModel

from tui.classroom.identity import Student, StudentId
from tui.classroom.store.records import StoredAnswer
from tui.classroom.teaching.poll_count import PollCount


class Attendee(Protocol):
    """What the overview needs of a student's session."""

    student: Student
    person: Hashable
    place: Any
    following: bool


class StudentRow(BaseModel, frozen=True):
    """One student."""

    name: str
    presence: Literal["here", "following", "absent"]
    answered: list[str]  # the ids of their stored answers to the homework
    has_responded: bool = False  # to the current poll
    lab: str = ""  # empty until they leave the opening screen
    lesson: str | None = None  # the file that they have open
    step: int = 0  # from 0


class Overview(BaseModel, frozen=True):
    """The whole class."""

    students: list[StudentRow]
    homework: str | None  # the title of the lesson whose answers are listed
    has_roster: bool
    has_poll: bool


def overview_of(
    apps: Sequence[Attendee],
    roster: Mapping[str, str] | None,
    homework: str | None,
    answers: Sequence[StoredAnswer],
    count: PollCount,
) -> Overview:
    """A row for each person in the app, and then for those who are known by the roster or their answers."""
    answered: dict[StudentId, list[str]] = defaultdict(list)
    for answer in answers:
        answered[answer.student.id].append(answer.question)

    here = []
    for app in {app.person: app for app in apps}.values():
        place = app.place or {}
        row = StudentRow(
            name=app.student.name,
            presence="following" if app.following else "here",
            answered=answered[app.student.id],
            has_responded=app.person in count.responses,
            lab=place.get("state", {}).get("lab", ""),
            lesson=place.get("lesson"),
            step=place.get("step", 0),
        )
        here.append(row)

    if roster is None:
        known = {answer.student.id: answer.student.name for answer in answers}
    else:
        known = {(key, True): name for key, name in roster.items()}
    present = {app.student.id for app in apps}
    absent = [
        StudentRow(name=name, presence="absent", answered=answered[id], has_responded=id in count.responses)
        for id, name in known.items()
        if id not in present
    ]
    students = sorted(here + absent, key=lambda row: (row.presence == "absent", row.name.casefold()))
    return Overview(
        students=students, homework=homework, has_roster=roster is not None, has_poll=count.poll is not None
    )
