"""Text that changes at every key press, without the cost of a new layout each time."""

from collections.abc import Iterable

from textual.content import Content
from textual.widgets import Static

from tui.app.widgets.rows import STYLE_NAMES, CachedWidget
from tui.charts.text import TextRow
from tui.formatting import printable


class TextBlock(Static, CachedWidget):
    """A Static that is hidden while it has no text, and is laid out again only if its height changes."""

    def __init__(self, id: str | None = None) -> None:
        super().__init__(markup=False, id=id)
        self._shown = Content("")

    def show(self, *paragraphs: Content) -> None:
        """Show those of the paragraphs that have any text."""
        content = Content("\n").join(paragraph for paragraph in paragraphs if paragraph)
        self.display = bool(content)
        if not content.is_same(self._shown):
            needs_layout = not self.size.width or self._height(content) != self._height(self._shown)
            self._shown = content
            self.update(content, layout=needs_layout)

    def _height(self, content: Content) -> int:
        least = self.styles.min_height
        return max(content.get_height({}, self.size.width), int(least.value) if least else 0)


def paragraph(text: str, style: str = "") -> Content:
    """Anybody's text, which is never read as markup."""
    return Content.styled(printable(text), style)


def from_rows(rows: Iterable[TextRow]) -> Content:
    """Rows that were laid out by the functions of `tui.charts.text`."""
    lines = (
        Content.assemble(*((text, STYLE_NAMES.get(style, style)) for text, style in row)) for row in rows
    )
    return Content("\n").join(lines)
