"""The characters that stand for each layer, and the legend that explains them."""

from collections.abc import Sequence

from tui.charts.canvas import Row, TerminalStyle
from tui.charts.model import Bars, CurveSet, Layer, Line, Points, Rule

_SHAPES = "●▲■◆▼◀▶✚★○△□◇▽◁▷"
_LETTERS = "o+x#=%&@sezvwcun"
_FILLS = "█▒░▓"
_POINTS = {"dot": "•o", "ring": "○O", "cross": "×x", "mark": "◆@"}


def shape(index: int, look: TerminalStyle) -> str:
    shapes = _LETTERS if look.ascii else _SHAPES
    return shapes[index % len(shapes)]


def glyphs(layers: Sequence[Layer], look: TerminalStyle) -> list[str]:
    """Each layer's character. Empty means braille dots alone."""
    found = []
    curves: dict[tuple[str, str], int] = {}
    fills: dict[str, int] = {}
    for layer in layers:
        match layer:
            case Line() if look.ascii or look.shapes:
                index = curves.setdefault((layer.colour, layer.style), len(curves))
                found.append(
                    "-" if look.ascii and layer.style == "dashed" and not index else _curve(index, look)
                )
            case Points(glyph="dot") if len(layer.x) <= 30 and not (look.ascii or look.shapes):
                found.append("●")
            case Points():
                found.append(_POINTS[layer.glyph][look.ascii])
            case Bars():
                index = fills.setdefault(layer.colour, len(fills)) % len(_FILLS)
                found.append("#=+%"[index] if look.ascii else _FILLS[index if look.shapes else 0])
            case Rule():
                found.append(("╎:" if layer.axis == "x" else "╌-")[look.ascii])
            case CurveSet() if look.ascii:
                found.append(".'"[sum(isinstance(other, CurveSet) for other in layers[: len(found)]) % 2])
            case _:
                found.append("")
    return found


def _curve(index: int, look: TerminalStyle) -> str:
    """A curve's character, which no kind of point uses."""
    shapes = "*+#=%&~sezvwcun" if look.ascii else "●▲■▼□△✚★◀▶◇▽◁▷"
    return shapes[index % len(shapes)]


def legend(layers: Sequence[Layer], chars: Sequence[str], look: TerminalStyle) -> list[Row]:
    entries: dict[str, Row] = {}
    for layer, char in zip(layers, chars, strict=True):
        match layer:
            case Line():
                dash = {"solid": "─", "bold": "━", "dashed": "┄"}[layer.style]
                key = (
                    char * 2 if look.ascii else dash + char,
                    layer.colour + " bold" * (layer.style == "bold"),
                )
            case CurveSet():
                key = (char * 2 or "⠶⠶", f"faint-{layer.colour}")
            case Points() | Bars() | Rule():
                key = (char, layer.colour)
        if layer.label:
            entries.setdefault(layer.label, [key, (" " + layer.label, "")])
    return list(entries.values())
