"""Helpers that run the fit lab, and read its tables and pictures."""

import numpy as np

from tui.core.context import Context
from tui.core.messages import with_flags
from tui.labs.fit import LAB


def draw(result, name):
    view = LAB.view(name, result.params)
    axis = view.cursor_axis and view.cursor_axis(result)
    return view.draw(result, axis.default_index if axis else 0, Context())


def fit(data, context=None, **values):
    return LAB.run(LAB.params.parse({"data": str(data), **values}), context or Context())


def rows(result, table, **wanted):
    columns = result.table(table)
    every = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    return [row for row in every if wanted.items() <= row.items()]


def column(result, table, name, **wanted):
    return np.array([row[name] for row in rows(result, table, **wanted)])


def has_note(result, text):
    return any(text in with_flags(note) for note in result.notes)


def pictures(result):
    """Yield every view's picture, with the cursor at each end of its axis and at its default."""
    context = Context()
    for view in LAB.views_for(result.params):
        axis = view.cursor_axis and view.cursor_axis(result)
        for at in {0, axis.default_index, len(axis.values) - 1} if axis else {0}:
            yield view.draw(result, at, context)
