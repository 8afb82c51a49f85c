"""The line above the footer."""

from collections.abc import Sequence

from textual.content import Content
from textual.message import Message

from tui.app.controller import Controller, Status
from tui.app.widgets.readout import TALL_WINDOW
from tui.app.widgets.text_block import TextBlock, paragraph
from tui.core.wording import suggestion

BAR_WIDTH = 10
_STYLES = {"info": "$muted", "success": "$success bold", "warning": "$warning bold", "error": "$error"}


class StatusBar(TextBlock):
    """Progress, the outcome of the last action, news of the class, or else a suggestion and the notes."""

    class Clicked(Message):
        """The line was clicked."""

    def show_status(self, controller: Controller, ascii: bool) -> None:
        """Bring the line up to date."""
        # Where there is room the row stays, so that the chart keeps its size when a message comes and goes.
        blank = Content(" " if self.screen.size.height >= TALL_WINDOW else "")
        self.show(_line(controller, ascii) or blank)

    def on_click(self) -> None:
        """Report the click."""
        self.post_message(self.Clicked())


def _line(controller: Controller, ascii: bool) -> Content:
    workspace, status = controller.workspace, controller.status
    scene = workspace.current.scene
    if status is not None and status.kind == "busy":
        return _progress(status, ascii)
    if status is not None:
        return paragraph(status.text, _STYLES[status.kind])
    if scene is None or not workspace.shows_result or workspace.current.failure:
        return Content("")
    advice = controller.worded(suggestion(workspace.suggested_values))
    key = Content.assemble(("Press g", "$accent bold"), paragraph(f" for {advice}.")) if advice else ""
    return Content("  ").join(part for part in (key, _notes(scene.notes)) if part)


def _progress(status: Status, ascii: bool) -> Content:
    bar = ""
    if status.fraction is not None:
        done, rest = "#." if ascii else "█░"
        filled = round(BAR_WIDTH * min(max(status.fraction, 0), 1))
        bar = f"{(done * filled).ljust(BAR_WIDTH, rest)} {status.fraction:.0%} "
    return Content.assemble(("Working ", "$accent bold"), (bar, "$accent"), paragraph(status.text))


def _notes(notes: Sequence[str]) -> Content:
    if not notes:
        return Content("")
    count = "Note (i): " if len(notes) == 1 else f"{len(notes)} notes (i): "
    return Content.assemble((count, "$warning"), paragraph(" ".join(notes), "$muted"))
