"""What opens over the main screen: a page to read, a list to choose from, and a line to type in."""

from collections.abc import Callable, Sequence
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult, RenderResult
from textual.binding import BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Input, Label, OptionList

from tui.charts.canvas import Row
from tui.charts.palette import Palette, style
from tui.formatting import printable

_BOX = """
{name} {{ align: center middle; background: transparent; }}
{name} > .box {{ width: 96; max-width: 100%; height: auto; max-height: 100%; padding: 0 1;
    border: round $foreground; background: $background; scrollbar-size-vertical: 1; }}
"""
# No sides, for text that will be selected with the mouse.
_OPEN = "Reader.open > .box { width: 100%; padding: 0; border-left: none; border-right: none; }"


class Page(Widget):
    DEFAULT_CSS = "Page { height: auto; }"

    def __init__(self, rows: Callable[[int], list[Row]], palette: Palette) -> None:
        super().__init__()
        self._rows, self._palette = rows, palette

    def get_content_height(self, container: object, viewport: object, width: int) -> int:
        return len(self._rows(width))

    def render(self) -> RenderResult:
        lines = (
            Text.assemble(*((text, style(self._palette, name, filled=False)) for text, name in row))
            for row in self._rows(self.size.width)
        )
        return Text("\n", no_wrap=True).join(lines)


class Reader(ModalScreen[None]):
    DEFAULT_CSS = _BOX.format(name="Reader") + _OPEN
    BINDINGS: ClassVar[list[BindingType]] = [("escape,enter,question_mark,f1,i,c", "close")]

    def __init__(self, title: str, rows: Callable[[int], list[Row]], palette: Palette) -> None:
        super().__init__()
        self._title, self._page = title, Page(rows, palette)

    def compose(self) -> ComposeResult:
        box = VerticalScroll(self._page, classes="box")
        box.border_title, box.border_subtitle = Text(printable(self._title)), "↑↓ scroll, esc close"
        yield box

    def action_close(self) -> None:
        if self.is_active:
            self.dismiss()

    def on_click(self, event: events.Click) -> None:
        if event.widget is self:
            self.action_close()


class Choices(OptionList):
    """Textual's list fails on a page key that comes before it has been laid out."""

    def action_page_up(self) -> None:
        self.highlighted = max((self.highlighted or 0) - 10, 0)

    def action_page_down(self) -> None:
        self.highlighted = min((self.highlighted or 0) + 10, self.option_count - 1)


class Chooser(ModalScreen[int | None]):
    """Gives the index of the chosen entry: a name and a few words."""

    DEFAULT_CSS = (
        _BOX.format(name="Chooser") + "Chooser > OptionList.box:focus { background-tint: $background 0%; }"
    )
    BINDINGS: ClassVar[list[BindingType]] = [("escape", "close")]

    def __init__(self, title: str, entries: Sequence[tuple[str, str]], first: int = 0) -> None:
        super().__init__()
        self._title, self._entries, self._first = title, entries, first

    def compose(self) -> ComposeResult:
        size = min(max(len(name) for name, _ in self._entries), 40) + 2
        box = Choices(
            *(
                Text.assemble((f"{printable(name):{size}}", "bold"), printable(about))
                for name, about in self._entries
            ),
            classes="box",
        )
        box.border_title, box.border_subtitle = (
            Text(printable(self._title)),
            "↑↓ choose, enter accept, esc cancel",
        )
        box.highlighted = self._first
        yield box

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if self.is_active:
            self.dismiss(event.option_index)

    def action_close(self) -> None:
        if self.is_active:
            self.dismiss(None)


class Prompt(ModalScreen[str | None]):
    """Gives the text typed, over the footer so that the chart stays in sight."""

    DEFAULT_CSS = """
    Prompt { align: left bottom; background: transparent; }
    Prompt > Vertical { height: auto; background: $panel; padding: 0 1; }
    Prompt Horizontal { height: 1; }
    Prompt Input { width: 1fr; }
    Prompt .hint { width: 100%; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [("escape", "close")]

    def __init__(self, label: str, value: str, hint: str) -> None:
        super().__init__()
        self._label, self._hint = label, hint
        self._input = Input(printable(value), compact=True, max_length=4000)
        self._input.cursor_blink = False  # an idle app sends nothing

    def compose(self) -> ComposeResult:
        yield Vertical(
            Label(Text(f"{self._hint} Enter accepts, esc cancels."), classes="hint"),
            Horizontal(Label(Text(f"{self._label}: ", "bold")), self._input),
        )

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if self.is_active:
            self.dismiss(event.value)

    def action_close(self) -> None:
        if self.is_active:
            self.dismiss(None)
