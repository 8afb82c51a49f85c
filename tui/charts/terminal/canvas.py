"""Draw points, lines and text with plotext, which no other module calls.

plotext aborts the process on NaN, on infinity and on points far outside its limits, so all data is clipped
here. It passes escape characters through, so users' text never reaches it. It has a single global figure,
so draw one canvas at a time, from one thread.
"""

import re
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from typing import Any

import numpy as np
import plotext

from engine.arrays import Floats, Ints
from tui.charts.geometry import clipped, merged
from tui.charts.text import TextRow, cell_width

BRAILLE = "braille"  # 2×4 dots in a cell
QUADRANTS = "hd"  # 2×2 blocks in a cell

_DOTS_PER_CELL = {BRAILLE: (2, 4), QUADRANTS: (2, 2)}
_MERGING_PASSES = 2
_MERGING_TOLERANCE = 0.08  # columns: a sixth of a dot
_FIRST_PLACEHOLDER = 0xE000  # Unicode's private use area
_PLACEHOLDERS = re.compile("([\ue000-\uf8ff])\\1*")
# A reset, then any codes, of which only the number of the foreground colour matters.
_COLOUR_CODES = re.compile(r"\x1b\[0m(?:\x1b\[(?:38;5;(\d+)|[\d;]+)m)*")


class Canvas:
    """Draw in a plotting area of `width` × `height` cells, with (0, 0) at its lower left corner.

    A `symbol` is BRAILLE, QUADRANTS or one character. A `style` is a name that a palette knows.
    Later marks cover earlier ones, but braille dots in one cell add up, and take the last style.
    """

    def __init__(self, width: int, height: int) -> None:
        self.width = width
        self.height = height
        self._styles = ["axis"]  # plotext is given an index into this list as each mark's colour
        self._labels: list[str] = []  # plotext is given a placeholder in place of each of these texts
        self._figure = _shared_figure()
        self._figure.clear.data()
        self._has_axes = False
        self._ticks: tuple[dict[float, str], dict[float, str]] = ({}, {})
        self._texts: list[tuple[float, float, Any]] = []
        self._area = self._size = width, height

    def axes(self, x_ticks: Mapping[float, str], y_ticks: Mapping[float, str], margin: int) -> None:
        """Add a left and a lower axis outside the area, with labels at these positions in cells.

        They take two rows and `margin` + 1 columns. The widest of the y labels must be `margin` cells wide.
        """
        self._has_axes = True
        self._size = self.width + margin + 1, self.height + (2 if x_ticks else 1)
        for labels, ticks in zip(self._ticks, (x_ticks, y_ticks), strict=True):
            labels.update({position: self._placeholder(label) for position, label in ticks.items()})

    def points(self, x: Floats, y: Floats, symbol: str, style: str) -> None:
        """Mark the points that lie inside, once for each dot or cell."""
        if len(x) and len(kept := self.visible(x, y, symbol)):
            self._figure.draw(
                _signal(x[kept].tolist(), y[kept].tolist(), self._area, symbol, self._colour(style))
            )

    def visible(self, x: Floats, y: Floats, symbol: str) -> Ints:
        """Return the indices of the points inside the area, except those that a later point would cover."""
        inside = ((x >= 0) & (x <= self.width) & (y >= 0) & (y <= self.height)).nonzero()[0][::-1]
        if len(inside) < 2:
            return inside
        across, up = _DOTS_PER_CELL.get(symbol, (1, 1))
        dots = np.floor(across * x[inside]) * (up * self.height + 1) + np.floor(up * y[inside])
        return np.sort(inside[np.unique(dots, return_index=True)[1]])

    def lines(self, segments: Floats, symbol: str, style: str) -> None:
        """Draw the parts of the segments that lie inside."""
        segments = np.asarray(clipped(segments, self.width, self.height), float)
        if segments.size:
            self._figure.draw(_line_signal(segments.tobytes(), self._area, symbol, self._colour(style)))

    def rectangles(self, blocks: Iterable[tuple[range, range]], symbol: str, style: str) -> None:
        """Fill each block, given as ranges of columns and rows, as far as it lies inside the area."""
        strokes = []
        for columns, rows in blocks:
            left, right = max(columns.start, 0), min(columns.stop, self.width) - 1
            bottom, top = max(rows.start, 0), min(rows.stop, self.height) - 1
            if left > right or bottom > top:
                continue
            if right - left > top - bottom:
                strokes += [(left, row, right, row) for row in range(bottom, top + 1)]
            else:
                strokes += [(column, bottom, column, top) for column in range(left, right + 1)]
        self.lines(np.array(strokes, float).reshape(-1, 4).T + 0.5, symbol, style)

    def text(self, column: int, row: int, text: str, style: str = "") -> None:
        """Write printable text from this cell on, over all the marks, if all of it fits."""
        if 0 <= row < self.height and 0 <= column < column + cell_width(text) <= self.width:
            label = plotext.colorize(self._placeholder(text), plotext.pixel(self._colour(style)))
            self._texts.append((column + 0.5, row + 0.5, plotext.marker(label)))

    def rows(self) -> list[TextRow]:
        """Render the canvas, and return its rows from the top down."""
        if self._texts:  # one signal for all of them costs far less than one for each
            x, y, markers = map(list, zip(*self._texts, strict=True))
            self._figure.draw(self._figure.signal(x, y, marker=markers))
        x_ticks, y_ticks = (tuple(ticks.items()) for ticks in self._ticks)
        _set_frame(self._size, self._has_axes)
        _set_x_ruler("x", self.width, x_ticks)
        _set_y_ruler("y", self.height, y_ticks)
        rows = []
        for line in self._figure.build().string().splitlines():
            _, *parts = _COLOUR_CODES.split(line)
            texts = parts[1::2]
            if _PLACEHOLDERS.search(line):
                texts = [_PLACEHOLDERS.sub(self._label, text) for text in texts]
            styles = [self._styles[int(colour)] if colour else "" for colour in parts[::2]]
            rows.append([run for run in zip(texts, styles, strict=True) if run[0]])
        return rows

    def _colour(self, style: str) -> int:
        """Return the number of the colour that stands for a style."""
        if style not in self._styles:
            self._styles.append(style)
        return self._styles.index(style)

    def _placeholder(self, label: str) -> str:
        """Return private-use characters as wide as the label, which `rows` later replaces with the label."""
        self._labels.append(label)
        return chr(_FIRST_PLACEHOLDER + len(self._labels) - 1) * cell_width(label)

    def _label(self, placeholder: re.Match[str]) -> str:
        """Return the label for a matched placeholder, or spaces if plotext cut the placeholder short."""
        label = self._labels[ord(placeholder[1]) - _FIRST_PLACEHOLDER]
        is_whole = len(placeholder[0]) == cell_width(label)
        return label if is_whole else " " * len(placeholder[0])


