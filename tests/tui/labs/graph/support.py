"""Helpers that run a lab, and draw its views as text."""

from tui import labs
from tui.charts.terminal import TerminalStyle, draw
from tui.charts.text import plain_text
from tui.core.context import Context


def run(name, context=None, **values):
    lab = labs.load(name)
    return lab.run(lab.params.parse(values), context or Context())


def picture(name, view, cursor=None, **values):
    result = run(name, **values)
    view = labs.load(name).view(view, result.params)
    axis = view.cursor_axis and view.cursor_axis(result)
    return view.draw(result, (axis.default_index if axis else 0) if cursor is None else cursor, Context())


def screen(drawn, height=18):
    """Return the rows of a picture's charts, as drawn in a window of 80×24."""
    return [plain_text(row) for row in draw(drawn.panels, 54, height, TerminalStyle()).rows]
