"""One student at one lesson: which of their answers count, and what they may be told."""

from collections.abc import Mapping
from typing import Protocol

from engine.errors import InputError
from engine.phrases import numeral
from tui.core.account import Account
from tui.core.policy import Policy
from tui.core.read_files import ReadFiles
from tui.formatting import shortened
from tui.lessons import responses, shipped
from tui.lessons.answers_file import AnswersFile, default_name
from tui.lessons.marking import FilledQuestion
from tui.lessons.schema import Lesson, Step
from tui.lessons.variants import for_student, student_key

MAX_NAME_LENGTH = 200
_ECHO_LENGTH = 60


class AnswerStore(Protocol):
    """Where one student's answers to one lesson are kept."""

    name: str  # for messages; empty if the answers are lost on leaving

    def load(self) -> dict[str, str]:
        """The stored answers by id."""

    def add(self, answers: Mapping[str, str], *, replace: bool) -> dict[str, str]:
        """Store these answers, over earlier ones only with `replace`, and return all that are stored.

        If they cannot be stored, raise an InputError and keep the earlier ones.
        """


class UnsavedAnswers:
    """A store in memory, for someone who gives no name or cannot write files."""

    name = ""

    def __init__(self) -> None:
        self._answers: dict[str, str] = {}

    def load(self) -> dict[str, str]:
        """The answers by id."""
        return dict(self._answers)

    def add(self, answers: Mapping[str, str], *, replace: bool) -> dict[str, str]:
        """Keep these answers, over earlier ones only with `replace`, and return all."""
        self._answers |= {id: text for id, text in answers.items() if replace or id not in self._answers}
        return self.load()


class ClassAnswers:
    """The store of a student in a class, which the server keeps."""

    name = "the class's records"

    def __init__(self, account: Account, lesson: Lesson) -> None:
        self._account = account
        self._title = lesson.title

    def load(self) -> dict[str, str]:
        """The stored answers by id."""
        return self._account.answers(self._title)

    def add(self, answers: Mapping[str, str], *, replace: bool) -> dict[str, str]:
        """Store these answers, for good unless they may be replaced, and return all that are stored."""
        return self._account.add_answers(self._title, answers, final=not replace)

    def is_withheld(self, id: str) -> bool:
        """Whether feedback on this question waits for the teacher."""
        return self._account.is_withheld(self._title, id)


class Attempt:
    """A student's variant of a lesson, with their answers. All that tells of marks goes through here."""

    def __init__(self, lesson: Lesson, student: str | None, store: AnswerStore) -> None:
        """`lesson` holds the student's variant already."""
        self.lesson = lesson
        self.student = student
        self.store = store
        self.answers = store.load()

    def reload(self) -> None:
        """Take up any answers that were stored from elsewhere."""
        self.answers = self.store.load()

    def is_withheld(self, id: str) -> bool:
        """Whether the teacher has asked the class this question, and has yet to reveal it."""
        return isinstance(self.store, ClassAnswers) and self.store.is_withheld(id)

    def is_settled(self, id: str) -> bool:
        """Whether this question is answered and not withheld, so that a prediction's result may show."""
        return id in self.answers and not self.is_withheld(id)

    def gives_feedback(self, id: str) -> bool:
        """Whether an answer to this question may be marked and explained now."""
        return self.is_instant and not self.is_withheld(id)

    @property
    def is_instant(self) -> bool:
        """Whether the student is told at once. Then the first answer counts, and otherwise the last."""
        return self.lesson.feedback == "instant"

    @property
    def is_for_reading(self) -> bool:
        """Whether a printout may give everything away: the lesson tells its answers, and nobody is named."""
        return self.is_instant and self.student is None

    @property
    def unanswered(self) -> list[Step]:
        """The steps that still wait for an answer."""
        return [step for step in self.lesson.questions if step.id not in self.answers]

    @property
    def progress(self) -> str:
        """How far the student is: "2 of 5 answered"."""
        count = len(self.lesson.questions)
        return f"{count - len(self.unanswered)} of {count} answered"

    @property
    def resume_index(self) -> int:
        """The step to carry on from: the one after the last of the answers that were given without a gap."""
        if not self.unanswered:
            return 0
        gap = self.unanswered[0].number
        return max((step.number for step in self.lesson.questions if step.number < gap), default=0)

    def record(self, answers: Mapping[str, str]) -> None:
        """Store answers by id, each as `FilledQuestion.read` returned it."""
        self.answers = self.store.add(answers, replace=not self.is_instant)

    def record_files(self, read: ReadFiles) -> None:
        """Add the lesson's files and the answers file to the record of those that no save may replace."""
        self.lesson.record_files(read)
        if self.store.name:
            read.add(self.store.name)

    def is_right(self, question: FilledQuestion, answer: str) -> bool | None:
        """Whether the answer is right; None if that is not known, or not to be told."""
        return question.is_right(answer) if self.gives_feedback(question.id) else None

    def verdict(self, question: FilledQuestion, answer: str) -> str:
        """What the student is told of an answer."""
        echo = _echo(question, answer)
        is_right = self.is_right(question, answer)
        if self.is_instant and self.is_withheld(question.id):
            return f"Your answer: {echo}. The rest waits until the teacher reveals it."
        if is_right is None:
            return f"Your answer: {echo}"
        if is_right:
            return f"Right: {echo}"
        is_inexact = question.expects_number and question.tolerance and question.expected != 0
        within = f", to within {100 * question.tolerance:g}%" if is_inexact else ""
        expected = question.expected_text.rstrip(".")
        if question.choices:
            echo, expected = _set_apart(echo), _set_apart(expected)
        return f"Not right: you gave {echo}. The answer is {expected}{within}."


