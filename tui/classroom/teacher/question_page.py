"""A live question on the presenter's screen: the count, then the tally, and then the right answer."""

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
from tui.classroom.teacher import tally
from tui.classroom.teacher.poll_page import PollControls, PollPage
from tui.core.policy import Policy
from tui.lessons import answer_parsing, placeholders, questions, scoring, variants, versions
from tui.lessons.history import Answer
from tui.lessons.model import Lesson, Step
from tui.lessons.placeholders import LiveValues
from tui.lessons.questions import FilledQuestion
from tui.lessons.state_tables import state_to_table
from tui.workspace.open_lesson import OpenLesson
from tui.workspace.scene import evaluator


def live_question(lesson: Lesson, step: Step, data: Path | None) -> LiveQuestion:
    """The step as students can find it, or an InputError that says why they cannot."""
    if not step.takes_answer:
        raise InputError("This step has no question that takes an answer. Go to one that has, with space.")
    file: str | None = lesson.file
    if file not in lessons.shipped():
        file = student_visible_name(Path(os.path.expanduser(lesson.file)), data, as_lesson=True)
    if file is None:
        raise InputError(
            f"Students cannot open {os.path.basename(lesson.file)}, so they cannot answer it. Ask from a "
            "shipped lesson, or put this one in the folder that the server's --data names, and open it there."
        )
    policy = student_policy(data)
    theirs = lessons.open_lesson(file, policy)
    same = next((other for other in theirs.questions if other.id == step.id), None)
    if theirs.title != lesson.title or same is None or same.table != step.table:
        raise InputError(f"{file} has changed since you opened it. Open it again, with l or o.")

    def offered(name: str) -> str:
        if policy.version(name) is None:
            raise InputError(f"This step reads {name}, which is not among the files that --data offers.")
        return name

    if same.state is not None:
        state_to_table(same.state, offered)
    return LiveQuestion(file=file, title=lesson.title, id=step.id, version=versions.version_of(theirs, same))


class _NotReady(Exception):
    """A variant's right answer is still being computed."""


