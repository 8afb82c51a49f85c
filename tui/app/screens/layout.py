"""The main screen's panels: how they are laid out, and how they are kept up to date."""

import asyncio
import contextlib
from collections.abc import Iterator
from typing import Any

from textual import events, on
from textual.app import App, ComposeResult
from textual.containers import Horizontal
from textual.geometry import Size
from textual.message import Message
from textual.reactive import Reactive
from textual.widget import Widget

from tui.app import keys
from tui.app.controller import Controller
from tui.app.key_queue import KeyQueue
from tui.app.screens.base import BaseScreen
from tui.app.screens.class_screen import ClassScreenManager
from tui.app.widgets.answer import AnswerPanel
from tui.app.widgets.base import CachedWidget, TextBlock, paragraph
from tui.app.widgets.lesson import LessonPanel
from tui.app.widgets.parameters import ParameterLine, ParameterPanel, Stepper
from tui.app.widgets.readout import TALL_WINDOW, Readout, StatusBar
from tui.app.widgets.result import ResultPanel
from tui.app.widgets.sidebar import Sidebar
from tui.app.widgets.tabs import LabBar
from tui.charts.palette import COLOURLESS, Palette
from tui.charts.terminal import TerminalStyle

MIN_WIDTH, MIN_HEIGHT = 64, 18
# Each pair is a minimum size in cells, and the CSS class in app.tcss that the screen then has.
WIDTH_CLASSES = [(0, "-too-narrow"), (MIN_WIDTH, "-narrow"), (76, "-usual"), (100, "-roomy"), (150, "-wide")]
HEIGHT_CLASSES = [(0, "-too-low"), (MIN_HEIGHT, "-high")]
TOO_SMALL = "This window is too small: {}×{}. Enlarge it to 80×24, or press q to quit."
MAX_FRAMES = 3  # the longest that painting waits for a result
SETTLING_SECONDS = 0.001  # long enough for the updated panels to request their repaint


@contextlib.contextmanager
def batch_paints(app: App[Any]) -> Iterator[None]:
    """Suspend painting inside the `with` block, and then paint everything that changed."""
    with app.batch_update():
        yield
    # Textual does not wake a screen that fell idle meanwhile, so its changes would wait for the next key.
    for screen in app.screen_stack:
        screen.check_idle()


class PaintDelay:
    """Delay painting briefly after a change of state, so that a new value and its chart are painted together.

    The delay ends when the result arrives, or after `MAX_FRAMES` frames.
    """

    def __init__(self, controller: Controller) -> None:
        self._controller = controller
        self._state = controller.workspace.state
        self._exit_stack = contextlib.ExitStack()
        self._timer: asyncio.TimerHandle | None = None

    def update(self, app: App[Any]) -> None:
        """Start or end the delay. Call this before each update of the panels."""
        controller = self._controller
        has_changed = controller.workspace.state != self._state
        self._state = controller.workspace.state
        if self._timer is None and has_changed and controller.expects_result:
            self._exit_stack.enter_context(batch_paints(app))
            self._end_after(MAX_FRAMES * controller.link.frame_seconds)
        elif self._timer is not None and not controller.expects_result:
            self._timer.cancel()
            self._end_after(SETTLING_SECONDS)

    def _end_after(self, seconds: float) -> None:
        def end() -> None:
            self._timer = None
            self._exit_stack.close()

        self._timer = asyncio.get_running_loop().call_later(seconds, end)


class Body(Horizontal, CachedWidget):
    """Hold the sidebar and the result panel side by side."""

    BLANK = True  # a container is covered by its children, so Textual need not render it


