"""The line above the footer."""

from collections.abc import Sequence

from textual.content import Content
from textual.geometry import Size
from textual.message import Message

from engine.errors import Caution
from engine.phrases import counted
from tui.app.controller import Controller, Status
from tui.app.widgets.readout import TALL_WINDOW
from tui.app.widgets.text_block import TextBlock, paragraph
from tui.charts.text import cell_width, whole_sentences
from tui.core.messages import suggestion

BAR_WIDTH = 10
_STYLES = {"info": "$muted", "success": "$success bold", "warning": "$warning bold", "error": "$error"}


class StatusBar(TextBlock):
    """Progress, the outcome of the last action, news of the class, or else a suggestion and the notes."""

    class Clicked(Message):
        """The line was clicked."""

    def show_status(self, controller: Controller, ascii: bool) -> None:
        """Bring the line up to date."""
        # Where there is room the row stays, so that the chart keeps its size when a message comes and goes.
        blank = Content(" " if self.app.size.height >= TALL_WINDOW else "")
        self.show(_line(controller, ascii, self.app.size) or blank)

    def on_click(self) -> None:
        """Report the click."""
        self.post_message(self.Clicked())


def _line(controller: Controller, ascii: bool, window: Size) -> Content:
    workspace, status = controller.workspace, controller.status
    scene = workspace.current.scene
    if status is not None and status.kind == "busy":
        return _progress(status, ascii).truncate(window.width, ellipsis=True)
    if status is not None:
        return paragraph(status.text, _STYLES[status.kind])
    if scene is None or not workspace.shows_result or workspace.current.failure:
        return Content("")
    advice = controller.worded(suggestion(workspace.suggested_values))
    notes = scene.notes
    if workspace.has_words and window.height < TALL_WINDOW:  # the step's words and its chart need the row
        notes = [note for note in notes if isinstance(note, Caution)]
    key = (
        Content.assemble(("Press g", "$accent bold"), paragraph(f" for {advice}.  "))
        if advice
        else Content("")
    )
    return key + _notes(notes, window.width - key.cell_length)


def _progress(status: Status, ascii: bool) -> Content:
    bar = ""
    if status.fraction is not None:
        done, rest = "#." if ascii else "█░"
        filled = round(BAR_WIDTH * min(max(status.fraction, 0), 1))
        bar = f"{(done * filled).ljust(BAR_WIDTH, rest)} {status.fraction:.0%} "
    return Content.assemble(("Working ", "$accent bold"), (bar, "$accent"), paragraph(status.text))


def _notes(notes: Sequence[str], width: int) -> Content:
    """Count the notes, and quote as many whole sentences of the first as fit in `width` cells."""
    if not notes:
        return Content("")
    noun = "warning" if all(isinstance(note, Caution) for note in notes) else "note"
    count = f"{noun.capitalize()} (i): " if len(notes) == 1 else f"{len(notes)} {noun}s (i): "
    room = width - cell_width(count)
    text = whole_sentences(" ".join(notes), max(room, 1))
    # A warning must be seen, so its first sentence gets a second row if it needs one.
    if not text and isinstance(notes[0], Caution):
        text = whole_sentences(notes[0], max(room, 1), rows=2)
    if not text:
        short = f"{counted(len(notes), noun)}: press i."
        return paragraph(short if len(short) <= width else "", "$warning")
    return Content.assemble((count, "$warning"), paragraph(text, "$muted"))
