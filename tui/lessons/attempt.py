"""One student at one lesson: storing their answers, and deciding what they may be shown."""

import contextlib
import os
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

from engine.errors import InputError
from tui.core.account import Account
from tui.core.policy import Policy
from tui.core.read_files import ReadFiles
from tui.lessons import scoring, shipped, versions
from tui.lessons.answers_file import AnswersFile, default_name, encodable
from tui.lessons.history import EVENTS, Answer, Event, Notice, Shown
from tui.lessons.model import Lesson, Step
from tui.lessons.names import same_person, validate_name
from tui.lessons.questions import FilledQuestion
from tui.lessons.scoring import AnswerState, LateReason, Mark
from tui.lessons.variants import for_student


class AnswerStore(Protocol):
    """Where one student's history at one lesson is kept. A method that fails raises an InputError."""

    name: str  # for messages; empty if the answers are lost on leaving
    draft_seconds: float  # how long a changed draft may wait to be saved

    def load(self) -> tuple[list[Event], dict[str, str]]:
        """Return the history, and the drafts by name."""

    def add(self, events: Sequence[Event]) -> list[Event]:
        """Append all the events or none, and return the whole history."""

    def save_draft(self, name: str, text: str) -> None:
        """Keep text that has not been sent. An empty text removes the draft."""

    def is_withheld(self, id: str) -> bool:
        """Return whether the teacher has asked the class this question, and has yet to reveal it."""


class UnsavedAnswers:
    """An AnswerStore in memory, for someone who gives no name or cannot write files."""

    name = ""
    draft_seconds = 0.0

    def __init__(self) -> None:
        self._history: list[Event] = []

    def load(self) -> tuple[list[Event], dict[str, str]]:
        """Return the history, and no drafts."""
        return list(self._history), {}

    def add(self, events: Sequence[Event]) -> list[Event]:
        """Append the events, and return the whole history."""
        self._history += events
        return list(self._history)

    def save_draft(self, name: str, text: str) -> None:
        """Refuse, so that the app asks before it quits with a draft."""
        raise InputError("Without a name, nothing is saved.")

    def is_withheld(self, id: str) -> bool:
        """Return False, since only a teacher in a class holds feedback back."""
        return False


class ClassAnswers:
    """Load and save one student's answers to a lesson through the class server."""

    name = "the class's records"
    draft_seconds = 0.0  # the link can drop at any moment

    def __init__(self, account: Account, lesson: Lesson) -> None:
        self._account = account
        self._title = lesson.title
        self._file = os.path.basename(lesson.file)

    def load(self) -> tuple[list[Event], dict[str, str]]:
        """Return the history, and the drafts by name."""
        events, drafts = self._account.history(self._title, self._file)
        return EVENTS.validate_python(events), drafts

    def add(self, events: Sequence[Event]) -> list[Event]:
        """Append the events, and return the whole history."""
        sent = EVENTS.dump_python(list(events), mode="json")
        return EVENTS.validate_python(self._account.add_events(self._title, sent))

    def save_draft(self, name: str, text: str) -> None:
        """Keep text that has not been sent."""
        self._account.save_draft(self._title, self._file, name, text)

    def is_withheld(self, id: str) -> bool:
        """Return whether feedback on this question waits for the teacher."""
        return self._account.is_withheld(self._title, id)


