"""The lesson that is open in the app: its current step, and what the student may see of it."""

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

_LONGEST_TEXT = 10_000  # characters; a caption travels in one message
_LONGEST_CHOICE = 500


class OpenLesson:
    """An attempt at a lesson, at one of its steps.

    A question's numbers are those of the step's own state, wherever the student has explored to. The
    controller computes the `state_to_evaluate`, and then calls `accept_values` or sets the `problem`.
    """

    is_live = False  # whether it is open only for a question that the teacher asks the class

    def __init__(self, attempt: Attempt) -> None:
        self.attempt = attempt
        self.title = attempt.lesson.title
        self.steps = attempt.lesson.steps
        self.step = self.steps[0]
        self.lab_step: Step | None = None  # whose state is on screen; a step without a lab leaves it there
        self.is_reading = False  # whether the words of a step without a lab fill the window
        self.is_revealed = False  # for a question that takes no answer
        self.revealed_ids: set[str] = set()  # the questions that a presenter has revealed to the class
        self.shows_answer_panel = False  # if so, that panel lists the choices
        self.is_answering = False  # whether the answer panel has the keyboard
        self.problem = ""  # why the step's numbers are not known
        self._values: dict[int, LiveValues] = {}  # by the step's number

    def state_for(self, index: int) -> State | None:
        """The state to show at a step, or None if the screen is to stay as it is."""
        lab_step = self.attempt.lesson.lab_step(index)
        if lab_step is None or (lab_step is self.lab_step and self.steps[index].state is None):
            return None
        return lab_step.state

    def go_to(self, index: int) -> None:
        """Make a step the current one."""
        step = self.step = self.steps[index]
        own_lab_step = self.attempt.lesson.lab_step(index)
        self.lab_step = own_lab_step or self.lab_step
        self.is_reading = step.state is None and not (step.keeps_chart and own_lab_step is not None)
        self.is_revealed = False
        self.problem = ""

    def note_visit(self) -> None:
        """Make way for a lab that the user has chosen. Only a prediction that takes an answer stays."""
        self.is_reading = False
        self.is_revealed = self.is_revealed or (self.hides_result and self.waits_to_reveal)

    @property
    def index(self) -> int:
        """The current step's place, from 0."""
        return self.step.number - 1

    @property
    def answer(self) -> str | None:
        """The answer that counts for this step, or else a late one."""
        return self.attempt.answers.get(self.step.id) if self.step.takes_answer else None

    @property
    def awaits_answer(self) -> bool:
        """Whether the step takes an answer, and has none yet, or the class is still being asked for one."""
        if not self.step.takes_answer or self.step.id in self.revealed_ids:
            return False
        return self.answer is None or self.attempt.is_withheld(self.step.id)

    @property
    def waits_to_reveal(self) -> bool:
        """Whether the step asks a question that takes no answer, and has something more to show after it."""
        question = self.step.question
        if question is None or self.step.takes_answer or self.is_revealed:
            return False
        return question.predict or bool(self.step.text and self.attempt.is_instant)

    @property
    def hides_result(self) -> bool:
        """Whether the screen's state is that of a prediction which is still to be made."""
        step = self.lab_step
        if step is None or step.question is None or not step.question.predict:
            return False
        if step.takes_answer:
            return not (self.attempt.may_see_result(step.id) or step.id in self.revealed_ids)
        return step is self.step and not self.is_revealed

    @property
    def shows_text(self) -> bool:
        """Whether the step's text may be read. After a question it is the explanation."""
        if self.step.question is None:
            return True
        if self.is_revealed or self.step.id in self.revealed_ids:
            return self.attempt.is_instant
        return self.answer is not None and self.attempt.may_see_mark(self.step.id)

    @property
    def state_to_evaluate(self) -> State | None:
        """The step's own state, if its values are needed and not known yet."""
        return self.step.state if self._values_of(self.step) is None and not self.problem else None

    def accept_values(self, values: LiveValues) -> None:
        """Take the values of the step's own state."""
        try:
            with questions.locating_errors(self.attempt.lesson, self.step):
                questions.check_step(self.step, values)
        except InputError as error:
            self.problem = error.message
        else:
            self._values[self.step.number] = values

    @property
    def question(self) -> FilledQuestion | None:
        """The step's question, once its numbers are known."""
        return self._question_of(self.step)

    def with_fixed_values(self, template: str) -> str:
        """A part of the step with the values of its own state, or … for those that are not known yet."""
        return placeholders.fill_with_gaps(template, self._known_values)

    def text(self, scene: Scene | None) -> str:
        """The step's text, if it may be read, with the values of `scene` if that has them all."""
        template, state = self.step.text, self.step.state
        if not self.shows_text:
            return ""
        if scene is not None and state is not None and scene.state.lab == state.lab and "{" in template:
            values = scene.live_values()
            if placeholders.has_same_sources(template, self._known_values, values):
                return placeholders.fill(template, values)
        return self.with_fixed_values(template)

    def give_answer(self, typed: str) -> None:
        """Store an answer to the current question, or raise an InputError that asks for it again."""
        question = self.question
        assert question is not None
        self.attempt.record([(self.step, question, question.read(typed))])

    def verdict(self, *, in_full: bool = False) -> Verdict | None:
        """Return what the student is told of their answer to the current question, if they gave one."""
        question = self.question
        if question is None or self.answer is None:
            return None
        return feedback.verdict(self.attempt, self.step, question, in_full=in_full)

    @property
    def score(self) -> str:
        """The points so far, "3 of 5 points", if they may be told and every answer's mark is known."""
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
        """The values of the step's own state, which until it is computed are only its parameters."""
        if self.step.number in self._values:
            return self._values[self.step.number]
        return questions.parameter_values(self.step)

    def _values_of(self, step: Step) -> LiveValues | None:
        if step.number in self._values:
            return self._values[step.number]
        return questions.values_without_running(
            step, [step.text, *questions.question_templates(step.question)]
        )

    def _question_of(self, step: Step) -> FilledQuestion | None:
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
    """A step's words, with the presenter's numbers filled in."""

    heading: str
    question: str = ""
    choices: tuple[str, ...] = ()
    text: str = ""
    keeps_layout: bool = True  # whether line breaks in the words are meant
    replaces_result: bool = False


def build_caption(lesson: OpenLesson, scene: Scene | None, *, replaces_result: bool) -> Caption:
    """Return the current step's words. A question's explanation is included only once it is revealed."""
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
