"""The screen that shows a classroom page, such as a live question's results, over the main screen."""

from dataclasses import dataclass
from typing import Any, ClassVar

from textual import events, on
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.message import Message
from textual.widget import Widget

from tui.app import keys
from tui.app.class_page import ClassPage, Gauge, Slider
from tui.app.controller import Controller, OpenDialog
from tui.app.screens.base import BaseScreen
from tui.app.screens.dialogs import Dialog
from tui.app.widgets.base import TextBlock, paragraph
from tui.app.widgets.chart import ChartView
from tui.charts.palette import Palette
from tui.charts.terminal import TerminalStyle
from tui.charts.text import cell_width, truncated

_ALERT_SECONDS = 3600.0
_QUIT_HINT = keys.Hint("q", "q", "quit", 3)


class SliderRow(Widget):
    """Draw a slider: a track with a handle, between two labels that move the handle one step."""

    @dataclass
    class Chosen(Message):
        """Posted when a tap chooses the position `index`."""

        index: int

    def __init__(self) -> None:
        super().__init__()
        self._slider: Slider | None = None

    def show(self, slider: Slider | None) -> None:
        """Show this slider, or hide the row if it is None."""
        self._slider = slider
        self.display = slider is not None
        self.refresh()

    def _track_columns(self, slider: Slider) -> range:
        """Return the columns of the track. Each label takes its own width plus three spaces."""
        start = cell_width(slider.left) + 3
        return range(start, max(self.size.width - cell_width(slider.right) - 3, start + 2))

    def render(self) -> Content:
        """Draw the labels, the track and the handle."""
        slider = self._slider
        if slider is None:
            return Content("")
        last = len(self._track_columns(slider)) - 1
        handle = round(last * slider.index / max(slider.count - 1, 1))
        return Content.assemble(
            (f" {slider.left} ", "reverse"),
            (" " + "─" * handle, "$muted"),
            ("█", "$accent"),
            ("─" * (last - handle) + " ", "$muted"),
            (f" {slider.right} ", "reverse"),
        )

    def on_click(self, event: events.Click) -> None:
        """Post the position that was tapped, or the next position towards a tapped label."""
        slider = self._slider
        if slider is None:
            return
        track = self._track_columns(slider)
        if event.x in track:
            index = round((event.x - track.start) / (len(track) - 1) * (slider.count - 1))
        else:
            index = slider.index + (-1 if event.x < track.start else 1)
        self.post_message(self.Chosen(min(max(index, 0), slider.count - 1)))


