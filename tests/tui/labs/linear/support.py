"""Running the linear lab and looking at its views."""

from tui.core.context import Context
from tui.labs.linear import LAB


def run(context=None, **values):
    return LAB.run(LAB.params.parse(values), context or Context())


def draw_view(result, name, cursor=None, context=None):
    view = LAB.view(name, result.params)
    return view.draw(result, view.cursor_axis(result).nearest(cursor), context or Context())
