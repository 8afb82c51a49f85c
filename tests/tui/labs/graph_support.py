from tui import labs
from tui.core.context import Context


def run(name, context=None, **values):
    lab = labs.load(name)
    return lab.run(lab.params.parse(values), context or Context())


def picture(name, view, cursor=None, **values):
    result = run(name, **values)
    view = labs.load(name).view(view, result.params)
    axis = view.cursor_axis and view.cursor_axis(result)
    return view.draw(result, (axis.default_index if axis else 0) if cursor is None else cursor, Context())
