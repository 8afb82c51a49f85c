"""The main screen: it puts the panels together, and turns keys and their messages into actions."""

import asyncio
import time
from typing import ClassVar

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.message import Message
from textual.reactive import Reactive
from textual.widget import Widget

from tui import labs
from tui.app import keys
from tui.app.controller import ClassAction, Controller, Status
from tui.app.key_queue import KeyQueue
from tui.app.paint_delay import PaintDelay
from tui.app.screens import pages
from tui.app.screens.class_screen import ClassScreens
from tui.app.screens.dialogs import SearchDialog
from tui.app.screens.exchanges import Exchanges
from tui.app.screens.footer_screen import FooterScreen
from tui.app.widgets.answer import AnswerPanel
from tui.app.widgets.chart import ChartView
from tui.app.widgets.lesson import AnswerRequested, LessonPanel
from tui.app.widgets.parameters import ParameterGroup, ParameterPanel
from tui.app.widgets.readout import TALL_WINDOW, Readout
from tui.app.widgets.result import ResultPanel
from tui.app.widgets.rows import CachedWidget
from tui.app.widgets.setting_line import SettingLine
from tui.app.widgets.sidebar import Sidebar
from tui.app.widgets.status import StatusBar
from tui.app.widgets.stepper import Stepper
from tui.app.widgets.tabs import LabBar, ViewBar
from tui.app.widgets.text_block import TextBlock, paragraph
from tui.charts.palette import COLOURLESS, Palette
from tui.charts.terminal import TerminalStyle

MIN_WIDTH, MIN_HEIGHT = 64, 18
# The screen's class in app.tcss, from each size on.
WIDTH_CLASSES = [(0, "-too-narrow"), (MIN_WIDTH, "-narrow"), (76, "-usual"), (100, "-roomy"), (150, "-wide")]
HEIGHT_CLASSES = [(0, "-too-low"), (MIN_HEIGHT, "-high")]
QUESTION_SECONDS = 2.0  # how long a key that answers waits for the question to be computed
TOO_SMALL = "This window is too small: {}×{}. Enlarge it to 80×24, or press q to quit."


class Body(Horizontal, CachedWidget):
    """The sidebar beside the result."""

    BLANK = True  # here and in the other containers: children cover it, so Textual need not render it


