"""The main screen's key bindings, and the action that each key or mouse message runs."""

from typing import ClassVar

from textual import events, on
from textual.binding import Binding, BindingType
from textual.message import Message

from tui import labs
from tui.app import keys
from tui.app.controller import ClassAction, Controller, Status
from tui.app.key_queue import KeyQueue
from tui.app.screens import pages
from tui.app.screens.dialogs import SearchDialog
from tui.app.screens.lab_actions import LabActions
from tui.app.screens.layout import MainLayout
from tui.app.screens.lesson_actions import LessonActions
from tui.app.widgets.answer import AnswerPanel
from tui.app.widgets.chart import ChartView
from tui.app.widgets.lesson import AnswerRequested
from tui.app.widgets.parameters import ParameterGroup, ParameterLine, ParameterPanel, Stepper
from tui.app.widgets.readout import StatusBar
from tui.app.widgets.tabs import LabBar, ViewBar


class MainScreen(MainLayout):
    """Turn keys and the panels' messages into actions. `MainLayout` shows the outcome."""

    # With priority, a key means the same whichever row has the focus, and when the sidebar is hidden.
    BINDINGS: ClassVar[list[BindingType]] = [
        *(Binding(key.keys, key.action, priority=True) for key in keys.KEYS if key.keys),
        *(Binding(digit, f"type_number({digit!r})", priority=True) for digit in "0123456789"),
        Binding("minus", "type_number('-')", priority=True),
    ]

    def __init__(self, controller: Controller, key_queue: KeyQueue) -> None:
        super().__init__(controller, key_queue)
        self._lessons = LessonActions(self)
        self._labs = LabActions(self, self._lessons)

    def queue_opening_dialogs(self) -> None:
        """Offer a returning student their last position, and ask for a name if the lesson needs one."""
        if (position := self.controller.link.resume) is not None:
            self.call_after_refresh(self._labs.offer_to_resume, position)
        self.call_after_refresh(self._lessons.ask_name_if_needed)

    # The parameters

    def action_select(self, direction: int) -> None:
        """Select the next (1) or previous (−1) row of the parameters, or scroll a lesson's text."""
        if self._is_reading:
            self._result.scroll_rows(direction)
        elif not self._unfold() and self._panel is not None:
            self.perform(self._panel.move_selection, direction)

    def action_step(self, direction: int) -> None:
        """Step the selected parameter, or fold or unfold the selected group."""
        self._unfold()
        match self._panel and self._panel.selected:
            case Stepper(field=field):
                self.perform(self._workspace.step_value, field, direction)
            case ParameterGroup() as group:
                self.perform(group.set_folded, direction < 0)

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
                self.perform(self._labs.type_value, field)
            case ParameterGroup() as group:
                self.perform(group.set_folded, not group.collapsed)

    def action_reseed(self) -> None:
        """Draw new random data."""
        self.perform(self.controller.reseed)

    def action_take_suggestion(self) -> None:
        """Go to the setting that shows the view's point."""
        self.perform(self.controller.take_suggestion)

    def action_undo(self) -> None:
        """Take back the last change of parameters."""
        self.perform(self.controller.undo)

    def action_reset(self) -> None:
        """Return the lab to its defaults."""
        self.perform(self._workspace.reset)

    def action_toggle_pin(self) -> None:
        """Pin the result to compare with, or unpin it."""
        self.perform(self._workspace.toggle_pin)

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
        self.perform(self._workspace.visit, lab)

    def action_show_view(self, lab: str, view: str) -> None:
        """Go to a view of a lab."""
        self.perform(self._workspace.visit, lab)
        self.perform(self._workspace.show_view, view)

    def action_step_view(self, direction: int) -> None:
        """Show the next (1) or previous (−1) view."""
        self.perform(self._workspace.step_view, direction)

    def action_move_cursor(self, steps: int) -> None:
        """Move the cursor along the chart."""
        self.perform(self._workspace.move_cursor, steps)

    def action_toggle_scale(self) -> None:
        """Switch between a linear and a log axis."""
        self.perform(self._workspace.toggle_scale)

    def action_toggle_table(self) -> None:
        """Show the view as a table, or as a chart."""
        self._result.as_table = not self._result.as_table
        self._mark_outdated()

    def action_toggle_zoom(self) -> None:
        """Show the result full screen, or not."""
        if not self._unfold():
            self._is_zoomed = not self._is_zoomed
            self._mark_outdated()

    @on(ParameterLine.Clicked)
    def _show_parameters_by_mouse(self) -> None:
        self.action_toggle_zoom()

    def action_swap_charts(self) -> None:
        """Show the view's companion chart in place of its own, or its own again."""
        self.perform(self.controller.swap_charts)

    def action_play(self) -> None:
        """Play the view once, or stop playing."""
        player = self.controller.player
        self.perform(player.stop if player.is_playing else player.start)

    def action_pick_series(self) -> None:
        """Pick out the chart's next series, or none after the last."""
        chart = self._result.chart
        self.perform(chart.set_emphasis, chart.emphasis.picking_next(chart.labels))

    def action_hide_series(self) -> None:
        """Hide the series that is picked out, or else show all again."""
        chart = self._result.chart
        self.perform(chart.set_emphasis, chart.emphasis.hiding_picked())

    @on(ChartView.VertexChosen)
    def _ask_for_second_vertex(self, message: ChartView.VertexChosen) -> None:
        self._say(
            f"Click another vertex to join it to {message.name}, or to part them." if message.name else ""
        )

    @on(ChartView.EdgeToggled)
    def _edit_graph_by_mouse(self, message: ChartView.EdgeToggled) -> None:
        before = self._workspace.state
        self.perform(self._workspace.edit_graph, message.changes)
        if self._workspace.state != before:
            self._say(f"{message.description} Press u to undo.")

    def _say(self, text: str) -> None:
        self.controller.message = Status(text) if text else None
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
        self.perform(self._workspace.move_cursor, message.steps, message.to)

    # Lessons and the class

    def action_next_step(self) -> None:
        """Reveal the answer, take the next step, or at the end offer another lesson."""
        self.perform(self._lessons.next_step)

    async def action_answer(self) -> None:
        """Give the keyboard to the answer panel."""
        await self._lessons.start_answer()

    async def action_type_number(self, character: str) -> None:
        """Start a numeric answer with this digit or minus sign, or else go to the lab with this number."""
        lab = {str(number): name for number, name in enumerate(labs.LABS, 1)}.get(character)
        if await self._lessons.awaits_number():
            await self._lessons.start_answer(character)
        elif lab is not None:
            self.action_visit(lab)

    @on(AnswerRequested)
    async def _answer_by_mouse(self) -> None:
        if self.is_active and self._takes_answer:
            await self.action_answer()

    @on(AnswerPanel.SendRequested)
    def _send_answer(self) -> None:
        self.perform(self._lessons.send)

    @on(events.DescendantFocus)
    @on(Stepper.Clicked)
    def _close_answer_after_click_elsewhere(self, message: Message) -> None:
        has_lost_focus = self.focused not in (None, self.answer_panel.control)
        if self.answer_panel.is_open and (has_lost_focus or isinstance(message, Stepper.Clicked)):
            self.answer_panel.action_leave()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """Return whether the action can be run now."""
        if self.answer_panel.is_open:
            return False
        if self._is_live and action in keys.STEP_ACTIONS:
            return False
        return not (self._is_reading and action in keys.LAB_ACTIONS)

    def action_previous_step(self) -> None:
        """Go back a step in the lesson."""
        self.perform(self._workspace.previous_step)

    def action_in_class(self, action: ClassAction) -> None:
        """Pass one of the class's keys to the link."""
        self.perform(self.controller.link.act, action)

    def action_cancel(self) -> None:
        """Stop the work, or else forget a refused value, leave full screen, or leave the lesson."""

        def cancel() -> None:
            if self.controller.stop() or self._workspace.discard_draft():
                return
            if self._is_zoomed:
                self._is_zoomed = False
            else:
                self._workspace.leave_lesson()

        self.perform(cancel)

    # Dialogs

    def action_explain(self) -> None:
        """Explain the view."""
        self.app.push_screen(pages.explanation_page(self.controller))

    @on(StatusBar.Clicked)
    def action_show_details(self) -> None:
        """Show the summary and the notes."""
        if self.is_active:
            self.app.push_screen(pages.details_page(self.controller))

    def action_show_command(self) -> None:
        """Show and copy the command that reproduces the screen."""
        policy = self.controller.policy
        commands = pages.commands(self._workspace.state, policy, self.controller.link.join_command)
        self.app.copy_to_clipboard(next(iter(commands.values())))
        self.app.push_screen(pages.command_page(commands, policy))

    def action_choose_data(self) -> None:
        """Offer data sets and files."""
        self.perform(self._labs.choose_data)

    def action_open_data(self, lab: str, name: str) -> None:
        """Open a data set in a lab."""
        self.perform(self._labs.open_data, lab, name)

    def action_choose_lesson(self) -> None:
        """Offer the lessons."""
        self.perform(self._lessons.choose)

    def action_open_lesson(self, name: str) -> None:
        """Start a lesson."""
        self.perform(self._lessons.open, name)

    def action_save(self) -> None:
        """Ask what to save."""
        self.perform(self._labs.save)

    def action_search(self) -> None:
        """Offer everything that the app can do or open."""
        dialog = SearchDialog(list(self._labs.searchable()))
        self.open_dialog(dialog, lambda entry: self.call_next(self.run_action, entry.value))
