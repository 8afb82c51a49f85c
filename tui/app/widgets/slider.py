"""A row in which a tap chooses one of several places."""

from dataclasses import dataclass

from textual import events
from textual.content import Content
from textual.message import Message
from textual.widget import Widget

from tui.app.class_page import Slider
from tui.charts.text import cell_width


class SliderRow(Widget):
    """A track with a handle, between two labels that step it."""

    @dataclass
    class Chosen(Message):
        """A tap asks for this place."""

        index: int

    def __init__(self) -> None:
        super().__init__()
        self._slider: Slider | None = None

    def show(self, slider: Slider | None) -> None:
        """Show this slider, or hide."""
        self._slider = slider
        self.display = slider is not None
        self.refresh()

    def _track(self, slider: Slider) -> range:
        """The columns of the track. Each label has a space on both sides, and another beyond that."""
        start = cell_width(slider.left) + 3
        return range(start, max(self.size.width - cell_width(slider.right) - 3, start + 2))

    def render(self) -> Content:
        """The labels, the track and the handle."""
        slider = self._slider
        if slider is None:
            return Content("")
        last = len(self._track(slider)) - 1
        handle = round(last * slider.index / max(slider.count - 1, 1))
        return Content.assemble(
            (f" {slider.left} ", "reverse"),
            (" " + "─" * handle, "$muted"),
            ("█", "$accent"),
            ("─" * (last - handle) + " ", "$muted"),
            (f" {slider.right} ", "reverse"),
        )

    def on_click(self, event: events.Click) -> None:
        """Report the place that was tapped, or the next one towards the label that was."""
        slider = self._slider
        if slider is None:
            return
        track = self._track(slider)
        if event.x in track:
            index = round((event.x - track.start) / (len(track) - 1) * (slider.count - 1))
        else:
            index = slider.index + (-1 if event.x < track.start else 1)
        self.post_message(self.Chosen(min(max(index, 0), slider.count - 1)))
