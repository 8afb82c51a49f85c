"""The left column: the parameters, help on the selected one, and the result's summary."""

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
HELP_ROWS = 1 + USUAL_HELP_ROWS  # that the parameters leave free
FAULT_ROWS = 10
FORMULA_WIDTH = 30  # in a narrower column, formulas would be broken past reading

Paragraphs = list[tuple[str, str]]  # the text and style of each


class HelpAndSummary(RowsWidget):
    """Help on the selected parameter at the top, and the result's summary at the bottom, if that fits.

    They are one widget so that a longer help needs no new layout, which takes three times as long as a key.
    """

    def __init__(self) -> None:
        super().__init__()
        self._help: Paragraphs = []
        self._scene: Scene | None = None

    def show(self, help: Paragraphs, scene: Scene | None) -> None:
        """Show this help, and this scene's summary."""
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
        # Most helps are this short, so the summary seldom comes and goes with the selection.
        room = height - max(len(help), USUAL_HELP_ROWS)
        summary = [] if self._scene is None else _summary_rows(self._scene, width, room)
        blank: list[TextRow] = [[]] * (height - len(help) - len(summary))
        return [*help, *blank, *summary]


def _summary_rows(scene: Scene, width: int, height: int) -> list[TextRow]:
    """Return the summary that bears on the view, and in a large window the formula and something to try."""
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
    """Holds a parameter panel for each lab that was visited, and shows the current one."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.panels = {workspace.state.lab: ParameterPanel(workspace.lab.params)}
        self._below = HelpAndSummary()

    def compose(self) -> ComposeResult:
        """Yield the first lab's parameters, and under them the help and the summary."""
        yield from self.panels.values()
        yield self._below

    async def show(self, controller: Controller) -> None:
        """Bring the parameters, the help and the summary up to date."""
        workspace = controller.workspace
        while (lab := workspace.state.lab) not in self.panels:
            panel = ParameterPanel(workspace.lab.params)
            await self.mount(panel, before=self._below)
            self.panels[lab] = panel
        for name, panel in self.panels.items():
            panel.display = name == lab

        panel, fault = self.panels[lab], workspace.fault
        panel.show(workspace.values, workspace.fields, fault.fields if fault else (), is_visible=self.display)
        if not self.display:
            return
        # A computation's failure stands under the chart, so here it would only be said twice.
        refusal = workspace.current.refusal
        most_rows = max(self.size.height - (FAULT_ROWS if refusal else HELP_ROWS), 3)
        # Setting a limit costs a layout, so a panel has none until it needs one.
        if self.size.height and (panel.row_count > most_rows or panel.styles.max_height is not None):
            panel.styles.max_height = most_rows
        help = [(controller.worded(refusal.message), "$error")] if refusal else _help(panel.selected)
        scene = workspace.current.scene if workspace.shows_result and not controller.is_stale else None
        self._below.show(help, scene)

    @on(events.Resize)
    def _ask_to_fit_panel(self) -> None:
        self.post_message(ParameterPanel.SelectionChanged())

    @on(events.MouseScrollUp)
    @on(events.MouseScrollDown)
    def _step_by_wheel(self, event: events.MouseEvent) -> None:
        if is_swipe(event):
            return
        self.post_message(ParameterPanel.Stepped(1 if isinstance(event, events.MouseScrollUp) else -1))


def _help(selected: ParameterGroup | Stepper) -> Paragraphs:
    """What a parameter means and may be, or how a group folds."""
    if isinstance(selected, ParameterGroup):
        labels = ", ".join(stepper.field.label for stepper in selected.steppers if stepper.display)
        return [(f"→ unfolds: {labels}." if selected.collapsed else "← folds this group.", "$muted")]
    return [(selected.field.info.help, "$muted"), (_range(selected.field), "$muted italic")]


def _range(field: Field) -> str:
    """The values that a parameter can take, in few words."""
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
