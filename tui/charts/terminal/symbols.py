"""Choose the characters that draw each layer, and lay out the title and the legend."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from tui.charts.model import Band, Bars, CurveSet, Layer, Line, Points, Region, Rule
from tui.charts.palette import DEEPEST
from tui.charts.terminal.canvas import BRAILLE, QUADRANTS
from tui.charts.text import TextRow, flowed, padded, row_width
from tui.formatting import number

# Box lines and blocks, for str.translate.
ASCII_FOR_BOX_LINES = {
    **dict.fromkeys(range(0x2500, 0x2580), "+"),
    **dict.fromkeys(range(0x2580, 0x25A0), "#"),
    **dict.fromkeys(map(ord, "─━╌┄═"), "-"),
    **dict.fromkeys(map(ord, "│┃╎┆║"), "|"),
}

BAND_SYMBOL = "·"

_FEW_POINTS = 30  # up to this many are drawn as discs
_MANY_POINTS = 120  # and past this many, as single dots
_POINT_SYMBOLS = {"dot": "●", "ring": "○", "cross": "×", "mark": "◆"}
_ASCII_POINT_SYMBOLS = {"dot": "o", "ring": "O", "cross": "x", "mark": "@"}
_NARROWEST_SHARED_HEADING = 50
_NARROWEST_WITH_AXIS_NAME = 64
_LOW_CHART = 20  # rows; a lower chart has its title beside the name of its y axis, if both fit


@dataclass(frozen=True)
class TerminalStyle:
    """Describe the limits of what the terminal can show."""

    ascii: bool = False  # no braille, blocks or box lines
    shapes: bool = False  # colour is scarce or absent, so shapes must tell curves apart


def layer_symbols(layers: Sequence[Layer], terminal: TerminalStyle) -> list[str]:
    """Return each layer's symbol. A curve's symbol is drawn at intervals along it, or all along it in
    ASCII.
    """
    symbols = []
    numbers: dict[type, dict[object, int]] = defaultdict(dict)

    def next_of(choices: str, layer: Layer, look: object) -> str:
        """Return one of `choices`: the same for layers of this type with the same `look`, else the next."""
        seen = numbers[type(layer)]
        return choices[seen.setdefault(look, len(seen)) % len(choices)]

    for layer in layers:
        match layer:
            case Line() if terminal.ascii:
                symbol = next_of("*+#=%&~sezvwcun", layer, (layer.colour, layer.style))
                symbols.append("-" if symbol == "*" and layer.style == "dashed" else symbol)
            case Line() if terminal.shapes:
                symbols.append(next_of("●▲■▼□△✚★◀▶◇▽◁▷", layer, (layer.colour, layer.style)))
            case Points():
                symbols.append(_point_symbol(layer, terminal))
            case Bars():
                fills = "#=+%" if terminal.ascii else "█▒░▓" if terminal.shapes else "█"
                symbols.append(next_of(fills, layer, layer.colour))
            case Rule():
                upright, level = ":-" if terminal.ascii else "╎╌"
                symbols.append(upright if layer.axis == "x" else level)
            case Band() | Region():
                symbols.append(next_of(".'" if terminal.ascii else BAND_SYMBOL, layer, layer.colour))
            case CurveSet() if terminal.ascii:
                symbols.append(next_of(".'", layer, layer.colour))
            case _:
                symbols.append(BRAILLE)
    return symbols


def _point_symbol(points: Points, terminal: TerminalStyle) -> str:
    """Return the symbol for a layer of points. The more dots there are, the smaller they are drawn."""
    if terminal.ascii:
        return _ASCII_POINT_SYMBOLS[points.glyph]
    if points.glyph == "dot" and len(points.x) > _MANY_POINTS:
        return BRAILLE
    if points.glyph == "dot" and (len(points.x) > _FEW_POINTS or terminal.shapes):
        return QUADRANTS
    return _POINT_SYMBOLS[points.glyph]


def ringed_dots(layers: Sequence[Layer]) -> Points | None:
    """Return the points that both a dot and a ring mark, if any. In one cell, either would hide the other."""
    few = [
        layer for layer in layers if isinstance(layer, Points) and layer.label and len(layer.x) <= _FEW_POINTS
    ]
    dots = [layer for layer in few if layer.glyph == "dot"]
    rings = [layer for layer in few if layer.glyph == "ring"]
    if len(dots) != 1 or len(rings) != 1:
        return None
    (dot,), (ring,) = dots, rings
    x, y = np.asarray(dot.x, float), np.asarray(dot.y, float)
    is_ringed = ((x[:, None] == ring.x) & np.isclose(y[:, None], ring.y, rtol=1e-9, atol=0)).any(axis=1)
    for layer in layers:  # these are drawn over both
        if isinstance(layer, Points) and layer.glyph == "cross":
            is_ringed &= ~np.isin(x, layer.x)
    return replace(dot, label="both", x=x[is_ringed], y=y[is_ringed]) if is_ringed.any() else None


def ringed_symbol(terminal: TerminalStyle) -> str:
    """Return the symbol for a dot inside a ring."""
    return "0" if terminal.ascii else "◉"


def group_symbol(group: int, terminal: TerminalStyle) -> str:
    """Return the symbol of the graph's vertices that are in the group with this index."""
    shapes = "o+x#=%&@sezvwcun" if terminal.ascii else "●▲■◆▼◀▶✚★○△□◇▽◁▷"
    return shapes[group % len(shapes)]


