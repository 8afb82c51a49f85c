"""Define each theme's colours, and the shades that show signed values.

The colours are Okabe and Ito's colour-blind set, adjusted to each theme.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rich.console import Console
from rich.style import Style

from engine.arrays import Ints

# Each name's colour in the dark theme, in the light one, and among a terminal's own sixteen.
_COLOURS = {
    "orange": ("#ffaf00", "#cc7a00", "yellow"),
    "blue": ("#3d9bff", "#0066b2", "cyan"),
    "green": ("#00c896", "#008764", "green"),
    "purple": ("#e68ac3", "#b8508c", "magenta"),
    "red": ("#ff6b35", "#c43c00", "red"),
    "sky": ("#9be0ff", "#2f9fd8", "bright_blue"),
    "yellow": ("#f0e442", "#8a8000", "bright_yellow"),
    "plain": ("#e4e4e4", "#1c1c1c", "default"),
    "grey": ("#9e9e9e", "#767676", "default"),
    "dim": ("#6c6c6c", "#b2b2b2", "default"),
    "faint-dim": ("#3a3a3a", "#e4e4e4", "default"),
    "faint-orange": ("#875f00", "#ffd787", "yellow"),
    "faint-blue": ("#005f87", "#afd7ff", "cyan"),
    "faint-green": ("#00875f", "#afd7af", "green"),
    "faint-purple": ("#875f87", "#d7afd7", "magenta"),
    "faint-red": ("#873f00", "#ffaf87", "red"),
    "faint-sky": ("#5f8787", "#afd7d7", "bright_blue"),
    "faint-yellow": ("#878700", "#d7d787", "bright_yellow"),
    "faint-plain": ("#6c6c6c", "#bcbcbc", "default"),
    "faint-grey": ("#4e4e4e", "#d0d0d0", "default"),
    "shade-3": ("#2f7dff", "#00449e", "bright_cyan"),
    "shade-2": ("#62a8f5", "#2f7fd0", "cyan"),
    "shade-1": ("#a9cdf0", "#7fb2e0", "cyan"),
    "shade0": ("#9e9e9e", "#767676", "default"),
    "shade1": ("#f2d3a0", "#e0b060", "yellow"),
    "shade2": ("#ffaf3c", "#dd8400", "yellow"),
    "shade3": ("#ff7800", "#b84a00", "bright_red"),
    "axis": ("#a8a8a8", "#585858", "default"),
    "edge": ("#626262", "#b2b2b2", "default"),
    "cursor": ("#585858", "#bcbcbc", "default"),
    "accent": ("#5fd7ff", "#005faf", "cyan"),
    "error": ("#ff8787", "#af0000", "red"),
    "background": ("#121212", "#ffffff", "default"),
    "bar": ("#262626", "#e4e4e4", "default"),
}
DEEPEST = 3  # shades on each side of zero


@dataclass(frozen=True, eq=False)
class Palette:
    """Hold a theme's colours by name. The palette of a terminal without colour is empty."""

    colours: dict[str, str]
    exact: bool = True  # whether colours can be mixed, or are the terminal's own


DARK = Palette({name: dark for name, (dark, _, _) in _COLOURS.items()})
LIGHT = Palette({name: light for name, (_, light, _) in _COLOURS.items()})
SIXTEEN = Palette({name: own for name, (_, _, own) in _COLOURS.items()}, exact=False)
COLOURLESS = Palette({}, exact=False)
PALETTES = {"dark": DARK, "light": LIGHT}


@cache
def rich_style(palette: Palette, name: str) -> Style:
    """Return the Rich style for a name such as "orange bold". The background is left unchanged."""
    style = Style()
    for word in name.split():
        if word in ("bold", "reverse", "strike"):
            style += Style.parse(word)
        elif word != "plain":  # which is the terminal's or the app's own colour of text
            is_faint = word in ("edge", "cursor", "dim") or word.startswith("faint-")
            style += Style(color=palette.colours.get(word), dim=is_faint and not palette.exact)
    return style


def palette_for(theme: str) -> Palette:
    """Return the named theme's palette, or a reduced palette if this terminal has few colours or none."""
    console = Console(force_terminal=True)
    if console.no_color or console.color_system is None:
        return COLOURLESS
    return PALETTES[theme] if console.color_system in ("256", "truecolor") else SIXTEEN


def shades(values: NDArray[Any], scale: float | None = None) -> tuple[Ints, float]:
    """Return each value's shade, and the absolute value that gets the deepest shade.

    Shades run from −DEEPEST to DEEPEST, with 0 only for zero and for values that are not finite. The deepest
    is at `scale`, or by default at the largest absolute value.
    """
    known = np.nan_to_num(np.asarray(values, float), posinf=0, neginf=0)
    scale = scale or float(abs(known).max(initial=0)) or 1.0
    depth = np.ceil(np.minimum(abs(known), scale) / scale * DEEPEST - 1e-8)
    return (np.sign(known) * depth).astype(np.intp), scale
