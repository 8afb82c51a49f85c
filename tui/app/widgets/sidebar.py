"""The left column: the parameters, help on the selected parameter, and the result's summary."""

from textual import events, on
from textual.app import ComposeResult
from textual.containers import Vertical

from tui import labs
from tui.app.controller import Controller
from tui.app.widgets.base import CachedWidget, RowsWidget
from tui.app.widgets.chart import is_swipe
from tui.app.widgets.parameters import ParameterGroup, ParameterPanel, Stepper
from tui.charts.text import TextRow, cell_width, wrapped
from tui.core.params import Field
from tui.formatting import number, value_text
from tui.workspace.scene import Scene
from tui.workspace.workspace import Workspace

USUAL_HELP_ROWS = 5
HELP_ROWS = 1 + USUAL_HELP_ROWS  # the rows reserved for help under the parameters
ERROR_ROWS = 10  # the rows reserved instead when a value is refused
FORMULA_WIDTH = 30  # in a narrower column, formulas would wrap too much to be read

Paragraphs = list[tuple[str, str]]  # (text, style) pairs


class HelpAndSummary(RowsWidget):
    """Show help on the selected parameter at the top, and the result's summary at the bottom if it fits.

    They share one widget so that longer help needs no new layout, which costs three times as much as a key.
    """

    def __init__(self) -> None:
        super().__init__()
        self._help: Paragraphs = []
        self._scene: Scene | None = None

    def show(self, help: Paragraphs, scene: Scene | None) -> None:
        """Show the help paragraphs, and the summary values of `scene` (a computed result) unless it is
        None.
        """
        if help != self._help or scene is not self._scene:
            self._help = help
            self._scene = scene
            self.set_rows(self.fit_rows())

    def fit_rows(self) -> list[TextRow]:
        """Return the help, blank rows and the summary, which together fill the widget."""
        width, height = self.outer_size
        if not width:
            return []
        help = [row for text, style in self._help for row in wrapped(text, width, style)]
        # Most help texts fit in the usual rows, so moving the selection seldom hides the summary.
        room = height - max(len(help), USUAL_HELP_ROWS)
        summary = [] if self._scene is None else _summary_rows(self._scene, width, room)
        blank: list[TextRow] = [[]] * (height - len(help) - len(summary))
        return [*help, *blank, *summary]


def _summary_rows(scene: Scene, width: int, height: int) -> list[TextRow]:
    """Return the summary values that concern the view, or no rows if they exceed `height`.

    If there is room, put the view's formula and its suggestion above them.
    """
    wanted = labs.load(scene.state.lab).view(scene.view, scene.state.params).summary
    rows: list[TextRow] = []
    for name, (label, value) in zip(scene.summary_by_name, scene.summary, strict=True):
        text = value_text(value)
        is_wanted = value is not None and (wanted is None or name in wanted)
        if is_wanted and (spare := width - cell_width(label + text)) > 0:
            rows.append([(label + " " * spare, "axis"), (text, "")])
    if rows:
        rows.insert(0, [("Summary (i)", "$muted underline")])
    explanation = scene.picture.explanation
    if explanation is not None and width >= FORMULA_WIDTH:
        above: list[TextRow] = [[("The formula (?)", "$muted underline")]]
        above += [row for line in explanation.formula.splitlines() for row in wrapped(line, width)]
        above += [[], [("Try this", "$muted underline")], *wrapped(explanation.suggestion, width), []]
        if len(above) + len(rows) <= height:
            rows = above + rows
    return rows if len(rows) <= height else []


class Sidebar(Vertical, CachedWidget):
    """Hold a parameter panel for each visited lab, and show the current lab's panel above its help."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.panels = {workspace.state.lab: ParameterPanel(workspace.lab.params)}
        self._help_and_summary = HelpAndSummary()

    def compose(self) -> ComposeResult:
        """Yield the first lab's parameters, and under them the help and the summary."""
        yield from self.panels.values()
        yield self._help_and_summary

    async def show(self, controller: Controller) -> None:
        """Update the parameters, the help and the summary from the controller."""
        workspace = controller.workspace
        while (lab := workspace.state.lab) not in self.panels:
            panel = ParameterPanel(workspace.lab.params)
            await self.mount(panel, before=self._help_and_summary)
            self.panels[lab] = panel
        for name, panel in self.panels.items():
            panel.display = name == lab

        panel, fault = self.panels[lab], workspace.error
        panel.show(workspace.values, workspace.fields, fault.fields if fault else (), is_visible=self.display)
        if not self.display:
            return
        # Only a refused value is explained here. A failed computation is explained under the chart.
        refusal = workspace.current.refusal
        max_rows = max(self.size.height - (ERROR_ROWS if refusal else HELP_ROWS), 3)
        # Setting a limit costs a layout, so a panel has none until it needs one.
        if self.size.height and (panel.row_count > max_rows or panel.styles.max_height is not None):
            panel.styles.max_height = max_rows
        help = (
            [(controller.label_parameters(refusal.message), "$error")]
            if refusal
            else _help_paragraphs(panel.selected)
        )
        scene = workspace.current.scene if workspace.shows_result and not controller.is_stale else None
        self._help_and_summary.show(help, scene)

    @on(events.Resize)
    def _request_update(self) -> None:
        self.post_message(ParameterPanel.SelectionChanged())

    @on(events.MouseScrollUp)
    @on(events.MouseScrollDown)
    def _step_by_wheel(self, event: events.MouseEvent) -> None:
        if is_swipe(event):
            return
        self.post_message(ParameterPanel.Stepped(1 if isinstance(event, events.MouseScrollUp) else -1))


def _help_paragraphs(selected: ParameterGroup | Stepper) -> Paragraphs:
    """Return the help for the selected row: a parameter's meaning and range, or how to fold a group."""
    if isinstance(selected, ParameterGroup):
        labels = ", ".join(stepper.field.label for stepper in selected.steppers if stepper.display)
        return [(f"→ unfolds: {labels}." if selected.collapsed else "← folds this group.", "$muted")]
    return [(selected.field.info.help, "$muted"), (_range_text(selected.field), "$muted italic")]


def _range_text(field: Field) -> str:
    """Describe in a few words the values that a parameter can take."""
    if field.choices:
        return ", ".join(field.choices)
    if field.kind is bool:
        return field.valid_values()
    low, high = field.info.low, field.info.high
    if low is None or high is None:
        return "enter types, o browses" if field.info.positional else "enter types it"
    if field.kind is int:
        return f"{int(low):,} to {int(high):,}"
    return f"{number(low)} to {number(high)}"
