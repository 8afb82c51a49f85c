"""The widgets for a lab's parameters: a panel of grouped rows, and a line that replaces the hidden panel."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from textual import events, on
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Collapsible

from tui.app.themes import FOLDED, UNFOLDED
from tui.app.widgets.base import CachedWidget, RowsWidget
from tui.app.widgets.chart import is_swipe
from tui.charts.text import TextRow, cell_width, flowed, truncated
from tui.core import editing
from tui.core.params import Field, Group, Params, fields
from tui.workspace.workspace import Workspace

MIN_VALUE_WIDTH = 8  # a label is truncated to leave this many cells for its value
MAX_VALUE_WIDTH = 24


class Stepper(RowsWidget, can_focus=True):
    """Show one parameter's label and value in a row. It is far cheaper to repaint than an Input or a
    Select.
    """

    FOCUS_ON_CLICK = False  # the panel must know whether it had the focus before the click

    @dataclass
    class Clicked(Message):
        """Posted when the row is clicked."""

        stepper: "Stepper"

    def __init__(self, field: Field) -> None:
        super().__init__()
        self.field = field
        self._text = ""

    def show(self, text: str) -> None:
        """Show this text as the value."""
        if text != self._text:
            self._text = text
            self.set_rows(self.fit_rows())

    def fit_rows(self) -> list[TextRow]:
        """Return one row with the label and the value at its two ends, each cut if they do not both fit."""
        width = self.outer_size.width - 1  # after the indent
        value = self._text
        label = truncated(self.field.label, width - 1 - min(cell_width(value), MIN_VALUE_WIDTH))
        room = width - 1 - cell_width(label)
        if self.field.info.refers_to and cell_width(value) > room:
            value = value.replace("\\", "/").rpartition("/")[2]  # keep only the file's name
        value = truncated(value, room)
        gap = " " * (width - cell_width(label + value))
        return [[(" ", "not reverse"), (label + gap, ""), (value, "bold")]]

    def on_click(self, event: events.Click) -> None:
        """Tell the panel that this row was clicked."""
        event.stop()
        self.post_message(self.Clicked(self))


# Collapsible's own styles change with the focus inside it, which restyles every row at each key.
class ParameterGroup(Collapsible, CachedWidget, inherit_css=False):
    """Show a group's title and, unless the group is folded, its parameters."""

    BLANK = True

    def __init__(self, group: Group, steppers: Sequence[Stepper]) -> None:
        super().__init__(
            *steppers,
            title=group.title,
            collapsed=group.folded,
            collapsed_symbol=FOLDED,
            expanded_symbol=UNFOLDED,
            classes="-collapsed" if group.folded else "",  # adding it once mounted would restyle every row
        )
        self.group = group
        self.steppers = steppers

    def set_folded(self, folded: bool) -> None:
        """Fold the group to its title, or unfold it."""
        self.collapsed = folded

    def scroll_visible(self, *arguments: Any, **options: Any) -> None:
        """Scroll the group into view only if it has the focus. Collapsible calls this at every fold."""
        if self.has_focus_within:
            super().scroll_visible(*arguments, **options)

    @property
    def heading(self) -> Widget:
        """Return the title row, which can take the focus."""
        return self.query_one("CollapsibleTitle")


