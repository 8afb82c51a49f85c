"""The marking screen: written answers one question at a time, without names."""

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
from tui.app.themes import theme_from
from tui.app.widgets.base import paragraph
from tui.charts.palette import palette_for
from tui.core.messages import describe_error
from tui.core.policy import Policy
from tui.formatting import printable
from tui.lessons import placeholders
from tui.lessons.class_grades import Grades, TeacherMark, answer_checksum, max_points, parse_teacher_mark
from tui.lessons.scoring import Mark

# Stores a mark, or raises an InputError. The string is the student's name in the row that it replaces.
Save = Callable[[TeacherMark, str], None]


@dataclass(eq=False)
class Card:
    """One answer for the teacher to mark, and the mark that they have given so far."""

    student: str
    automatic: Mark  # what the key makes of the answer
    given: TeacherMark | None

    @property
    def is_outdated(self) -> bool:
        """Whether the student has changed the answer since it was marked."""
        return self.given is not None and self.given.is_outdated(self.automatic)

    @property
    def is_marked(self) -> bool:
        """Whether the answer, as it now stands, has points."""
        return self.given is not None and self.given.points is not None and not self.is_outdated

    @property
    def fields(self) -> tuple[str, str]:
        """The points and the comment, as the screen's fields show them."""
        if self.given is None:
            return "", ""
        return self.given.points_text, printable(self.given.comment)


def cards_for(grades: Grades, given: Mapping[tuple[str, str], TeacherMark]) -> list[Card]:
    """Return a card for each answer that is worth points and that the key cannot mark, by question."""
    cards = [
        Card(student, mark, given.get((student, mark.step.id)))
        for student, marks in grades.marks.items()
        for mark in marks
        if mark.points is None and max_points(mark.step)
    ]

    def order(card: Card) -> tuple[int, bytes]:
        # Alphabetical order would tell who wrote what.
        step = card.automatic.step
        return step.number, hashlib.sha256(f"{step.id} {card.student}".encode(errors="replace")).digest()

    return sorted(cards, key=order)


