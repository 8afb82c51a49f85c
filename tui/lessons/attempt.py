"""Track one student's work on one lesson: store their answers, and decide what feedback they may see."""

import contextlib
import os
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

from engine.errors import InputError
from tui.core.account import Account
from tui.core.input_files import InputFiles
from tui.core.policy import Policy
from tui.lessons import scoring, shipped, versions
from tui.lessons.answers_file import AnswersFile, default_name, encodable
from tui.lessons.history import EVENTS, Answer, Event, Notice, Shown
from tui.lessons.model import Lesson, Step
from tui.lessons.names import same_person, validate_name
from tui.lessons.questions import FilledQuestion
from tui.lessons.scoring import AnswerState, LateReason, Mark
from tui.lessons.variants import for_student


class AnswerStore(Protocol):
    """Store one student's history at one lesson: their answers, and notices such as a question's closing.

    A method that fails raises an InputError.
    """

    name: str  # for messages; empty if the answers are lost on leaving
    draft_seconds: float  # how long a changed draft may wait to be saved

    def load(self) -> tuple[list[Event], dict[str, str]]:
        """Return the stored events, oldest first, and the student's unsent drafts by name."""

    def add(self, events: Sequence[Event]) -> list[Event]:
        """Append all the events or none, and return all the stored events."""

    def save_draft(self, name: str, text: str) -> None:
        """Store typed text that has not been sent, under `name`. An empty text removes the draft."""

    def is_withheld(self, question_id: str) -> bool:
        """Return whether the teacher has asked the class this question and not yet revealed its answer."""


class UnsavedAnswers:
    """Keep answers in memory only, for a user who gives no name or cannot write files."""

    name = ""
    draft_seconds = 0.0

    def __init__(self) -> None:
        self._history: list[Event] = []

    def load(self) -> tuple[list[Event], dict[str, str]]:
        """Return a copy of the events so far, and an empty dict of drafts."""
        return list(self._history), {}

    def add(self, events: Sequence[Event]) -> list[Event]:
        """Append the events, and return a copy of all the events so far."""
        self._history += events
        return list(self._history)

    def save_draft(self, name: str, text: str) -> None:
        """Raise an InputError, so that the app asks before it quits with an unsent draft."""
        raise InputError("Without a name, nothing is saved.")

    def is_withheld(self, question_id: str) -> bool:
        """Return False, since only a teacher in a class holds feedback back."""
        return False


class ClassAnswers:
    """Load and save one student's answers to a lesson through the class server."""

    name = "the class's records"
    draft_seconds = 0.0  # the connection can drop at any moment

    def __init__(self, account: Account, lesson: Lesson) -> None:
        self._account = account
        self._title = lesson.title
        self._file = os.path.basename(lesson.file)

    def load(self) -> tuple[list[Event], dict[str, str]]:
        """Fetch the student's events, oldest first, and their unsent drafts by name, from the server."""
        events, drafts = self._account.history(self._title, self._file)
        return EVENTS.validate_python(events), drafts

    def add(self, events: Sequence[Event]) -> list[Event]:
        """Send the events to the server, and return all the events that it has stored."""
        sent = EVENTS.dump_python(list(events), mode="json")
        return EVENTS.validate_python(self._account.add_events(self._title, sent))

    def save_draft(self, name: str, text: str) -> None:
        """Send a draft to the server. An empty text removes the draft."""
        self._account.save_draft(self._title, self._file, name, text)

    def is_withheld(self, question_id: str) -> bool:
        """Return whether the teacher has asked the class this question and not yet revealed its answer."""
        return self._account.is_withheld(self._title, question_id)


