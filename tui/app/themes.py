"""Textual themes built from the charts' palettes, and a filter for ASCII terminals."""

from dataclasses import replace

from rich.segment import Segment
from textual.color import Color
from textual.filter import LineFilter
from textual.theme import BUILTIN_THEMES, Theme

from tui.charts.palette import Palette
from tui.charts.terminal import ASCII_FOR_BOX_LINES

FOLDED, UNFOLDED = "▸", "▾"
_ASCII = ASCII_FOR_BOX_LINES | {ord(FOLDED): "+", ord(UNFOLDED): "-"}


def build_theme(name: str, palette: Palette) -> Theme:
    """Return the theme "dark" or "light" in the palette's colours, with $muted and $rule for app.tcss."""
    if not palette.exact:
        builtin = BUILTIN_THEMES[f"ansi-{name}"]
        variables = {**builtin.variables, "muted": "ansi_default", "rule": "ansi_default"}
        return replace(builtin, name=name, accent="ansi_cyan", variables=variables)
    colours = palette.colours
    return Theme(
        name,
        primary=colours["accent"],
        accent=colours["accent"],
        warning=colours["orange"],
        error=colours["error"],
        success=colours["green"],
        foreground=colours["plain"],
        background=colours["background"],
        surface=colours["background"],
        panel=colours["bar"],
        dark=name == "dark",
        variables={"muted": colours["axis"], "rule": colours["edge"]},
    )


class AsciiFilter(LineFilter):
    """Replace the box-drawing and block characters of borders and scroll bars with ASCII."""

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        """Return the segments with ASCII in place of box-drawing and block characters."""
        return [Segment(text.translate(_ASCII), style, control) for text, style, control in segments]
