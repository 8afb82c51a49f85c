"""The only use of plotext: axes, ticks and curves. It keeps global state, so call this from one thread.

plotext aborts the process on a value that is not finite, and draws a line in full before it clips.
So it is given only clipped segments in cell units, and ticks that are already placed.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import plotext

from engine.arrays import Floats
from tui.charts.canvas import Canvas

_COLOUR = re.compile(r"\x1b\[(?:38;5;(\d+)|[\d;]*)m")
_FIRST = 16  # curves are told apart by palette numbers from here, and restyled afterwards


@dataclass(frozen=True)
class Stroke:
    pieces: Floats  # segments inside the plot, as rows x₀, y₀, x₁, y₁
    style: str
    glyph: str = "braille"


def framed(
    width: int, height: int, x: dict[float, str], y: Sequence[float], strokes: Sequence[Stroke]
) -> Canvas:
    """A plot of `width`×`height` cells, with one column of axis at its left and two rows below."""
    plotext.terminal.limit(False, False)
    figure = plotext.figure
    figure.clear()
    figure.theme("colorless")
    figure.plot_size(width + 2, height + 2)
    figure.axes(False, side=1)
    figure.ruler("x").lim(0, width).alignment(lim="edge").ticks(list(x) or [0], list(x.values()) or ["."])
    # The caller writes the y labels, which may be users' text of any width; blank ones are refused.
    figure.ruler("y").lim(0, height).alignment(lim="edge").ticks(list(y) or [0], ["."] * max(len(y), 1))
    for number, stroke in enumerate(strokes[: 256 - _FIRST], _FIRST):
        start, end = stroke.pieces[:2].T, stroke.pieces[2:].T
        if not len(start):
            continue
        jumps = np.append(True, abs(start[1:] - end[:-1]).max(axis=1, initial=0) > 1e-6)
        points = np.insert(end, np.flatnonzero(jumps), start[jumps], axis=0)
        marker = plotext.marker(stroke.glyph, pixel=plotext.pixel(number))
        signal = figure.signal(points[:, 0].tolist(), points[:, 1].tolist(), marker=marker).lines()
        for index in (np.flatnonzero(jumps) + np.arange(jumps.sum())).tolist():
            signal.line(index, False)
        figure.draw(signal.density("full"))
    return _parsed(figure.build().string(), width + 2, height + 2, strokes)


def _parsed(text: str, width: int, height: int, strokes: Sequence[Stroke]) -> Canvas:
    parts = _COLOUR.split(text.replace("\n", ""))
    names = ["axis", *(strokes[int(code) - _FIRST].style if code else "axis" for code in parts[1::2])]
    styles = np.repeat(np.array(names, dtype=object), [len(part) for part in parts[::2]])
    canvas = Canvas(width - 1, height)
    canvas.chars[:] = np.array(["".join(parts[::2])]).view("<U1").reshape(height, width)[:, 1:]
    canvas.styles[:] = styles.reshape(height, width)[:, 1:]
    return canvas
