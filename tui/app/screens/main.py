"""The main screen's key bindings, and the action that each key or mouse message runs."""

from typing import ClassVar

from textual import events, on
from textual.binding import Binding, BindingType
from textual.message import Message

from tui import labs
from tui.app import keys
from tui.app.controller import ClassAction, Controller, Status
from tui.app.key_queue import KeyQueue
from tui.app.screens import info_dialogs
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
        """Offer to resume a returning student's work, and ask for a name if the lesson needs one."""
        if (position := self.controller.link.resume_point) is not None:
            self.call_after_refresh(self._labs.offer_to_resume, position)
        self.call_after_refresh(self._lessons.ask_name_if_needed)

    # The parameters

    def action_select(self, direction: int) -> None:
        """Select the next (1) or previous (−1) parameter row, or scroll if a lesson's text fills the
        window.
        """
        if self._is_reading:
            self._result.scroll_rows(direction)
        elif not self._unfold_sidebar() and self._parameter_panel is not None:
            self.perform(self._parameter_panel.move_selection, direction)

    def action_step(self, direction: int) -> None:
        """Step the selected parameter up (1) or down (−1). On a group's title, unfold (1) or fold (−1) it."""
        self._unfold_sidebar()
        match self._parameter_panel and self._parameter_panel.selected:
            case Stepper(field=field):
                self.perform(self._workspace.step_value, field, direction)
            case ParameterGroup() as group:
                self.perform(group.set_folded, direction < 0)

    async def action_edit(self) -> None:
        """Prompt for the selected parameter's value, or toggle it if it is a switch or a group's title.

        While a lesson's text replaces the result, answer its question or go to the next step instead.
        """
        if not self._workspace.shows_result:
            if self._step_takes_answer:
                await self.action_answer()
            else:
                self.action_next_step()
            return
        self._unfold_sidebar()
        match self._parameter_panel and self._parameter_panel.selected:
            case Stepper(field=field) if field.kind is bool:
                self.action_step(1)
            case Stepper(field=field):
                self.perform(self._labs.prompt_for_value, field)
            case ParameterGroup() as group:
                self.perform(group.set_folded, not group.collapsed)

    def action_reseed(self) -> None:
        """Draw new random data."""
        self.perform(self.controller.reseed)

    def action_take_suggestion(self) -> None:
        """Apply the parameter values that the view suggests, if any.

        A view suggests values when the current ones hide the effect that it teaches.
        """
        self.perform(self.controller.take_suggestion)

    def action_undo(self) -> None:
        """Undo the last change of parameters."""
        self.perform(self.controller.undo)

    def action_reset(self) -> None:
        """Return the lab to its defaults."""
        self.perform(self._workspace.reset)

    def action_toggle_pin(self) -> None:
        """Pin the current parameters, so that later results are drawn against this result, or unpin them."""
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
        """Switch to the lab with this name."""
        self.perform(self._workspace.visit, lab)

    def action_show_view(self, lab: str, view: str) -> None:
        """Switch to the named lab, and show its named view."""
        self.perform(self._workspace.visit, lab)
        self.perform(self._workspace.show_view, view)

    def action_step_view(self, direction: int) -> None:
        """Show the next (1) or previous (−1) view."""
        self.perform(self._workspace.step_view, direction)

    def action_move_cursor(self, steps: int) -> None:
        """Move the chart's cursor right by `steps` positions, or left if that is negative."""
        self.perform(self._workspace.move_cursor, steps)

    def action_toggle_scale(self) -> None:
        """Switch between a linear and a log axis."""
        self.perform(self._workspace.toggle_scale)

    def action_toggle_table(self) -> None:
        """Show the view as a table, or as a chart."""
        self._result.as_table = not self._result.as_table
        self._request_update()

    def action_toggle_zoom(self) -> None:
        """Toggle the full-screen result. If a lesson has folded the sidebar, unfold it instead."""
        if not self._unfold_sidebar():
            self._is_zoomed = not self._is_zoomed
            self._request_update()

    @on(ParameterLine.Clicked)
    def _show_parameters_by_mouse(self) -> None:
        self.action_toggle_zoom()

    def action_swap_charts(self) -> None:
        """Toggle between the view's main chart and its companion (second) chart."""
        self.perform(self.controller.swap_charts)

    def action_play(self) -> None:
        """Start the view's animation or cursor sweep, or stop it."""
        player = self.controller.player
        self.perform(player.stop if player.is_playing else player.start)

    def action_highlight_series(self) -> None:
        """Highlight the chart's next series, or none after the last."""
        chart = self._result.chart
        self.perform(chart.set_highlight, chart.highlight.with_next_highlighted(chart.labels))

    def action_hide_series(self) -> None:
        """Hide the highlighted series. If none is highlighted, show every series again."""
        chart = self._result.chart
        self.perform(chart.set_highlight, chart.highlight.with_highlighted_hidden())

    @on(ChartView.VertexChosen)
    def _ask_for_second_vertex(self, message: ChartView.VertexChosen) -> None:
        self._show_status(
            f"Click another vertex to join it to {message.name}, or to part them." if message.name else ""
        )

    @on(ChartView.EdgeToggled)
    def _edit_graph_by_mouse(self, message: ChartView.EdgeToggled) -> None:
        before = self._workspace.state
        self.perform(self._workspace.edit_graph, message.changes)
        if self._workspace.state != before:
            self._show_status(f"{message.description} Press u to undo.")

    def _show_status(self, text: str) -> None:
        self.controller.message = Status(text) if text else None
        self._request_update()

    def action_scroll_result(self, right: int, down: int) -> None:
        """Scroll the result by `right` and `down` pages. Negative numbers scroll left and up."""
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
        """Reveal the step's hidden result, go to the next step, or after the last step offer another
        lesson.
        """
        self.perform(self._lessons.next_step)

    async def action_answer(self) -> None:
        """Focus the answer panel, or say why there is nothing to answer."""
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
        if self.is_active and self._step_takes_answer:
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
        """Return whether the named action is enabled. All are disabled while the answer panel is open."""
        if self.answer_panel.is_open:
            return False
        if self._is_live_question and action in keys.STEP_ACTIONS:
            return False
        return not (self._is_reading and action in keys.LAB_ACTIONS)

    def action_previous_step(self) -> None:
        """Go back a step in the lesson."""
        self.perform(self._workspace.previous_step)

    def action_in_class(self, action: ClassAction) -> None:
        """Pass the action of a classroom key to the classroom link."""
        self.perform(self.controller.link.run_class_action, action)

    def action_cancel(self) -> None:
        """Do the first that applies: cancel work, discard a refused value, leave full screen, leave the
        lesson.
        """

        def cancel() -> None:
            if self.controller.cancel_work() or self._workspace.discard_draft():
                return
            if self._is_zoomed:
                self._is_zoomed = False
            else:
                self._workspace.leave_lesson()

        self.perform(cancel)

    # Dialogs

    def action_explain(self) -> None:
        """Open the dialog that explains the view and lists the keys."""
        self.app.push_screen(info_dialogs.explanation_dialog(self.controller))

    @on(StatusBar.Clicked)
    def action_show_details(self) -> None:
        """Open the dialog with the result's summary and notes."""
        if self.is_active:
            self.app.push_screen(info_dialogs.details_dialog(self.controller))

    def action_show_command(self) -> None:
        """Show and copy the command that reproduces the screen."""
        policy = self.controller.policy
        commands = info_dialogs.reproducing_commands(
            self._workspace.state, policy, self.controller.link.join_command
        )
        self.app.copy_to_clipboard(next(iter(commands.values())))
        self.app.push_screen(info_dialogs.command_dialog(commands, policy))

    def action_choose_data(self) -> None:
        """Offer data sets and files."""
        self.perform(self._labs.choose_data)

    def action_open_data(self, lab: str, name: str) -> None:
        """Switch to `lab`, and open the file or data set called `name` there."""
        self.perform(self._labs.open_data, lab, name)

    def action_choose_lesson(self) -> None:
        """Offer the lessons."""
        self.perform(self._lessons.choose)

    def action_open_lesson(self, name: str) -> None:
        """Start or resume the built-in lesson or lesson file called `name`."""
        self.perform(self._lessons.open, name)

    def action_save(self) -> None:
        """Ask for a file name, and save the lab's result in the format that the name's suffix chooses."""
        self.perform(self._labs.save)

    def action_search(self) -> None:
        """Open the search over every action, lab, lesson, view and data set, and run the chosen entry."""
        dialog = SearchDialog(list(self._labs.search_entries()))
        self.open_dialog(dialog, lambda entry: self.call_next(self.run_action, entry.value))
