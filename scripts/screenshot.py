"""Draws the README's picture from the running app: `make screenshot`."""

import asyncio
import os
import sys
from pathlib import Path

import matplotlib
from PIL import Image, ImageDraw, ImageFont

from tui.app.app import Eigenlab
from tui.app.desk import Desk
from tui.app.runner import Runner
from tui.charts.canvas import Row
from tui.charts.palette import DARK, style
from tui.cli import request_of
from tui.core.policy import Policy

COLUMNS, LINES = 104, 28
WIDE, HIGH = 12, 24  # of a cell, in pixels
FONTS = Path(matplotlib.get_data_path(), "fonts", "ttf")
DOT_BITS = ((1, 8), (2, 16), (4, 32), (64, 128))


async def first_screen() -> list[Row]:
    policy = Policy()
    app = Eigenlab(Desk(request_of([], policy, headless=False).state), Runner(policy), policy)
    async with app.run_test(size=(COLUMNS, LINES)) as pilot:
        while app.work.busy or app.screenful.drawing is None:
            await pilot.pause(0.2)
        await pilot.pause(0.2)
        return app.board.rows


def picture(rows: list[Row]) -> Image.Image:
    image = Image.new("RGB", ((COLUMNS + 2) * WIDE, (LINES + 1) * HIGH), DARK.background)
    pen = ImageDraw.Draw(image)
    plain, bold = (ImageFont.truetype(FONTS / f"DejaVuSansMono{face}.ttf", 20) for face in ("", "-Bold"))
    for line, row in enumerate(rows):
        cells = [(char, style(DARK, name)) for text, name in row for char in text]
        for column, (char, look) in enumerate(cells):
            ink, paper = (look.color.name, look.bgcolor.name)[:: -1 if look.reverse else 1]
            left, top = (column + 1) * WIDE, line * HIGH + HIGH // 2
            pen.rectangle((left, top, left + WIDE, top + HIGH), paper)
            if not 0 <= (bits := ord(char) - 0x2800) < 256:
                pen.text((left, top), char, ink, bold if look.bold else plain)
                continue
            # The font has no braille.
            for down, pair in enumerate(DOT_BITS):
                for across, bit in enumerate(pair):
                    if bits & bit:
                        pen.circle((left + 3 + 6 * across, top + 3 + 6 * down), 2, ink)
    return image


if __name__ == "__main__":
    os.environ.pop("NO_COLOR", None)
    os.environ.update(TERM="xterm-256color", COLORTERM="truecolor")
    picture(asyncio.run(first_screen())).save(sys.argv[1], optimize=True)
