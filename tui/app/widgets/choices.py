"""A question's choices as buttons, followed by a button that sends the selection."""

from collections.abc import Sequence

from textual import events
from textual.content import Content
from textual.geometry import Region, Size
from textual.message import Message
from textual.widget import Widget

from tui.app.widgets.base import rows_to_content
from tui.charts.text import TextRow, cell_width, padded, plain_text, wrapped
from tui.lessons import answer_parsing

SEND = "Send"
TOUCH_ROWS = 3  # a button's height where there is room
_MARGIN = 6  # the cells that a button needs besides its label: the marker before and the gap after


class ChoiceButtons(Widget):
    """Show the choices as a grid of buttons. A tap, a letter or an arrow selects a choice without sending
    it.
    """

    class Changed(Message):
        """Posted when the student selects or deselects a choice."""

    class SendTapped(Message):
        """Posted when the student taps the Send button."""

    def __init__(self) -> None:
        super().__init__()
        self.selected: set[int] = set()
        self._choices: Sequence[str] = ()
        self._takes_several = False
        self._cursor: int | None = None
        self._spare_rows = 0

    def set_choices(self, choices: Sequence[str], selected: set[int], *, takes_several: bool) -> None:
        """Show a question's choices. `selected` holds their indices, and `takes_several` allows more than
        one.
        """
        self._choices = choices
        self._takes_several = takes_several
        self.selected = selected
        self._cursor = min(selected, default=None)
        self._request_layout()

    def set_spare_rows(self, rows: int) -> None:
        """Let the buttons grow tall enough for a finger, as long as the grid stays within `rows` rows."""
        if rows != self._spare_rows:
            self._spare_rows = rows
            self._request_layout()

    def _request_layout(self) -> None:
        self.clear_cached_dimensions()
        self.refresh(layout=True)

    @property
    def _labels(self) -> list[str]:
        return [*answer_parsing.label_choices(self._choices), SEND]

    def _regions(self, width: int) -> list[Region]:
        """Return each button's region in a grid `width` cells wide, with the Send button last."""
        labels = self._labels
        columns = min(max(width // (max(map(cell_width, labels)) + _MARGIN), 1), len(labels))
        button_width = width // columns
        lines = [len(wrapped(label, button_width - _MARGIN)) for label in labels]
        needed = [max(lines[first : first + columns]) for first in range(0, len(labels), columns)]
        min_height = next(
            (
                rows
                for rows in range(TOUCH_ROWS, 1, -1)
                if sum(max(rows, n) for n in needed) <= self._spare_rows
            ),
            1,
        )
        heights = [max(min_height, rows) for rows in needed]
        cells = (divmod(index, columns) for index in range(len(labels)))
        return [Region(x * button_width, sum(heights[:y]), button_width, heights[y]) for y, x in cells]

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        """Return how many rows the buttons take at this width."""
        return self._regions(width)[-1].bottom

    def render(self) -> Content:
        """Draw the buttons."""
        regions = self._regions(self.size.width)
        rows: list[TextRow] = [[] for _ in range(regions[-1].bottom)]
        for index, (label, region) in enumerate(zip(self._labels, regions, strict=True)):
            lines = [plain_text(row) for row in wrapped(label, region.width - _MARGIN)]
            lines = [self._marker(index) + lines[0], *(f"    {line}" for line in lines[1:])]
            lines = [""] * ((region.height - len(lines)) // 2) + lines
            for y in range(region.height):
                # An underline separates a tall button from the button below.
                style = self._style(index) + (" underline" if 0 < y == region.height - 1 else "")
                cells = padded([(lines[y] if y < len(lines) else "", "")], region.width - 1)
                rows[region.y + y] = [*rows[region.y + y], (plain_text(cells), style), (" ", "")]
        return rows_to_content(rows)

    def _marker(self, index: int) -> str:
        if index == len(self._choices):
            return "    "
        if self._takes_several:
            return "[x] " if index in self.selected else "[ ] "
        return "  > " if index in self.selected else "    "

    def _style(self, index: int) -> str:
        if index == len(self._choices):
            return "$success bold reverse" if self.selected else "$muted on $panel"
        if index in self.selected:
            return "$accent bold reverse" + (" italic" if self._has_cursor(index) else "")
        return "$accent bold on $panel" if self._has_cursor(index) else "on $panel"

    def _has_cursor(self, index: int) -> bool:
        return self._takes_several and self.has_focus and index == self._cursor

    def on_click(self, event: events.Click) -> None:
        """Select the choice that was tapped, or post a tap on the Send button."""
        event.stop()
        regions = self._regions(self.size.width)
        index = next(
            (index for index, region in enumerate(regions) if region.contains_point(event.offset)), None
        )
        if index == len(self._choices):
            self.post_message(self.SendTapped())
        elif index is not None:
            self._select(index)

    def check_consume_key(self, key: str, character: str | None) -> bool:
        """Claim every printable character, so that none triggers a binding of the app."""
        return character is not None and character.isprintable()

    def on_key(self, event: events.Key) -> None:
        """Select a choice by its letter or the arrows. If several are allowed, arrows move and space
        toggles.
        """
        letters = answer_parsing.choice_letters(self._choices) or list(self._choices)
        typed = event.character or ""
        letter = typed if typed in letters else typed.lower()
        step = {"up": -1, "left": -1, "down": 1, "right": 1}.get(event.key)
        if letter in letters:
            self._select(letters.index(letter))
        elif event.key == "space" and self._takes_several and self._cursor is not None:
            self._select(self._cursor)
        elif step is not None:
            index = 0 if self._cursor is None else (self._cursor + step) % len(self._choices)
            move = self._move_cursor if self._takes_several else self._select
            move(index)
        else:
            return
        event.stop()

    def _select(self, index: int) -> None:
        self.selected = self.selected ^ {index} if self._takes_several else {index}
        self._move_cursor(index)
        self.post_message(self.Changed())

    def _move_cursor(self, index: int) -> None:
        self._cursor = index
        if isinstance(self.parent, Widget) and self.size.width:
            self.parent.scroll_to_region(self._regions(self.size.width)[index], animate=False)
        self.refresh()
