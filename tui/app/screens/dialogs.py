"""The modal dialogs: text to read, a list to choose from, a search, and a one-line prompt."""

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

OPTIONS_PER_PAGE = 10
MAX_NAME_WIDTH = 40


class Dialog(ModalScreen[T | None], LatestSizeScreen[T | None]):
    """Show a modal screen whose result is None after escape or a click outside its box."""

    BINDINGS: ClassVar[list[BindingType]] = [("escape", "close"), ("q", "app.quit")]

    prompt: str | None = None  # the label of the dialog's text field, if it has one

    _widgets_to_release: Sequence[Widget] = ()

    @on(events.ScreenSuspend)
    def _remember_widgets(self) -> None:
        """Remember the child widgets, which are already removed by the time the dialog is unmounted."""
        self._widgets_to_release = self.walk_children(Widget, with_self=True)

    def on_unmount(self) -> None:
        """Free the lines that the child widgets have rendered."""
        release_lines(self._widgets_to_release)

    def close_with(self, result: T | None) -> None:
        """Dismiss the dialog with this result, unless an earlier click has already dismissed it."""
        if self.is_active:
            self.dismiss(result)

    def action_close(self) -> None:
        """Close without a result."""
        self.close_with(None)

    @on(events.Click)
    def _close_if_outside(self, event: events.Click) -> None:
        if event.widget is self:
            self.action_close()


class TextDialog(Dialog[None]):
    """Show widgets of text in a scrolling box."""

    BINDINGS: ClassVar[list[BindingType]] = [("enter,question_mark,f1,i,c", "close")]

    def __init__(self, title: str, parts: Iterable[Widget], classes: str = "") -> None:
        super().__init__(classes=classes)
        self._box = _with_border(VerticalScroll(*parts), title, "↑↓ scroll, esc close")

    def compose(self) -> ComposeResult:
        """Yield the scrolling box."""
        yield self._box


class Options(OptionList):
    """Extend OptionList so that its page keys work even before the first layout."""

    def action_page_up(self) -> None:
        """Highlight the option a page above."""
        self._move_highlight(-OPTIONS_PER_PAGE)

    def action_page_down(self) -> None:
        """Highlight the option a page below."""
        self._move_highlight(OPTIONS_PER_PAGE)

    def _move_highlight(self, steps: int) -> None:
        if self.highlighted is not None:
            self.highlighted = min(max(self.highlighted + steps, 0), self.option_count - 1)


class ChoiceDialog(Dialog[Entry]):
    """Offer a list of entries, and return the chosen entry."""

    def __init__(self, title: str, entries: Sequence[Entry], highlighted_index: int = 0) -> None:
        super().__init__()
        self._entries = entries
        names = [printable(entry.name) for entry in entries]
        name_width = min(max(map(cell_width, names)), MAX_NAME_WIDTH)
        options = [
            Content.assemble(
                (set_cell_size(name, max(name_width, cell_width(name)) + 2), "bold"), printable(entry.about)
            )
            for name, entry in zip(names, entries, strict=True)
        ]
        self._options = Options(*options)
        self._options.highlighted = highlighted_index
        _with_border(self._options, title, "↑↓ choose, enter accept, esc cancel")

    def compose(self) -> ComposeResult:
        """Yield the list of entries."""
        yield self._options

    @on(OptionList.OptionSelected)
    def _accept(self, event: OptionList.OptionSelected) -> None:
        self.close_with(self._entries[event.option_index])


class SearchDialog(Dialog[Entry]):
    """Filter a list to the entries that contain every typed word, and return the chosen entry."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(key, f"forward_to_list({action!r})", priority=True)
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
        self._filter("")

    def compose(self) -> ComposeResult:
        """Yield the search field above the list of matches."""
        query = _text_input(placeholder="a lab, view, lesson, data set or action")
        yield _with_border(Vertical(query, self._options), "Find", "↑↓ choose, enter accept, esc cancel")

    async def action_forward_to_list(self, action: str) -> None:
        """Run the named OptionList action on the list, while the search field keeps the focus."""
        await self._options.run_action(action)

    @on(Input.Changed)
    def _filter_by_input(self, event: Input.Changed) -> None:
        self._filter(event.value)

    def _filter(self, query: str) -> None:
        """List the entries that match the query, ranking first those in which its words come earliest."""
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
        if event.option_index < len(self._matches):  # the list may have shrunk since the click
            self.close_with(self._matches[event.option_index])


class PromptDialog(Dialog[str]):
    """Ask for one line of text, starting from `value`. It covers only the footer, so the chart stays
    visible.
    """

    def __init__(self, label: str, value: str, hint: str) -> None:
        super().__init__()
        self.prompt = label
        self._value = value
        self._hint = paragraph(f"{hint} Enter accepts, esc cancels.")

    def compose(self) -> ComposeResult:
        """Yield the hint above the label and the text field."""
        with Vertical():
            yield Label(self._hint, classes="hint")
            yield Horizontal(Label(paragraph(f"{self.prompt}: ", "bold")), _text_input(self._value))

    @on(Input.Submitted)
    def _accept(self, event: Input.Submitted) -> None:
        self.close_with(event.value)


def _text_input(value: str = "", placeholder: str = "") -> Input:
    line = Input(printable(value), placeholder, compact=True, max_length=4000)
    line.cursor_blink = False  # an idle app uses no processor time
    return line


def _with_border(box: Widget, title: str, key_help: str) -> Widget:
    """Give `box` a border with the title above and the help on keys below, and return the same widget."""
    box.add_class("box")
    box.border_title = paragraph(title)
    box.border_subtitle = key_help
    return box
