"""What opens over the main screen: a page to read, a list to choose from, a search and a line to type in."""

from collections.abc import Iterable, Sequence
from typing import ClassVar, TypeVar

from rich.cells import set_cell_size
from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Input, Label, OptionList
from textual.widgets.option_list import Option

from tui.app.textual_internals import LatestSizeScreen
from tui.app.widgets.base import paragraph, release_lines
from tui.charts.text import cell_width
from tui.formatting import printable
from tui.workspace.browsing import Entry

T = TypeVar("T")

PAGE_OF_OPTIONS = 10
MAX_NAME_WIDTH = 40


class Dialog(ModalScreen[T | None], LatestSizeScreen[T | None]):
    """A modal screen that gives None if it is closed by escape, or by a click beside it."""

    BINDINGS: ClassVar[list[BindingType]] = [("escape", "close"), ("q", "app.quit")]

    prompt: str | None = None  # the label of its field, if it takes text

    _contents: Sequence[Widget] = ()

    @on(events.ScreenSuspend)
    def _remember_contents(self) -> None:
        """List the widgets, which will be gone by the time that the dialog is unmounted."""
        self._contents = self.walk_children(Widget, with_self=True)

    def on_unmount(self) -> None:
        """Free what the widgets have rendered."""
        release_lines(self._contents)

    def answer(self, result: T | None) -> None:
        """Close with this result, unless a click that came just before has closed it already."""
        if self.is_active:
            self.dismiss(result)

    def action_close(self) -> None:
        """Close without a result."""
        self.answer(None)

    @on(events.Click)
    def _close_if_beside(self, event: events.Click) -> None:
        if event.widget is self:
            self.action_close()


class PageDialog(Dialog[None]):
    """Text to read."""

    BINDINGS: ClassVar[list[BindingType]] = [("enter,question_mark,f1,i,c", "close")]

    def __init__(self, title: str, parts: Iterable[Widget], classes: str = "") -> None:
        super().__init__(classes=classes)
        self._box = _titled(VerticalScroll(*parts), title, "↑↓ scroll, esc close")

    def compose(self) -> ComposeResult:
        """The page."""
        yield self._box


class Options(OptionList):
    """An OptionList whose page keys work even before it has been laid out."""

    def action_page_up(self) -> None:
        """Highlight the option a page above."""
        self._highlight_further(-PAGE_OF_OPTIONS)

    def action_page_down(self) -> None:
        """Highlight the option a page below."""
        self._highlight_further(PAGE_OF_OPTIONS)

    def _highlight_further(self, steps: int) -> None:
        if self.highlighted is not None:
            self.highlighted = min(max(self.highlighted + steps, 0), self.option_count - 1)


class ChoiceDialog(Dialog[Entry]):
    """A list of entries, which gives the chosen one."""

    def __init__(self, title: str, entries: Sequence[Entry], first: int = 0) -> None:
        super().__init__()
        self._entries = entries
        names = [printable(entry.name) for entry in entries]
        margin = min(max(map(cell_width, names)), MAX_NAME_WIDTH)
        options = [
            Content.assemble(
                (set_cell_size(name, max(margin, cell_width(name)) + 2), "bold"), printable(entry.about)
            )
            for name, entry in zip(names, entries, strict=True)
        ]
        self._options = Options(*options)
        self._options.highlighted = first
        _titled(self._options, title, "↑↓ choose, enter accept, esc cancel")

    def compose(self) -> ComposeResult:
        """The list."""
        yield self._options

    @on(OptionList.OptionSelected)
    def _accept(self, event: OptionList.OptionSelected) -> None:
        self.answer(self._entries[event.option_index])


class SearchDialog(Dialog[Entry]):
    """A list that narrows to the entries which hold every word typed, and gives the chosen one."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(key, f"browse({action!r})", priority=True)
        for key, action in {
            "up": "cursor_up",
            "down": "cursor_down",
            "pageup": "page_up",
            "pagedown": "page_down",
            "enter": "select",
        }.items()
    ]

    def __init__(self, entries: Sequence[Entry]) -> None:
        super().__init__()
        self._entries = entries
        self.prompt = "Find"
        self._matches: list[Entry] = []
        self._options = Options()
        self._options.can_focus = False
        self._narrow("")

    def compose(self) -> ComposeResult:
        """The line to type in, and the list."""
        query = _line_input(placeholder="a lab, view, lesson, data set or action")
        yield _titled(Vertical(query, self._options), "Find", "↑↓ choose, enter accept, esc cancel")

    async def action_browse(self, action: str) -> None:
        """Run one of the list's actions, while the line keeps the focus."""
        await self._options.run_action(action)

    @on(Input.Changed)
    def _narrow_to_input(self, event: Input.Changed) -> None:
        self._narrow(event.value)

    def _narrow(self, query: str) -> None:
        """List the matches. The earlier in an entry the words are, the higher it stands."""
        words = query.lower().split()
        matches = [entry for entry in self._entries if all(word in entry.name.lower() for word in words)]
        self._matches = sorted(
            matches, key=lambda entry: sum(entry.name.lower().find(word) for word in words)
        )
        rows = [Option(paragraph(entry.name)) for entry in self._matches]
        self._options.set_options(rows or [Option("No matches.", disabled=True)])
        self._options.highlighted = 0 if matches else None

    @on(OptionList.OptionSelected)
    def _accept(self, event: OptionList.OptionSelected) -> None:
        if event.option_index < len(self._matches):  # a click may be on a list that has narrowed since
            self.answer(self._matches[event.option_index])


class PromptDialog(Dialog[str]):
    """A line to type in, which gives the text. It lies over the footer, so that the chart stays in sight."""

    def __init__(self, label: str, value: str, hint: str) -> None:
        super().__init__()
        self.prompt = label
        self._value = value
        self._hint = paragraph(f"{hint} Enter accepts, esc cancels.")

    def compose(self) -> ComposeResult:
        """The hint, and under it the label and the line."""
        with Vertical():
            yield Label(self._hint, classes="hint")
            yield Horizontal(Label(paragraph(f"{self.prompt}: ", "bold")), _line_input(self._value))

    @on(Input.Submitted)
    def _accept(self, event: Input.Submitted) -> None:
        self.answer(event.value)


def _line_input(value: str = "", placeholder: str = "") -> Input:
    line = Input(printable(value), placeholder, compact=True, max_length=4000)
    line.cursor_blink = False  # an idle app uses no processor time
    return line


def _titled(box: Widget, title: str, keys: str) -> Widget:
    box.add_class("box")
    box.border_title = paragraph(title)
    box.border_subtitle = keys
    return box
