"""The right column: the view tabs, and under them the chart, the tables, or text in their place."""

import itertools
from collections.abc import Sequence

from rich.console import JustifyMethod
from rich.text import Text
from textual import events, on
from textual.app import ComposeResult
from textual.containers import Vertical, VerticalScroll
from textual.content import Content
from textual.widget import Widget
from textual.widgets import DataTable, Static

from tui.app.controller import Controller
from tui.app.widgets.base import QuietResizeWidget, TextBlock, paragraph, release_lines, rows_to_content
from tui.app.widgets.chart import ChartView
from tui.app.widgets.lesson import LessonPage
from tui.app.widgets.tabs import ViewBar
from tui.charts.model import Chart, Columns, Panel, TextPanel
from tui.charts.tables import MAX_ROWS, is_numeric, is_plain_text, omitted_rows, side_by_side, tabulated
from tui.charts.terminal import NO_HIGHLIGHT
from tui.charts.text import truncated
from tui.formatting import value_text
from tui.workspace.workspace import Workspace

MAX_CELL_WIDTH = 60
FEW_COLUMNS = 8  # up to this many, there is room for a wider gap between them


class ResultTable(DataTable[Text], can_focus=False):
    """Show one table, whose first column stays fixed while the other columns scroll sideways."""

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
    """Stack tables and text. Consecutive panels of plain text go side by side where they fit."""

    def __init__(self) -> None:
        super().__init__()
        self._panels: Sequence[TextPanel] = ()
        self._texts: list[tuple[Static, list[TextPanel]]] = []

    async def show(self, panels: Sequence[TextPanel]) -> None:
        """Rebuild the widgets for these panels, unless they are already shown."""
        if panels is not self._panels:
            self._panels = panels
            removed = list(self.children)
            await self.recompose()
            release_lines(removed)

    def compose(self) -> ComposeResult:
        """Yield a widget for each table, and for each run of text between tables."""
        self._texts = []
        self.set_class(len(self._panels) == 1, "-one-table")
        for is_text, run in itertools.groupby(self._panels, key=is_plain_text):
            if is_text:
                yield self._text_widget(list(run))
                continue
            for panel in run:
                yield self._text_widget([TextPanel(panel.title, lines=panel.lines)])
                yield ResultTable(panel.table, panel.is_matrix)
                if omitted := omitted_rows(panel.table, MAX_ROWS):
                    yield Static(paragraph(omitted, "$muted"))

    @property
    def scroll_target(self) -> Widget:
        """Return the widget to scroll vertically: a lone table, so that its header stays fixed, or else this
        view.
        """
        tables = self.query(ResultTable)
        return tables.first() if self.has_class("-one-table") and tables else self

    def _text_widget(self, panels: list[TextPanel]) -> Static:
        text = Static(rows_to_content(side_by_side(panels, self.scrollable_content_region.width or 80)))
        self._texts.append((text, panels))
        return text

    @on(events.Resize)
    def _rewrap_text(self) -> None:
        for text, panels in self._texts:
            text.update(rows_to_content(side_by_side(panels, self.scrollable_content_region.width)))


