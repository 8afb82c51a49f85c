"""`eigenlab answer`: answer a lesson's questions without the app."""

from collections.abc import Sequence
from functools import partial

from engine.errors import InputError
from tui import lessons
from tui.charts.text import TextRow, wrapped
from tui.cli.flags import Parser
from tui.cli.stderr import with_progress
from tui.core.context import Context
from tui.core.policy import Policy
from tui.export.lesson_steps import prepare_step
from tui.export.lesson_text import question_rows, text_rows
from tui.export.marked_sheet import sheet_rows
from tui.export.text import rows_to_text, terminal_page
from tui.lessons import answer_parsing, feedback, questions
from tui.lessons.attempt import Attempt, start_attempt
from tui.lessons.marked_sheet import returned_sheets
from tui.lessons.model import Lesson, Step
from tui.workspace.scene import evaluator


def answer(argv: Sequence[str], policy: Policy) -> None:
    """Run `eigenlab answer`: store the answers in `argv` and print feedback, or else list the questions."""
    parser = Parser("eigenlab answer", "Answer a lesson's questions. With no ID=VALUE, list them.")
    parser.add_argument("lesson", metavar="LESSON", help="A shipped lesson, or a lesson file.")
    parser.add_argument(
        "answers", nargs="*", metavar="ID=VALUE", help="A number, a choice or its letter, or text."
    )
    parser.add_argument("--student", metavar="NAME", help="Whose variant and answers these are.")
    parser.add_argument(
        "--save", "--answers", metavar="FILE", help="The answers file. Default: LESSON-NAME.json."
    )
    options = parser.parse_intermixed_args(argv)
    lesson = lessons.open_with_questions(options.lesson, policy)
    if options.student is None and policy.account is None and lesson.feedback == "later":
        raise InputError("These answers are marked later, and so need your name. Add: --student NAME")
    attempt = start_attempt(lesson, options.student, policy, options.save)
    given = [_parse_answer(attempt.lesson, argument) for argument in options.answers]
    page = terminal_page()
    work = partial(_store_answers, attempt, given) if given else partial(_list_questions, attempt)
    rows = with_progress(lambda context: work(page.width, context), policy)
    for sheet in [] if given else returned_sheets(policy.account):
        if answer_parsing.fold_text(sheet.lesson) == answer_parsing.fold_text(lesson.title):
            rows += [[], *sheet_rows(sheet, page.width)]
    print(rows_to_text(rows, page), end="")


def _parse_answer(lesson: Lesson, argument: str) -> tuple[Step, str]:
    """Split an ID=VALUE argument, and return the step with that id and the value."""
    id, equals, value = argument.partition("=")
    ids = ", ".join(step.id for step in lesson.questions)
    if not equals:
        raise InputError(
            f'{argument!r} is not ID=VALUE. Quote an answer that has spaces: ID="two words". '
            f"The ids are: {ids}."
        )
    for step in lesson.questions:
        if answer_parsing.fold_text(step.id) == answer_parsing.fold_text(id):
            return step, value
    raise InputError(f"There is no question {id!r}. The ids are: {ids}.")


def _list_questions(attempt: Attempt, width: int, context: Context) -> list[TextRow]:
    facts = filter(None, [attempt.progress, feedback.due_text(attempt.lesson)])
    rows = wrapped(f"{attempt.lesson.title}: {', '.join(facts)}", width, "accent bold")
    for step in attempt.lesson.questions:
        question = questions.compute_question(attempt.lesson, step, evaluator(context))
        rows += [[], *question_rows(attempt, step, question, width)]
    return rows


def _store_answers(
    attempt: Attempt, given: Sequence[tuple[Step, str]], width: int, context: Context
) -> list[TextRow]:
    """Store each (step, typed answer) in `given`, and return the rows of feedback to print.

    If any answer is invalid, raise an InputError and store none.
    """
    read = []
    for step, typed in given:
        question = questions.compute_question(attempt.lesson, step, evaluator(context))
        try:
            read.append((step, question, question.read(typed)))
        except InputError as error:
            raise InputError(f"{step.id}: {error} No answer was stored.") from None
    attempt.record(read)
    rows: list[TextRow] = []
    for step, question, _ in {step.id: (step, question, text) for step, question, text in read}.values():
        verdict = feedback.verdict(attempt, step, question)
        assert verdict is not None
        rows += wrapped(f"[{step.id}] {verdict.second_try or verdict.text}", width, "bold")
        if verdict.second_try and (counted := attempt.answer_states[step.id].counted):
            which = "first" if counted.is_final else "earlier"
            rows += wrapped(f"Your {which} answer counts, and it stays: {counted.text}", width)
            rows += wrapped(verdict.text if verdict.is_right is False else "", width)
        elif not attempt.is_final(question) and attempt.may_see_result(step.id):
            rows += wrapped("This answer is final, since its explanation or result is now shown.", width)
        rows += text_rows(prepare_step(attempt, step, step.state, context).text, width)
    if not attempt.store.name:
        why = (
            "This lesson is not the class's."
            if attempt.student
            else "To keep your answers, add: --student NAME"
        )
        return [*rows, [], *wrapped(f"Nothing was saved. {why}", width)]
    return [*rows, [], *wrapped(f"{attempt.progress}. Saved in {attempt.store.name}", width)]
