"""One lab's parameters, in titled groups."""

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
from tui.app.widgets.chart import is_swipe
from tui.app.widgets.rows import CachedWidget
from tui.app.widgets.stepper import Stepper
from tui.core import editing
from tui.core.params import Field, Group, Params, fields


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
