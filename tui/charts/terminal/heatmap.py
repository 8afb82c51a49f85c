"""A matrix, drawn as shaded cells."""

import numpy as np

from engine.arrays import Ints
from tui.charts.model import Heatmap
from tui.charts.shades import DEEPEST, shades
from tui.charts.terminal.canvas import Canvas
from tui.charts.terminal.symbols import TerminalStyle, heading, shade_keys, shade_legend
from tui.charts.text import TextRow, padded


def draw_heatmap(
    title: str, heatmap: Heatmap, width: int, height: int, terminal: TerminalStyle
) -> list[TextRow]:
    """Draw the matrix under its title and legend, in at most `height` rows. Zeros stay blank."""
    shade, scale = shades(heatmap.values)
    keys = shade_keys("=-- ++#" if terminal.ascii else "▼▽▽ △△▲" if terminal.shapes else "███ ███")
    above = heading(title, [shade_legend(heatmap.label, keys, scale)], width, height)
    if height - len(above) < 2 or width < 4 or not shade.size:
        return above[:height]

    # An entry is about as wide as it is high, and a cell is twice as high as it is wide.
    matrix_rows, matrix_columns = shade.shape
    zoom = min((height - len(above)) / matrix_rows, width / 2 / matrix_columns)
    rows = max(int(zoom * matrix_rows), 1)
    columns = max(int(zoom * matrix_columns), 1)
    # Rows and columns are merged alike, so that a symmetric matrix looks it.
    squares = _resampled(_resampled(shade, rows).T, columns).T
    cells = np.repeat(squares[::-1], 2, axis=1)
    canvas = Canvas(2 * columns, rows)
    for key, (symbol, style) in enumerate(keys):
        if key != DEEPEST:
            y, x = np.argwhere(cells == key - DEEPEST).T + 0.5
            canvas.points(x, y, symbol, style)
    return [*above, *(padded(row, width) for row in canvas.rows())]


def _resampled(matrix: Ints, rows: int) -> Ints:
    """The matrix with this many rows. Where several become one, the entry that is largest in size stays."""
    starts = np.arange(rows) * len(matrix) // rows
    highest = np.maximum.reduceat(matrix, starts)
    lowest = np.minimum.reduceat(matrix, starts)
    return np.where(highest >= -lowest, highest, lowest)
