"""A student's terminal, as far as their word for it is taken."""

import re
from dataclasses import dataclass

LARGEST = 400, 150

# Undoes what the app set, for when it was ended before it could. CAN first drops a half-sent sequence.
RESTORE = (
    b"\x18\x1b[?2026l\x1b[?1000l\x1b[?1006l\x1b[?1004l\x1b[?2004l\x1b[<u\x1b[0m\x1b[?7h\x1b[?1049l\x1b[?25h"
)
# What the app set at its start, for a terminal that comes to it later. REDRAW_KEY then fills the screen.
SET_UP = b"\x18\x1b[?1049h\x1b[?1000h\x1b[?1006h\x1b[?2004h\x1b[?7l\x1b[?25l"
REDRAW_KEY = b"\x0c"  # Ctrl+L


@dataclass(frozen=True)
class Terminal:
    """A terminal's type, as in TERM, and its `usable_size`."""

    kind: str
    size: tuple[int, int]


@dataclass(frozen=True)
class Capabilities:
    """The variables that give the app the right colours, and whether it must draw in ASCII."""

    environment: dict[str, str]
    ascii: bool


def terminal_capabilities(kind: str) -> Capabilities:
    """What a terminal of this type can show. The type only chooses here; its text goes nowhere."""
    kind = kind.lower()
    if re.fullmatch(r"|dumb|unknown|vt\d+.*|.*-(m|mono)", kind):
        return Capabilities({"TERM": "xterm", "NO_COLOR": "1"}, ascii=True)
    if re.search("256|direct|truecolor|kitty|alacritty|ghostty|wezterm|foot|contour", kind):
        return Capabilities({"TERM": "xterm-256color"}, ascii=False)
    return Capabilities({"TERM": "xterm"}, ascii=kind in ("linux", "ansi"))  # console fonts lack braille


def usable_size(columns: int, rows: int) -> tuple[int, int]:
    """The bounded rows and columns, in the order of termios. A client that does not know its size says 0."""
    return min(rows or 24, LARGEST[1]), min(columns or 80, LARGEST[0])
