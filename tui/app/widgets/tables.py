"""A view that consists of tables, or a chart's numbers."""

import itertools
from collections.abc import Sequence

from rich.console import JustifyMethod
from rich.text import Text
from textual import events, on
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.widget import Widget
from textual.widgets import DataTable, Static

from tui.app.widgets.rows import release_lines
from tui.app.widgets.text_block import from_rows, paragraph
from tui.charts.model import Columns, TextPanel
from tui.charts.tables import MAX_ROWS, is_numeric, is_plain_text, omitted_rows, side_by_side
from tui.charts.text import truncated
from tui.formatting import value_text

MAX_CELL_WIDTH = 60
FEW_COLUMNS = 8  # up to this many, there is room for a wider gap between them


class ResultTable(DataTable[Text], can_focus=False):
    """One table. Its first column stays in sight while the others scroll sideways."""

    def __init__(self, table: Columns, is_matrix: bool = False) -> None:
        super().__init__(show_cursor=False, fixed_columns=1, cell_padding=0)
        self._table = table
        self._is_matrix = is_matrix

    def on_mount(self) -> None:
        """Fill the table. Cells are Text, since a string would be read as markup."""
        columns: list[list[Text]] = []
        gap = "  " if len(self._table) <= FEW_COLUMNS else " "
        for name, values in self._table.items():
            shown = values[:MAX_ROWS]
            texts = [truncated(text, MAX_CELL_WIDTH) for text in (name, *map(value_text, shown))]
            justify: JustifyMethod = "right" if is_numeric(shown) else "left"
            if self._is_matrix and not columns:
                texts, justify = [f"{text}│" for text in texts], "right"
            heading, *cells = (
                Text(gap + text, "dim" if self._is_matrix and text == "0" else "", justify=justify)
                for text in texts
            )
            self.add_column(heading)
            columns.append(cells)
        self.add_rows(zip(*columns, strict=False))

    def on_unmount(self) -> None:
        """Free the cells. Textual memoises a method of DataTable, and so keeps the last few tables alive."""
        self._table = {}
        self.clear(columns=True)


class TablesView(VerticalScroll, can_focus=False):
    """Text panels, one below the other. Those without a table stand side by side where they fit."""

    def __init__(self) -> None:
        super().__init__()
        self._panels: Sequence[TextPanel] = ()
        self._texts: list[tuple[Static, list[TextPanel]]] = []

    async def show(self, panels: Sequence[TextPanel]) -> None:
        """Show these panels."""
        if panels is not self._panels:
            self._panels = panels
            removed = list(self.children)
            await self.recompose()
            release_lines(removed)

    def compose(self) -> ComposeResult:
        """A widget for each table, and for each run of text between tables."""
        self._texts = []
        self.set_class(len(self._panels) == 1, "-one-table")
        for is_text, run in itertools.groupby(self._panels, key=is_plain_text):
            if is_text:
                yield self._text(list(run))
                continue
            for panel in run:
                yield self._text([TextPanel(panel.title, lines=panel.lines)])
                yield ResultTable(panel.table, panel.is_matrix)
                if omitted := omitted_rows(panel.table, MAX_ROWS):
                    yield Static(paragraph(omitted, "$muted"))

    @property
    def scrolling_part(self) -> Widget:
        """What scrolls up and down: a single table, whose heading then stays in sight, or else all."""
        tables = self.query(ResultTable)
        return tables.first() if self.has_class("-one-table") and tables else self

    def _text(self, panels: list[TextPanel]) -> Static:
        text = Static(from_rows(side_by_side(panels, self.scrollable_content_region.width or 80)))
        self._texts.append((text, panels))
        return text

    @on(events.Resize)
    def _wrap_again(self) -> None:
        for text, panels in self._texts:
            text.update(from_rows(side_by_side(panels, self.scrollable_content_region.width)))
