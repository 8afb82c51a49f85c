"""Charts in a terminal, drawn by plotext. Our part is to thin, clip and split the data first."""

from tui.charts.terminal.grid import Drawing, PlacedChart, draw
from tui.charts.terminal.symbols import ASCII_FOR_BOX_LINES, TerminalStyle

__all__ = ["ASCII_FOR_BOX_LINES", "Drawing", "PlacedChart", "TerminalStyle", "draw"]
