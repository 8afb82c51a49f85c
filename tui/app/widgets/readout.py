"""What stands under the chart: the values at the cursor, and the sentence on this result."""

import math

from textual.app import ComposeResult
from textual.containers import Vertical

from tui.app.controller import Controller
from tui.app.widgets.rows import CachedWidget, RowsWidget
from tui.charts.text import TextRow, row_width, wrapped
from tui.core.lab import MAX_SENTENCE
from tui.export.text import readout_rows

TALL_WINDOW = 30  # rows; in a lower one, a lesson's text takes the sentence's place
STRAY_WIDTH = 12  # cells; in a lower window, a second row of values this short is left out


class Readout(Vertical, CachedWidget):
    """The values, the sentence and the change since pinning; or why the computation failed."""

    BLANK = True

    def __init__(self) -> None:
        super().__init__()
        self._values = RowsWidget(id="values")
        self._sentence = RowsWidget(id="sentence")
        self._difference = RowsWidget(id="difference")

    def compose(self) -> ComposeResult:
        """The three lines."""
        yield self._values
        yield self._sentence
        yield self._difference

    @property
    def row_count(self) -> int:
        """Count the rows of the values, the sentence and the change since pinning."""
        return self._values.row_count + self._sentence.row_count + self._difference.row_count

    def show(self, controller: Controller) -> None:
        """Bring the lines up to date."""
        workspace = controller.workspace
        scene, failure = workspace.current.scene, workspace.current.failure
        width, height = self.app.size
        is_brief = workspace.has_words and height < TALL_WINDOW
        values: list[TextRow] = []
        sentence: list[TextRow] = []
        difference: list[TextRow] = []
        if scene is not None and workspace.shows_result:
            if failure is not None:
                sentence = wrapped(controller.worded(failure.message), width, "$error")
            else:
                rows = readout_rows(scene.readout, width)[: 1 if is_brief else 2]
                # A last value that fits or not with its digits would make the chart jump. ? still has it.
                if height < TALL_WINDOW and len(rows) == 2 and row_width(rows[1]) <= STRAY_WIDTH:
                    rows = rows[:1]
                values = rows
                difference = wrapped(scene.difference, width)[: 1 if is_brief else 2]
                if scene.picture.panels and not is_brief and not workspace.hides_sentence:
                    sentence = wrapped(scene.picture.sentence, width)
        # A steady height keeps the chart still while the sentence changes.
        sentence_rows = 0 if workspace.has_words else math.ceil(MAX_SENTENCE / max(width, 1))
        self.styles.min_height = 0 if workspace.has_words else 1 + sentence_rows
        if sentence:
            sentence += [[]] * (sentence_rows - len(sentence))
        self.set_class(controller.is_stale and failure is None, "-stale")
        self._values.set_rows(values)
        self._sentence.set_rows(sentence)
        self._difference.set_rows(difference)
