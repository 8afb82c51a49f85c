"""Decide which of a student's answers counts, and turn their history and the key into marks.

The student's screen, the live tally, the teacher's private page and the gradebook all use this module. It
reads no clock and no file.

An answer is late if it came after the question was closed, after the due time, or after the student was shown
the right answer. The last answer that is not late counts, except that under instant feedback a second try
does not replace the first. Asking the class again reopens a question for the students who have not seen its
answer.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from engine.errors import InputError
from tui.lessons import placeholders, questions, variants, versions
from tui.lessons.history import Answer, Event, QuestionVersion
from tui.lessons.model import Lesson, Step
from tui.lessons.questions import Fill, FilledQuestion

Status = Literal["counted", "late", "changed"]
# Why an answer does not count. "answered" means that an earlier answer is final.
LateReason = Literal["told", "revealed", "closed", "due", "answered"]

LATE_REASONS: Mapping[LateReason, str] = {
    "told": "after the answer was shown",
    "revealed": "after the teacher revealed the answer",
    "closed": "after the question was closed",
    "due": "after the due time",
    "answered": "after the first answer",
}


@dataclass(frozen=True)
class AnswerState:
    """Hold which of a student's answers to one question counts, whether or not it is right."""

    counted: Answer | None = None
    late: Sequence[tuple[Answer, LateReason]] = ()  # the answers since `counted` that do not count
    late_reason: LateReason | None = None  # why a further answer would not count, apart from the due time
    saw_feedback: bool = False  # whether the student has been shown the answer on their own screen

    @property
    def answer(self) -> Answer | None:
        """Return `counted`, or else the first final late answer, or else the last late answer, or None."""
        late = [answer for answer, _ in self.late]
        return self.counted or next(
            (answer for answer in late if answer.is_final), late[-1] if late else None
        )


@dataclass(frozen=True)
class Mark:
    """Hold one student's result on one question: their answer, its points, and any notes."""

    step: Step  # of the key
    answer: Answer | None = None  # the one that counts, or else a late one; None if they gave none
    status: Status | None = None  # None if they gave no answer
    question: FilledQuestion | None = None  # as the student saw it, with the right answer if it is known
    is_right: bool | None = None  # None if a person has to decide
    points: float | None = 0  # None if a person has to decide
    note: str = ""  # for the teacher: why it is late, changed or unmarked
    comment: str = ""  # the teacher's comment to the student
    is_manual: bool = False  # whether the teacher gave the points by hand
    late: Sequence[tuple[Answer, LateReason]] = ()  # as in `AnswerState`


def is_overdue(sent: float | None, due: float | None, *, is_live: bool) -> bool:
    """Return whether `sent` is after `due`, both in epoch seconds. An answer in a live poll never is."""
    return due is not None and sent is not None and sent > due and not is_live


def is_final(lesson: Lesson, question: FilledQuestion) -> bool:
    """Return whether a second try is ignored, as it is under instant feedback.

    The exception is a written answer that the teacher marks, which can be revised.
    """
    return lesson.feedback == "instant" and not (question.is_written and question.expected is None)


def has_feedback(lesson: Lesson, step: Step) -> bool:
    """Return whether answering shows a right answer, an explanation or a prediction's result.

    Once a student has been shown any of these, their later answers are late.
    """
    question = step.question
    assert question is not None
    has_solution = question.answer is not None or bool(step.text)
    return question.predict or (lesson.feedback == "instant" and has_solution)


def last_answer_counts(history: Sequence[Event]) -> bool:
    """Return whether the newest event in `history`, an answer in a live poll, is the one `replay` counts."""
    answer = history[-1]
    assert answer.version is not None
    return replay(events_for_question(history, answer.id, answer.version)).counted is answer


def replaces_vote(answer: Answer, *, counts: bool, earlier_counts: bool) -> bool:
    """Return whether an answer replaces the same student's earlier answer in a live poll's tally.

    `counts` and `earlier_counts` say whether each earns marks. An answer that earns none is still a vote,
    but it replaces neither a counted answer nor a final one.
    """
    return counts or not (earlier_counts or answer.is_final)