def shade_markers(symbols: str) -> list[tuple[str, str]]:
    """Pair each of `symbols` with the style of its shade, from the most negative shade up."""
    return [(symbol, f"shade{shade}") for shade, symbol in enumerate(symbols, -DEEPEST)]


def shade_legend(label: str, markers: list[tuple[str, str]], scale: float, centre: float = 0.0) -> TextRow:
    """Return the legend's entry for the shades' `markers`, from `centre` − `scale` to `centre` + `scale`."""
    digits, plus = (4, "") if centre else (2, "+")
    low, high = number(centre - scale, digits), number(centre + scale, digits)
    return [(f"{label}  {low} ", ""), *markers, (f" {plus}{high}", "")]


def legend(layers: Sequence[Layer], symbols: Sequence[str], terminal: TerminalStyle) -> dict[str, TextRow]:
    """Return the legend's entry for each label among the layers."""
    entries: dict[str, TextRow] = {}
    for layer, symbol in zip(layers, symbols, strict=True):
        match layer:
            case Line() if terminal.ascii:
                marker = (symbol * 2, line_style(layer))
            case Line():
                dash = {"solid": "─", "bold": "━", "dashed": "┄", "faint": "─"}[layer.style]
                marker = (dash if symbol == BRAILLE else dash + symbol, line_style(layer))
            case CurveSet() | Band() | Region():
                marker = ("⠶⠶" if symbol == BRAILLE else symbol * 2, f"faint-{layer.colour}")
            case Points() | Bars() | Rule():
                marker = ({BRAILLE: "•", QUADRANTS: "▪"}.get(symbol, symbol), layer.colour)
        if layer.label:
            entries.setdefault(layer.label, [marker, (" " + layer.label, "")])
    if ringed := ringed_dots(layers):
        entries.setdefault(ringed.label, [(ringed_symbol(terminal), ringed.colour), (" " + ringed.label, "")])
    return entries


def line_style(line: Line) -> str:
    """Return the name of the palette style in which a curve is drawn."""
    return {"bold": f"{line.colour} bold", "faint": f"faint-{line.colour}"}.get(line.style, line.colour)


def heading(title: str, entries: list[TextRow], width: int, height: int, y_name: str = "") -> list[TextRow]:
    """Return the rows above a chart: its title, its legend `entries`, and the name of its y axis.

    plotext's own legend would cover data. `width` and `height` are those of the whole chart.
    """
    title_row: TextRow = [(title, "bold")]
    axis_row: TextRow = [(y_name, "axis")] if y_name else []
    legend_rows = flowed(entries, width)[: max(height // 4, 1)]

    def in_one_row(left: TextRow, right: TextRow) -> list[TextRow]:
        """Return a list of one row with `left` and `right` at its ends, or [] if they do not fit."""
        room = width - row_width(right)
        return [padded(left, room) + right] if row_width(left) + (2 if left and right else 0) <= room else []

    only_row = legend_rows[0] if legend_rows else []
    rows: list[TextRow] = []
    # Narrow charts stand side by side, and would slip out of line if only some saved a row.
    is_wide_and_low = width >= _NARROWEST_WITH_AXIS_NAME and height < _LOW_CHART
    if len(legend_rows) <= 1 and (is_wide_and_low if y_name else width >= _NARROWEST_SHARED_HEADING):
        rows = in_one_row([*axis_row, ("    " if y_name else "", ""), *title_row], only_row)
    if not rows and y_name and legend_rows:
        if last := in_one_row(axis_row, legend_rows[-1]):
            rows = [title_row, *legend_rows[:-1], *last]
        elif first := in_one_row(title_row, legend_rows[0]):
            rows = [*first, *legend_rows[1:], axis_row]
    rows = rows or [title_row, *legend_rows, *([axis_row] if y_name else [])]
    return [padded(row, width) for row in rows]
