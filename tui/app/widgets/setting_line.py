"""The one row that stands for the parameters while their panel is folded away."""

from textual.message import Message

from tui.app.widgets.rows import RowsWidget
from tui.charts.text import TextRow, flowed, truncated
from tui.core import editing
from tui.core.params import Field
from tui.workspace.workspace import Workspace

MAX_VALUE_WIDTH = 24


class SettingLine(RowsWidget):
    """The lab and as many of its parameters as fit: the selected one, the changed ones, and then the rest."""

    class Clicked(Message):
        """The line was clicked."""

    def show_setting(self, workspace: Workspace, selected: Field | None) -> None:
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
