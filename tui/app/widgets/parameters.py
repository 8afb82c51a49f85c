"""One parameter's row in the panel."""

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

LEAST_VALUE_WIDTH = 8  # for which a label is cut short
MAX_VALUE_WIDTH = 24


class Stepper(RowsWidget, can_focus=True):
    """A parameter's label and value. It costs far less to repaint than an Input or a Select."""

    FOCUS_ON_CLICK = False  # the panel must know whether it had the focus before the click

    @dataclass
    class Clicked(Message):
        """The row was clicked."""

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
        label = truncated(self.field.label, width - 1 - min(cell_width(value), LEAST_VALUE_WIDTH))
        room = width - 1 - cell_width(label)
        if self.field.info.refers_to and cell_width(value) > room:
            value = value.replace("\\", "/").rpartition("/")[2]  # the end of a path says most
        value = truncated(value, room)
        gap = " " * (width - cell_width(label + value))
        return [[(" ", "not reverse"), (label + gap, ""), (value, "bold")]]

    def on_click(self, event: events.Click) -> None:
        """Report the click."""
        event.stop()
        self.post_message(self.Clicked(self))


# Collapsible's own styles change with the focus inside it, which restyles every row at each key.
class ParameterGroup(Collapsible, CachedWidget, inherit_css=False):
    """A group's title, and its parameters unless it is folded."""

    BLANK = True

    def __init__(self, group: Group, steppers: Sequence[Stepper]) -> None:
        super().__init__(
            *steppers,
            title=group.title,
            collapsed=group.folded,
            collapsed_symbol=FOLDED,
            expanded_symbol=UNFOLDED,
        )
        self.group = group
        self.steppers = steppers

    def set_folded(self, folded: bool) -> None:
        """Hide the parameters, or show them."""
        self.collapsed = folded

    def scroll_visible(self, *arguments: Any, **options: Any) -> None:
        """Come into sight, as Collapsible asks at every fold, but only if the user is at this group."""
        if self.has_focus_within:
            super().scroll_visible(*arguments, **options)

    @property
    def heading(self) -> Widget:
        """The row with the title, which can take the focus."""
        return self.query_one("CollapsibleTitle")


class ParameterPanel(VerticalScroll, CachedWidget, can_focus=False):
    """The parameters that apply. One row is `selected`: a parameter, or the title of a group that folds."""

    @dataclass
    class Stepped(Message):
        """The wheel asks for the selected row's next (1) or previous (−1) value."""

        direction: int

    class EditRequested(Message):
        """The selected parameter was clicked again."""

    class SelectionChanged(Message):
        """The mouse selected another row, or folded a group."""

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
        self._applying: set[str] = set()
        self._unfolded_for: set[str] = set()
        self.selected: Stepper | ParameterGroup = next(iter(self._steppers.values()))

    def compose(self) -> ComposeResult:
        """The groups, with those that start folded last."""
        yield from self._groups.values()

    @property
    def row_count(self) -> int:
        """Count the rows that the groups' titles and the unfolded parameters take."""
        titles = sum(group.display for group in self._groups.values())
        return titles + sum(isinstance(row, Stepper) for row in self._rows())

    @property
    def selected_widget(self) -> Widget:
        """The widget that is to have the focus."""
        return self.selected.heading if isinstance(self.selected, ParameterGroup) else self.selected

    def show(
        self, values: Params, applying: Collection[Field], faulty: Collection[str], *, is_visible: bool
    ) -> None:
        """Show these values of the parameters that apply, and mark the `faulty` ones."""
        names = {field.name for field in applying}
        if names != self._applying:
            self._applying = names
            for name, stepper in self._steppers.items():
                stepper.display = name in names
            for group in self._groups.values():
                group.display = any(stepper.display for stepper in group.steppers)
        # A fold must not hide what makes this result differ from the default. A new seed does not.
        notable = {name for name in (*values.given(), *faulty) if name in names and name != "seed"}
        for name in notable - self._unfolded_for:
            self._group_of(self._steppers[name]).collapsed = False
        self._unfolded_for = notable
        if self.selected not in self._rows():
            self.selected = self._nearest_row()
        # Textual answers a change in a hidden widget by working out the whole screen's layout again.
        for row in self._rows() if is_visible else ():
            if isinstance(row, Stepper):
                row.show(editing.display_text(row.field, getattr(values, row.field.name)))
                row.set_class(row.field.name in faulty, "-faulty")

    def move_selection(self, direction: int) -> None:
        """Select the row below (1) or above (−1), going round at the ends."""
        self.selected = next(editing.cycle_from(self._rows(), self.selected, direction))

    def _rows(self) -> list[Stepper | ParameterGroup]:
        """The rows that can be selected, from the top."""
        rows: list[Stepper | ParameterGroup] = []
        for group in self._groups.values():
            if group.display and (group.collapsed or group.group.folded):
                rows.append(group)
            if not group.collapsed:
                rows += [stepper for stepper in group.steppers if stepper.display]
        return rows

    def _nearest_row(self) -> Stepper | ParameterGroup:
        """A row to take the place of the selected one, which has gone."""
        rows = self._rows()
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
    def _report_fold(self) -> None:
        self.post_message(self.SelectionChanged())

    @on(events.MouseScrollUp)
    @on(events.MouseScrollDown)
    def _step_by_wheel(self, event: events.MouseEvent) -> None:
        if is_swipe(event):
            return
        event.prevent_default().stop()
        self.post_message(self.Stepped(1 if isinstance(event, events.MouseScrollUp) else -1))


class ParameterLine(RowsWidget):
    """The lab and as many of its parameters as fit: the selected one, the changed ones, and then the rest."""

    class Clicked(Message):
        """The line was clicked."""

    def show_parameters(self, workspace: Workspace, selected: Field | None) -> None:
        """Bring the line up to date. `selected` is the parameter that ← and → would change."""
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
        """Report the click."""
        self.post_message(self.Clicked())
