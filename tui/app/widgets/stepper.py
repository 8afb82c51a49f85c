"""One parameter's row in the panel."""

from dataclasses import dataclass

from textual import events
from textual.content import Content
from textual.message import Message
from textual.reactive import reactive

from tui.app.widgets.rows import CachedWidget
from tui.charts.text import cell_width, truncated
from tui.core.params import Field

LEAST_VALUE_WIDTH = 8  # for which a label is cut short


class Stepper(CachedWidget, can_focus=True):
    """A parameter's label and value. It costs far less to repaint than an Input or a Select."""

    FOCUS_ON_CLICK = False  # the panel must know whether it had the focus before the click

    text: reactive[str] = reactive("")

    @dataclass
    class Clicked(Message):
        """The row was clicked."""

        stepper: "Stepper"

    def __init__(self, field: Field) -> None:
        super().__init__()
        self.field = field

    def render(self) -> Content:
        """The label on the left and the value on the right, each cut if they do not both fit."""
        width = self.size.width
        value = self.text
        label = truncated(self.field.label, width - 1 - min(cell_width(value), LEAST_VALUE_WIDTH))
        room = width - 1 - cell_width(label)
        if self.field.info.refers_to and cell_width(value) > room:
            value = value.replace("\\", "/").rpartition("/")[2]  # the end of a path says most
        value = truncated(value, room)
        return Content.assemble(label, " " * (width - cell_width(label + value)), (value, "bold"))

    def on_click(self, event: events.Click) -> None:
        """Report the click."""
        event.stop()
        self.post_message(self.Clicked(self))
