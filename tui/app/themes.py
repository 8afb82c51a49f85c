"""The app's look: Textual themes from the charts' palettes, and a filter for ASCII terminals."""

from dataclasses import replace

from rich.segment import Segment
from textual.color import Color
from textual.filter import LineFilter
from textual.theme import BUILTIN_THEMES, Theme

from tui.charts.palette import Palette
from tui.charts.terminal import ASCII_FOR_BOX_LINES

FOLDED, UNFOLDED = "▸", "▾"
_ASCII = ASCII_FOR_BOX_LINES | {ord(FOLDED): "+", ord(UNFOLDED): "-"}


def theme_from(name: str, palette: Palette) -> Theme:
    """The theme "dark" or "light". It gives app.tcss the further colours $muted and $rule."""
    if not palette.exact:
        own = BUILTIN_THEMES[f"ansi-{name}"]
        variables = {**own.variables, "muted": "ansi_default", "rule": "ansi_default"}
        return replace(own, name=name, accent="ansi_cyan", variables=variables)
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
    """Replaces the box lines and blocks of borders and scroll bars."""

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        """The segments in plain characters."""
        return [Segment(text.translate(_ASCII), style, control) for text, style, control in segments]
