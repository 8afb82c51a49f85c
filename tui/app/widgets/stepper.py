"""One parameter's row in the panel."""

from dataclasses import dataclass

from textual import events
from textual.message import Message

from tui.app.widgets.rows import RowsWidget
from tui.charts.text import TextRow, cell_width, truncated
from tui.core.params import Field

LEAST_VALUE_WIDTH = 8  # for which a label is cut short


class Stepper(RowsWidget, can_focus=True):
    """A parameter's label and value. It costs far less to repaint than an Input or a Select."""

    FOCUS_ON_CLICK = False  # the panel must know whether it had the focus before the click

    @dataclass
    class Clicked(Message):
        """The row was clicked."""

        stepper: "Stepper"

    def __init__(self, field: Field) -> None:
        super().__init__()
        self.field = field
        self._text = ""

    def show(self, text: str) -> None:
        """Show this text as the value."""
        if text != self._text:
            self._text = text
            self.set_rows(self.fit_rows())

    def fit_rows(self) -> list[TextRow]:
        """Return one row with the label and the value at its two ends, each cut if they do not both fit."""
        width = self.outer_size.width - 1  # after the indent
        value = self._text
        label = truncated(self.field.label, width - 1 - min(cell_width(value), LEAST_VALUE_WIDTH))
        room = width - 1 - cell_width(label)
        if self.field.info.refers_to and cell_width(value) > room:
            value = value.replace("\\", "/").rpartition("/")[2]  # the end of a path says most
        value = truncated(value, room)
        gap = " " * (width - cell_width(label + value))
        return [[(" ", "not reverse"), (label + gap, ""), (value, "bold")]]

    def on_click(self, event: events.Click) -> None:
        """Report the click."""
        event.stop()
        self.post_message(self.Clicked(self))
