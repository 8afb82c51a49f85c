"""The one place that calls plotext.

plotext aborts the process on NaN, on infinity and on points far outside its limits, so all data is clipped
here. It passes escape characters through, so users' text never reaches it. It has a single global figure,
so draw one canvas at a time, from one thread.
"""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import plotext

from engine.arrays import Floats, Ints
from tui.charts.terminal.segments import clipped, merged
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
    """A plotting area of `width` × `height` cells, with (0, 0) at its lower left corner.

    A `symbol` is BRAILLE, QUADRANTS or one character. A `style` is a name that a palette knows.
    Later marks cover earlier ones, but braille dots in one cell add up, and take the last style.
    """

    def __init__(self, width: int, height: int) -> None:
        self.width = width
        self.height = height
        self._styles: list[str] = []  # plotext is given an index into this list as each mark's colour
        self._labels: list[str] = []  # and a placeholder for each of these
        self._figure = plotext.figure
        plotext.terminal.limit(False, False)
        self._figure.clear()
        self._figure.theme("colorless")
        self._figure.axes(False)
        self._figure.plot_size(width, height)
        for name, cells in (("x", width), ("y", height)):
            self._figure.ruler(name).lim(0, cells).alignment(lim="edge").frequency(0)

    def axes(self, x_ticks: Mapping[float, str], y_ticks: Mapping[float, str], margin: int) -> None:
        """Add a left and a lower axis outside the area, with labels at these places.

        They take two rows and `margin` + 1 columns. The widest of the y labels must be `margin` cells wide.
        """
        pixel = self._pixel("axis")
        self._figure.plot_size(self.width + margin + 1, self.height + (2 if x_ticks else 1))
        self._figure.axes(True, pixel=pixel, side=0)
        for name, ticks in (("x", x_ticks), ("y", y_ticks)):
            if ticks:
                labels = [self._placeholder(label) for label in ticks.values()]
                self._figure.ruler(name).pixel(pixel).ticks(list(ticks), labels)

    def points(self, x: Floats, y: Floats, symbol: str, style: str) -> None:
        """Mark the points that lie inside, once for each dot or cell."""
        if len(x) and len(kept := self.visible(x, y, symbol)):
            self._figure.draw(self._signal(x[kept], y[kept], symbol, style))

    def visible(self, x: Floats, y: Floats, symbol: str) -> Ints:
        """The indices of the points that lie inside, without those that a later one covers."""
        inside = np.flatnonzero((x >= 0) & (x <= self.width) & (y >= 0) & (y <= self.height))[::-1]
        across, up = _DOTS_PER_CELL.get(symbol, (1, 1))
        dots = np.floor(across * x[inside]) * (up * self.height + 1) + np.floor(up * y[inside])
        return np.sort(inside[np.unique(dots, return_index=True)[1]])

    def lines(self, segments: Floats, symbol: str, style: str) -> None:
        """Draw the parts of the segments that lie inside."""
        segments = clipped(segments, self.width, self.height)
        if not segments.size:
            return
        # plotext's time goes with the number of points, so straight stretches become one segment, and one
        # that continues the last adds only its end.
        for _ in range(_MERGING_PASSES):
            segments = merged(segments, _MERGING_TOLERANCE)
        x0, y0, x1, y1 = segments
        starts_anew = np.append(True, (x0[1:] != x1[:-1]) | (y0[1:] != y1[:-1]))
        needed = np.column_stack([starts_anew, np.ones(len(x0), bool)])
        is_end = np.broadcast_to([False, True], needed.shape)[needed]
        x = np.column_stack([x0, x1])[needed]
        y = np.column_stack([y0, y1])[needed]
        signal = self._signal(x, y, symbol, style)
        for index in np.flatnonzero(is_end).tolist():
            signal.line(index)
        self._figure.draw(signal)

    def rectangle(self, columns: range, rows: range, symbol: str, style: str) -> None:
        """Fill those of these cells that lie inside."""
        left, right = max(columns.start, 0), min(columns.stop, self.width)
        bottom, top = max(rows.start, 0), min(rows.stop, self.height)
        if left < right and bottom < top:
            marker = plotext.marker(symbol, self._pixel(style))
            self._figure.draw(
                self._figure.rectangle((left + 0.5, right - 0.5), (bottom + 0.5, top - 0.5), marker)
            )

    def text(self, column: int, row: int, text: str, style: str = "") -> None:
        """Write printable text from this cell on, if all of it fits."""
        if 0 <= row < self.height and 0 <= column < column + cell_width(text) <= self.width:
            label = plotext.colorize(self._placeholder(text), self._pixel(style))
            self._figure.draw(self._figure.text(column + 0.5, row + 0.5, label, alignment="left"))

    def rows(self) -> list[TextRow]:
        """The finished drawing, from the top."""
        rows = []
        for line in self._figure.build().string().splitlines():
            _, *parts = _COLOUR_CODES.split(line)
            rows.append(
                [
                    (_PLACEHOLDERS.sub(self._label, text), self._styles[int(colour)] if colour else "")
                    for colour, text in zip(parts[::2], parts[1::2], strict=True)
                    if text
                ]
            )
        return rows

    def _signal(self, x: Floats, y: Floats, symbol: str, style: str) -> Any:
        if symbol not in _DOTS_PER_CELL:  # on the edge between two cells, plotext may choose either
            x = np.minimum(np.floor(x), self.width - 1) + 0.5
            y = np.minimum(np.floor(y), self.height - 1) + 0.5
        return self._figure.signal(x.tolist(), y.tolist(), marker=plotext.marker(symbol, self._pixel(style)))

    def _pixel(self, style: str) -> Any:
        if style not in self._styles:
            self._styles.append(style)
        return plotext.pixel(foreground=self._styles.index(style))

    def _placeholder(self, label: str) -> str:
        """Characters that are as wide as the label, and that `rows` replaces with it."""
        self._labels.append(label)
        return chr(_FIRST_PLACEHOLDER + len(self._labels) - 1) * cell_width(label)

    def _label(self, placeholder: re.Match[str]) -> str:
        label = self._labels[ord(placeholder[1]) - _FIRST_PLACEHOLDER]
        is_whole = len(placeholder[0]) == cell_width(label)
        return label if is_whole else " " * len(placeholder[0])
