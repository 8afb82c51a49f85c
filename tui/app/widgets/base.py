"""Base widgets that are cheap to repaint, and helpers that turn plain text into Textual content."""

from collections.abc import Iterable, Sequence
from typing import Self

from rich.segment import Segment
from rich.style import Style
from textual.content import Content
from textual.geometry import Region, Size
from textual.reactive import Reactive
from textual.strip import Strip
from textual.widget import Widget
from textual.widgets import Static

from tui.charts.text import TextRow, padded
from tui.formatting import printable

STYLE_NAMES = {"axis": "$muted", "accent": "$accent"}  # maps the charts' style names to CSS variables


class QuietResizeWidget(Widget):
    """Accept a new virtual size without the extra layout and repaint that a plain Widget requests."""

    virtual_size = Reactive(Size(0, 0), repaint=False)


class CachedWidget(QuietResizeWidget):
    """Reuse the rendered lines until the widget is refreshed, restyled or resized.

    Whenever any part of the screen changes, Textual asks nearly every widget for all of its lines.
    """

    _cached_lines: tuple[tuple[Region, Size], list[Strip]] | None = None

    def refresh(
        self, *regions: Region, repaint: bool = True, layout: bool = False, recompose: bool = False
    ) -> Self:
        """Drop the cached lines, and schedule a repaint."""
        self._cached_lines = None
        return super().refresh(*regions, repaint=repaint, layout=layout, recompose=recompose)

    def notify_style_update(self) -> None:
        """Drop the cached lines, since their styles are out of date."""
        self._cached_lines = None
        super().notify_style_update()

    def render_lines(self, crop: Region) -> list[Strip]:
        """Return the lines within `crop`, from the cache if possible."""
        key = crop, self.outer_size
        if self._cached_lines is None or self._cached_lines[0] != key:
            self._cached_lines = key, super().render_lines(crop)
        return self._cached_lines[1]


class RowsWidget(QuietResizeWidget):
    """Show rows of styled text through Textual's Line API, and repaint only the rows that change.

    A row that is too wide ends in an ellipsis. Borders and padding are not drawn.
    """

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self._rows: Sequence[TextRow] = ()
        self._strips: dict[int, Strip] = {}  # by row
        self._rendered_size = Size(0, 0)
        self._styles_by_name: dict[str, Style] = {}

    def set_rows(self, rows: Sequence[TextRow]) -> None:
        """Show these rows. If their number changes, a widget of automatic height is laid out again."""
        old_rows, self._rows = self._rows, rows
        if len(rows) != len(old_rows):
            self._strips.clear()
            self.refresh(layout=self.styles.is_auto_height)
        elif changed := [y for y, row in enumerate(rows) if row != old_rows[y]]:
            self._strips = {y: strip for y, strip in self._strips.items() if y not in changed}
            self.refresh(*(Region(0, y, self.outer_size.width, 1) for y in changed))

    @property
    def row_count(self) -> int:
        """Count the rows that were set."""
        return len(self._rows)

    def fit_rows(self) -> Sequence[TextRow]:
        """Return the rows for the widget's present size. Override this if they depend on the size."""
        return self._rows

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        """Return the number of rows."""
        return len(self._rows)

    def notify_style_update(self) -> None:
        """Forget the resolved styles, since the theme or the focus has changed."""
        self._styles_by_name.clear()
        self._strips.clear()
        super().notify_style_update()

    def render_lines(self, crop: Region) -> list[Strip]:
        """Return the lines within `crop`, without Textual's slow pass for styles unless the text is faded."""
        # Textual does not always send Resize, so a new size is noticed here.
        if self.outer_size != self._rendered_size:
            self._rendered_size = self.outer_size
            self._rows = self.fit_rows()
            self._strips.clear()
        if self.styles.text_opacity < 1:
            return super().render_lines(crop)
        strips = [self.render_line(y).crop(crop.x, crop.right) for y in crop.line_range]
        for line_filter in self.get_line_filters():
            strips = [strip.apply_filter(line_filter, self.styles.background) for strip in strips]
        return strips

    def render_line(self, y: int) -> Strip:
        """Return row `y`, cut or padded to the widget's width."""
        width = self.outer_size.width
        if y not in self._strips:
            row = padded(self._rows[y] if y < len(self._rows) else [], width)
            segments = [Segment(text, self._resolve_style(name)) for text, name in row if text]
            self._strips[y] = Strip(segments, width)
        return self._strips[y]

    def _resolve_style(self, name: str) -> Style:
        """Return the widget's own style combined with a named style, such as "$accent bold"."""
        if name not in self._styles_by_name:
            style = self.app.stylesheet.parse_style(STYLE_NAMES.get(name, name))
            self._styles_by_name[name] = (self.visual_style + style).rich_style
        return self._styles_by_name[name]


def release_lines(widgets: Iterable[Widget]) -> None:
    """Free the rendered lines of widgets that have been removed.

    Textual memoises a method of each widget's cache of lines, and so keeps the last thousand caches alive.
    A refresh empties a widget's cache.
    """
    for widget in widgets:
        widget.refresh()


class TextBlock(Static, CachedWidget):
    """Show paragraphs in a Static that hides when empty, and needs a new layout only if its height
    changes.
    """

    def __init__(self, id: str | None = None) -> None:
        super().__init__(markup=False, id=id)
        self._shown_content = Content("")

    def show(self, *paragraphs: Content) -> None:
        """Show the paragraphs that are not empty, one below the other."""
        content = Content("\n").join(paragraph for paragraph in paragraphs if paragraph)
        self.display = bool(content)
        if not content.is_same(self._shown_content):
            needs_layout = not self.size.width or self._height(content) != self._height(self._shown_content)
            self._shown_content = content
            self.update(content, layout=needs_layout)

    def _height(self, content: Content) -> int:
        minimum = self.styles.min_height
        return max(content.get_height({}, self.size.width), int(minimum.value) if minimum else 0)


def paragraph(text: str, style: str = "") -> Content:
    """Return untrusted text as styled content, with control characters removed and no markup parsed."""
    return Content.styled(printable(text), style)


def rows_to_content(rows: Iterable[TextRow]) -> Content:
    """Convert rows of (text, style) pairs, as `tui.charts.text` lays them out, to Textual content."""
    lines = (
        Content.assemble(*((text, STYLE_NAMES.get(style, style)) for text, style in row)) for row in rows
    )
    return Content("\n").join(lines)
