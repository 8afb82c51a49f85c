"""The dialogs that take an answer. They lie at the bottom, over the lesson's panel and clear of the chart."""

from collections.abc import Sequence
from typing import ClassVar

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.widgets import Label, OptionList, TextArea

from tui.app.screens.dialogs import Dialog, Options
from tui.app.widgets.text_block import paragraph
from tui.formatting import printable
from tui.workspace.browsing import Entry


class AnswerChoiceDialog(Dialog[Entry]):
    """A question's choices, which gives the chosen one."""

    def __init__(self, question: str, entries: Sequence[Entry], first: int, letters: Sequence[str]) -> None:
        super().__init__()
        self._question = question
        self._entries = entries
        self._letters = letters
        self._options = Options(*(paragraph(entry.name) for entry in entries))
        self._options.highlighted = first

    def compose(self) -> ComposeResult:
        """The question, and under it the list."""
        keys = "↑↓ or a letter" if self._letters else "↑↓"
        with Vertical():
            yield _question_label(self._question)
            yield self._options
            yield Label(f"{keys} chooses, enter answers, esc cancels.", classes="hint")

    def on_key(self, event: events.Key) -> None:
        """Highlight the choice with this letter. Only enter gives it, since the first may count."""
        if event.character in self._letters:
            self._options.highlighted = self._letters.index(event.character)
            event.stop()

    @on(OptionList.OptionSelected)
    def _accept(self, event: OptionList.OptionSelected) -> None:
        self.answer(self._entries[event.option_index])


class AnswerTextDialog(Dialog[str]):
    """A question and a field that grows as it is typed in, which gives the text as one line."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "accept", priority=True)]

    def __init__(self, question: str, value: str, hint: str, *, is_fault: bool = False) -> None:
        super().__init__()
        self._question = question
        self._hint = (
            paragraph(hint, "$error") if is_fault else paragraph(f"{hint} Enter answers, esc cancels.")
        )
        self._field = TextArea(printable(value), compact=True, highlight_cursor_line=False)
        self._field.cursor_blink = False  # an idle app uses no processor time

    def compose(self) -> ComposeResult:
        """The question, the hint and the field."""
        with Vertical():
            yield _question_label(self._question)
            yield Label(self._hint, classes="hint")
            yield Horizontal(Label(paragraph("Your answer: ", "bold")), self._field)

    def on_mount(self) -> None:
        """Put the cursor after an earlier answer."""
        self._field.move_cursor(self._field.document.end)

    @on(TextArea.Changed)
    def _make_printable(self) -> None:
        """Join pasted lines, and keep pasted control characters from the terminal."""
        plain = printable(self._field.text)
        if plain != self._field.text:
            self._field.replace(plain, (0, 0), self._field.document.end, maintain_selection_offset=False)

    def action_accept(self) -> None:
        """Give what was typed."""
        self.answer(self._field.text)


def _question_label(question: str) -> Label:
    label = Label(paragraph(" ".join(question.split()), "bold"), classes="question")
    label.display = bool(question)
    return label