@cache
def _shared_figure() -> Any:
    """Return plotext's figure, with the settings that every canvas has."""
    plotext.terminal.limit(False, False)
    figure = plotext.figure
    figure.clear()
    figure.theme("colorless")
    figure.axes(False)
    for name in "xy":
        figure.ruler(name).alignment(lim="edge").frequency(0).pixel(plotext.pixel(0))
    return figure


# The figure keeps its settings, so each of these functions is skipped if its last call was the same.
@lru_cache(maxsize=1)
def _set_frame(size: tuple[int, int], has_axes: bool) -> None:
    """Give the figure its size in cells, and show or hide its left and lower axes."""
    _shared_figure().plot_size(*size).axes(has_axes, pixel=plotext.pixel(0), side=0)


def _set_ruler(name: str, cells: int, ticks: tuple[tuple[float, str], ...]) -> None:
    """Set the length in cells of the axis "x" or "y", and the position and label of each of its ticks."""
    positions, labels = [position for position, _ in ticks], [label for _, label in ticks]
    _shared_figure().ruler(name).lim(0, cells).ticks(positions, labels)


_set_x_ruler, _set_y_ruler = lru_cache(maxsize=1)(_set_ruler), lru_cache(maxsize=1)(_set_ruler)


def _signal(x: list[float], y: list[float], area: tuple[int, int], symbol: str, colour: int) -> Any:
    """Return a plotext signal (its object for a series) of points in an `area` of (columns, rows)."""
    if symbol not in _DOTS_PER_CELL:  # on the edge between two cells, plotext may choose either
        x = [min(int(value), area[0] - 1) + 0.5 for value in x]
        y = [min(int(value), area[1] - 1) + 0.5 for value in y]
    return _shared_figure().signal(x, y, marker=_marker(symbol, colour))


@lru_cache(maxsize=16)  # most lines stay as they are when the cursor moves, and a graph's edges always do
def _line_signal(segment_bytes: bytes, area: tuple[int, int], symbol: str, colour: int) -> Any:
    """Return plotext's signal of the clipped (4, count) segments that have these bytes."""
    segments = np.frombuffer(segment_bytes).reshape(4, -1)
    # plotext's time goes with the number of points, so straight runs become one segment, and a segment that
    # continues the previous segment adds only its end.
    for _ in range(_MERGING_PASSES):
        segments = merged(segments, _MERGING_TOLERANCE)
    x: list[float] = []
    y: list[float] = []
    starts = []
    for x0, y0, x1, y1 in segments.T.tolist():
        if not x or x0 != x[-1] or y0 != y[-1]:
            starts.append(len(x))
            x.append(x0)
            y.append(y0)
        x.append(x1)
        y.append(y1)
    signal = _signal(x, y, area, symbol, colour).lines()
    for index in starts:
        signal.line(index, False)
    return signal


@lru_cache(maxsize=256)
def _marker(symbol: str, colour: int) -> Any:
    """Return plotext's marker for a symbol in the colour with this number."""
    return plotext.marker(symbol, plotext.pixel(colour))