class QuestionPage(PollPage):
    """Runs one question of the presenter's open lesson, as often as it is asked."""

    def __init__(
        self, subject: LiveQuestion, lesson: OpenLesson, policy: Policy, controls: PollControls
    ) -> None:
        super().__init__(subject, policy, controls)
        assert lesson.step.question is not None
        self._open_lesson = lesson
        self._lesson = lesson.attempt.lesson
        self._step = lesson.step
        self._question = lesson.step.question
        self._earlier: list[Response] = []  # from the time before
        self._lists_texts = False
        self._values: LiveValues | None = None  # of the presenter's own variant
        self._problem = ""
        self._version = versions.version_of(self._lesson, self._step)
        self._prepared: set[str] = set()  # the names whose variants have been started
        # By a step's state and variant. None stands for one that is being computed.
        self._filled: dict[Hashable, FilledQuestion | InputError | None] = {}
        templates = [self._step.text, *questions.question_templates(self._question)]
        compute = partial(questions.values_for, self._step, templates, evaluator(self._background))
        self._background.submit(compute, self._accept_values)

    @property
    def progress(self) -> str:
        """How many have answered, in words."""
        return f"{len(self._report.responses)} of {self._report.students} answered"

    def page(self) -> ClassPage:
        """The question, with the count while it is open, and the tally after that."""
        title = f"{self._lesson.title}: step {self._step.number}"
        question = (self._common(self._question.text), "bold")
        choices = [(label, "") for label in self._labels]
        if not self._is_final:
            own = [("Each student has their own numbers.", "$muted")] if self._step.vary else []
            if self._question.expects_several:
                own.append(("Choose all that apply.", "$muted"))
            report = self._report
            return ClassPage(
                title,
                aside="asked again" if self._earlier else "open",
                words=[question, *choices, *own],
                gauge=Gauge(len(report.responses), report.students, self.progress),
                sentence=self._problem,
                keys=[
                    page_key("space", "space", "close, and show the tally", self._close),
                    *self._leaving_keys,
                ],
            )
        panels, sentence = self._results()
        room = tally.SHORT_LABEL_WIDTH if self._earlier else tally.LABEL_WIDTH
        are_cut = any(cell_width(label) > room for label in self._labels)
        return ClassPage(
            title,
            aside=f"closed, {counted(len(self._report.responses), 'answer')}",
            words=[question, *(choices if are_cut else [])],
            panels=panels,
            sentence=sentence,
            sentence_style="$success bold" if self._reveals else "",
            keys=self._keys_after_closing(),
        )

    def _keys_after_closing(self) -> list[PageKey]:
        again = page_key("a", "a", "ask again", self._ask_again)
        texts = []
        if self._is_in_words:
            word = "hide the answers" if self._lists_texts else "show the answers"
            texts = [page_key("t", "t", word, self._toggle_texts)]
        if self._reveals:
            end = self._controls.end
            return [page_key("space,e,escape", "space", "end", end), again, *texts]
        return [page_key("space", "space", "reveal", self._reveal), again, *texts, *self._leaving_keys]

    def _close(self) -> None:
        self._set_phase("closed")

    def _reveal(self) -> None:
        self._open_lesson.revealed_ids.add(self._step.id)
        self._set_phase("revealed")

    def _ask_again(self) -> None:
        self._earlier = self._report.responses or self._earlier
        self._lists_texts = False
        self._start(self.poll.subject)
        self._controls.changed()

    def _toggle_texts(self) -> None:
        self._lists_texts = not self._lists_texts
        self._controls.changed()

    @property
    def _reveals(self) -> bool:
        return self.poll.phase == "revealed"

    # The question as it is for everybody

    def _accept_values(self, outcome: LiveValues | InputError) -> None:
        if isinstance(outcome, InputError):
            self._problem = f"This step cannot be computed: {outcome}"
        else:
            self._values = outcome
        self._controls.changed()

    def _common(self, template: str) -> str:
        """A part of the step, with … for each number that may differ between students."""
        step = self._step
        values = self._values or {}
        if step.vary or not values:
            varied = set(map(placeholders.plain_name, step.vary))
            given = questions.parameter_values(step).items()
            values = {name: one for name, one in given if name.removeprefix("params.") not in varied}
        return " ".join(placeholders.fill_with_gaps(template, values).split())

    @property
    def _explanation(self) -> str:
        """The step's text. If it has numbers that vary, they are those of the presenter's variant."""
        step = self._step
        text = " ".join(placeholders.fill_with_gaps(step.text, self._values or {}).split())
        return (
            text
            if text == self._common(step.text)
            else f"With {variants.describe_variant(step.variant)}: {text}"
        )

    @property
    def _labels(self) -> list[str]:
        return answer_parsing.label_choices([self._common(choice) for choice in self._question.choices])

    @property
    def _own_question(self) -> FilledQuestion | None:
        try:
            return None if self._values is None else questions.fill_question(self._step, self._values)
        except InputError:
            return None

    @property
    def _is_in_words(self) -> bool:
        own = self._own_question
        return own is not None and own.is_written

    # Each student's own question

    def _fill(self, step: Step) -> FilledQuestion:
        """Return a variant's question, or start to compute it and raise _NotReady."""
        variant = step.state, variants.describe_variant(versions.variant_of(step))
        if variant not in self._filled:
            self._filled[variant] = None
            compute = partial(questions.compute_question, self._lesson, step, evaluator(self._background))
            self._background.submit(compute, partial(self._accept, variant))
        outcome = self._filled[variant]
        if not isinstance(outcome, FilledQuestion):
            raise outcome or _NotReady()
        return outcome

    def _marked(self, response: Response) -> tally.Answer | None:
        """Mark a response by the gradebook's rule. Return None if its variant cannot be computed."""
        text = str(response.answer)
        answer = Answer(
            id=self._step.id, student=response.name, text=text, version=self._version, shown=response.shown
        )
        mark = scoring.mark_question(self._lesson, self._step, [answer], self._fill)
        if mark.question is None or (mark.is_right is None and self._question.answer is not None):
            return None
        return tally.Answer(mark.question, text)

    def _compute_for_report(self) -> None:
        names = {*(response.name for response in self._report.responses), *self._report.waiting}
        for name in names - self._prepared:
            with contextlib.suppress(_NotReady, InputError):
                self._fill(variants.step_for_student(self._lesson, self._step, name))
        self._prepared |= names

    def _accept(self, variant: Hashable, outcome: FilledQuestion | InputError) -> None:
        self._filled[variant] = outcome
        if self._is_final:
            self._controls.changed()

    # The results

    def _results(self) -> tuple[list[Panel], str]:
        given = [self._earlier, self._report.responses] if self._earlier else [self._report.responses]
        if self._problem:
            return [], self._problem
        try:
            rounds = [[answer for answer in map(self._marked, each) if answer] for each in given]
        except _NotReady:
            rounds = []
        if self._values is None or not rounds:
            return [], "Working out each student's right answer…"
        panels, remark = self._tally(rounds)
        sentences = [self._right_answer(rounds) if self._reveals else "", remark]
        if failed := len(given[-1]) - len(rounds[-1]):
            sentences.append(f"Left out: {counted(failed, 'answer')} whose variant cannot be computed.")
        if uncounted := sum(not response.counts for response in given[-1]):
            sentences.append(
                f"Not for marks: {counted(uncounted, 'answer')}, from students who had seen or given one."
            )
        if self._reveals and self._step.text:
            panels.append(TextPanel("", lines=[self._explanation]))
        return panels, " ".join(filter(None, sentences))

    def _tally(self, rounds: tally.Rounds) -> tuple[list[Panel], str]:
        if not any(rounds):
            return [], "Nobody answered."
        if self._is_in_words:
            count = f"{counted(len(rounds[-1]), 'answer')} in words."
            if self._lists_texts:
                return [tally.text_panel(rounds[-1])], count
            return [], f"{count} Press t to show them as they were typed, without names."
        if self._question.choices:
            result = tally.choice_tally(self._labels, rounds, reveals=self._reveals)
        else:
            result = tally.number_tally(rounds, reveals=self._reveals)
        return list(result.charts), result.sentence

    def _right_answer(self, rounds: tally.Rounds) -> str:
        if self._question.answer is None:
            return "The lesson holds no right answer."
        share = tally.share_right(rounds)
        questions = [answer.question for answers in rounds for answer in answers]
        if not questions and not self._step.vary and self._own_question is not None:
            questions = [self._own_question]
        if self._question.choices:
            texts = {
                " and ".join(self._labels[index] for index in tally.indices(question, str(question.expected)))
                for question in questions
            }
        else:
            texts = {question.expected_text for question in questions}
        if len(texts) != 1:
            return share
        is_own = (
            self._step.vary
            and placeholders.names_in(str(self._question.answer))
            and not self._question.choices
        )
        subject = "For those who answered, the answer" if is_own else "The answer"
        return f"{subject} is {texts.pop().rstrip('.')}. {share}"
