"""What stands under the chart: the values at the cursor, and the sentence on this result."""

import math

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content

from tui.app.controller import Controller
from tui.app.widgets.text_block import TextBlock, from_rows, paragraph
from tui.charts.text import row_width
from tui.core.lab import MAX_SENTENCE
from tui.export.text import readout_rows

TALL_WINDOW = 30  # rows; in a lower one, a lesson's text takes the sentence's place
STRAY_WIDTH = 12  # cells; in a lower window, a second row of values this short is left out


class Readout(Vertical):
    """The values, the sentence and the change since pinning; or why the computation failed."""

    BLANK = True

    def __init__(self) -> None:
        super().__init__()
        self._values = TextBlock(id="values")
        self._sentence = TextBlock(id="sentence")
        self._difference = TextBlock(id="difference")

    def compose(self) -> ComposeResult:
        """The three lines."""
        yield self._values
        yield self._sentence
        yield self._difference

    def show(self, controller: Controller) -> None:
        """Bring the lines up to date."""
        workspace = controller.workspace
        scene, failure = workspace.current.scene, workspace.current.failure
        width, height = self.screen.size
        is_brief = workspace.has_words and height < TALL_WINDOW
        values = sentence = difference = Content("")
        if scene is not None and workspace.shows_result:
            if failure is not None:
                sentence = paragraph(controller.worded(failure.message), "$error")
            else:
                rows = readout_rows(scene.readout, width)[: 1 if is_brief else 2]
                # A last value that fits or not with its digits would make the chart jump. ? still has it.
                if height < TALL_WINDOW and len(rows) == 2 and row_width(rows[1]) <= STRAY_WIDTH:
                    rows = rows[:1]
                values = from_rows(rows)
                difference = paragraph(scene.difference)
                if scene.picture.panels and not is_brief and not workspace.hides_sentence:
                    sentence = paragraph(scene.picture.sentence)
        # A steady height keeps the chart still while the sentence changes.
        sentence_rows = 0 if workspace.has_words else math.ceil(MAX_SENTENCE / max(width, 1))
        self.styles.min_height = 0 if workspace.has_words else 1 + sentence_rows
        self._sentence.styles.min_height = sentence_rows
        self._difference.styles.max_height = 1 if is_brief else 2
        self.set_class(controller.is_stale and failure is None, "-stale")
        self._values.show(values)
        self._sentence.show(sentence)
        self._difference.show(difference)