class Attempt:
    """Hold a lesson with one student's own parameter values, and that student's answers to it.

    A right answer, an explanation or a prediction's result is shown only after the store has recorded that it
    was shown. So no later answer can count, however the lesson file is then edited.
    """

    def __init__(self, lesson: Lesson, student: str | None, store: AnswerStore) -> None:
        """Load the student's answers from `store`. `lesson` must come from `variants.for_student`."""
        self.lesson = lesson
        self.student = student
        self.store = store
        self._versions = {step.id: versions.version_of(lesson, step) for step in lesson.questions}
        self.reload()
        self.lesson = replace(lesson, steps=tuple(map(self._as_answered, lesson.steps)))

    def reload(self) -> None:
        """Load the stored answers again, and store a notice for any feedback that may now be shown."""
        history, self.drafts = self.store.load()
        self._set_history(history)
        notices = self._feedback_notices([step for step in self.lesson.questions if step.id in self.answers])
        if not notices:
            return
        try:
            self._set_history(self.store.add(notices))
        except InputError:
            if isinstance(self.store, ClassAnswers):
                raise
            self._set_history([*history, *notices])  # a read-only file accepts no later answer

    def _set_history(self, history: list[Event]) -> None:
        """Set `answer_states` and `answers` by running `scoring.replay` on each question's stored events."""
        self._events = {
            id: scoring.events_for_question(history, id, version) for id, version in self._versions.items()
        }
        self.answer_states: dict[str, AnswerState] = {
            id: scoring.replay(events, self.lesson.due_time) for id, events in self._events.items()
        }
        # The text of the answer that counts, or else of a late one, by id.
        self.answers = {id: state.answer.text for id, state in self.answer_states.items() if state.answer}

    def _as_answered(self, step: Step) -> Step:
        """Return the step with the parameter values that the student answered, even if `vary` was edited."""
        answer = self.answer_states[step.id].answer if step.takes_answer else None
        if answer is None or answer.version is None or answer.shown is None:
            return step
        is_same_problem = versions.has_same_parameters(answer.version, self._versions[step.id])
        if is_same_problem and answer.shown.variant.keys() == step.vary.keys() and step.vary:
            with contextlib.suppress(InputError):
                return versions.step_as_seen(self.lesson, step, answer.version, answer.shown.variant)
        return step

    def _feedback_notices(self, answered: Sequence[Step]) -> list[Event]:
        """Return a Notice that feedback was shown, for each answered step that is about to show some."""
        return [
            Notice(kind="told", id=step.id, version=self._versions[step.id])
            for step in answered
            if scoring.has_feedback(self.lesson, step)
            and not self.is_withheld(step.id)
            and not self.answer_states[step.id].saw_feedback
        ]

    def record(self, answers: Sequence[tuple[Step, FilledQuestion, str]]) -> None:
        """Store all the answers or none. Each is (step, question, the text from `FilledQuestion.read`)."""
        events: list[Event] = [
            Answer(
                id=step.id,
                student=self.student or "",
                time=time.time(),
                text=encodable(text),
                version=self._versions[step.id],
                shown=Shown(
                    variant=versions.variant_of(step),
                    text=question.text,
                    choices=question.choices,
                    data_checksums=versions.data_checksums_of(step),
                ),
                is_final=self.is_final(question),
            )
            for step, question, text in answers
        ]
        steps = {step.id: step for step, _, _ in answers}
        self._set_history(self.store.add(events + self._feedback_notices(list(steps.values()))))

    def record_files(self, read: InputFiles) -> None:
        """Add the lesson's files and the answers file to `read`, so that no save overwrites them."""
        self.lesson.record_files(read)
        if self.store.name:
            read.add(self.store.name)

    def mark(self, step: Step, question: FilledQuestion) -> Mark:
        """Return the student's mark for a step, as the gradebook computes it.

        Show it only if `may_see_mark`.
        """

        def fill(variant: Step) -> FilledQuestion:
            if (variant.state, versions.variant_of(variant)) != (step.state, versions.variant_of(step)):
                raise InputError("it was answered with other parameters.")
            return question

        return scoring.mark_question(self.lesson, step, self._events[step.id], fill)

    def late_reason(self, question_id: str) -> LateReason | None:
        """Return why an answer sent now would be late, as a key of LATE_REASONS, or None if it would not."""
        is_overdue = scoring.is_overdue(
            time.time(), self.lesson.due_time, is_live=self.is_withheld(question_id)
        )
        return self.answer_states[question_id].late_reason or ("due" if is_overdue else None)

    def is_final(self, question: FilledQuestion) -> bool:
        """Return whether only the student's first answer to this question counts."""
        return scoring.is_final(self.lesson, question)

    def is_withheld(self, question_id: str) -> bool:
        """Return whether the teacher has asked the class this question and not yet revealed its answer."""
        return self.store.is_withheld(question_id)

    def may_see_result(self, question_id: str) -> bool:
        """Return whether the question is answered, has feedback such as a chart, and is not withheld."""
        return (
            question_id in self.answers
            and self.answer_states[question_id].saw_feedback
            and not self.is_withheld(question_id)
        )

    def may_see_mark(self, question_id: str) -> bool:
        """Return whether the mark and right answer may be shown: `is_instant` and `may_see_result`."""
        return self.is_instant and self.may_see_result(question_id)

    @property
    def is_instant(self) -> bool:
        """Return whether the lesson gives feedback as soon as a question is answered."""
        return self.lesson.feedback == "instant"

    @property
    def may_print_answers(self) -> bool:
        """Return whether a printout may show all answers: feedback is instant, and nobody is named."""
        return self.is_instant and self.student is None

    @property
    def unanswered(self) -> list[Step]:
        """Return the steps that the student has not answered yet."""
        return [step for step in self.lesson.questions if step.id not in self.answers]

    @property
    def progress(self) -> str:
        """Return the student's progress as text, such as "2 of 5 answered (1 late)"."""
        late = sum(self.answer_states[id].counted is None for id in self.answers)
        return f"{len(self.answers)} of {len(self.lesson.questions)} answered" + (
            f" ({late} late)" if late else ""
        )

    @property
    def resume_index(self) -> int:
        """Return the index of the step to resume at: just after the question before the first unanswered one.

        It is 0 if every question is answered.
        """
        if not self.unanswered:
            return 0
        gap = self.unanswered[0].number
        return max((step.number for step in self.lesson.questions if step.number < gap), default=0)


def is_being_asked(lesson: Lesson, policy: Policy) -> bool:
    """Return whether the teacher has asked one of this lesson's questions and not yet revealed it."""
    if policy.account is None:
        return False
    store = ClassAnswers(policy.account, lesson)
    store.load()  # the server's reply also says which questions are withheld
    return any(store.is_withheld(step.id) for step in lesson.questions)


def start_attempt(lesson: Lesson, student: str | None, policy: Policy, file: str | None = None) -> Attempt:
    """Start or resume a student's attempt at a lesson.

    In a class, the server stores the answers. Otherwise they go to `file` or to the default answers file, or
    are kept only in memory if `student` is None.
    """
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
    """Start the attempt of a student logged in to a class.

    Answers to a lesson that the student uploaded are stored only if `lesson.is_handout`.
    """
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
