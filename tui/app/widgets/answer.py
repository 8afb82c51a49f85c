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

from tui.app.widgets.base import QuietResizeWidget, TextBlock, paragraph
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
class ShownQuestion:
    """Identify the question in the answer panel, so that a draft is never filed under another question."""

    lesson: OpenLesson
    step: Step
    question: FilledQuestion


class NumberField(Input, QuietResizeWidget):
    """Take a typed number, without a new layout of the screen for each character."""

    def __init__(self) -> None:
        # Validation would add a class at the first character, and so have the field styled again.
        super().__init__(placeholder="type a number", compact=True, select_on_focus=False, validate_on=())
        self.cursor_blink = False  # an idle app uses no processor time
        self.can_focus = False


class _FieldRow(Horizontal, QuietResizeWidget):
    """Hold the answer field beside its label, and appear without a second layout of the screen."""


class _FieldLabel(Label, QuietResizeWidget):
    """Label the answer field, and appear without a second layout of the screen."""


class AnswerPanel(Vertical, QuietResizeWidget):
    """Take the answer to the current question, and keep unsent text as a draft.

    While `is_open` is true the panel has the keyboard, and the main screen's keys are disabled.
    """

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "send", priority=True),
        Binding("escape", "leave", priority=True),
    ]

    class SendRequested(Message):
        """Posted when the student presses enter or taps the Send button."""

    class Closed(Message):
        """Posted when the student leaves the panel without sending."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.shown_question: ShownQuestion | None = None
        self.is_open = False
        self.display = False
        self._workspace = workspace
        self._outside_edits = 0  # the drafts' count of edits made elsewhere, at the last load
        self._error = ""
        self._hint = TextBlock()
        self._choices = ChoiceButtons()
        self._choices_box = VerticalScroll(self._choices, id="choices", can_focus=False)
        self._number_field = NumberField()
        self._text_area: WrittenField | None = None
        self._field_row = _FieldRow(
            _FieldLabel(paragraph("Your answer: ", "bold")), self._number_field, id="field-row"
        )
        self._save_timer: Timer | None = None

    def compose(self) -> ComposeResult:
        """Yield the hint first, so that no button moves under a finger when the hint changes."""
        yield self._hint
        yield self._choices_box
        yield self._field_row

    @property
    def control(self) -> Widget:
        """Return the widget that takes the current answer: the buttons, the text area or the number field."""
        question = self.shown_question.question if self.shown_question else None
        if question is not None and question.choices:
            return self._choices
        return (
            self._text_area
            if question is not None and question.is_written and self._text_area
            else self._number_field
        )

    @property
    def text(self) -> str:
        """Return the typed answer, or the selected choices joined into one string."""
        if self.shown_question is not None and self.control is self._choices:
            return join_choices(
                self.shown_question.question.choices[index] for index in sorted(self._choices.selected)
            )
        return (
            self._text_area.text
            if self._text_area and self.control is self._text_area
            else self._number_field.value
        )

    @property
    def is_outdated(self) -> bool:
        """Return whether the panel's question differs from the workspace's current question."""
        return self.shown_question != self._current_question()

    def _current_question(self) -> ShownQuestion | None:
        lesson = self._workspace.lesson
        question = lesson.question if lesson is not None and lesson.step.takes_answer else None
        return None if lesson is None or question is None else ShownQuestion(lesson, lesson.step, question)

    async def show(self, *, spare_rows: int, is_alone: bool) -> None:
        """Update the panel for the workspace's current question, and hide it if no answer is needed.

        The choice buttons may grow to `spare_rows` rows in all. `is_alone` means that the window is so low
        that it shows only the question, and then the panel never hides.
        """
        if self.is_outdated:
            await self._set_question(self._current_question())
        shown = self.shown_question
        if shown is None:
            self.display = False
            return
        if self._outside_edits != self._workspace.drafts.outside_edits:
            self._outside_edits = self._workspace.drafts.outside_edits
            self._load_draft()
            self.close()
        has_draft = bool(self._workspace.drafts.text(shown.lesson.attempt, shown.step.id))
        needs_answer = shown.lesson.answer is None and shown.lesson.awaits_answer
        is_offered = (has_draft or needs_answer) and not self._workspace.has_outside_form
        self.display = self.is_open or is_offered or is_alone
        self._choices.set_spare_rows(spare_rows)
        self._show_hint()

    async def _set_question(self, shown: ShownQuestion | None) -> None:
        self.close()
        self.shown_question = None
        if shown is None:
            return
        if shown.question.is_written and self._text_area is None:
            from tui.app.widgets.written_field import WrittenField  # TextArea would slow the launch

            self._text_area = WrittenField()
            await self._field_row.mount(self._text_area)
        self.shown_question = shown
        self._choices_box.display = self.control is self._choices
        self._field_row.display = self.control is not self._choices
        for field in self._field_row.children[1:]:
            field.display = field is self.control
        self._load_draft()

    def _load_draft(self) -> None:
        """Fill the panel with the draft (the unsent text), or else with the sent answer if that can be
        revised.
        """
        assert self.shown_question is not None
        question = self.shown_question.question
        text = self._workspace.drafts.text(self.shown_question.lesson.attempt, question.id) or self._sent_text
        if question.choices:
            selected = set(map(question.choices.index, question.picked(text)))
            self._choices.set_choices(question.choices, selected, takes_several=question.expects_several)
        elif self._text_area is not None and self.control is self._text_area:
            self._text_area.set_text(text)
        else:
            self._number_field.value = printable(text)
            self._number_field.cursor_position = len(self._number_field.value)

    @property
    def _sent_text(self) -> str:
        """Return the sent answer to start editing from, or an empty string if there is none or it is
        final.
        """
        assert self.shown_question is not None
        attempt = self.shown_question.lesson.attempt
        if attempt.is_final(self.shown_question.question):
            return ""
        if self.shown_question.lesson.is_live:
            return self.shown_question.lesson.answer or ""
        return attempt.answers.get(self.shown_question.step.id, "")

    def _show_hint(self) -> None:
        if self._error or self.shown_question is None or not self.is_open:
            self._hint.show(paragraph(self._error, "$error"))
            return
        question = self.shown_question.question
        if question.choices:
            instruction = (
                "Choose all that apply, then send." if question.expects_several else "Choose, then send."
            )
        else:
            instruction = (
                "Such as 0.125, 1/8 or 2 - sqrt(3)." if question.expects_number else "In your own words."
            )
        warning = feedback.warning_before_sending(
            self.shown_question.lesson.attempt, self.shown_question.step, question
        )
        self._hint.show(paragraph(f"{instruction} ", "$muted") + paragraph(warning, "$warning"))

    def open(self, first_character: str = "") -> None:
        """Show and focus the panel. `first_character` is a digit or sign to add to the number field."""
        self.is_open = self.display = self.control.can_focus = True
        self.screen.set_focus(self.control, scroll_visible=False)
        if first_character:
            self._number_field.insert_text_at_cursor(first_character)

    def close(self) -> None:
        """Save any unsent text as the question's draft, and release the focus."""
        self._update_draft()
        self._workspace.drafts.save()
        self._error = ""
        self.is_open = self.control.can_focus = False
        if self.screen.focused is self.control:
            self.screen.set_focus(None)

    def show_error(self, reason: str) -> None:
        """Show why the answer was rejected, and keep the panel open with the answer in it."""
        self._error = reason
        self.open()

    def finish_sending(self) -> None:
        """Discard the draft, which has been stored as an answer, and close the panel."""
        assert self.shown_question is not None
        self._workspace.drafts.forget(self.shown_question.lesson.attempt, self.shown_question.step.id)
        self._load_draft()
        self.close()

    def _update_draft(self) -> None:
        if self.shown_question is not None and self.is_open:
            draft = "" if self.text == self._sent_text else self.text
            attempt, question = self.shown_question.lesson.attempt, self.shown_question.question
            self._workspace.drafts.update(attempt, question.id, draft, is_typed=not question.choices)

    def on_text_area_changed(self) -> None:
        """Update the draft of a written answer."""
        self._on_edit()

    @on(Input.Changed)
    def _on_edit(self) -> None:
        """Update the draft, clear any error, and save the draft now or on a timer, as its store asks."""
        if self.shown_question is None or not self.is_open:
            return
        if (
            plain := printable(self._number_field.value)
        ) != self._number_field.value:  # pasted control characters
            self._number_field.value = plain
        self._update_draft()
        self._error = ""
        self._show_hint()
        if not (seconds := self.shown_question.lesson.attempt.store.draft_seconds):
            self._workspace.drafts.save()
        elif self._save_timer is None:
            self._save_timer = self.set_timer(seconds, self._save_drafts)

    def _save_drafts(self) -> None:
        self._save_timer = None
        self._workspace.drafts.save()

    @on(ChoiceButtons.Changed)
    def _on_choice_changed(self) -> None:
        if not self.is_open:
            self.post_message(AnswerRequested())
        self._on_edit()

    @on(events.Click)
    def _open_by_mouse(self) -> None:
        self.post_message(AnswerRequested())

    @on(ChoiceButtons.SendTapped)
    def action_send(self) -> None:
        """Ask the screen to send the answer."""
        self.post_message(self.SendRequested())

    def action_leave(self) -> None:
        """Close the panel without sending, and tell the screen."""
        self.close()
        self.post_message(self.Closed())
