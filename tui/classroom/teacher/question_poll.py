"""Run a live question in the teacher's app: count the answers, chart them, and reveal the right answer.

A question may vary between students. A student's variant is their own values of the varied parameters.
"""

import contextlib
import os
from collections.abc import Hashable
from functools import partial
from pathlib import Path

from engine.errors import InputError
from engine.phrases import counted
from tui import lessons
from tui.app.class_page import ClassPage, Gauge, PageKey, page_key
from tui.charts.model import Panel, TextPanel
from tui.charts.text import cell_width
from tui.classroom.messages import LiveQuestion, Response
from tui.classroom.settings import student_policy, student_visible_name
from tui.classroom.teacher import answer_charts
from tui.classroom.teacher.base_poll import BasePoll, PollCallbacks
from tui.core.policy import Policy
from tui.lessons import answer_parsing, placeholders, questions, scoring, variants, versions
from tui.lessons.history import Answer
from tui.lessons.model import Lesson, Step
from tui.lessons.placeholders import LiveValues
from tui.lessons.questions import FilledQuestion
from tui.lessons.state_tables import state_to_table
from tui.workspace.open_lesson import OpenLesson
from tui.workspace.scene import evaluator


def make_live_question(lesson: Lesson, step: Step, data_folder: Path | None) -> LiveQuestion:
    """Return the reference by which students' apps find this step's question.

    Raise InputError if the step has no question, if the lesson has changed on disk, or if the lesson or its
    data is neither shipped nor in `data_folder` (the server's --data).
    """
    if not step.takes_answer:
        raise InputError("This step has no question that takes an answer. Go to one that has, with space.")
    file: str | None = lesson.file
    if file not in lessons.shipped():
        file = student_visible_name(Path(os.path.expanduser(lesson.file)), data_folder, as_lesson=True)
    if file is None:
        raise InputError(
            f"Students cannot open {os.path.basename(lesson.file)}, so they cannot answer it. Ask from a "
            "shipped lesson, or put this one in the folder that the server's --data names, and open it there."
        )
    policy = student_policy(data_folder)
    student_lesson = lessons.open_lesson(file, policy)
    student_step = next((other for other in student_lesson.questions if other.id == step.id), None)
    if student_lesson.title != lesson.title or student_step is None or student_step.table != step.table:
        raise InputError(f"{file} has changed since you opened it. Open it again, with l or o.")

    def require_shared_file(name: str) -> str:
        if policy.version(name) is None:
            raise InputError(f"This step reads {name}, which is not among the files that --data offers.")
        return name

    if student_step.state is not None:
        state_to_table(student_step.state, require_shared_file)
    return LiveQuestion(
        file=file, title=lesson.title, id=step.id, version=versions.version_of(student_lesson, student_step)
    )


class _NotReady(Exception):
    """Raised when a variant's right answer is still being computed."""


