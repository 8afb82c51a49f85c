"""The panel of the main screen that takes an answer: buttons for choices, or a field to type in."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.message import Message
from textual.timer import Timer
from textual.widget import Widget
from textual.widgets import Input, Label

from tui.app.widgets.base import SteadyWidget, TextBlock, paragraph
from tui.app.widgets.choices import ChoiceButtons
from tui.app.widgets.lesson import AnswerRequested
from tui.formatting import printable
from tui.lessons import feedback
from tui.lessons.model import Step
from tui.lessons.questions import FilledQuestion, join_choices
from tui.workspace.open_lesson import OpenLesson
from tui.workspace.workspace import Workspace

if TYPE_CHECKING:
    from tui.app.widgets.written_field import WrittenField


@dataclass(frozen=True)
class Asked:
    """Identify the question in the answer panel, so that a draft is never filed under another question."""

    lesson: OpenLesson
    step: Step
    question: FilledQuestion


class NumberField(Input, SteadyWidget):
    """Take a typed number, without a new layout of the screen for each character."""

    def __init__(self) -> None:
        # Validation would add a class at the first character, and so have the field styled again.
        super().__init__(placeholder="type a number", compact=True, select_on_focus=False, validate_on=())
        self.cursor_blink = False  # an idle app uses no processor time
        self.can_focus = False


class AnswerPanel(Vertical, SteadyWidget):
    """Takes the answer to the current question. While it `is_open`, it has the keyboard."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "send", priority=True),
        Binding("escape", "leave", priority=True),
    ]

    class SendRequested(Message):
        """The student has pressed enter, or tapped the button that sends."""

    class Left(Message):
        """The student has given the keyboard back to the lab."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.asked: Asked | None = None
        self.is_open = False
        self.display = False
        self._workspace = workspace
        self._outside_edits = 0  # of the drafts, when the panel last loaded one
        self._fault = ""
        self._hint = TextBlock()
        self._choices = ChoiceButtons()
        self._choices_box = VerticalScroll(self._choices, id="choices", can_focus=False)
        self._number = NumberField()
        self._written: WrittenField | None = None
        self._field_row = Horizontal(Label(paragraph("Your answer: ", "bold")), self._number, id="field-row")
        self._save_timer: Timer | None = None

    def compose(self) -> ComposeResult:
        """Yield the hint first, so that no button moves under a finger when the hint changes."""
        yield self._hint
        yield self._choices_box
        yield self._field_row

    @property
    def control(self) -> Widget:
        """The widget that takes the current question's answer."""
        question = self.asked.question if self.asked else None
        if question is not None and question.choices:
            return self._choices
        return (
            self._written if question is not None and question.is_written and self._written else self._number
        )

    @property
    def text(self) -> str:
        """What has been typed or selected."""
        if self.asked is not None and self.control is self._choices:
            return join_choices(
                self.asked.question.choices[index] for index in sorted(self._choices.selected)
            )
        return self._written.text if self._written and self.control is self._written else self._number.value

    @property
    def is_outdated(self) -> bool:
        """Whether the workspace has moved on to another question, or to none."""
        return self.asked != self._current_question()

    def _current_question(self) -> Asked | None:
        lesson = self._workspace.lesson
        question = lesson.question if lesson is not None and lesson.step.takes_answer else None
        return None if lesson is None or question is None else Asked(lesson, lesson.step, question)

    async def show(self, *, spare_rows: int, is_alone: bool) -> None:
        """Follow the workspace's question.

        Buttons may grow to `spare_rows`. If the panel `is_alone` in a low window, it never hides.
        """
        if self.is_outdated:
            await self._take_question(self._current_question())
        asked = self.asked
        if asked is None:
            self.display = False
            return
        if self._outside_edits != self._workspace.drafts.outside_edits:
            self._outside_edits = self._workspace.drafts.outside_edits
            self._load_draft()
            self.close()
        has_draft = bool(self._workspace.drafts.text(asked.lesson.attempt, asked.step.id))
        is_wanted = asked.lesson.answer is None and asked.lesson.awaits_answer
        is_offered = (has_draft or is_wanted) and not self._workspace.has_outside_form
        self.display = self.is_open or is_offered or is_alone
        self._choices.set_spare_rows(spare_rows)
        self._show_hint()

    async def _take_question(self, asked: Asked | None) -> None:
        self.close()
        self.asked = None
        if asked is None:
            return
        if asked.question.is_written and self._written is None:
            from tui.app.widgets.written_field import WrittenField  # TextArea would slow the launch

            self._written = WrittenField()
            await self._field_row.mount(self._written)
        self.asked = asked
        self._choices_box.display = self.control is self._choices
        self._field_row.display = self.control is not self._choices
        for field in self._field_row.children[1:]:
            field.display = field is self.control
        self._load_draft()

    def _load_draft(self) -> None:
        """Fill the panel with the draft, or else with an answer that can be revised."""
        assert self.asked is not None
        question = self.asked.question
        text = self._workspace.drafts.text(self.asked.lesson.attempt, question.id) or self._sent_text
        if question.choices:
            selected = set(map(question.choices.index, question.picked(text)))
            self._choices.set_choices(question.choices, selected, takes_several=question.expects_several)
        elif self._written is not None and self.control is self._written:
            self._written.set_text(text)
        else:
            self._number.value = printable(text)
            self._number.cursor_position = len(self._number.value)

    @property
    def _sent_text(self) -> str:
        """The earlier answer to start from. A second try at a final one starts from nothing."""
        assert self.asked is not None
        attempt = self.asked.lesson.attempt
        if attempt.is_final(self.asked.question):
            return ""
        if self.asked.lesson.is_live:
            return self.asked.lesson.answer or ""
        return attempt.answers.get(self.asked.step.id, "")

    def _show_hint(self) -> None:
        if self._fault or self.asked is None or not self.is_open:
            self._hint.show(paragraph(self._fault, "$error"))
            return
        question = self.asked.question
        if question.choices:
            how = "Choose all that apply, then send." if question.expects_several else "Choose, then send."
        else:
            how = "Such as 0.125, 1/8 or 2 - sqrt(3)." if question.expects_number else "In your own words."
        warning = feedback.warning_before_sending(self.asked.lesson.attempt, self.asked.step, question)
        self._hint.show(paragraph(f"{how} ", "$muted") + paragraph(warning, "$warning"))

    def open(self, typed: str = "") -> None:
        """Take the keyboard, and add any character that was `typed` at a number."""
        self.is_open = self.display = self.control.can_focus = True
        self.screen.set_focus(self.control, scroll_visible=False)
        if typed:
            self._number.insert_text_at_cursor(typed)

    def close(self) -> None:
        """Keep the draft, and give up the keyboard."""
        self._keep_draft()
        self._workspace.drafts.save()
        self._fault = ""
        self.is_open = self.control.can_focus = False
        if self.screen.focused is self.control:
            self.screen.set_focus(None)

    def refuse(self, reason: str) -> None:
        """Say why the answer was not taken. It stays in the panel."""
        self._fault = reason
        self.open()

    def note_sent(self) -> None:
        """Forget the draft, which is now an answer, and close."""
        assert self.asked is not None
        self._workspace.drafts.forget(self.asked.lesson.attempt, self.asked.step.id)
        self._load_draft()
        self.close()

    def _keep_draft(self) -> None:
        if self.asked is not None and self.is_open:
            draft = "" if self.text == self._sent_text else self.text
            attempt, question = self.asked.lesson.attempt, self.asked.question
            self._workspace.drafts.keep(attempt, question.id, draft, is_typed=not question.choices)

    def on_text_area_changed(self) -> None:
        """Keep the written draft."""
        self._note_change()

    @on(Input.Changed)
    def _note_change(self) -> None:
        """Keep the draft, and have it stored soon."""
        if self.asked is None or not self.is_open:
            return
        if (plain := printable(self._number.value)) != self._number.value:  # pasted control characters
            self._number.value = plain
        self._keep_draft()
        self._fault = ""
        self._show_hint()
        if not (seconds := self.asked.lesson.attempt.store.draft_seconds):
            self._workspace.drafts.save()
        elif self._save_timer is None:
            self._save_timer = self.set_timer(seconds, self._save_drafts)

    def _save_drafts(self) -> None:
        self._save_timer = None
        self._workspace.drafts.save()

    @on(ChoiceButtons.Changed)
    def _note_selection(self) -> None:
        if not self.is_open:
            self.post_message(AnswerRequested())
        self._note_change()

    @on(events.Click)
    def _open_by_mouse(self) -> None:
        self.post_message(AnswerRequested())

    @on(ChoiceButtons.SendTapped)
    def action_send(self) -> None:
        """Ask for the answer to be sent."""
        self.post_message(self.SendRequested())

    def action_leave(self) -> None:
        """Give the keyboard back to the lab."""
        self.close()
        self.post_message(self.Left())
