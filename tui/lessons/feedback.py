"""Write the sentences that tell a student how an answer was marked, and whether another would count."""

from dataclasses import dataclass

from engine.phrases import numeral, shortened
from tui.lessons import answer_parsing, scoring
from tui.lessons.attempt import Attempt
from tui.lessons.model import Lesson, Step
from tui.lessons.questions import FilledQuestion
from tui.lessons.scoring import LATE_REASONS

_SHORT_ANSWER_LENGTH = 60
_WITHHELD_NOTE = "The rest waits until the teacher reveals it."


@dataclass(frozen=True)
class Verdict:
    """Hold the feedback that a student gets on one question."""

    text: str  # about the answer that counts, or else about a late one
    is_right: bool | None = None  # None if it is unknown or withheld, or if the answer is late
    second_try: str = ""  # about the last answer, if that does not count


def verdict(
    attempt: Attempt, step: Step, question: FilledQuestion, *, in_full: bool = False
) -> Verdict | None:
    """Return the feedback on the student's answer to a step, or None if they have not answered.

    With `in_full`, a written answer is quoted without shortening.
    """
    mark = attempt.mark(step, question)
    if mark.answer is None:
        return None
    seen = mark.question or question
    given = mark.answer.text if in_full and seen.is_written else _short_answer(seen, mark.answer.text)
    is_right = mark.is_right if attempt.may_see_mark(step.id) else None
    second_try = ""
    if mark.late and (last := mark.late[-1][0]) is not mark.answer:
        comparison = ""
        if is_right is not None:
            comparison = ", which matches," if question.is_right(last.text) else ", which does not match,"
        reason = LATE_REASONS[mark.late[-1][1]]
        second_try = f"Not counted: {_short_answer(question, last.text)}{comparison} came {reason}."
    if mark.status == "late":
        reason = LATE_REASONS[mark.late[0][1]]
        text = f"Late: {given} came {reason}, and counts only if your teacher says so."
        return Verdict(
            text if is_right is None else f"{text} {_right_answer_sentence(seen)}", None, second_try
        )
    if attempt.is_instant and attempt.is_withheld(step.id):
        text = f"Your answer: {given}. {_WITHHELD_NOTE}"
    elif is_right is None:
        is_outdated = mark.status == "changed" and (seen.text, seen.choices) != (
            question.text,
            question.choices,
        )
        text = f"Your answer{', from before the question was changed' if is_outdated else ''}: {given}"
    elif is_right:
        text = f"Right: {given}"
    else:
        text = f"Not right: you gave {_quote_choice(seen, given)}. {_right_answer_sentence(seen)}"
    return Verdict(text, is_right, second_try)


def vote_verdict(attempt: Attempt, question: FilledQuestion, vote: str) -> Verdict:
    """Return the feedback on the answer text `vote`, which is in a live poll's tally but earns no marks."""
    text = f"Your vote: {_short_answer(question, vote)}. It is not for marks."
    if attempt.may_see_mark(question.id) and question.expected is not None:
        return Verdict(f"{text} {_right_answer_sentence(question)}")
    return Verdict(
        f"{text} {_WITHHELD_NOTE}" if attempt.is_instant and attempt.is_withheld(question.id) else text
    )


def warning_before_sending(attempt: Attempt, step: Step, question: FilledQuestion) -> str:
    """Return a sentence that says whether an answer sent now will count, and can be changed."""
    if reason := attempt.late_reason(step.id):
        return f"It will not count, {LATE_REASONS[reason]}."
    if attempt.is_final(question):
        return "Your first answer counts."
    if scoring.has_feedback(attempt.lesson, step) and not attempt.is_withheld(step.id):
        shown = "result" if step.question and step.question.predict else "explanation"
        return f"Sending shows the {shown}, so it is final."
    return "You can change it later."


def due_text(lesson: Lesson) -> str:
    """Return the due time in local time, such as "due 2027-03-01 23:59 CET", or "" if there is none."""
    return "" if lesson.due is None else f"due {lesson.due.astimezone():%Y-%m-%d %H:%M %Z}"


def _right_answer_sentence(question: FilledQuestion) -> str:
    is_inexact = question.expects_number and question.tolerance and question.expected != 0
    within = f", to within {100 * question.tolerance:g}%" if is_inexact and question.rounded is None else ""
    return f"The answer is {_quote_choice(question, question.expected_text.rstrip('.'))}{within}."


def _quote_choice(question: FilledQuestion, answer: str) -> str:
    """Return a choice of several words in quotes, so that it does not run into the sentence around it."""
    return f"“{answer}”" if question.choices and " " in answer else answer


def _short_answer(question: FilledQuestion, answer: str) -> str:
    """Return an answer shortened for quoting. A fraction or formula is followed by its value."""
    values = question.numbers_in(answer) if question.expects_number else []
    if len(values) == 1 and (
        answer_parsing.read_number(answer) is None or any(mark in answer for mark in "/^ ")
    ):
        return f"{answer} = {numeral(float(f'{values[0]:.6g}'))}"
    return shortened(answer.rstrip(".") if question.choices else answer, _SHORT_ANSWER_LENGTH)
