"""The lines under the chart: the read-out of values at the cursor, and the status bar."""

import math
from collections.abc import Sequence

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.geometry import Size
from textual.message import Message

from engine.errors import Caution
from engine.phrases import counted
from tui.app.controller import Controller, Status
from tui.app.widgets.base import CachedWidget, RowsWidget, TextBlock, paragraph
from tui.charts.text import TextRow, cell_width, row_width, whole_sentences, wrapped
from tui.core.lab import MAX_SENTENCE
from tui.core.messages import suggestion
from tui.export.text import readout_rows

TALL_WINDOW = 30  # rows; in a lower window, a lesson's text replaces the sentence on the result
MIN_SECOND_ROW_WIDTH = 12  # cells; in a lower window, a second row of values this short is left out
BAR_WIDTH = 10
_STYLES = {"info": "$muted", "success": "$success bold", "warning": "$warning bold", "error": "$error"}


class Readout(Vertical, CachedWidget):
    """Show the values at the chart's cursor and a sentence that interprets the result, or else the error.

    If the user has pinned an earlier result to compare with, a third part says what has changed since.
    """

    BLANK = True

    def __init__(self) -> None:
        super().__init__()
        self._values = RowsWidget(id="values")
        self._sentence = RowsWidget(id="sentence")
        self._difference = RowsWidget(id="difference")

    def compose(self) -> ComposeResult:
        """Yield the values, the sentence and the change since pinning."""
        yield self._values
        yield self._sentence
        yield self._difference

    @property
    def row_count(self) -> int:
        """Count the rows of the values, the sentence and the change since pinning."""
        return self._values.row_count + self._sentence.row_count + self._difference.row_count

    def show(self, controller: Controller) -> None:
        """Update the three parts from the controller."""
        workspace = controller.workspace
        scene, failure = workspace.current.scene, workspace.current.failure
        width, height = self.app.size
        is_brief = workspace.shows_lesson_text and height < TALL_WINDOW
        values: list[TextRow] = []
        sentence: list[TextRow] = []
        difference: list[TextRow] = []
        if scene is not None and workspace.shows_result:
            if failure is not None:
                sentence = wrapped(controller.label_parameters(failure.message), width, "$error")
            else:
                rows = readout_rows(scene.readout, width)[: 1 if is_brief else 2]
                # A last value that wraps only with some digits would make the chart jump.
                # The ? dialog still lists it.
                if height < TALL_WINDOW and len(rows) == 2 and row_width(rows[1]) <= MIN_SECOND_ROW_WIDTH:
                    rows = rows[:1]
                values = rows
                difference = wrapped(scene.difference, width)[: 1 if is_brief else 2]
                if scene.picture.panels and not is_brief and not workspace.hides_sentence:
                    sentence = wrapped(scene.picture.sentence, width)
        # A steady height keeps the chart still while the sentence changes.
        sentence_rows = 0 if workspace.shows_lesson_text else math.ceil(MAX_SENTENCE / max(width, 1))
        self.styles.min_height = 0 if workspace.shows_lesson_text else 1 + sentence_rows
        if sentence:
            sentence += [[]] * (sentence_rows - len(sentence))
        self.set_class(controller.is_stale and failure is None, "-stale")
        self._values.set_rows(values)
        self._sentence.set_rows(sentence)
        self._difference.set_rows(difference)


class StatusBar(TextBlock):
    """Show progress, the last action's outcome or a classroom message, or else the result's notes."""

    class Clicked(Message):
        """Posted when the status bar is clicked."""

    def show_status(self, controller: Controller, ascii: bool) -> None:
        """Update the status bar from the controller. With `ascii`, draw the progress bar in ASCII."""
        # Where there is room the row stays, so that the chart keeps its size when a message comes and goes.
        blank = Content(" " if self.app.size.height >= TALL_WINDOW else "")
        self.show(_status_content(controller, ascii, self.app.size) or blank)

    def on_click(self) -> None:
        """Ask the screen to show the result's summary and notes."""
        self.post_message(self.Clicked())


def _status_content(controller: Controller, ascii: bool, window: Size) -> Content:
    workspace, status = controller.workspace, controller.status
    scene = workspace.current.scene
    if status is not None and status.kind == "busy":
        return _progress_content(status, ascii).truncate(window.width, ellipsis=True)
    if status is not None:
        return paragraph(status.text, _STYLES[status.kind])
    if scene is None or not workspace.shows_result or workspace.current.failure:
        return Content("")
    advice = controller.label_parameters(suggestion(workspace.suggested_values))
    notes = scene.notes
    if workspace.shows_lesson_text and window.height < TALL_WINDOW:  # a lesson's step needs the row
        notes = [note for note in notes if isinstance(note, Caution)]
    key = (
        Content.assemble(("Press g", "$accent bold"), paragraph(f" for {advice}.  "))
        if advice
        else Content("")
    )
    return key + _notes_content(notes, window.width - key.cell_length)


def _progress_content(status: Status, ascii: bool) -> Content:
    bar = ""
    if status.fraction is not None:
        done, rest = "#." if ascii else "█░"
        filled = round(BAR_WIDTH * min(max(status.fraction, 0), 1))
        bar = f"{(done * filled).ljust(BAR_WIDTH, rest)} {status.fraction:.0%} "
    return Content.assemble(("Working ", "$accent bold"), (bar, "$accent"), paragraph(status.text))


def _notes_content(notes: Sequence[str], width: int) -> Content:
    """Return the number of notes (remarks on the result), and as many whole sentences as fit in `width`
    cells.
    """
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
