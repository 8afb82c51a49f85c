"""Draw charts in a terminal. This package thins and clips the data, and plotext turns it into characters."""

from tui.charts.terminal.grid import Drawing, PlacedChart, draw
from tui.charts.terminal.plot import NO_HIGHLIGHT, Highlight, series_labels
from tui.charts.terminal.symbols import ASCII_FOR_BOX_LINES, TerminalStyle

__all__ = [
    "ASCII_FOR_BOX_LINES",
    "NO_HIGHLIGHT",
    "Drawing",
    "Highlight",
    "PlacedChart",
    "TerminalStyle",
    "draw",
    "series_labels",
]