class MainScreen(FooterScreen):
    """The labs' tabs, the sidebar beside the result, the read-out, the lesson, the status and the footer."""

    BLANK = True
    HORIZONTAL_BREAKPOINTS = WIDTH_CLASSES
    VERTICAL_BREAKPOINTS = HEIGHT_CLASSES
    # With priority, a key means the same whichever row has the focus, and when the sidebar is hidden.
    BINDINGS: ClassVar[list[BindingType]] = [
        *(Binding(key.keys, key.action, priority=True) for key in keys.KEYS if key.keys),
        *(Binding(digit, f"type_number({digit!r})", priority=True) for digit in "0123456789"),
        Binding("minus", "type_number('-')", priority=True),
    ]

    # As Textual declares it, each move of the focus would repaint the whole screen.
    focused: Reactive[Widget | None] = Reactive(None, repaint=False)

    class Outdated(Message, bubble=False):
        """The panels no longer show what the controller holds."""

        def can_replace(self, message: Message) -> bool:
            """Of several in a row, one is enough."""
            return isinstance(message, MainScreen.Outdated)

    def __init__(self, controller: Controller, key_queue: KeyQueue) -> None:
        super().__init__()
        self._key_queue = key_queue
        self._controller = controller
        self._workspace = controller.workspace
        self._lab_bar = LabBar(controller.workspace.state.lab)
        self._setting = SettingLine()
        self._unfolded_step: object = None  # the lesson's step in which the user asked for the parameters
        self._is_zoomed = False
        self._arrangement: object = None  # what the chart's size chiefly depends on, besides the window's
        self._sidebar = Sidebar(controller.workspace)
        self._result = ResultPanel(controller.workspace, controller.link.frame_seconds)
        self._readout = Readout()
        self._lesson = LessonPanel()
        self._status = StatusBar()
        self._answer = AnswerPanel(controller.workspace)
        self._too_small = TextBlock(id="too-small")
        self._palette = COLOURLESS
        self._terminal = TerminalStyle()
        self._paint_delay = PaintDelay(controller)

    def compose(self) -> ComposeResult:
        """The panels, from the top."""
        # Textual would add these classes after the first layout, and then style and lay out everything again.
        for size, classes in zip(self.app.size, (WIDTH_CLASSES, HEIGHT_CLASSES), strict=True):
            self.add_class([name for least, name in classes if size >= least][-1])
        yield self._lab_bar
        yield self._setting
        yield Body(self._sidebar, self._result)
        yield self._readout
        yield self._lesson
        yield self._status
        yield self._answer  # under the status, which comes and goes, so that its buttons keep their place
        yield self._too_small
        yield self.footer

    async def on_mount(self) -> None:
        """Start the controller, and welcome a student back or ask their name."""
        self._exchanges = Exchanges(self.app, self._controller)
        self._perform = self._exchanges.perform
        self._class_screens = ClassScreens(self.app, self._controller)
        self._controller.set_window_size(*self.app.size)
        self._controller.start(self._mark_outdated)
        if (earlier := self._controller.link.resume) is not None:
            self.call_after_refresh(self._exchanges.offer_to_resume, earlier)
        self.call_after_refresh(self._exchanges.lessons.ask_name_if_needed)
        self.call_after_refresh(self._class_screens.start)
        # Whatever is settled before the first layout needs no second one.
        self.query("ToastRack").set(display=False)
        await self._update_panels()

    def set_look(self, palette: Palette, terminal: TerminalStyle) -> None:
        """Draw charts in these colours and characters."""
        self._palette = palette
        self._terminal = terminal
        self._result.chart.set_look(palette, terminal)

    # Showing

    @on(events.Resize)
    @on(events.ScreenResume)
    @on(events.ScreenSuspend)
    @on(ParameterPanel.SelectionChanged)
    @on(AnswerPanel.Left)
    def _mark_outdated(self) -> None:
        self.post_message(self.Outdated())

    @on(events.ScreenResume)
    def _skip_first_restyling(self, event: events.ScreenResume) -> None:
        """Keep Textual from styling the widgets a second time, just after they were mounted."""
        if not self.outer_size:
            event.refresh_styles = False

    @on(Outdated)
    async def _update_panels(self) -> None:
        controller = self._controller
        if not self._sidebar.is_running:  # the app is closing
            return
        is_covered = self._class_screens.update(self._palette, self._terminal)
        if self._answer.is_open and (is_covered or self._answer.is_outdated):
            self._answer.close()
            self._key_queue.interrupt()
        if is_covered:
            return
        width, height = self.app.size
        controller.set_window_size(width, height)
        self._paint_delay.update(self.app)
        # A class on the screen would be neater, but changing one restyles every widget.
        is_full_width = self._is_zoomed or self._is_folded
        self._lab_bar.display = not is_full_width
        self._sidebar.display = not (is_full_width or self._is_reading)
        self._result.styles.padding = (0, 0, 0, 0 if is_full_width else 1)
        await self._sidebar.show(controller)
        self._show_setting()
        self.set_class(self._takes_answer and height < MIN_HEIGHT, "-question-only")
        is_too_small = width < MIN_WIDTH or (height < MIN_HEIGHT and not self._takes_answer)
        self._too_small.show(paragraph(TOO_SMALL.format(width, height) if is_too_small else ""))
        self._lab_bar.show(self._workspace.state.lab)
        self._readout.show(controller)
        await self._show_lesson()
        self._status.show_status(controller, self._terminal.ascii)
        lesson = self._workspace.lesson
        below_chart = self._readout.row_count, self._status.display, self._answer.display
        arrangement = is_full_width, lesson and lesson.step, below_chart
        if arrangement != self._arrangement:
            self._arrangement = arrangement
            self._result.chart.expect_layout()
        await self._result.show(controller, with_tabs=not self._is_folded or height >= TALL_WINDOW)
        if self._panel is not None and self._sidebar.display and not self._answer.is_open:
            self.set_focus(self._panel.selected_widget)
        self.update_footer()
        if not self._result.chart.display:  # only a layout can tell whether tables or text need scrolling
            self.call_after_refresh(self.update_footer)

    @property
    def _is_folded(self) -> bool:
        """Whether a lesson's step has the parameters folded away, as it does until they are needed."""
        lesson = self._workspace.lesson
        is_needed = self._workspace.current.refusal is not None or self._is_zoomed
        return (
            lesson is not None
            and lesson.step is not self._unfolded_step
            and not (is_needed or self._is_reading)
        )

    def _unfold(self) -> bool:
        """Show the parameters for the rest of the lesson's step, and return whether they were folded."""
        was_folded = self._is_folded
        if was_folded and self._workspace.lesson is not None:
            self._unfolded_step = self._workspace.lesson.step
            self._mark_outdated()
        return was_folded

    def _show_setting(self) -> None:
        """Show the parameters in one line while their panel is away."""
        selected = self._panel and self._panel.selected
        self._setting.display = self._is_folded or (self._is_zoomed and not self._is_reading)
        if self._setting.display:
            field = selected.field if self._is_zoomed and isinstance(selected, Stepper) else None
            self._setting.show_setting(self._workspace, field)

    async def _show_lesson(self) -> None:
        """Update the lesson's words and the answer panel. In a very low window, nothing else is shown."""
        height = self.app.size.height
        is_alone = height < MIN_HEIGHT and self._takes_answer
        if is_alone or not self._workspace.shows_result:
            spare_rows = height // 2 - 1
        else:  # a finger needs taller buttons than a mouse does, even at the chart's expense
            spare_rows = height // (4 if self._controller.policy.in_browser else 12)
        await self._answer.show(spare_rows=spare_rows, is_alone=is_alone)
        if (lesson := self._workspace.lesson) is not None:
            lesson.shows_answer_panel = self._answer.display or self._workspace.has_outside_form
            lesson.is_answering = self._answer.is_open
        self._lesson.show_step(self._workspace, is_alone=is_alone)

    def wanted_hints(self) -> list[keys.Hint]:
        """What is special to this moment, then the class's keys, then those of the lab or the lesson."""
        if self._answer.is_open:
            return [*keys.ANSWERING_HINTS]
        hints = [*keys.LESSON_HINTS] if self._workspace.lesson else [*keys.HINTS]
        if self._is_reading:
            hints = [*keys.READING_HINTS] if self._workspace.lesson else [*keys.WATCHING_HINTS]
        if self._is_live:
            hints = [keys.RETURN_HINT, *(hint for hint in hints if hint.key not in ("space", "b"))]
        hints = [*self._controller.link.hints, *hints]
        if not self._controller.policy.may_write:
            hints = [hint for hint in hints if hint.key != "s"]
        if self._controller.policy.in_browser:  # one stray tap must not quit, and the page has Log out
            hints = [hint for hint in hints if hint.key != "q"]
        is_wide, is_long = self._result.overflow
        special = {
            keys.ANSWER_HINT: self._takes_answer,
            keys.ZOOM_HINT: self._is_zoomed,
            keys.SCROLL_HINT: is_long,
            keys.SIDEWAYS_HINT: is_wide,
        }
        if self._is_folded:
            hints = [
                keys.UNFOLD_HINT if hint.key == "right" else hint for hint in hints if hint.key != "enter"
            ]
        place = next((index + 1 for index, hint in enumerate(hints) if hint.key == "full_stop"), 0)
        hints[place:place] = self._chart_hints()
        if self._workspace.view.cursor_axis is None:
            hints = [hint for hint in hints if hint.key != "full_stop"]
        return [hint for hint, applies in special.items() if applies] + hints

    def _chart_hints(self) -> list[keys.Hint]:
        """Return the keys that act on the chart that is on screen."""
        controller, scene = self._controller, self._workspace.current.scene
        if scene is None or not self._workspace.shows_result:
            return []
        view, emphasis = self._workspace.view, self._result.chart.emphasis
        hints = []
        if view.companion and not scene.has_room_for_both(*controller.window_size):
            hints.append(keys.swap_hint("swap back" if controller.is_swapped else view.companion.label))
        if scene.frames or scene.cursor_axis:
            hints.append(keys.STOP_HINT if controller.player.is_playing else keys.PLAY_HINT)
        if emphasis.picked or emphasis.hidden:
            hints.append(keys.HIDE_HINT if emphasis.picked else keys.UNHIDE_HINT)
        return hints

    # The parameters

    @property
    def _panel(self) -> ParameterPanel | None:
        """The current lab's parameters, unless they are still being mounted."""
        return self._sidebar.panels.get(self._workspace.state.lab)

    def action_select(self, direction: int) -> None:
        """Select the next (1) or previous (−1) row of the parameters, or scroll a lesson's text."""
        if self._is_reading:
            self._result.scroll_rows(direction)
        elif not self._unfold() and self._panel is not None:
            self._perform(self._panel.move_selection, direction)

    def action_step(self, direction: int) -> None:
        """Step the selected parameter, or fold or unfold the selected group."""
        self._unfold()
        match self._panel and self._panel.selected:
            case Stepper(field=field):
                self._perform(self._workspace.step_value, field, direction)
            case ParameterGroup() as group:
                self._perform(group.set_folded, direction < 0)

    async def action_edit(self) -> None:
        """Type the selected parameter's value, flip a switch or a fold, or act on a lesson's page."""
        if not self._workspace.shows_result:
            if self._takes_answer:
                await self.action_answer()
            else:
                self.action_next_step()
            return
        self._unfold()
        match self._panel and self._panel.selected:
            case Stepper(field=field) if field.kind is bool:
                self.action_step(1)
            case Stepper(field=field):
                self._perform(self._exchanges.type_value, field)
            case ParameterGroup() as group:
                self._perform(group.set_folded, not group.collapsed)

    def action_reseed(self) -> None:
        """Draw new random data."""
        self._perform(self._controller.reseed)

    def action_take_suggestion(self) -> None:
        """Go to the setting that shows the view's point."""
        self._perform(self._controller.take_suggestion)

    def action_undo(self) -> None:
        """Take back the last change of parameters."""
        self._perform(self._controller.undo)

    def action_reset(self) -> None:
        """Return the lab to its defaults."""
        self._perform(self._workspace.reset)

    def action_toggle_pin(self) -> None:
        """Pin the result to compare with, or unpin it."""
        self._perform(self._workspace.toggle_pin)

    @on(ParameterPanel.Stepped)
    def _step_by_mouse(self, message: ParameterPanel.Stepped) -> None:
        self.action_step(message.direction)

    @on(ParameterPanel.EditRequested)
    async def _edit_by_mouse(self) -> None:
        if self.is_active:
            await self.action_edit()

    # The labs and views

    def action_visit(self, lab: str) -> None:
        """Go to a lab."""
        self._perform(self._workspace.visit, lab)

    def action_show_view(self, lab: str, view: str) -> None:
        """Go to a view of a lab."""
        self._perform(self._workspace.visit, lab)
        self._perform(self._workspace.show_view, view)

    def action_step_view(self, direction: int) -> None:
        """Show the next (1) or previous (−1) view."""
        self._perform(self._workspace.step_view, direction)

    def action_move_cursor(self, steps: int) -> None:
        """Move the cursor along the chart."""
        self._perform(self._workspace.move_cursor, steps)

    def action_toggle_scale(self) -> None:
        """Switch between a linear and a log axis."""
        self._perform(self._workspace.toggle_scale)

    def action_toggle_table(self) -> None:
        """Show the view as a table, or as a chart."""
        self._result.as_table = not self._result.as_table
        self._mark_outdated()

    def action_toggle_zoom(self) -> None:
        """Show the result full screen, or not."""
        if not self._unfold():
            self._is_zoomed = not self._is_zoomed
            self._mark_outdated()

    @on(SettingLine.Clicked)
    def _show_parameters_by_mouse(self) -> None:
        self.action_toggle_zoom()

    def action_swap_charts(self) -> None:
        """Show the view's companion chart in place of its own, or its own again."""
        self._perform(self._controller.swap_charts)

    def action_play(self) -> None:
        """Play the view once, or stop playing."""
        player = self._controller.player
        self._perform(player.stop if player.is_playing else player.start)

    def action_pick_series(self) -> None:
        """Pick out the chart's next series, or none after the last."""
        chart = self._result.chart
        self._perform(chart.set_emphasis, chart.emphasis.picking_next(chart.labels))

    def action_hide_series(self) -> None:
        """Hide the series that is picked out, or else show all again."""
        chart = self._result.chart
        self._perform(chart.set_emphasis, chart.emphasis.hiding_picked())

    @on(ChartView.VertexChosen)
    def _ask_for_second_vertex(self, message: ChartView.VertexChosen) -> None:
        self._say(
            f"Click another vertex to join it to {message.name}, or to part them." if message.name else ""
        )

    @on(ChartView.EdgeToggled)
    def _edit_graph_by_mouse(self, message: ChartView.EdgeToggled) -> None:
        before = self._workspace.state
        self._perform(self._workspace.edit_graph, message.changes)
        if self._workspace.state != before:
            self._say(f"{message.description} Press u to undo.")

    def _say(self, text: str) -> None:
        self._controller.message = Status(text) if text else None
        self._mark_outdated()

    def action_scroll_result(self, right: int, down: int) -> None:
        """Scroll the result by pages."""
        self._result.scroll_pages(right, down)

    @on(LabBar.Chosen)
    def _visit_by_mouse(self, message: LabBar.Chosen) -> None:
        self.action_visit(message.lab)

    @on(ViewBar.Chosen)
    def _show_view_by_mouse(self, message: ViewBar.Chosen) -> None:
        self.action_show_view(message.lab, message.view)

    @on(ChartView.CursorMoved)
    def _move_cursor_by_mouse(self, message: ChartView.CursorMoved) -> None:
        self._perform(self._workspace.move_cursor, message.steps, message.to)

    # Lessons and the class

    def action_next_step(self) -> None:
        """Reveal the answer, take the next step, or at the end offer another lesson."""
        self._perform(self._exchanges.lessons.next_step)

    async def action_answer(self, typed: str = "") -> None:
        """Give the keyboard to the answer panel."""
        await self._wait_for_question()
        await self._show_lesson()
        if self._answer.asked is None:
            self._perform(self._exchanges.lessons.explain_no_question)
        else:
            self._perform(self._answer.open, typed)

    async def action_type_number(self, character: str) -> None:
        """Start to type a number that is being asked for. At any other time, a digit goes to its lab."""
        await self._wait_for_question()
        lesson = self._workspace.lesson
        question = lesson.question if lesson and lesson.awaits_answer and lesson.answer is None else None
        lab = {str(number): name for number, name in enumerate(labs.LABS, 1)}.get(character)
        if question is not None and question.expects_number:
            await self.action_answer(character)
        elif lab is not None:
            self.action_visit(lab)

    async def _wait_for_question(self) -> None:
        """Wait a moment for the question's numbers. An answer that is typed ahead stays in the key queue."""
        lesson = self._workspace.lesson
        deadline = time.monotonic() + QUESTION_SECONDS
        while lesson and lesson.step.takes_answer and lesson.question is None and self._controller.busy:
            if time.monotonic() > deadline:
                return
            await asyncio.sleep(0.02)

    @on(AnswerRequested)
    async def _answer_by_mouse(self) -> None:
        if self.is_active and self._takes_answer:
            await self.action_answer()

    @on(AnswerPanel.SendRequested)
    def _send_answer(self) -> None:
        self._perform(self._exchanges.lessons.send, self._answer)

    @on(events.DescendantFocus)
    @on(Stepper.Clicked)
    def _close_answer_after_click_elsewhere(self, message: Message) -> None:
        has_lost_focus = self.focused not in (None, self._answer.control)
        if self._answer.is_open and (has_lost_focus or isinstance(message, Stepper.Clicked)):
            self._answer.action_leave()

    @property
    def _takes_answer(self) -> bool:
        return self._workspace.lesson is not None and self._workspace.lesson.step.takes_answer

    @property
    def _is_reading(self) -> bool:
        return self._workspace.is_reading

    @property
    def _is_live(self) -> bool:
        return self._workspace.lesson is not None and self._workspace.lesson.is_live

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """Return whether the action can be run now."""
        if self._answer.is_open:
            return False
        if self._is_live and action in keys.STEP_ACTIONS:
            return False
        return not (self._is_reading and action in keys.LAB_ACTIONS)

    def action_previous_step(self) -> None:
        """Go back a step in the lesson."""
        self._perform(self._workspace.previous_step)

    def action_in_class(self, action: ClassAction) -> None:
        """Pass one of the class's keys to the link."""
        self._perform(self._controller.link.act, action)

    def action_cancel(self) -> None:
        """Stop the work, or else forget a refused value, leave full screen, or leave the lesson."""

        def cancel() -> None:
            if self._controller.stop() or self._workspace.discard_draft():
                return
            if self._is_zoomed:
                self._is_zoomed = False
            else:
                self._workspace.leave_lesson()

        self._perform(cancel)

    # Dialogs

    def action_explain(self) -> None:
        """Explain the view."""
        self.app.push_screen(pages.explanation_page(self._controller))

    @on(StatusBar.Clicked)
    def action_show_details(self) -> None:
        """Show the summary and the notes."""
        if self.is_active:
            self.app.push_screen(pages.details_page(self._controller))

    def action_show_command(self) -> None:
        """Show and copy the command that reproduces the screen."""
        policy = self._controller.policy
        commands = pages.commands(self._workspace.state, policy, self._controller.link.join_command)
        self.app.copy_to_clipboard(next(iter(commands.values())))
        self.app.push_screen(pages.command_page(commands, policy))

    def action_choose_data(self) -> None:
        """Offer data sets and files."""
        self._perform(self._exchanges.choose_data)

    def action_open_data(self, lab: str, name: str) -> None:
        """Open a data set in a lab."""
        self._perform(self._exchanges.open_data, lab, name)

    def action_choose_lesson(self) -> None:
        """Offer the lessons."""
        self._perform(self._exchanges.lessons.choose)

    def action_open_lesson(self, name: str) -> None:
        """Start a lesson."""
        self._perform(self._exchanges.lessons.open, name)

    def action_save(self) -> None:
        """Ask what to save."""
        self._perform(self._exchanges.save)

    def action_search(self) -> None:
        """Offer everything that the app can do or open."""
        dialog = SearchDialog(list(self._exchanges.searchable()))
        self._exchanges.ask(dialog, lambda entry: self.call_next(self.run_action, entry.value))
