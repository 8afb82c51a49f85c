"""Run the app in a pseudo-terminal, and draw its screen as an image."""

import functools
import os
import shlex
import sys
import time
from pathlib import Path

import matplotlib
import pexpect
import pyte
from matplotlib.font_manager import get_font
from PIL import Image, ImageDraw, ImageFont

ROOT = Path(__file__).resolve().parent.parent
COLUMNS = 120
LINES = 32
QUIET_SECONDS = 1.5  # The app has finished drawing once it has been silent for this long.
TIMEOUT_SECONDS = 60
KEYS = {"↑": "\x1b[A", "↓": "\x1b[B", "→": "\x1b[C", "←": "\x1b[D"}
KEYS |= {"enter": "\r", "esc": "\x1b", "space": " "}

CELL_WIDTH = 10  # pixels
CELL_HEIGHT = 20
BASELINE = 16
FONT_SIZE = 16.6
FOREGROUND = "#e0e0e0"
BACKGROUND = "#121212"
FONTS = Path(matplotlib.get_data_path(), "fonts", "ttf")
DOT_BITS = ((1, 8), (2, 16), (4, 32), (64, 128))  # The bit of each braille dot, by row and column.


class AppTerminal:
    """Run the app in `folder` with the given arguments, and keep its screen in `screen`. Close it after
    use.
    """

    def __init__(self, arguments: str, folder: str) -> None:
        environment = {name: value for name, value in os.environ.items() if name != "NO_COLOR"}
        environment |= {"TERM": "xterm-256color", "COLORTERM": "truecolor", "PYTHONPATH": str(ROOT)}
        words = ["-m", "tui", *shlex.split(arguments, comments=True)]
        self.app = pexpect.spawn(
            sys.executable, words, cwd=folder, env=environment, dimensions=(LINES, COLUMNS)
        )
        self.screen = pyte.Screen(COLUMNS, LINES)
        self.stream = pyte.ByteStream(self.screen)
        self._wait()

    def press(self, key: str) -> None:
        """Press a key named in KEYS, or type any other text, and wait for the result."""
        self.app.send(KEYS.get(key, key))
        self._wait()

    def close(self) -> None:
        """Stop the app."""
        self.app.close(force=True)

    def _wait(self) -> None:
        """Read the app's output until it has drawn something, is quiet, and is not computing."""
        deadline = time.monotonic() + TIMEOUT_SECONDS
        has_drawn = False
        while time.monotonic() < deadline:
            try:
                self.stream.feed(self.app.read_nonblocking(65536, QUIET_SECONDS))
                has_drawn = True
            except pexpect.EOF:
                break
            except pexpect.TIMEOUT:
                text = "\n".join(self.screen.display)
                if has_drawn and text.strip() and "Working" not in text:
                    return
        self.close()
        raise RuntimeError(
            "The app ended, drew nothing or never stopped drawing:\n" + "\n".join(self.screen.display)
        )


def render_screen(screen: pyte.Screen, caption: str = "") -> Image.Image:
    """Draw the screen as a palette image with a margin, and any caption on a line below it."""
    lines = LINES + 1 if caption else LINES
    image = Image.new("RGB", ((COLUMNS + 2) * CELL_WIDTH, (lines + 1) * CELL_HEIGHT), BACKGROUND)
    for line in range(LINES):
        for column in range(COLUMNS):
            cell = screen.buffer[line][column]
            foreground = FOREGROUND if cell.fg == "default" else f"#{cell.fg}"
            background = BACKGROUND if cell.bg == "default" else f"#{cell.bg}"
            if cell.reverse:
                foreground, background = background, foreground
            left = (column + 1) * CELL_WIDTH
            top = line * CELL_HEIGHT + CELL_HEIGHT // 2
            box = (left, top, left + CELL_WIDTH, top + CELL_HEIGHT)
            image.paste(background, box)
            image.paste(foreground, box, _glyph(cell.data or " ", cell.bold))
    for column, character in enumerate(caption.center(COLUMNS) if caption else ""):
        corner = ((column + 1) * CELL_WIDTH, image.height - CELL_HEIGHT - 4)
        image.paste("#ffd75f", corner, _glyph(character, bold=True))
    return image.quantize(min(len(image.getcolors(1 << 24)), 255), Image.Quantize.MAXCOVERAGE)


@functools.cache
def _glyph(character: str, bold: bool) -> Image.Image:
    """Return a character's alpha mask. It has only four levels, which keeps the image files small."""
    mask = Image.new("L", (CELL_WIDTH, CELL_HEIGHT))
    pen = ImageDraw.Draw(mask)
    if "\u2800" <= character <= "\u28ff":
        for down, bits in enumerate(DOT_BITS):
            for across, bit in enumerate(bits):
                if ord(character) & bit:
                    pen.rectangle((1 + 5 * across, 1 + 5 * down, 3 + 5 * across, 3 + 5 * down), 255)
        return mask
    faces = ["DejaVuSansMono-Bold"] if bold else []
    files = [FONTS / f"{face}.ttf" for face in (*faces, "DejaVuSansMono", "DejaVuSans")]
    for part in character:  # A combining accent is drawn over its letter.
        file = next(file for file in files if get_font(file).get_char_index(ord(part)))
        font = ImageFont.truetype(file, FONT_SIZE, layout_engine=ImageFont.Layout.BASIC)
        pen.text((CELL_WIDTH / 2, BASELINE), part, 255, font, anchor="ms")
    return mask.point(lambda level: 85 * round(level / 85))