def replay(events: Sequence[Event], due: float | None = None, *, count_late: bool = False) -> AnswerState:
    """Replay the events of one student and one question, oldest first, and return which answer counts.

    The last answer that is not late counts. An answer is late after `due` (in seconds since the epoch), a
    closing, a reveal, feedback to this student, or an answer that `is_final`. Asking again reopens the
    question unless the student saw its answer. With `count_late`, every answer counts but a second try.
    """
    counted: Answer | None = None
    late: list[tuple[Answer, LateReason]] = []
    class_reason: LateReason | None = None  # applies to the whole class, until it is asked again
    saw_feedback = saw_reveal = has_final = False

    def late_reason() -> LateReason | None:
        if saw_feedback or saw_reveal:
            return "told" if saw_feedback else "revealed"
        return class_reason or ("answered" if has_final else None)

    for event in events:
        if isinstance(event, Answer):
            reason = late_reason() or ("due" if is_overdue(event.time, due, is_live=event.is_live) else None)
            # Answers file 1 did not say whether an answer was final, so the second try's flag decides.
            is_second_try = has_final or (counted is not None and saw_feedback and event.is_final)
            if reason is None or (count_late and not is_second_try):
                counted, late, has_final = event, [], event.is_final
            else:
                late.append((event, reason))
        elif event.kind == "asked":
            class_reason = None
            has_final = has_final and (saw_feedback or saw_reveal)
        elif event.kind == "told":
            saw_feedback = True
        elif class_reason != "revealed":
            class_reason = event.kind
        # A student who answered, before or after the reveal, is assumed to have been in the room to see it.
        saw_reveal = saw_reveal or (class_reason == "revealed" and bool(counted or late))
    return AnswerState(counted, late, late_reason(), saw_feedback)


def events_for_question(
    history: Sequence[Event],
    question_id: str,
    version: QuestionVersion,
    *,
    edited_files: Collection[str] = (),
) -> list[Event]:
    """Select, from all of a student's answers and notices, those about one question as `version` asks it.

    Events about a different question with the same lesson title and id are left out. `edited_files` are the
    lesson files that may hold an earlier form of this question. If no answer matches `version`, the student's
    last answer under this id in one of those files is used.
    """

    def concerns(event: Event, version: QuestionVersion) -> bool:
        return event.version is None or versions.is_same_question(event.version, version)

    events = [event for event in history if event.id == question_id]
    answered = [event.version for event in events if isinstance(event, Answer) and event.version]
    matching = [own for own in answered if versions.is_same_question(own, version)]
    latest = (matching or [own for own in answered if own.file in edited_files] or [version])[-1]
    return [event for event in events if concerns(event, latest) or concerns(event, version)]


def mark_student(
    key: Lesson,
    history: Sequence[Event],
    fill: Fill,
    *,
    count_late: bool = False,
    other_files: Collection[str] = (),
) -> list[Mark]:
    """Return one student's mark for each question of `key`, the teacher's lesson with the right answers.

    history: the student's answers, and notices such as a question's closing, oldest first.
    fill: takes a step with one student's parameter values, and returns its question and right answer.
    count_late: whether late answers earn points too.
    other_files: lesson files that share only a title with the key. An answer to a different question in one
        of them earns nothing. Any other file is assumed to be the key or the students' copy, before an edit.
    """
    edited_files = {event.version.file for event in history if event.version} - set(other_files)
    marks = []
    for step in key.questions:
        version = versions.version_of(key, step)
        events = events_for_question(history, step.id, version, edited_files=edited_files)
        marks.append(mark_question(key, step, events, fill, count_late=count_late))
    return marks


def mark_question(
    key: Lesson,
    step: Step,
    events: Sequence[Event],
    fill: Fill,
    *,
    count_late: bool = False,
) -> Mark:
    """Return a student's mark for one step of `key`, the teacher's lesson with the right answers.

    `events` come from `events_for_question`. `fill` takes the step with the student's parameter values, and
    returns its question and right answer. A late answer earns 0 unless `count_late` is set.
    """
    strict = replay(events, key.due_time)
    chosen = replay(events, key.due_time, count_late=True) if count_late else strict
    answer = chosen.answer
    if answer is None:
        return Mark(step)
    mark = replace(_compare_with_key(key, step, answer, fill), late=chosen.late)
    if answer is strict.counted or (count_late and mark.status == "changed"):
        return mark
    reason = next((LATE_REASONS[why] for given, why in strict.late if given is answer), "late")
    points = mark.points if count_late else 0
    return replace(mark, status="late", points=points, note=f"It came {reason}.")


