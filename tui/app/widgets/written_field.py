"""The field for a written answer. It is a module of its own because TextArea is slow to import."""

from textual import on
from textual.widgets import TextArea

from tui.formatting import printable


class WrittenField(TextArea):
    """Take one paragraph of text, wrapping and growing as it is typed."""

    def __init__(self) -> None:
        super().__init__(compact=True, highlight_cursor_line=False, placeholder="press a, and write")
        self.cursor_blink = False  # an idle app uses no processor time
        self.can_focus = False

    def set_text(self, text: str) -> None:
        """Replace the text, and put the cursor after it."""
        self.load_text(printable(text))
        self.move_cursor(self.document.end)

    @on(TextArea.Changed)
    def _make_printable(self) -> None:
        """Join pasted lines, and remove pasted control characters before they reach the terminal."""
        plain = printable(self.text)
        if plain != self.text:
            self.replace(plain, (0, 0), self.document.end, maintain_selection_offset=False)