class QuestionPoll(BasePoll):
    """Run the poll for one question of the teacher's open lesson, including each time that it is asked
    again.
    """

    def __init__(
        self, subject: LiveQuestion, lesson: OpenLesson, policy: Policy, callbacks: PollCallbacks
    ) -> None:
        super().__init__(subject, policy, callbacks)
        assert lesson.step.question is not None
        self._open_lesson = lesson
        self._lesson = lesson.attempt.lesson
        self._step = lesson.step
        self._question = lesson.step.question
        self._previous_responses: list[Response] = []  # from the last time that it was asked
        self._shows_written_answers = False
        self._values: LiveValues | None = None  # of the presenter's own variant
        self._error_text = ""
        self._version = versions.version_of(self._lesson, self._step)
        self._started_names: set[str] = set()  # students whose variants are queued or computed
        # The key is a step's state and variant. The value is None while the question is being computed.
        self._variant_questions: dict[Hashable, FilledQuestion | InputError | None] = {}
        templates = [self._step.text, *questions.question_templates(self._question)]
        compute = partial(questions.values_for, self._step, templates, evaluator(self._thread))
        self._thread.submit(compute, self._receive_values)

    @property
    def progress(self) -> str:
        """Return how many students have answered, such as "12 of 30 answered"."""
        return f"{len(self._report.responses)} of {self._report.students} answered"

    def render(self) -> ClassPage:
        """Return the question's page, with a count while the poll is open, and charts of the answers
        after.
        """
        title = f"{self._lesson.title}: step {self._step.number}"
        question = (self._fill_common_values(self._question.text), "bold")
        choices = [(label, "") for label in self._choice_labels]
        if not self._is_final:
            notes = [("Each student has their own numbers.", "$muted")] if self._step.vary else []
            if self._question.expects_several:
                notes.append(("Choose all that apply.", "$muted"))
            report = self._report
            return ClassPage(
                title,
                subtitle="asked again" if self._previous_responses else "open",
                paragraphs=[question, *choices, *notes],
                gauge=Gauge(len(report.responses), report.students, self.progress),
                sentence=self._error_text,
                keys=[
                    page_key("space", "space", "close, and show the tally", self._close_poll),
                    *self._exit_keys,
                ],
            )
        panels, sentence = self._build_results()
        label_width = (
            answer_charts.SHORT_LABEL_WIDTH if self._previous_responses else answer_charts.LABEL_WIDTH
        )
        are_labels_truncated = any(cell_width(label) > label_width for label in self._choice_labels)
        return ClassPage(
            title,
            subtitle=f"closed, {counted(len(self._report.responses), 'answer')}",
            paragraphs=[question, *(choices if are_labels_truncated else [])],
            panels=panels,
            sentence=sentence,
            sentence_style="$success bold" if self._is_revealed else "",
            keys=self._keys_after_closing(),
        )

    def _keys_after_closing(self) -> list[PageKey]:
        again = page_key("a", "a", "ask again", self._ask_again)
        texts = []
        if self._is_written:
            word = "hide the answers" if self._shows_written_answers else "show the answers"
            texts = [page_key("t", "t", word, self._toggle_written_answers)]
        if self._is_revealed:
            end = self._callbacks.on_end
            return [page_key("space,e,escape", "space", "end", end), again, *texts]
        return [page_key("space", "space", "reveal", self._reveal), again, *texts, *self._exit_keys]

    def _close_poll(self) -> None:
        self._set_phase("closed")

    def _reveal(self) -> None:
        self._open_lesson.revealed_ids.add(self._step.id)
        self._set_phase("revealed")

    def _ask_again(self) -> None:
        self._previous_responses = self._report.responses or self._previous_responses
        self._shows_written_answers = False
        self._open_poll(self.poll.subject)
        self._callbacks.on_change()

    def _toggle_written_answers(self) -> None:
        self._shows_written_answers = not self._shows_written_answers
        self._callbacks.on_change()

    @property
    def _is_revealed(self) -> bool:
        return self.poll.phase == "revealed"

    # The question as projected to the whole class

    def _receive_values(self, outcome: LiveValues | InputError) -> None:
        if isinstance(outcome, InputError):
            self._error_text = f"This step cannot be computed: {outcome}"
        else:
            self._values = outcome
        self._callbacks.on_change()

    def _fill_common_values(self, template: str) -> str:
        """Return `template` with its placeholders filled in, and … for each number that varies by student."""
        step = self._step
        values = self._values or {}
        if step.vary or not values:
            varied = set(map(placeholders.plain_name, step.vary))
            given = questions.parameter_values(step).items()
            values = {name: value for name, value in given if name.removeprefix("params.") not in varied}
        return " ".join(placeholders.fill_with_gaps(template, values).split())

    @property
    def _explanation(self) -> str:
        """Return the step's explanation. Numbers that vary by student are those of the teacher's variant."""
        step = self._step
        text = " ".join(placeholders.fill_with_gaps(step.text, self._values or {}).split())
        return (
            text
            if text == self._fill_common_values(step.text)
            else f"With {variants.describe_variant(step.variant)}: {text}"
        )

    @property
    def _choice_labels(self) -> list[str]:
        return answer_parsing.label_choices(
            [self._fill_common_values(choice) for choice in self._question.choices]
        )

    @property
    def _teacher_question(self) -> FilledQuestion | None:
        """Return the question in the teacher's variant, or None if it is not yet computed or has failed."""
        try:
            return None if self._values is None else questions.fill_question(self._step, self._values)
        except InputError:
            return None

    @property
    def _is_written(self) -> bool:
        """Return whether the question takes free text, which cannot be charted."""
        own = self._teacher_question
        return own is not None and own.is_written

    # Each student's own question

    def _variant_question(self, step: Step) -> FilledQuestion:
        """Return the cached question for a step in one student's variant.

        If it is not cached, start computing it and raise _NotReady. Raise InputError if computing it failed.
        """
        variant = step.state, variants.describe_variant(versions.variant_of(step))
        if variant not in self._variant_questions:
            self._variant_questions[variant] = None
            compute = partial(questions.compute_question, self._lesson, step, evaluator(self._thread))
            self._thread.submit(compute, partial(self._receive_variant, variant))
        outcome = self._variant_questions[variant]
        if not isinstance(outcome, FilledQuestion):
            raise outcome or _NotReady()
        return outcome

    def _mark_response(self, response: Response) -> answer_charts.MarkedAnswer | None:
        """Mark a response by the gradebook's rule. Return None if its variant cannot be computed."""
        text = str(response.answer)
        answer = Answer(
            id=self._step.id, student=response.name, text=text, version=self._version, shown=response.shown
        )
        mark = scoring.mark_question(self._lesson, self._step, [answer], self._variant_question)
        if mark.question is None or (mark.is_right is None and self._question.answer is not None):
            return None
        return answer_charts.MarkedAnswer(mark.question, text)

    def _start_computations(self) -> None:
        names = {*(response.name for response in self._report.responses), *self._report.waiting}
        for name in names - self._started_names:
            with contextlib.suppress(_NotReady, InputError):
                self._variant_question(variants.step_for_student(self._lesson, self._step, name))
        self._started_names |= names

    def _receive_variant(self, variant: Hashable, outcome: FilledQuestion | InputError) -> None:
        self._variant_questions[variant] = outcome
        if self._is_final:
            self._callbacks.on_change()

    # The results

    def _build_results(self) -> tuple[list[Panel], str]:
        """Return a closed poll's charts of answers, and a sentence on the right answer and on uncounted
        answers.

        The right answer and the step's explanation are included only once the teacher has revealed them.
        """
        given = (
            [self._previous_responses, self._report.responses]
            if self._previous_responses
            else [self._report.responses]
        )
        if self._error_text:
            return [], self._error_text
        try:
            rounds = [[answer for answer in map(self._mark_response, each) if answer] for each in given]
        except _NotReady:
            rounds = []
        if self._values is None or not rounds:
            return [], "Working out each student's right answer…"
        panels, remark = self._chart_answers(rounds)
        sentences = [self._describe_right_answer(rounds) if self._is_revealed else "", remark]
        if failed := len(given[-1]) - len(rounds[-1]):
            sentences.append(f"Left out: {counted(failed, 'answer')} whose variant cannot be computed.")
        if uncounted := sum(not response.counts for response in given[-1]):
            sentences.append(
                f"Not for marks: {counted(uncounted, 'answer')}, from students who had seen or given one."
            )
        if self._is_revealed and self._step.text:
            panels.append(TextPanel("", lines=[self._explanation]))
        return panels, " ".join(filter(None, sentences))

    def _chart_answers(self, rounds: answer_charts.Rounds) -> tuple[list[Panel], str]:
        """Return bar charts or a list of the answers, and a remark on their scale or on any left off the
        chart.
        """
        if not any(rounds):
            return [], "Nobody answered."
        if self._is_written:
            count = f"{counted(len(rounds[-1]), 'answer')} in words."
            if self._shows_written_answers:
                return [answer_charts.list_written_answers(rounds[-1])], count
            return [], f"{count} Press t to show them as they were typed, without names."
        if self._question.choices:
            result = answer_charts.chart_choices(self._choice_labels, rounds, is_revealed=self._is_revealed)
        else:
            result = answer_charts.chart_numbers(rounds, is_revealed=self._is_revealed)
        return list(result.charts), result.sentence

    def _describe_right_answer(self, rounds: answer_charts.Rounds) -> str:
        """Return sentences that give the right answer, if all students share it, and how many were right."""
        if self._question.answer is None:
            return "The lesson holds no right answer."
        right_count = answer_charts.describe_right_count(rounds)
        questions = [answer.question for answers in rounds for answer in answers]
        if not questions and not self._step.vary and self._teacher_question is not None:
            questions = [self._teacher_question]
        if self._question.choices:
            texts = {
                " and ".join(
                    self._choice_labels[index]
                    for index in answer_charts.choice_indices(question, str(question.expected))
                )
                for question in questions
            }
        else:
            texts = {question.expected_text for question in questions}
        if len(texts) != 1:
            return right_count
        answer_varies = (
            self._step.vary
            and placeholders.names_in(str(self._question.answer))
            and not self._question.choices
        )
        subject = "For those who answered, the answer" if answer_varies else "The answer"
        return f"{subject} is {texts.pop().rstrip('.')}. {right_count}"