class MarkingScreen(Screen[None]):
    """One answer, with fields for its points and comment. Moving to another answer saves both."""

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

    def __init__(self, title: str, cards: Sequence[Card], save: Save) -> None:
        super().__init__()
        self._lesson_title = title
        self._cards = cards
        self._save = save
        self._index = next((index for index, card in enumerate(cards) if not card.is_marked), 0)
        self._points = Input(compact=True, max_length=20)
        self._comment = Input(compact=True, select_on_focus=False)
        self._earlier_list = OptionList()
        self._earlier_list.can_focus = False
        self._earlier: list[tuple[str, str]] = []  # points and comment
        self._is_reusing = False  # whether the fields were filled from the list of earlier comments
        self._draft = ("", "")  # what was typed before an earlier comment was chosen
        self._refused_to_leave: tuple[str, str] | None = None  # the fields at that time

    def compose(self) -> ComposeResult:
        """Lay out the question and the answer above the fields."""
        yield Static(id="progress")
        with VerticalScroll(id="reading", can_focus=False):
            yield Static(id="question")
            yield Static(id="answer")
            yield Static(id="note")
            yield Static(id="explanation")
        yield self._earlier_list
        yield Horizontal(Label(id="possible"), self._points)
        yield Horizontal(Label("Comment"), self._comment)
        yield Static(id="message")
        yield Footer(compact=True)

    def on_mount(self) -> None:
        """Show the first answer that has no mark."""
        self._points.cursor_blink = self._comment.cursor_blink = False
        self._earlier_list.border_title = "Earlier comments"
        self.query_one("#answer").border_title = "Answer"
        self._show(self._index)

    @property
    def _card(self) -> Card:
        return self._cards[self._index]

    @property
    def _fields(self) -> tuple[str, str]:
        return self._points.value.strip(), self._comment.value.strip()

    def _show(self, index: int) -> None:
        self._index = index
        card, mark = self._card, self._card.automatic
        peers = [other for other in self._cards if other.automatic.step is mark.step]
        left = sum(not other.is_marked for other in self._cards)
        position = f"{mark.step.id}: answer {peers.index(card) + 1} of {len(peers)}"
        state = f"{left} left to mark" if left else "all marked"
        note = "This answer has changed since you gave the mark below." if card.is_outdated else mark.note
        explanation = " ".join(placeholders.fill_with_gaps(mark.step.text, {}).split())
        self._update("progress", paragraph(f"{position} · {state} · {self._lesson_title}"))
        self._update("question", paragraph(mark.question.text if mark.question else "", "bold"))
        self._update("answer", _lines(mark.answer.text if mark.answer else ""))
        self._update("note", paragraph(note, "$warning"))
        self._update("explanation", paragraph(explanation and f"The key says: {explanation}", "dim"))
        self.query_one("#possible", Label).update(f"Points (of {max_points(mark.step):g})")
        self.query_one("#reading").scroll_home(animate=False)
        self._list_earlier_comments(peers)
        self._fill(card.fields)
        self._tell("")
        self._refused_to_leave = None
        self.set_focus(self._points)
        self._points.select_all()

    def _update(self, id: str, content: Content) -> None:
        widget = self.query_one(f"#{id}", Static)
        widget.update(content)
        widget.display = bool(content)

    def _tell(self, message: str, style: str = "") -> None:
        self.query_one("#message", Static).update(paragraph(message, style))

    def _fill(self, fields: tuple[str, str]) -> None:
        for field, text in zip((self._points, self._comment), fields, strict=True):
            field.value = text
            field.cursor_position = len(text)

    def _list_earlier_comments(self, peers: Sequence[Card]) -> None:
        """List the comments given on this question with their points, the commonest first."""
        used = Counter(card.fields for card in peers if card.given and card.given.comment)
        self._earlier = [fields for fields, _ in used.most_common()]
        self._earlier_list.set_options(paragraph(f"{points:>4}  {text}") for points, text in self._earlier)
        self._earlier_list.highlighted = None
        self._is_reusing = False
        self._earlier_list.display = bool(self._earlier)

    def _typed_mark(self) -> TeacherMark:
        """Return the mark in the fields, or raise an InputError if its points cannot be given."""
        automatic = self._card.automatic
        given = parse_teacher_mark(
            self._card.student, automatic.step.id, *self._fields, answer_checksum(automatic)
        )
        given.check_points(automatic.step)
        return given

    def _stored(self, *, confirms: bool = False) -> bool:
        """Save the fields, or say why they cannot be saved and return False.

        With `confirms`, unchanged fields are saved too, which accepts an old mark for a revised answer.
        """
        card = self._card
        if self._fields == card.fields and not (confirms and card.is_outdated):
            return True
        try:
            given = self._typed_mark()
            self._save(given, card.given.student if card.given else card.student)
        except InputError as error:
            self._tell(f"Not saved. {error}", "$error")
            return False
        card.given = given
        return True

    def action_accept(self) -> None:
        """Go from the points to the comment, or save both and show the next answer that has no mark."""
        if self.focused is self._points and not self._is_reusing:
            try:
                self._typed_mark()
            except InputError as error:
                self._tell(str(error), "$error")
                self._points.select_all()
            else:
                self._tell("")
                self.set_focus(self._comment)
        elif self._stored(confirms=True):
            count = len(self._cards)
            onwards = [(self._index + step) % count for step in range(1, count + 1)]
            unmarked = [index for index in onwards if not self._cards[index].is_marked]
            self._show(unmarked[0] if unmarked else min(self._index + 1, count - 1))
            if not unmarked:
                self._tell("Every answer is marked and saved. Press esc to leave.", "$success")

    def action_move(self, steps: int) -> None:
        """Save, and show the next or the previous answer."""
        if self._stored():
            self._show(min(max(self._index + steps, 0), len(self._cards) - 1))

    def action_next_question(self) -> None:
        """Save, and show the first answer to the next question, or to the first after the last."""
        if self._stored():
            number = self._card.automatic.step.number
            later = (index for index, card in enumerate(self._cards) if card.automatic.step.number > number)
            self._show(next(later, 0))

    def action_reuse_comment(self, steps: int) -> None:
        """Step through the earlier comments. Above the first is what had been typed."""
        current = self._earlier_list.highlighted
        index = min((-1 if current is None else current) + steps, len(self._earlier) - 1)
        if index >= 0:
            self._reuse(index)
        elif current is not None:
            self._earlier_list.highlighted = None
            self._is_reusing = False
            self._fill(self._draft)

    @on(OptionList.OptionSelected)
    def _reuse_clicked(self, event: OptionList.OptionSelected) -> None:
        self._reuse(event.option_index)

    def _reuse(self, index: int) -> None:
        if not self._is_reusing:
            self._draft = self._fields
        self._is_reusing = True
        points, comment = self._earlier[index]
        has_typed_points = self._draft[0] not in ("", self._card.fields[0])
        self._earlier_list.highlighted = index
        self._fill((self._draft[0] if has_typed_points else points, comment))

    def action_scroll_answer(self, rows: int) -> None:
        """Scroll a long answer."""
        self.query_one("#reading").scroll_relative(y=rows, animate=False)

    def action_leave(self) -> None:
        """Save and quit. If the fields cannot be saved, it takes a second press to drop them."""
        if self._stored() or self._refused_to_leave == self._fields:
            self.app.exit()
        else:
            self._refused_to_leave = self._fields
            self.notify("Press esc again to leave without saving this mark.", severity="warning")


def _lines(text: str) -> Content:
    return Content("\n").join(map(paragraph, text.splitlines()))


class MarkingApp(AppWithoutTraceback):
    """The app around a MarkingScreen."""

    TITLE = "eigenlab mark"
    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+q,ctrl+c", "screen.leave", show=False, priority=True)
    ]

    def __init__(self, title: str, cards: Sequence[Card], save: Save) -> None:
        palette = palette_for("dark")
        super().__init__(ansi_color=not palette.exact)
        self.register_theme(theme_from("dark", palette))
        self.theme = "dark"
        self.key_queue = KeyQueue(self)
        self._marking = MarkingScreen(title, cards, save)

    async def on_mount(self) -> None:
        """Open the screen, and then start to take keys."""
        await self.push_screen(self._marking)
        self.run_worker(self.key_queue.run())

    async def on_event(self, event: events.Event) -> None:
        """Handle the event, unless it is a key that must wait for the one before."""
        if not self.key_queue.holds_back(event):
            await super().on_event(event)

    def describe_fault(self, error: BaseException) -> str:
        """Return the line with which the app ends after a fault."""
        return f"eigenlab: {describe_error(error, Policy())}"

    def run_in_terminal(self) -> int:
        """Run until the teacher leaves, and return the exit status."""

        async def run() -> None:
            prepare_process(self)
            await self.run_async()

        asyncio.run(run())
        return self.return_code or 0
