"""What each named style looks like. The inks are Okabe and Ito's colour-blind set, fitted to each theme."""

from dataclasses import dataclass
from functools import cache

from rich.console import Console
from rich.style import Style


@dataclass(frozen=True, eq=False)
class Palette:
    background: str
    bar: str  # behind the tabs and the keys
    colours: dict[str, str]  # by ink or role; none on a terminal without colour
    exact: bool = True  # whether colours can be mixed, or are the terminal's own sixteen


def _named(*colours: str) -> dict[str, str]:
    names = "orange blue green purple red sky yellow plain grey axis edge cursor accent error"
    shades = [f"shade{depth}" for depth in range(-3, 4)]
    faint = [f"faint-{ink}" for ink in names.split()[:9]]
    return dict(zip([*names.split(), *shades, *faint], " ".join(colours).split(), strict=False))


DARK = Palette(
    "#121212",
    "#262626",
    _named(
        "#ffaf00 #3d9bff #00c896 #e68ac3 #ff6b35 #9be0ff #f0e442 #e4e4e4 #9e9e9e",
        "#a8a8a8 #626262 #585858 #5fd7ff #ff8787",
        "#2f7dff #62a8f5 #a9cdf0 #9e9e9e #f2d3a0 #ffaf3c #ff7800",
        "#875f00 #005f87 #00875f #875f87 #873f00 #5f8787 #878700 #6c6c6c #4e4e4e",
    ),
)
LIGHT = Palette(
    "#ffffff",
    "#e4e4e4",
    _named(
        "#cc7a00 #0066b2 #008764 #b8508c #c43c00 #2f9fd8 #8a8000 #1c1c1c #767676",
        "#585858 #b2b2b2 #bcbcbc #005faf #af0000",
        "#00449e #2f7fd0 #7fb2e0 #767676 #e0b060 #dd8400 #b84a00",
        "#ffd787 #afd7ff #afd7af #d7afd7 #ffaf87 #afd7d7 #d7d787 #bcbcbc #d0d0d0",
    ),
)
SIXTEEN = Palette(
    "default",
    "default",
    _named(
        "yellow cyan green magenta red bright_blue bright_yellow default default",
        "default default default cyan red",
        "bright_cyan cyan cyan default yellow yellow bright_red",
    ),
    exact=False,
)
COLOURLESS = Palette("default", "default", {}, exact=False)
PALETTES = {"dark": DARK, "light": LIGHT}


@cache
def style(palette: Palette, name: str, filled: bool = True) -> Style:
    """`name` has words such as "orange bold". Unless `filled`, the terminal's own background shows."""
    result = Style(color=palette.colours.get("plain"), bgcolor=palette.background) if filled else Style()
    for word in name.split():
        if word in ("bold", "reverse", "underline", "italic"):
            result += Style.parse(word)
        elif word == "bar":
            result += Style(bgcolor=palette.bar)
        elif word == "stale":
            result += Style(color=palette.colours.get("edge"), dim=not palette.exact)
        elif word.startswith("faint-") and not palette.exact:
            result += Style(color=palette.colours.get(word[6:]), dim=True)
        elif not palette.exact:
            result += Style(color=palette.colours.get(word), dim=word in ("edge", "cursor"))
        elif filled or word != "plain":
            result += Style(color=palette.colours[word])
    return result


def palette_for(theme: Palette) -> Palette:
    """The theme, or what is left of it on this terminal."""
    console = Console(force_terminal=True)
    if console.no_color or console.color_system is None:
        return COLOURLESS
    return theme if console.color_system in ("256", "truecolor") else SIXTEEN