class Attempt:
    """A student's variant of a lesson, with their history.

    A right answer, an explanation or a prediction's result is shown only once the history says that the
    student was told. So no later answer can count, whatever then becomes of the lesson file.
    """

    def __init__(self, lesson: Lesson, student: str | None, store: AnswerStore) -> None:
        """Load the student's history. `lesson` must hold their variant already."""
        self.lesson = lesson
        self.student = student
        self.store = store
        self._versions = {step.id: versions.version_of(lesson, step) for step in lesson.questions}
        self.reload()
        self.lesson = replace(lesson, steps=tuple(map(self._as_answered, lesson.steps)))

    def reload(self) -> None:
        """Take up what was stored from elsewhere, and record the feedback that has become due."""
        history, self.drafts = self.store.load()
        self._take(history)
        told = self._notices_of_feedback([step for step in self.lesson.questions if step.id in self.answers])
        if not told:
            return
        try:
            self._take(self.store.add(told))
        except InputError:
            if isinstance(self.store, ClassAnswers):
                raise
            self._take([*history, *told])  # a read-only file takes no later answer either

    def _take(self, history: list[Event]) -> None:
        self._events = {
            id: scoring.events_for_question(history, id, version) for id, version in self._versions.items()
        }
        self.answer_states: dict[str, AnswerState] = {
            id: scoring.replay(events, self.lesson.due_time) for id, events in self._events.items()
        }
        # The text of the answer that counts, or else of a late one, by id.
        self.answers = {id: own.answer.text for id, own in self.answer_states.items() if own.answer}

    def _as_answered(self, step: Step) -> Step:
        """Return the step in the variant that the student answered, if `vary` now gives them another."""
        answer = self.answer_states[step.id].answer if step.takes_answer else None
        if answer is None or answer.version is None or answer.shown is None:
            return step
        is_same_problem = versions.has_same_parameters(answer.version, self._versions[step.id])
        if is_same_problem and answer.shown.variant.keys() == step.vary.keys() and step.vary:
            with contextlib.suppress(InputError):
                return versions.step_as_seen(self.lesson, step, answer.version, answer.shown.variant)
        return step

    def _notices_of_feedback(self, answered: Sequence[Step]) -> list[Event]:
        return [
            Notice(kind="told", id=step.id, version=self._versions[step.id])
            for step in answered
            if self.has_feedback(step)
            and not self.is_withheld(step.id)
            and not self.answer_states[step.id].saw_feedback
        ]

    def record(self, answers: Sequence[tuple[Step, FilledQuestion, str]]) -> None:
        """Store all these answers or none. Each text is as `FilledQuestion.read` returned it."""
        events: list[Event] = [
            Answer(
                id=step.id,
                student=self.student or "",
                time=time.time(),
                text=encodable(text),
                version=self._versions[step.id],
                shown=Shown(variant=versions.variant_of(step), text=question.text, choices=question.choices),
                is_final=self.is_final(question),
            )
            for step, question, text in answers
        ]
        steps = {step.id: step for step, _, _ in answers}
        self._take(self.store.add(events + self._notices_of_feedback(list(steps.values()))))

    def record_files(self, read: ReadFiles) -> None:
        """Add the lesson's files and the answers file to the record of those that no save may replace."""
        self.lesson.record_files(read)
        if self.store.name:
            read.add(self.store.name)

    def mark(self, step: Step, question: FilledQuestion) -> Mark:
        """Return the mark by the same rule as the gradebook's. Show it only if `may_see_mark`."""

        def fill(variant: Step) -> FilledQuestion:
            if (variant.state, versions.variant_of(variant)) != (step.state, versions.variant_of(step)):
                raise InputError("it was answered with other parameters.")
            return question

        return scoring.mark_question(self.lesson, step, self._events[step.id], fill)

    def late_reason(self, id: str) -> LateReason | None:
        """Return why an answer that is sent now would not count, or None if it would."""
        due = self.lesson.due_time
        is_overdue = due is not None and time.time() > due and not self.is_withheld(id)
        return self.answer_states[id].late_reason or ("due" if is_overdue else None)

    def is_final(self, question: FilledQuestion) -> bool:
        """Return whether the first answer counts. An answer that a person marks can be revised."""
        return self.is_instant and not (question.is_written and question.expected is None)

    def has_feedback(self, step: Step) -> bool:
        """Return whether answering shows a right answer, an explanation or a prediction's result."""
        question = step.question
        assert question is not None
        return question.predict or (self.is_instant and (question.answer is not None or bool(step.text)))

    def is_withheld(self, id: str) -> bool:
        """Return whether the teacher has asked the class this question, and has yet to reveal it."""
        return self.store.is_withheld(id)

    def may_see_result(self, id: str) -> bool:
        """Return whether the student may see this question's feedback, such as a prediction's result."""
        return id in self.answers and self.answer_states[id].saw_feedback and not self.is_withheld(id)

    def may_see_mark(self, id: str) -> bool:
        """Return whether the student may see their mark, the right answer and the explanation."""
        return self.is_instant and self.may_see_result(id)

    @property
    def is_instant(self) -> bool:
        """Whether the lesson tells the student at once."""
        return self.lesson.feedback == "instant"

    @property
    def may_print_answers(self) -> bool:
        """Whether a printout may give everything away: the lesson tells its answers, and nobody is named."""
        return self.is_instant and self.student is None

    @property
    def unanswered(self) -> list[Step]:
        """The steps that still wait for an answer."""
        return [step for step in self.lesson.questions if step.id not in self.answers]

    @property
    def progress(self) -> str:
        """How far the student is: "2 of 5 answered", and how many of those were late."""
        late = sum(self.answer_states[id].counted is None for id in self.answers)
        return f"{len(self.answers)} of {len(self.lesson.questions)} answered" + (
            f" ({late} late)" if late else ""
        )

    @property
    def resume_index(self) -> int:
        """The step to carry on from: the one after the last of the answers that were given without a gap."""
        if not self.unanswered:
            return 0
        gap = self.unanswered[0].number
        return max((step.number for step in self.lesson.questions if step.number < gap), default=0)


def is_being_asked(lesson: Lesson, policy: Policy) -> bool:
    """Return whether the teacher of this user's class has yet to reveal one of the lesson's questions."""
    if policy.account is None:
        return False
    store = ClassAnswers(policy.account, lesson)
    store.load()  # the server's reply also says which questions are withheld
    return any(store.is_withheld(step.id) for step in lesson.questions)


def start_attempt(lesson: Lesson, student: str | None, policy: Policy, file: str | None = None) -> Attempt:
    """Return the student's attempt, carried on from their answers file: `file`, or else the usual one."""
    if policy.account is not None:
        return _class_attempt(lesson, student, policy, file)
    if file is not None:
        policy.permit_writing()
        if student is None:
            raise InputError("An answers file belongs to a student. Add: --student NAME")
    if student is None:
        return Attempt(lesson, None, UnsavedAnswers())
    student = validate_name(student)
    if not lesson.questions or policy.guest:
        return Attempt(for_student(lesson, student), student, UnsavedAnswers())
    store = AnswersFile(file or default_name(lesson, student), lesson, student)
    return Attempt(for_student(lesson, store.student), store.student, store)


def _class_attempt(lesson: Lesson, student: str | None, policy: Policy, file: str | None) -> Attempt:
    """Return the attempt of whoever has logged in. Of their uploads, only handouts are marked."""
    account = policy.account
    assert account is not None
    if student is not None and not any(
        same_person(student, name) for name in (account.name, account.variant_name)
    ):
        raise InputError(
            f"You have joined as {account.name}, and answer under that name. Leave out --student."
        )
    if file is not None:
        raise InputError("In a class the server keeps your answers, so there is no answers file to name.")
    store: AnswerStore = UnsavedAnswers()
    if lesson.questions and (
        lesson.file in shipped() or policy.is_class_file(lesson.file) or lesson.is_handout
    ):
        store = ClassAnswers(account, lesson)
    return Attempt(for_student(lesson, account.variant_name), account.variant_name, store)