class ResultPanel(Vertical, QuietResizeWidget):
    """Show the current result as charts, or as tables of their numbers if `as_table` is set."""

    BLANK = True

    def __init__(self, workspace: Workspace, frame_seconds: float) -> None:
        super().__init__()
        self.as_table = False
        self.chart = ChartView(frame_seconds)
        self._tables = TablesView()
        self._notice = TextBlock(id="notice")
        self._lesson_page = LessonPage()
        self._view_bars: dict[str, ViewBar] = {
            workspace.state.lab: ViewBar(workspace.lab, workspace.view.name)
        }
        self._tabulated: tuple[Sequence[Panel], list[TextPanel]] | None = None
        self._shown_view: object = None

    def compose(self) -> ComposeResult:
        """Yield the first lab's tabs, and the four widgets that can fill the panel under them."""
        yield from self._view_bars.values()
        yield self.chart
        yield self._tables
        yield self._notice
        yield self._lesson_page

    async def show(self, controller: Controller, *, with_tabs: bool = True) -> None:
        """Update the view tabs and the result from the controller. Without `with_tabs`, hide the tabs."""
        await self._show_tabs(controller, with_tabs)
        scene = controller.workspace.current.scene
        notice = _notice(controller)
        self._notice.show(notice)
        self._lesson_page.show_step(controller.workspace)
        lesson = controller.workspace.lesson
        if self._lesson_page.display:
            self._lesson_page.set_class(lesson is not None and lesson.step.takes_answer, "-asking")
        shows_text = bool(notice) or self._lesson_page.display
        if shows_text or scene is None:
            # An empty chart is laid out while the first result is computed, which spares a frame.
            self.chart.show((), is_stale=False)
            self.chart.display = not shows_text
            self._tables.display = False
            return
        panels = scene.panels_for(*controller.window_size, is_swapped=controller.is_swapped)
        tables = self._text_panels(panels)
        self._tables.display = not all(map(is_plain_text, tables))
        self.chart.display = not self._tables.display
        if self._tables.display:
            self._tables.set_class(controller.is_stale, "-stale")
            await self._tables.show(tables)
        else:
            self.chart.show(panels, controller.is_stale)
        if (shown_view := (scene.state.lab, scene.view, self.as_table)) != self._shown_view:
            self._shown_view = shown_view
            self.chart.set_highlight(NO_HIGHLIGHT)
            self._scroll_target.scroll_home(animate=False)

    @property
    def overflow(self) -> tuple[bool, bool]:
        """Return whether the result can scroll sideways, and whether it can scroll vertically."""
        is_wide = self._tables.display and any(
            table.max_scroll_x for table in self._tables.query(ResultTable)
        )
        target = self._scroll_target
        is_long = self.chart.needs_scrolling if target is self.chart else target.max_scroll_y > 0
        return is_wide, is_long and not self._notice.display

    def scroll_pages(self, right: int, down: int) -> None:
        """Scroll by `right` and `down` pages. Negative numbers scroll left and up."""
        target = self._scroll_target
        target.scroll_relative(y=down * max(target.size.height - 2, 1), animate=False, immediate=True)
        for table in self._tables.query(ResultTable):
            table.scroll_relative(x=right * table.size.width // 2, animate=False, immediate=True)

    def scroll_rows(self, down: int) -> None:
        """Scroll by `down` rows. A negative number scrolls up."""
        self._scroll_target.scroll_relative(y=down, animate=False, immediate=True)

    @property
    def _scroll_target(self) -> Widget:
        if self._lesson_page.display:
            return self._lesson_page
        return self._tables.scroll_target if self._tables.display else self.chart

    async def _show_tabs(self, controller: Controller, with_tabs: bool) -> None:
        workspace = controller.workspace
        while (lab := workspace.state.lab) not in self._view_bars:
            bar = ViewBar(workspace.lab, workspace.view.name)
            await self.mount(bar, before=self.chart)
            self._view_bars[lab] = bar
        for name, bar in self._view_bars.items():
            bar.display = with_tabs and name == lab and not workspace.is_reading
        offered = [view.name for view in workspace.lab.views_for(workspace.state.params)]
        self._view_bars[lab].show(workspace.view.name, offered)

    def _text_panels(self, panels: Sequence[Panel]) -> Sequence[TextPanel]:
        """Return the panels as tables and text, or an empty sequence if they should be drawn as charts."""
        if not self.as_table and any(isinstance(panel, Chart) for panel in panels):
            return ()
        if self._tabulated is None or list(map(id, self._tabulated[0])) != list(map(id, panels)):
            parts = [tabulated(panel) if isinstance(panel, Chart) else [panel] for panel in panels]
            self._tabulated = panels, [panel for part in parts for panel in part]
        return self._tabulated[1]


def _notice(controller: Controller) -> Content:
    """Return the text that replaces a missing chart: a failure or the view's sentence. Otherwise it is
    empty.
    """
    workspace = controller.workspace
    scene, failure = workspace.current.scene, workspace.current.failure
    if not workspace.shows_result:
        return Content("")
    if scene is None:
        return paragraph(controller.label_parameters(failure.message), "$error") if failure else Content("")
    return Content("") if scene.picture.panels else paragraph(scene.picture.sentence)