class ParameterPanel(VerticalScroll, CachedWidget, can_focus=False):
    """Show the parameters that currently apply. The `selected` row is a parameter or a group's title."""

    @dataclass
    class Stepped(Message):
        """Posted when the mouse wheel steps the selected row up (1) or down (−1)."""

        direction: int

    class EditRequested(Message):
        """Posted when the user clicks the parameter that is already selected."""

    class SelectionChanged(Message):
        """Posted when the mouse selects another row, or a group folds or unfolds."""

    def __init__(self, model: type[Params]) -> None:
        super().__init__()
        self._steppers = {name: Stepper(field) for name, field in fields(model).items()}
        groups = dict.fromkeys(field.info.group for field in fields(model).values())
        self._groups = {
            group: ParameterGroup(
                group, [row for row in self._steppers.values() if row.field.info.group == group]
            )
            for group in sorted(groups, key=lambda group: group.folded)
        }
        self._applicable: set[str] = set()
        self._notable_names: set[str] = set()
        self.selected: Stepper | ParameterGroup = next(iter(self._steppers.values()))

    def compose(self) -> ComposeResult:
        """Yield the groups, ending with the groups that start folded."""
        yield from self._groups.values()

    @property
    def row_count(self) -> int:
        """Count the rows that the groups' titles and the unfolded parameters take."""
        titles = sum(group.display for group in self._groups.values())
        return titles + sum(isinstance(row, Stepper) for row in self._selectable_rows())

    def focus_selected(self) -> None:
        """Focus the selected row and scroll it into view, unless it has the focus already."""
        widget = self.selected.heading if isinstance(self.selected, ParameterGroup) else self.selected
        if self.screen.focused is widget:
            return
        # Textual may scroll the first parameter to the very top, which would hide its group's title.
        is_first = self.selected is self._selectable_rows()[0]
        self.screen.set_focus(widget, scroll_visible=not is_first)
        if is_first and self.scroll_y:
            self.scroll_home(animate=False)

    def show(
        self, values: Params, applicable: Collection[Field], invalid: Collection[str], *, is_visible: bool
    ) -> None:
        """Show the `applicable` parameters with their `values`, and mark those named in `invalid`.

        Unless the panel `is_visible`, update only which rows exist and which is selected.
        """
        names = {field.name for field in applicable}
        if names != self._applicable:
            self._applicable = names
            for name, stepper in self._steppers.items():
                stepper.display = name in names
            for group in self._groups.values():
                group.display = any(stepper.display for stepper in group.steppers)
        # Unfold any group with an invalid or non-default value, apart from the seed, so that it is visible.
        notable = {name for name in (*values.given(), *invalid) if name in names and name != "seed"}
        for name in notable - self._notable_names:
            self._group_of(self._steppers[name]).collapsed = False
        self._notable_names = notable
        if self.selected not in self._selectable_rows():
            self.selected = self._nearest_row()
        # Changing a hidden widget makes Textual lay out the whole screen again, so hidden rows are skipped.
        for row in self._selectable_rows() if is_visible else ():
            if isinstance(row, Stepper):
                row.show(editing.display_text(row.field, getattr(values, row.field.name)))
                row.set_class(row.field.name in invalid, "-invalid")

    def move_selection(self, direction: int) -> None:
        """Select the row below (1) or above (−1), wrapping round at the ends."""
        self.selected = next(editing.cycle_from(self._selectable_rows(), self.selected, direction))

    def _selectable_rows(self) -> list[Stepper | ParameterGroup]:
        """Return the rows that can be selected, from the top."""
        rows: list[Stepper | ParameterGroup] = []
        for group in self._groups.values():
            if group.display and (group.collapsed or group.group.folded):
                rows.append(group)
            if not group.collapsed:
                rows += [stepper for stepper in group.steppers if stepper.display]
        return rows

    def _nearest_row(self) -> Stepper | ParameterGroup:
        """Return the row to select once the selected row is hidden: the first of its group, or else of the
        panel.
        """
        rows = self._selectable_rows()
        group = self._group_of(self.selected)
        return next((row for row in rows if self._group_of(row) is group), rows[0])

    def _group_of(self, row: Stepper | ParameterGroup) -> ParameterGroup:
        return row if isinstance(row, ParameterGroup) else self._groups[row.field.info.group]

    @on(Stepper.Clicked)
    def _select_or_edit(self, event: Stepper.Clicked) -> None:
        was_selected = event.stepper is self.selected
        self.selected = event.stepper
        self.post_message(self.EditRequested() if was_selected else self.SelectionChanged())

    @on(Collapsible.Toggled)
    def _post_fold(self) -> None:
        self.post_message(self.SelectionChanged())

    @on(events.MouseScrollUp)
    @on(events.MouseScrollDown)
    def _step_by_wheel(self, event: events.MouseEvent) -> None:
        if is_swipe(event):
            return
        event.prevent_default().stop()
        self.post_message(self.Stepped(1 if isinstance(event, events.MouseScrollUp) else -1))


class ParameterLine(RowsWidget):
    """Show the lab's name and as many parameters as fit on one line: selected, then changed, then the
    rest.
    """

    class Clicked(Message):
        """Posted when the line is clicked."""

    def show_parameters(self, workspace: Workspace, selected: Field | None) -> None:
        """Update the line. `selected` is the parameter that ← and → would change, or None."""
        values = workspace.values
        given = values.given()
        items: list[TextRow] = [[(f" {workspace.state.lab}", "accent")]]
        for field in sorted(workspace.fields, key=lambda field: (field != selected, field.name not in given)):
            text = truncated(editing.display_text(field, getattr(values, field.name)), MAX_VALUE_WIDTH)
            if field == selected:
                items.append([(f" {field.label} {text} ", "$accent bold reverse")])
            elif field.name in given or not (field.info.group.folded or text == field.info.unset):
                items.append([(f"{field.label} ", "axis"), (text, "bold")])
        self.set_rows(flowed(items, self.app.size.width, gap=3)[:1])

    def on_click(self) -> None:
        """Ask the screen to show the parameter panel."""
        self.post_message(self.Clicked())
