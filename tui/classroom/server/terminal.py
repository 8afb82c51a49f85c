"""Describe a student's terminal, and hold the escape sequences that the server itself sends to it."""

from dataclasses import dataclass

MAX_COLUMNS = 400
MAX_ROWS = 150

# Resets the terminal's modes after the app was killed. The first byte, CAN, aborts any half-sent sequence.
RESET_MODES = (
    b"\x18\x1b[?2026l\x1b[?1000l\x1b[?1006l\x1b[?1004l\x1b[?2004l\x1b[<u\x1b[0m\x1b[?7h\x1b[?1049l\x1b[?25h"
)
# Sets the app's modes in a terminal that attaches to a running app. REDRAW_KEY then fills the screen.
SET_APP_MODES = b"\x18\x1b[?1049h\x1b[?1000h\x1b[?1006h\x1b[?2004h\x1b[?7l\x1b[?25l"
REDRAW_KEY = b"\x0c"  # Ctrl+L


@dataclass(frozen=True)
class Terminal:
    """Hold a terminal's type (as in TERM), and its rows and columns from `usable_size`."""

    kind: str
    size: tuple[int, int]


def usable_size(columns: int, rows: int) -> tuple[int, int]:
    """Return a client's size as (rows, columns), the order of termios, capped at the maximum.

    A client that does not know its size reports 0, and gets 24 rows or 80 columns.
    """
    return min(rows or 24, MAX_ROWS), min(columns or 80, MAX_COLUMNS)
