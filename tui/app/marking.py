"""The app of `eigenlab mark`, in which a teacher marks written answers without seeing who wrote them."""

import asyncio
import hashlib
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Footer, Input, Label, OptionList, Static

from engine.errors import InputError
from tui.app.key_queue import KeyQueue
from tui.app.launch import prepare_process
from tui.app.textual_internals import AppWithoutTraceback
from tui.app.themes import build_theme
from tui.app.widgets.base import paragraph
from tui.charts.palette import palette_for
from tui.core.messages import describe_error
from tui.core.policy import Policy
from tui.formatting import printable
from tui.lessons import placeholders
from tui.lessons.class_grades import Grades, TeacherMark, answer_checksum, max_points, parse_teacher_mark
from tui.lessons.scoring import Mark

# Stores a mark, or raises InputError. The string is the student's name as spelt in the row to replace.
SaveCallback = Callable[[TeacherMark, str], None]


@dataclass(eq=False)
class Card:
    """Hold one student's answer to one question, with the teacher's mark for it."""

    student: str
    automatic: Mark  # the result of automatic marking, which holds the step and the answer
    given: TeacherMark | None  # the teacher's points and comment so far

    @property
    def is_outdated(self) -> bool:
        """Return whether the student has changed the answer since it was marked."""
        return self.given is not None and self.given.is_outdated(self.automatic)

    @property
    def is_marked(self) -> bool:
        """Return whether the teacher has given points to the current version of the answer."""
        return self.given is not None and self.given.points is not None and not self.is_outdated

    @property
    def fields(self) -> tuple[str, str]:
        """Return the points and the comment as text for the input fields, or two empty strings."""
        if self.given is None:
            return "", ""
        return self.given.points_text, printable(self.given.comment)


def cards_for(grades: Grades, given: Mapping[tuple[str, str], TeacherMark]) -> list[Card]:
    """Return a card for each answer that is worth points and cannot be marked automatically.

    `given` holds the teacher's earlier marks, keyed by (student, question id). The cards are sorted by
    question, and within a question in a fixed pseudo-random order.
    """
    cards = [
        Card(student, mark, given.get((student, mark.step.id)))
        for student, marks in grades.marks.items()
        for mark in marks
        if mark.points is None and max_points(mark.step)
    ]

    def order(card: Card) -> tuple[int, bytes]:
        # Alphabetical order would reveal who wrote each answer.
        step = card.automatic.step
        return step.number, hashlib.sha256(f"{step.id} {card.student}".encode(errors="replace")).digest()

    return sorted(cards, key=order)


