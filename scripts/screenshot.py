"""Draws the README's picture from the app in a pseudo-terminal: `make screenshot`."""

import os
import sys
from pathlib import Path

import matplotlib
import pexpect
import pyte
from PIL import Image, ImageDraw, ImageFont

COLUMNS, LINES = 120, 30
CELL_WIDTH, CELL_HEIGHT = 12, 24  # pixels
BACKGROUND = "#121212"
FONTS = Path(matplotlib.get_data_path(), "fonts", "ttf")
DOT_BITS = ((1, 8), (2, 16), (4, 32), (64, 128))  # of a braille character, by row and column


def first_screen() -> pyte.Screen:
    """The app's screen, once it has been silent for two seconds."""
    environment = {name: value for name, value in os.environ.items() if name != "NO_COLOR"}
    environment |= {"TERM": "xterm-256color", "COLORTERM": "truecolor"}
    app = pexpect.spawn(sys.executable, ["-m", "tui"], dimensions=(LINES, COLUMNS), env=environment)
    app.expect_exact("└".encode())
    output = app.before + app.after
    app.expect(pexpect.TIMEOUT, timeout=2)
    screen = pyte.Screen(COLUMNS, LINES)
    pyte.ByteStream(screen).feed(output + app.before)
    app.close(force=True)
    return screen


def picture(screen: pyte.Screen) -> Image.Image:
    """The screen as an image, with a margin."""
    image = Image.new("RGB", ((COLUMNS + 2) * CELL_WIDTH, (LINES + 1) * CELL_HEIGHT), BACKGROUND)
    pen = ImageDraw.Draw(image)
    plain, bold = (ImageFont.truetype(FONTS / f"DejaVuSansMono{face}.ttf", 20) for face in ("", "-Bold"))
    for line in range(LINES):
        for column in range(COLUMNS):
            cell = screen.buffer[line][column]
            colours = [BACKGROUND if colour == "default" else f"#{colour}" for colour in (cell.fg, cell.bg)]
            foreground, background = reversed(colours) if cell.reverse else colours
            left = (column + 1) * CELL_WIDTH
            top = line * CELL_HEIGHT + CELL_HEIGHT // 2
            pen.rectangle((left, top, left + CELL_WIDTH, top + CELL_HEIGHT), background)
            if not "\u2800" <= cell.data <= "\u28ff":
                pen.text((left, top), cell.data, foreground, bold if cell.bold else plain)
                continue
            # The font has no braille.
            for down, bits in enumerate(DOT_BITS):
                for across, bit in enumerate(bits):
                    if ord(cell.data) & bit:
                        pen.circle((left + 3 + 6 * across, top + 3 + 6 * down), 2, foreground)
    return image


if __name__ == "__main__":
    picture(first_screen()).save(sys.argv[1], optimize=True)