def _set_apart(choice: str) -> str:
    """A choice of several words in quotes, so that it does not run into the sentence around it."""
    return f"“{choice}”" if " " in choice else choice


def _echo(question: FilledQuestion, answer: str) -> str:
    """The answer in a few words, with the number that it was read as if that is not plain."""
    values = responses.readings(answer) if question.expects_number else []
    if len(values) == 1 and any(mark in answer for mark in "/^ "):
        return f"{answer} = {numeral(float(f'{values[0]:.6g}'))}"
    return shortened(answer.rstrip(".") if question.choices else answer, _ECHO_LENGTH)


def checked_name(student: str) -> str:
    """The student's name without outer spaces, or an InputError if it cannot be one."""
    name = student.strip()
    letters = " ".join(name.split()).replace("\u200c", "").replace("\u200d", "")  # some scripts need joiners
    if not letters or len(name) > MAX_NAME_LENGTH or not letters.isprintable():
        raise InputError(f"A student's name must be from 1 to {MAX_NAME_LENGTH} printable characters.")
    return name


def start_attempt(lesson: Lesson, student: str | None, policy: Policy, file: str | None = None) -> Attempt:
    """The student's attempt, carried on from their answers file: `file`, or else the usual one."""
    if policy.account is not None:
        return _class_attempt(lesson, student, policy, file)
    if file is not None:
        policy.permit_writing()
        if student is None:
            raise InputError("An answers file belongs to a student. Add: --student NAME")
    if student is None:
        return Attempt(lesson, None, UnsavedAnswers())
    student = checked_name(student)
    store: AnswerStore = UnsavedAnswers()
    if lesson.questions and not policy.guest:
        store = AnswersFile(file or default_name(lesson, student), lesson, student)
    return Attempt(for_student(lesson, student), student, store)


def _class_attempt(lesson: Lesson, student: str | None, policy: Policy, file: str | None) -> Attempt:
    """The attempt of whoever has logged in. Answers to a lesson that they uploaded are not the class's."""
    account = policy.account
    assert account is not None
    if student is not None and student_key(student) != student_key(account.name):
        raise InputError(
            f"You have joined as {account.name}, and answer under that name. Leave out --student."
        )
    if file is not None:
        raise InputError("In a class the server keeps your answers, so there is no answers file to name.")
    store: AnswerStore = UnsavedAnswers()
    if lesson.questions and (lesson.file in shipped() or policy.is_class_file(lesson.file)):
        store = ClassAnswers(account, lesson)
    return Attempt(for_student(lesson, account.name), account.name, store)