class MarkingScreen(Screen[None]):
    """Show one answer, with fields for its points and a comment. Moving to another answer saves both."""

    DEFAULT_CSS = """
    MarkingScreen {
        #progress { background: $panel; text-style: bold; padding: 0 1 }
        #reading { height: 1fr; padding: 0 1; scrollbar-size-vertical: 1 }
        #answer { border: round $accent; padding: 0 1 }
        #explanation, #note { padding: 0 1 }
        Horizontal { height: 1; padding: 0 1 }
        Label { width: 17; text-style: bold }
        Input { width: 1fr; background: $panel }
        OptionList { height: auto; max-height: 6; border: round $foreground 40% }
        OptionList { margin: 0 1; border-title-color: $foreground }
        OptionList { text-wrap: nowrap; text-overflow: ellipsis }
        #message { height: auto; min-height: 1; padding: 0 1 }
    }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "accept", "next", priority=True),
        Binding("down", "reuse_comment(1)", "comments", key_display="↓↑", priority=True),
        Binding("up", "reuse_comment(-1)", show=False, priority=True),
        Binding("pagedown", "move(1)", "answer", key_display="pgdn/up", priority=True),
        Binding("pageup", "move(-1)", show=False, priority=True),
        Binding("ctrl+n", "next_question", "question", priority=True),
        Binding("shift+down", "scroll_answer(3)", "scroll", key_display="⇧↓↑", priority=True),
        Binding("shift+up", "scroll_answer(-3)", show=False, priority=True),
        Binding("escape", "leave", "quit", priority=True),
    ]

    def __init__(self, title: str, cards: Sequence[Card], save: SaveCallback) -> None:
        super().__init__()
        self._lesson_title = title
        self._cards = cards
        self._save = save
        self._index = next((index for index, card in enumerate(cards) if not card.is_marked), 0)
        self._points = Input(compact=True, max_length=20)
        self._comment = Input(compact=True, select_on_focus=False)
        self._comment_list = OptionList()
        self._comment_list.can_focus = False
        self._earlier_comments: list[tuple[str, str]] = []  # (points, comment)
        self._is_reusing = False  # whether the fields were filled from the list of earlier comments
        self._draft = ("", "")  # what was typed before an earlier comment was chosen
        self._unsaved_fields: tuple[str, str] | None = None  # the fields when quitting was last refused

    def compose(self) -> ComposeResult:
        """Lay out the question and the answer above the fields."""
        yield Static(id="progress")
        with VerticalScroll(id="reading", can_focus=False):
            yield Static(id="question")
            yield Static(id="answer")
            yield Static(id="note")
            yield Static(id="explanation")
        yield self._comment_list
        yield Horizontal(Label(id="possible"), self._points)
        yield Horizontal(Label("Comment"), self._comment)
        yield Static(id="message")
        yield Footer(compact=True)

    def on_mount(self) -> None:
        """Show the first answer that has no mark."""
        self._points.cursor_blink = self._comment.cursor_blink = False
        self._comment_list.border_title = "Earlier comments"
        self.query_one("#answer").border_title = "Answer"
        self._show_card(self._index)

    @property
    def _card(self) -> Card:
        return self._cards[self._index]

    @property
    def _fields(self) -> tuple[str, str]:
        return self._points.value.strip(), self._comment.value.strip()

    def _show_card(self, index: int) -> None:
        self._index = index
        card, mark = self._card, self._card.automatic
        same_question = [other for other in self._cards if other.automatic.step is mark.step]
        remaining = sum(not other.is_marked for other in self._cards)
        position = f"{mark.step.id}: answer {same_question.index(card) + 1} of {len(same_question)}"
        state = f"{remaining} left to mark" if remaining else "all marked"
        note = "This answer has changed since you gave the mark below." if card.is_outdated else mark.note
        explanation = " ".join(placeholders.fill_with_gaps(mark.step.text, {}).split())
        self._set_content("progress", paragraph(f"{position} · {state} · {self._lesson_title}"))
        self._set_content("question", paragraph(mark.question.text if mark.question else "", "bold"))
        self._set_content("answer", _multiline_content(mark.answer.text if mark.answer else ""))
        self._set_content("note", paragraph(note, "$warning"))
        self._set_content("explanation", paragraph(explanation and f"The key says: {explanation}", "dim"))
        self.query_one("#possible", Label).update(f"Points (of {max_points(mark.step):g})")
        self.query_one("#reading").scroll_home(animate=False)
        self._list_earlier_comments(same_question)
        self._fill_fields(card.fields)
        self._show_message("")
        self._unsaved_fields = None
        self.set_focus(self._points)
        self._points.select_all()

    def _set_content(self, id: str, content: Content) -> None:
        widget = self.query_one(f"#{id}", Static)
        widget.update(content)
        widget.display = bool(content)

    def _show_message(self, message: str, style: str = "") -> None:
        self.query_one("#message", Static).update(paragraph(message, style))

    def _fill_fields(self, fields: tuple[str, str]) -> None:
        for field, text in zip((self._points, self._comment), fields, strict=True):
            field.value = text
            field.cursor_position = len(text)

    def _list_earlier_comments(self, same_question: Sequence[Card]) -> None:
        """List the comments already given on this question, with their points, the most frequent first."""
        used = Counter(card.fields for card in same_question if card.given and card.given.comment)
        self._earlier_comments = [fields for fields, _ in used.most_common()]
        self._comment_list.set_options(
            paragraph(f"{points:>4}  {text}") for points, text in self._earlier_comments
        )
        self._comment_list.highlighted = None
        self._is_reusing = False
        self._comment_list.display = bool(self._earlier_comments)

    def _typed_mark(self) -> TeacherMark:
        """Return the mark in the fields, or raise an InputError if its points cannot be given."""
        automatic = self._card.automatic
        given = parse_teacher_mark(
            self._card.student, automatic.step.id, *self._fields, answer_checksum(automatic)
        )
        given.check_points(automatic.step)
        return given

    def _try_save(self, *, confirm: bool = False) -> bool:
        """Save the points and comment and return True, or show why that failed and return False.

        With `confirm`, unchanged fields are saved too, which accepts an old mark for a revised answer.
        """
        card = self._card
        if self._fields == card.fields and not (confirm and card.is_outdated):
            return True
        try:
            given = self._typed_mark()
            self._save(given, card.given.student if card.given else card.student)
        except InputError as error:
            self._show_message(f"Not saved. {error}", "$error")
            return False
        card.given = given
        return True

    def action_accept(self) -> None:
        """Move from the points to the comment, or save both and show the next unmarked answer."""
        if self.focused is self._points and not self._is_reusing:
            try:
                self._typed_mark()
            except InputError as error:
                self._show_message(str(error), "$error")
                self._points.select_all()
            else:
                self._show_message("")
                self.set_focus(self._comment)
        elif self._try_save(confirm=True):
            count = len(self._cards)
            onwards = [(self._index + step) % count for step in range(1, count + 1)]
            unmarked = [index for index in onwards if not self._cards[index].is_marked]
            self._show_card(unmarked[0] if unmarked else min(self._index + 1, count - 1))
            if not unmarked:
                self._show_message("Every answer is marked and saved. Press esc to leave.", "$success")

    def action_move(self, direction: int) -> None:
        """Save the mark, and show the next (1) or previous (−1) answer."""
        if self._try_save():
            self._show_card(min(max(self._index + direction, 0), len(self._cards) - 1))

    def action_next_question(self) -> None:
        """Save the mark, and show the first answer to the next question, wrapping round after the last."""
        if self._try_save():
            number = self._card.automatic.step.number
            later = (index for index, card in enumerate(self._cards) if card.automatic.step.number > number)
            self._show_card(next(later, 0))

    def action_reuse_comment(self, direction: int) -> None:
        """Select the next (1) or previous (−1) earlier comment. Going above the first restores the typed
        text.
        """
        current = self._comment_list.highlighted
        index = min((-1 if current is None else current) + direction, len(self._earlier_comments) - 1)
        if index >= 0:
            self._reuse_comment(index)
        elif current is not None:
            self._comment_list.highlighted = None
            self._is_reusing = False
            self._fill_fields(self._draft)

    @on(OptionList.OptionSelected)
    def _reuse_clicked(self, event: OptionList.OptionSelected) -> None:
        self._reuse_comment(event.option_index)

    def _reuse_comment(self, index: int) -> None:
        """Copy an earlier comment into the fields, with its points unless new points have been typed."""
        if not self._is_reusing:
            self._draft = self._fields
        self._is_reusing = True
        points, comment = self._earlier_comments[index]
        has_typed_points = self._draft[0] not in ("", self._card.fields[0])
        self._comment_list.highlighted = index
        self._fill_fields((self._draft[0] if has_typed_points else points, comment))

    def action_scroll_answer(self, rows: int) -> None:
        """Scroll a long answer down by `rows`, or up if that is negative."""
        self.query_one("#reading").scroll_relative(y=rows, animate=False)

    def action_leave(self) -> None:
        """Save and quit. If the mark cannot be saved, a second press quits without it."""
        if self._try_save() or self._unsaved_fields == self._fields:
            self.app.exit()
        else:
            self._unsaved_fields = self._fields
            self.notify("Press esc again to leave without saving this mark.", severity="warning")


def _multiline_content(text: str) -> Content:
    return Content("\n").join(map(paragraph, text.splitlines()))


class MarkingApp(AppWithoutTraceback):
    """Run a MarkingScreen for the lesson with this `title`, passing each new mark to `save`."""

    TITLE = "eigenlab mark"
    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+q,ctrl+c", "screen.leave", show=False, priority=True)
    ]

    def __init__(self, title: str, cards: Sequence[Card], save: SaveCallback) -> None:
        palette = palette_for("dark")
        super().__init__(ansi_color=not palette.exact)
        self.register_theme(build_theme("dark", palette))
        self.theme = "dark"
        self.key_queue = KeyQueue(self)
        self._marking = MarkingScreen(title, cards, save)

    async def on_mount(self) -> None:
        """Open the marking screen, and then start the key queue."""
        await self.push_screen(self._marking)
        self.run_worker(self.key_queue.run())

    async def on_event(self, event: events.Event) -> None:
        """Handle the event, unless it is a key press that the key queue takes to release later."""
        if not self.key_queue.intercept(event):
            await super().on_event(event)

    def describe_crash(self, error: BaseException) -> str:
        """Return the one line to print when an unexpected exception ends the app."""
        return f"eigenlab: {describe_error(error, Policy())}"

    def run_in_terminal(self) -> int:
        """Run until the teacher leaves, and return the exit status."""

        async def run() -> None:
            prepare_process(self)
            await self.run_async()

        asyncio.run(run())
        return self.return_code or 0
