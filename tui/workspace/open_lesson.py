"""Track the lesson that is open in the app: its current step, and what a student may see of that step."""

from dataclasses import dataclass

from engine.errors import InputError
from engine.phrases import shortened
from tui.core.state import State
from tui.lessons import feedback, placeholders, questions
from tui.lessons.attempt import Attempt
from tui.lessons.feedback import Verdict
from tui.lessons.model import Step
from tui.lessons.placeholders import LiveValues
from tui.lessons.questions import FilledQuestion
from tui.workspace.scene import Scene

_LONGEST_TEXT = 10_000  # characters, since a caption must fit in one message
_LONGEST_CHOICE = 500


class OpenLesson:
    """Track a student's position in a lesson, and decide what the current step shows.

    The numbers in a question come from the step's own state, even if the student has since changed
    parameters. The controller computes `state_to_evaluate`, and then calls `accept_values` or sets `problem`.
    """

    is_live = False  # whether it is open only for a question that the teacher asks the class

    def __init__(self, attempt: Attempt) -> None:
        self.attempt = attempt
        self.title = attempt.lesson.title
        self.steps = attempt.lesson.steps
        self.step = self.steps[0]
        self.lab_step: Step | None = None  # the latest step with a lab, whose state is on screen
        self.is_reading = False  # whether the text of a step without a lab fills the window
        self.is_revealed = False  # whether a question that takes no answer has been revealed
        self.revealed_ids: set[str] = set()  # the questions that a presenter has revealed to the class
        self.shows_answer_panel = False  # if so, that panel lists the choices
        self.is_answering = False  # whether the answer panel has the keyboard
        self.problem = ""  # the error that kept the step's values from being computed
        self._values: dict[int, LiveValues] = {}  # by the step's number

    def state_for(self, index: int) -> State | None:
        """Return the state to show at the step with this index, or None to leave the screen as it is."""
        lab_step = self.attempt.lesson.lab_step(index)
        if lab_step is None or (lab_step is self.lab_step and self.steps[index].state is None):
            return None
        return lab_step.state

    def go_to(self, index: int) -> None:
        """Make the step with this index (from 0) the current step."""
        step = self.step = self.steps[index]
        own_lab_step = self.attempt.lesson.lab_step(index)
        self.lab_step = own_lab_step or self.lab_step
        self.is_reading = step.state is None and not (step.keeps_chart and own_lab_step is not None)
        self.is_revealed = False
        self.problem = ""

    def note_visit(self) -> None:
        """Uncover the lab that the user has switched to.

        The result stays hidden only for a prediction that still needs an answer.
        """
        self.is_reading = False
        self.is_revealed = self.is_revealed or (self.hides_result and self.waits_to_reveal)

    @property
    def index(self) -> int:
        """Return the current step's index, from 0."""
        return self.step.number - 1

    @property
    def answer(self) -> str | None:
        """Return the student's stored answer to the current step, even if it came late, or None."""
        return self.attempt.answers.get(self.step.id) if self.step.takes_answer else None

    @property
    def awaits_answer(self) -> bool:
        """Return whether the step still needs an answer, or its question is still open to the class."""
        if not self.step.takes_answer or self.step.id in self.revealed_ids:
            return False
        return self.answer is None or self.attempt.is_withheld(self.step.id)

    @property
    def waits_to_reveal(self) -> bool:
        """Return whether the step's question takes no answer, and still hides a result or an explanation."""
        question = self.step.question
        if question is None or self.step.takes_answer or self.is_revealed:
            return False
        return question.predict or bool(self.step.text and self.attempt.is_instant)

    @property
    def hides_result(self) -> bool:
        """Return whether the result must stay hidden, because the student has yet to predict it."""
        step = self.lab_step
        if step is None or step.question is None or not step.question.predict:
            return False
        if step.takes_answer:
            return not (self.attempt.may_see_result(step.id) or step.id in self.revealed_ids)
        return step is self.step and not self.is_revealed

    @property
    def shows_text(self) -> bool:
        """Return whether the step's text may be shown. In a step with a question, it is the explanation."""
        if self.step.question is None:
            return True
        if self.is_revealed or self.step.id in self.revealed_ids:
            return self.attempt.is_instant
        return self.answer is not None and self.attempt.may_see_mark(self.step.id)

    @property
    def state_to_evaluate(self) -> State | None:
        """Return the step's own state if its values are needed and not yet computed, and otherwise None."""
        return self.step.state if self._values_of(self.step) is None and not self.problem else None

    def accept_values(self, values: LiveValues) -> None:
        """Store the values computed for the step's own state, or set `problem` if the step cannot use
        them.
        """
        try:
            with questions.locating_errors(self.attempt.lesson, self.step):
                questions.check_step(self.step, values)
        except InputError as error:
            self.problem = error.message
        else:
            self._values[self.step.number] = values

    @property
    def question(self) -> FilledQuestion | None:
        """Return the step's question with its numbers filled in, or None if there is none or they are
        unknown.
        """
        return self._question_of(self.step)

    def with_fixed_values(self, template: str) -> str:
        """Return `template` with its placeholders filled from the step's own state, and … for unknown
        values.
        """
        return placeholders.fill_with_gaps(template, self._known_values)

    def text(self, scene: Scene | None) -> str:
        """Return the step's text, or "" while it must stay hidden.

        Its placeholders are filled from `scene` if that has all their values, and otherwise from the step's
        own state.
        """
        template, state = self.step.text, self.step.state
        if not self.shows_text:
            return ""
        if scene is not None and state is not None and scene.state.lab == state.lab and "{" in template:
            values = scene.live_values()
            if placeholders.has_same_sources(template, self._known_values, values):
                return placeholders.fill(template, values)
        return self.with_fixed_values(template)

    def give_answer(self, typed: str) -> None:
        """Store an answer to the current question. Raise InputError if it cannot be parsed or stored."""
        question = self.question
        assert question is not None
        self.attempt.record([(self.step, question, question.read(typed))])

    def verdict(self, *, in_full: bool = False) -> Verdict | None:
        """Return the feedback on the student's answer to the current question, or None if there is no answer.

        `in_full` is passed on to `feedback.verdict`.
        """
        question = self.question
        if question is None or self.answer is None:
            return None
        return feedback.verdict(self.attempt, self.step, question, in_full=in_full)

    @property
    def score(self) -> str:
        """Return the score so far, such as "3 of 5 points", or "" if any mark is unknown or withheld."""
        earned = possible = 0.0
        for step in self.attempt.lesson.questions:
            if step.question is None or step.question.answer is None:
                continue
            possible += step.question.points or 0
            if step.id in self.attempt.answers:
                question = self._question_of(step)
                if question is None or not self.attempt.may_see_mark(step.id):
                    return ""
                if (points := self.attempt.mark(step, question).points) is None:
                    return ""
                earned += points
        return f"{earned:g} of {possible:g} points" if possible and self.attempt.is_instant else ""

    @property
    def _known_values(self) -> LiveValues:
        """Return the values of the step's own state, or only its parameters until the state is computed."""
        return self._values.get(self.step.number) or questions.parameter_values(self.step)

    def _values_of(self, step: Step) -> LiveValues | None:
        """Return the values for a step's placeholders, or None if its lab must be run first."""
        if step.number in self._values:
            return self._values[step.number]
        return questions.values_without_running(
            step, [step.text, *questions.question_templates(step.question)]
        )

    def _question_of(self, step: Step) -> FilledQuestion | None:
        """Return a step's filled-in question, or None if unavailable. Set `problem` if filling it in
        fails.
        """
        if step.question is None:
            return None
        templates = questions.question_templates(step.question)
        values = self._values.get(step.number) or questions.values_without_running(step, templates)
        try:
            return None if values is None else questions.fill_question(step, values)
        except InputError as error:
            self.problem = f"{self.attempt.lesson.location(step)}: {error}"
            return None