class MainLayout(BaseScreen):
    """Lay out the main screen's panels, and update them from the controller.

    From the top, they are the lab tabs, the sidebar beside the result, the read-out, the lesson, the status
    bar, the answer panel and the footer. The subclass `MainScreen` adds the keys and actions.
    """

    BLANK = True
    HORIZONTAL_BREAKPOINTS = WIDTH_CLASSES
    VERTICAL_BREAKPOINTS = HEIGHT_CLASSES
    # With Textual's own declaration, each move of the focus would repaint the whole screen.
    focused: Reactive[Widget | None] = Reactive(None, repaint=False)
    virtual_size = Reactive(Size(0, 0), repaint=False)  # as in QuietResizeWidget

    class UpdateRequested(Message, bubble=False):
        """Posted when the panels may no longer match the controller's state."""

        def can_replace(self, message: Message) -> bool:
            """Let Textual merge consecutive requests into one."""
            return isinstance(message, MainLayout.UpdateRequested)

    def __init__(self, controller: Controller, key_queue: KeyQueue) -> None:
        super().__init__(controller)
        self._key_queue = key_queue
        self._workspace = controller.workspace
        self._lab_bar = LabBar(controller.workspace.state.lab)
        self._parameter_line = ParameterLine()
        self._unfolded_step: object = None  # the lesson step in which the parameters were unfolded
        self._is_zoomed = False
        self._arrangement: object = None  # when this changes, the chart is likely to be resized
        self._sidebar = Sidebar(controller.workspace)
        self._result = ResultPanel(controller.workspace, controller.link.frame_seconds)
        self._readout = Readout()
        self._lesson = LessonPanel()
        self._status = StatusBar()
        self.answer_panel = AnswerPanel(controller.workspace)
        self._too_small = TextBlock(id="too-small")
        self._palette = COLOURLESS
        self._terminal = TerminalStyle()
        self._paint_delay = PaintDelay(controller)
        self._styled_size = Size(0, 0)  # the window size for which the breakpoint classes were set

    def compose(self) -> ComposeResult:
        """Yield the panels, from the top."""
        # Textual would add these classes after the first layout, and then style and lay out everything again.
        for size, classes in zip(self.app.size, (WIDTH_CLASSES, HEIGHT_CLASSES), strict=True):
            self.add_class([name for minimum, name in classes if size >= minimum][-1])
        self._styled_size = self.app.size
        yield self._lab_bar
        yield self._parameter_line
        yield Body(self._sidebar, self._result)
        yield self._readout
        yield self._lesson
        yield self._status
        # The status bar comes and goes. Below it, the answer buttons never move.
        yield self.answer_panel
        yield self._too_small
        yield self.footer

    async def on_mount(self) -> None:
        """Start the controller, and fill the panels for the first time."""
        self._class_screens = ClassScreenManager(self.app, self.controller)
        self.controller.set_window_size(*self.app.size)
        self.controller.start(self._request_update)
        self.queue_opening_dialogs()
        self.call_after_refresh(self._class_screens.start)
        # Filling the panels before the first layout avoids a second layout.
        self.query("ToastRack").set(display=False)
        await self._update_panels()

    def queue_opening_dialogs(self) -> None:
        """Schedule the dialogs that greet the user, which must open before any classroom page."""
        raise NotImplementedError

    def set_style(self, palette: Palette, terminal: TerminalStyle) -> None:
        """Set the colours and the characters in which charts are drawn."""
        self._palette = palette
        self._terminal = terminal
        self._result.chart.set_style(palette, terminal)

    @on(events.Resize)
    @on(events.ScreenResume)
    @on(events.ScreenSuspend)
    @on(ParameterPanel.SelectionChanged)
    @on(AnswerPanel.Closed)
    def _request_update(self) -> None:
        self.post_message(self.UpdateRequested())

    @on(events.Resize)
    def _skip_repeated_size(self, event: events.Resize) -> None:
        """Keep Textual from laying out the screen again for the same size, which it announces three times."""
        if event.size == self._styled_size == self.outer_size:
            event.prevent_default()
        elif event.size == self.app.size:
            self._styled_size = event.size

    @on(events.ScreenResume)
    def _skip_first_restyling(self, event: events.ScreenResume) -> None:
        """Keep Textual from styling the widgets a second time, just after they were mounted."""
        if not self.outer_size:
            event.refresh_styles = False

    @on(UpdateRequested)
    async def _update_panels(self) -> None:
        """Update every panel from the controller, unless a classroom page covers the screen."""
        controller = self.controller
        if not self._sidebar.is_running:  # the app is closing
            return
        is_covered = self._class_screens.update(self._palette, self._terminal)
        if self.answer_panel.is_open and (is_covered or self.answer_panel.is_outdated):
            self.answer_panel.close()
            self._key_queue.interrupt()
        if is_covered:
            return
        width, height = self.app.size
        controller.set_window_size(width, height)
        self._paint_delay.update(self.app)
        # A CSS class on the screen would be neater, but changing it restyles every widget.
        is_full_width = self._is_zoomed or self._is_sidebar_folded
        self._lab_bar.display = not is_full_width
        self._sidebar.display = not (is_full_width or self._is_reading)
        self._result.styles.padding = (0, 0, 0, 0 if is_full_width else 1)
        await self._sidebar.show(controller)
        self._update_parameter_line()
        self.set_class(self._step_takes_answer and height < MIN_HEIGHT, "-question-only")
        is_too_small = width < MIN_WIDTH or (height < MIN_HEIGHT and not self._step_takes_answer)
        self._too_small.show(paragraph(TOO_SMALL.format(width, height) if is_too_small else ""))
        self._lab_bar.show(self._workspace.state.lab)
        self._readout.show(controller)
        await self.update_lesson()
        self._status.show_status(controller, self._terminal.ascii)
        lesson = self._workspace.lesson
        below_chart = self._readout.row_count, self._status.display, self.answer_panel.display
        arrangement = is_full_width, lesson and lesson.step, below_chart
        if arrangement != self._arrangement:
            self._arrangement = arrangement
            self._result.chart.expect_layout()
        await self._result.show(controller, with_tabs=not self._is_sidebar_folded or height >= TALL_WINDOW)
        if self._parameter_panel is not None and self._sidebar.display and not self.answer_panel.is_open:
            self._parameter_panel.focus_selected()
        self.update_footer()
        if not self._result.chart.display:  # only a layout can tell whether tables or text need scrolling
            self.call_after_refresh(self.update_footer)

    @property
    def _is_sidebar_folded(self) -> bool:
        """Return whether the sidebar is folded to one line, as it is in a lesson's step until it is
        needed.
        """
        lesson = self._workspace.lesson
        is_needed = self._workspace.current.refusal is not None or self._is_zoomed
        return (
            lesson is not None
            and lesson.step is not self._unfolded_step
            and not (is_needed or self._is_reading)
        )

    def _unfold_sidebar(self) -> bool:
        """Show the sidebar for the rest of the lesson's step, and return whether it was folded."""
        was_folded = self._is_sidebar_folded
        if was_folded and self._workspace.lesson is not None:
            self._unfolded_step = self._workspace.lesson.step
            self._request_update()
        return was_folded

    def _update_parameter_line(self) -> None:
        """Show the parameters on one line if the sidebar is folded or the chart is full screen."""
        selected = self._parameter_panel and self._parameter_panel.selected
        self._parameter_line.display = self._is_sidebar_folded or (self._is_zoomed and not self._is_reading)
        if self._parameter_line.display:
            field = selected.field if self._is_zoomed and isinstance(selected, Stepper) else None
            self._parameter_line.show_parameters(self._workspace, field)

    async def update_lesson(self) -> None:
        """Update the lesson panel and the answer panel. In a very low window, a question hides all else."""
        height = self.app.size.height
        is_alone = height < MIN_HEIGHT and self._step_takes_answer
        if is_alone or not self._workspace.shows_result:
            spare_rows = height // 2 - 1
        else:  # a finger needs taller buttons than a mouse does, even at the chart's expense
            spare_rows = height // (4 if self.controller.policy.in_browser else 12)
        await self.answer_panel.show(spare_rows=spare_rows, is_alone=is_alone)
        if (lesson := self._workspace.lesson) is not None:
            lesson.shows_answer_panel = self.answer_panel.display or self._workspace.has_outside_form
            lesson.is_answering = self.answer_panel.is_open
        self._lesson.show_step(self._workspace, is_alone=is_alone)

    def footer_hints(self) -> list[keys.Hint]:
        """Return the key hints: the most urgent first, then the classroom's, then the lab's or the
        lesson's.
        """
        if self.answer_panel.is_open:
            return [*keys.ANSWERING_HINTS]
        hints = [*keys.LESSON_HINTS] if self._workspace.lesson else [*keys.HINTS]
        if self._is_reading:
            hints = [*keys.READING_HINTS] if self._workspace.lesson else [*keys.WATCHING_HINTS]
        if self._is_live_question:
            hints = [keys.RETURN_HINT, *(hint for hint in hints if hint.key not in ("space", "b"))]
        hints = [*self.controller.link.hints, *hints]
        if not self.controller.policy.may_write:
            hints = [hint for hint in hints if hint.key != "s"]
        if self.controller.policy.in_browser:  # one stray tap must not quit, and the page has Log out
            hints = [hint for hint in hints if hint.key != "q"]
        is_wide, is_long = self._result.overflow
        urgent = {
            keys.ANSWER_HINT: self._step_takes_answer,
            keys.ZOOM_HINT: self._is_zoomed,
            keys.SCROLL_HINT: is_long,
            keys.SIDEWAYS_HINT: is_wide,
        }
        if self._is_sidebar_folded:
            hints = [
                keys.UNFOLD_HINT if hint.key == "right" else hint for hint in hints if hint.key != "enter"
            ]
        after_cursor = next((index + 1 for index, hint in enumerate(hints) if hint.key == "full_stop"), 0)
        hints[after_cursor:after_cursor] = self._chart_hints()
        if self._workspace.view.cursor_axis is None:
            hints = [hint for hint in hints if hint.key != "full_stop"]
        return [hint for hint, applies in urgent.items() if applies] + hints

    def _chart_hints(self) -> list[keys.Hint]:
        """Return the hints for the keys that act on the visible chart."""
        controller, scene = self.controller, self._workspace.current.scene
        if scene is None or not self._workspace.shows_result:
            return []
        view, highlight = self._workspace.view, self._result.chart.highlight
        hints = []
        if view.companion and not scene.has_room_for_both(*controller.window_size):
            hints.append(keys.swap_hint("swap back" if controller.is_swapped else view.companion.label))
        if scene.frames or scene.cursor_axis:
            hints.append(keys.STOP_HINT if controller.player.is_playing else keys.PLAY_HINT)
        if highlight.label or highlight.hidden:
            hints.append(keys.HIDE_HINT if highlight.label else keys.UNHIDE_HINT)
        return hints

    @property
    def _parameter_panel(self) -> ParameterPanel | None:
        """Return the current lab's parameter panel, or None while it is being mounted."""
        return self._sidebar.panels.get(self._workspace.state.lab)

    @property
    def _step_takes_answer(self) -> bool:
        return self._workspace.lesson is not None and self._workspace.lesson.step.takes_answer

    @property
    def _is_reading(self) -> bool:
        return self._workspace.is_reading

    @property
    def _is_live_question(self) -> bool:
        return self._workspace.lesson is not None and self._workspace.lesson.is_live
