"""The left column: the parameters, help on the selected one, and the result's summary."""

from textual import events, on
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.reactive import reactive
from textual.widget import Widget

from tui.app.controller import Controller
from tui.app.widgets.parameters import ParameterGroup, ParameterPanel
from tui.app.widgets.text_block import TextBlock, from_rows, paragraph
from tui.charts.text import TextRow, cell_width, wrapped
from tui.core.params import Field
from tui.formatting import number, value_text
from tui.workspace.scene import Scene

HELP_ROWS = 6  # that the parameters leave free
FAULT_ROWS = 10
FORMULA_WIDTH = 30  # in a narrower column, formulas would be broken past reading


class SummaryPanel(Widget):
    """The summary, and in a large window the formula and something to try. It is empty if they do not fit."""

    scene: reactive[Scene | None] = reactive(None, always_update=True)

    def render(self) -> Content:
        """As many whole sections as there is room for."""
        if self.scene is None:
            return Content("")
        width, height = self.size
        rows: list[TextRow] = [[("Summary (i)", "$muted underline")]]
        for label, value in self.scene.summary:
            text = value_text(value)
            if value is not None and (spare := width - cell_width(label + text)) > 0:
                rows.append([(label + " " * spare, "axis"), (text, "")])
        explanation = self.scene.picture.explanation
        if explanation is not None and width >= FORMULA_WIDTH:
            above: list[TextRow] = [[("The formula (?)", "$muted underline")]]
            above += [row for line in explanation.formula.splitlines() for row in wrapped(line, width)]
            above += [[], [("Try this", "$muted underline")], *wrapped(explanation.suggestion, width), []]
            if len(above) + len(rows) <= height:
                rows = above + rows
        return from_rows(rows if len(rows) <= height else [])


class Sidebar(Vertical):
    """Holds a parameter panel for each lab that was visited, and shows the current one."""

    def __init__(self) -> None:
        super().__init__()
        self.panels: dict[str, ParameterPanel] = {}
        self._help = TextBlock(id="parameter-help")
        self._summary = SummaryPanel()

    def compose(self) -> ComposeResult:
        """The help and the summary. The panels are mounted above them."""
        yield self._help
        yield self._summary

    async def show(self, controller: Controller) -> None:
        """Bring the parameters, the help and the summary up to date."""
        workspace = controller.workspace
        while (lab := workspace.state.lab) not in self.panels:
            panel = ParameterPanel(workspace.lab.params)
            await self.mount(panel, before=self._help)
            self.panels[lab] = panel
        for name, panel in self.panels.items():
            panel.display = name == lab

        panel, fault = self.panels[lab], workspace.fault
        panel.show(workspace.values, workspace.fields, fault.fields if fault else ())
        # A computation's failure stands under the chart, so here it would only be said twice.
        refusal = workspace.current.refusal
        if self.size.height:
            panel.styles.max_height = max(self.size.height - (FAULT_ROWS if refusal else HELP_ROWS), 3)
        if refusal:
            self._help.show(paragraph(controller.worded(refusal.message), "$error"))
        elif isinstance(panel.selected, ParameterGroup):
            self._help.show(_group_help(panel.selected))
        else:
            field = panel.selected.field
            self._help.show(paragraph(field.info.help), paragraph(_range(field), "italic"))

        scene = workspace.current.scene if workspace.shows_result and not workspace.current.failure else None
        if scene is not self._summary.scene:
            self._summary.scene = scene

    @on(events.Resize)
    def _ask_to_fit_panel(self) -> None:
        self.post_message(ParameterPanel.SelectionChanged())

    @on(events.MouseScrollUp)
    @on(events.MouseScrollDown)
    def _step_by_wheel(self, event: events.MouseEvent) -> None:
        self.post_message(ParameterPanel.Stepped(1 if isinstance(event, events.MouseScrollUp) else -1))


def _group_help(group: ParameterGroup) -> Content:
    labels = ", ".join(stepper.field.label for stepper in group.steppers if stepper.display)
    return paragraph(f"→ unfolds: {labels}." if group.collapsed else "← folds this group.")


def _range(field: Field) -> str:
    """The values that a parameter can take, in few words."""
    if field.choices:
        return ", ".join(field.choices)
    if field.kind is bool:
        return "yes or no"
    low, high = field.info.low, field.info.high
    if low is None or high is None:
        return "enter types, o browses" if field.info.positional else "enter types it"
    if field.kind is int:
        return f"{int(low):,} to {int(high):,}"
    return f"{number(low)} to {number(high)}"