@dataclass(frozen=True)
class Caption:
    """Hold the text of the presenter's lesson step, with its numbers filled in, for following students."""

    heading: str
    question: str = ""
    choices: tuple[str, ...] = ()
    text: str = ""
    keeps_layout: bool = True  # whether the line breaks in the text are preserved
    replaces_result: bool = False  # whether the text fills the window, in place of the chart


def build_caption(lesson: OpenLesson, scene: Scene | None, *, replaces_result: bool) -> Caption:
    """Return the caption of the current step. A question's explanation is included only once revealed.

    `scene` supplies the numbers in the text. `replaces_result` makes the caption fill the window.
    """
    step, question = lesson.step, lesson.step.question
    may_explain = not step.takes_answer or step.id in lesson.revealed_ids
    choices = map(lesson.with_fixed_values, question.choices if question else ())
    return Caption(
        heading=f"{lesson.title}: step {step.number} of {len(lesson.steps)}",
        question=shortened(lesson.with_fixed_values(question.text), _LONGEST_TEXT) if question else "",
        choices=tuple(shortened(choice, _LONGEST_CHOICE) for choice in choices),
        text=shortened(lesson.text(scene), _LONGEST_TEXT) if may_explain else "",
        keeps_layout=lesson.attempt.lesson.format > 1,
        replaces_result=replaces_result,
    )