def _compare_with_key(key: Lesson, step: Step, answer: Answer, fill: Fill) -> Mark:
    """Mark an answer as if it were on time, allowing for edits of the question since it was answered."""
    if answer.version is None or answer.shown is None:
        return _compare_migrated(key, step, answer, fill)
    assert step.question is not None
    seen, shown, now = answer.version, answer.shown, versions.version_of(key, step)
    as_shown = FilledQuestion(
        step.id,
        shown.text,
        shown.choices,
        expects_number=step.question.expects_number,
        expects_several=step.question.expects_several,
        points=step.question.points,
    )
    has_same_parameters = versions.has_same_parameters(seen, now)
    values = variants.values_for_student(key, step, answer.student)
    has_same_numbers = has_same_parameters and shown.variant == versions.variant_of(
        replace(step, variant=values)
    )
    edited_data = versions.edited_data_files(step, shown)
    is_unchanged = (
        has_same_numbers and (seen.text, seen.choices) == (now.text, now.choices) and not edited_data
    )
    status: Status = "counted" if is_unchanged else "changed"

    def unmarked(why: str) -> Mark:
        return Mark(step, answer, status, as_shown, points=None, note=why)

    if step.question.answer is None:
        return unmarked("" if is_unchanged else "The question has changed since it was answered.")
    try:
        if has_same_numbers:
            question = fill(variants.step_with(key, step, values))
        else:
            question = fill(versions.step_as_seen(key, step, seen, shown.variant))
    except InputError as error:
        return unmarked(f"The key cannot work out the right answer to what was asked: {error}")
    if is_unchanged:
        return _mark_text(step, answer, status, replace(question, text=shown.text), answer.text)

    # A constant right answer holds only for the key's own variants.
    has_same_problem = has_same_parameters and seen.vary.keys() == now.vary.keys()
    if not has_same_problem and not placeholders.names_in(str(step.question.answer)):
        return unmarked("The parameters have changed, and the key's answer is not a formula of them.")
    if not versions.is_rewording(seen.text, now.text):
        return unmarked("The key now asks another question under this id.")
    translated = _with_choices_as_seen(question, seen.choices, now.choices, shown.choices)
    if translated is None:
        return unmarked("The key's right answer was not among the choices that were shown.")
    mark = _mark_text(step, answer, status, replace(translated, text=shown.text), answer.text)
    if not mark.is_right and edited_data:
        return unmarked(
            f"The data in {edited_data[0]} has changed, and this answer does not fit the new data."
        )
    if not mark.is_right and not versions.differs_only_by_typos(seen.text, now.text):
        return unmarked("The question was reworded, and this answer does not fit the new words.")
    return replace(mark, note="The question has changed, so this is marked against what was shown.")


def _with_choices_as_seen(
    question: FilledQuestion, seen: Sequence[str], now: Sequence[str], shown: tuple[str, ...]
) -> FilledQuestion | None:
    """Return the question with the choices that a student was `shown`, or None if they lack the right one.

    `seen` and `now` are the templates of the choices, as the student had them and as the key has them.
    """
    if not now:
        return None if seen else question
    if len(seen) != len(shown):
        return None
    old_index = {new: old for old, new in versions.match_choices(seen, now).items()}
    right = [question.choices.index(choice) for choice in question.picked(str(question.expected))]
    if any(index not in old_index for index in right):
        return None
    expected = questions.join_choices(shown[old] for old in sorted(old_index[index] for index in right))
    return replace(question, choices=shown, expected=expected)


def _compare_migrated(key: Lesson, step: Step, answer: Answer, fill: Fill) -> Mark:
    """Mark an answer from format 1, which stored only its text, using the student's current parameters."""
    try:
        question = fill(variants.step_for_student(key, step, answer.student))
    except InputError as error:
        return Mark(step, answer, "counted", points=None, note=f"It is left for you to mark. {error}")
    if question.expected is None:
        return Mark(step, answer, "counted", question, points=None)
    if question.choices and not question.picked(answer.text):
        respelt = [
            choice for choice in question.choices if versions.differs_only_by_typos(answer.text, choice)
        ]
        if len(respelt) == 1:
            mark = _mark_text(step, answer, "changed", question, respelt[0])
            return replace(mark, note=f"It is taken for the choice “{respelt[0]}”.")
    mark = _mark_text(step, answer, "counted", question, answer.text)
    if not mark.is_right and question.rests_on_correction:
        why = "Its right answer rests on a choice of kernel, K or columns that has since been corrected."
        return Mark(step, answer, "changed", question, points=None, note=why)
    return mark


def _mark_text(step: Step, answer: Answer, status: Status, question: FilledQuestion, text: str) -> Mark:
    """Mark the answer `text` as right or wrong. Text that cannot be read as an answer gets no points."""
    try:
        is_right = question.is_right(question.read(text))
    except InputError as error:
        return Mark(step, answer, status, question, is_right=False, note=f"It gets no points. {error}")
    return Mark(step, answer, status, question, is_right, (question.points or 0) if is_right else 0)