class ClassScreen(BaseScreen):
    """Draw the classroom link's current ClassPage, and run the page's callbacks for keys and taps."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("q", "app.quit"),
        Binding("up", "scroll_rows(-1)"),
        Binding("down", "scroll_rows(1)"),
        Binding("pageup", "scroll_pages(-1)"),
        Binding("pagedown", "scroll_pages(1)"),
    ]

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self.chart = ChartView(controller.link.frame_seconds)
        self._link = controller.link
        self._quit_hints = [] if controller.policy.in_browser else [_QUIT_HINT]  # a stray tap must not quit
        self._title = TextBlock()
        self._paragraphs = TextBlock(id="paragraphs")
        self._gauge = TextBlock(id="gauge")
        self._slider = SliderRow()
        self._sentence = TextBlock(id="outcome")
        self._page = ClassPage("")

    def compose(self) -> ComposeResult:
        """Yield the widgets for the parts of a page, from the top."""
        yield from (self._title, self._paragraphs, self._gauge, self.chart, self._slider, self._sentence)
        yield self.footer

    @on(events.Mount)
    @on(events.Resize)
    def show_page(self) -> None:
        """Update the widgets from the link's current page."""
        page = self._link.page
        if page is None:
            return
        if page.title != self._page.title or bool(page.panels) != bool(self._page.panels):
            self.chart.scroll_home(animate=False)
        self._page = page
        width = self.app.size.width
        title = truncated(page.title, width - cell_width(page.subtitle) - 4)
        self.set_class(not page.panels, "-text-only")
        self._title.show(paragraph(f" {title} ", "$accent bold reverse") + paragraph(f"  {page.subtitle}"))
        self._paragraphs.show(*(paragraph(text, style) for text, style in page.paragraphs))
        self._gauge.show(*(_gauge_rows(page.gauge, width - 4) if page.gauge else ()))
        self.chart.show(page.panels, is_stale=False)
        self._slider.show(page.slider)
        self._sentence.show(paragraph(page.sentence, page.sentence_style))
        self.update_footer()

    def footer_hints(self) -> list[keys.Hint]:
        """Return the hints for the page's keys, for scrolling if it is needed, and for quitting."""
        scrolling = [keys.SCROLL_HINT, keys.SCROLL_BACK_HINT] if self.chart.needs_scrolling else []
        return [*(key.hint for key in self._page.keys), *scrolling, *self._quit_hints]

    def on_key(self, event: events.Key) -> None:
        """Run the callback that the link's current page binds to this key, even if that page is not yet
        drawn.
        """
        page = self._link.page
        for key in page.keys if page else ():
            if event.key in key.keys:
                event.stop()
                self.perform(key.run)
                return

    def action_scroll_rows(self, rows: int) -> None:
        """Scroll the charts or the table down by `rows`, or up if that is negative."""
        self.chart.scroll_relative(y=rows, animate=False)

    def action_scroll_pages(self, pages: int) -> None:
        """Scroll the charts or the table down by `pages`, or up if that is negative."""
        self.action_scroll_rows(pages * max(self.chart.size.height - 1, 1))

    @on(SliderRow.Chosen)
    def _slide(self, message: SliderRow.Chosen) -> None:
        if self._page.slider is not None:
            self.perform(self._page.slider.choose, message.index)

    @on(ChartView.CursorMoved)
    def _move_cursor(self, message: ChartView.CursorMoved) -> None:
        if self._page.move_cursor is not None:
            self.perform(self._page.move_cursor, message.steps, message.to)


def _gauge_rows(gauge: Gauge, width: int) -> list[Content]:
    filled = round(width * gauge.count / max(gauge.total, 1))
    bar = Content.assemble(("█" * filled, "$success"), ("─" * (width - filled), "$muted"))
    return [paragraph(gauge.label, "bold"), bar]


class ClassScreenManager:
    """Push, update and pop the ClassScreen as the classroom link's page appears, changes and goes."""

    def __init__(self, app: App[Any], controller: Controller) -> None:
        self._app = app
        self._controller = controller
        self._is_started = False
        self._alert = ""
        self._screen: ClassScreen | None = None

    def start(self) -> None:
        """Allow pages to open. Call this after any dialog that greets the user has been pushed."""
        self._is_started = True
        self._controller.redraw()

    def update(self, palette: Palette, terminal: TerminalStyle) -> bool:
        """Match the screen stack to the link's page, and return whether a page covers the main screen.

        A page never covers a dialog: it waits until the dialog closes.
        """
        app, link = self._app, self._controller.link
        has_no_dialog = self._is_started and app.screen in (app.screen_stack[0], self._screen)
        link.before_screen_update(
            None
            if has_no_dialog
            else OpenDialog(app.screen.prompt if isinstance(app.screen, Dialog) else None)
        )
        self._show_alert(link.alert if self._is_started else "")
        if link.page is None:
            if has_no_dialog and self._screen is not None:
                self._screen = None
                app.pop_screen()
        elif self._screen is not None:
            self._screen.show_page()
        elif has_no_dialog:
            self._screen = ClassScreen(self._controller)
            self._screen.chart.set_style(palette, terminal)
            app.push_screen(self._screen)
        return self._screen is not None

    def _show_alert(self, text: str) -> None:
        """Show a warning as a notification, which Textual draws over any dialog, until the text changes."""
        if text != self._alert:
            self._alert = text
            # `notify` takes effect through the app's queue, so the clearing must queue behind an earlier one.
            self._app.call_later(self._app.clear_notifications)
            if text:
                self._app.notify(text, severity="warning", timeout=_ALERT_SECONDS, markup=False)
