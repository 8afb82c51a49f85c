"""The lesson's title and the text of its current step."""

from textual.content import Content

from tui.app.widgets.text_block import TextBlock, from_rows, paragraph
from tui.charts.text import wrapped
from tui.workspace.workspace import Workspace


class LessonPanel(TextBlock):
    """Takes at most a quarter of the window, and is hidden outside a lesson."""

    def show_step(self, workspace: Workspace) -> None:
        """Show the current step, whose text stays hidden while its question is being asked."""
        lesson, step = workspace.lesson, workspace.step
        if lesson is None or step is None:
            self.show(Content(""))
            return
        width, height = self.screen.size
        title = f" {lesson.title}: step {workspace.step_index + 1} of {len(lesson.steps)} "
        rows = [] if workspace.asking else wrapped(step.text, width)
        if len(rows) > (most := height // 4):
            rows = [*rows[: most - 1], [("… (? shows the rest)", "axis")]]
        self.show(paragraph(title, "$accent bold reverse"), from_rows(rows))
