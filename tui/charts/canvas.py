"""A grid of terminal cells, each with a character and the name of a style."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
from rich import cells as rich_cells
from rich.cells import chop_cells, set_cell_size

from tui.formatting import printable

# Runs of text with the name of each one's style; the palette knows what the names look like.
Row = list[tuple[str, str]]
# Latin, Greek, mathematics, box lines and braille: a cell each.
_NARROW = re.compile(
    "[ -~\xae-\u02ff\u0370-\u03ff\u2010-\u2027\u2070-\u209c\u2190-\u22ff\u2500-\u25fc\u2800-\u28ff]*"
)


def cell_len(text: str) -> int:
    """rich's own would fill its cache with rows of charts, a megabyte for each student."""
    return len(text) if _NARROW.fullmatch(text) else rich_cells.cell_len(text)


@dataclass(frozen=True)
class TerminalStyle:
    """What the terminal can show."""

    ascii: bool = False  # no braille, blocks or box lines
    shapes: bool = False  # colour is scarce or absent, so shapes must tell curves apart


class Canvas:
    def __init__(self, width: int, height: int) -> None:
        self.width, self.height = max(width, 0), max(height, 0)
        # A wide character leaves the next cell empty; an accent shares its letter's.
        self.chars = np.full((self.height, self.width), " ", dtype="<U3")
        self.styles = np.full((self.height, self.width), "", dtype=object)

    def put(self, rows: Any, columns: Any, chars: Any, style: Any) -> None:
        self.chars[rows, columns] = chars
        self.styles[rows, columns] = style

    def write(self, row: int, column: int, text: str, style: str = "") -> int:
        """Write as much of `text` as fits, and return the column after it."""
        if not 0 <= row < self.height or not 0 <= column < self.width:
            return column
        cells = list(text := shorten(printable(text), self.width - column))
        if not _NARROW.fullmatch(text):
            cells = _cells(text)[: self.width - column]
        self.put(row, slice(column, column + len(cells)), cells, style)
        return column + len(cells)

    def write_row(self, row: int, column: int, runs: Row) -> None:
        for text, style in runs:
            column = self.write(row, column, text, style)

    def paste(self, row: int, column: int, other: "Canvas") -> None:
        height = max(min(other.height, self.height - row), 0)
        width = max(min(other.width, self.width - column), 0)
        part = slice(0, height), slice(0, width)
        self.put(
            slice(row, row + height), slice(column, column + width), other.chars[part], other.styles[part]
        )

    def rows(self) -> list[Row]:
        rows = []
        changes = self.styles[:, 1:] != self.styles[:, :-1]
        for chars, styles, changed in zip(self.chars.tolist(), self.styles.tolist(), changes, strict=True):
            starts = [0, *(np.flatnonzero(changed) + 1).tolist()] if chars else []
            ends = [*starts[1:], self.width]
            rows.append([("".join(chars[a:b]), styles[a]) for a, b in zip(starts, ends, strict=False)])
        return rows


def _cells(text: str) -> list[str]:
    cells: list[str] = []
    for char in text:
        if width := cell_len(char):
            cells += [char, ""][:width]
        elif cells and cells[-1] and char not in "\u200d\ufe0f":  # those two change their neighbours' width
            cells[-1] += char
    return cells


def shorten(text: str, width: int) -> str:
    if cell_len(text) <= width:
        return text
    return set_cell_size(text, width - 1) + "…" if width > 0 else ""


def row_width(row: Row) -> int:
    return sum(cell_len(text) for text, _ in row)


def flow(items: list[Row], width: int, gap: int = 2) -> list[Row]:
    """Fill lines with whole items."""
    lines: list[Row] = []
    for item in items:
        if lines and row_width(lines[-1]) + gap + row_width(item) <= width:
            lines[-1] += [(" " * gap, ""), *item]
        else:
            lines.append(list(item))
    return lines


def wrap(text: str, width: int, style: str = "") -> list[Row]:
    """Users' text or ours, broken between words."""
    width = max(width, 2)
    words: list[Row] = [
        [(part, style)] for word in printable(text).split() for part in chop_cells(word, width)
    ]
    return [[("".join(text for text, _ in line), style)] for line in flow(words, width, gap=1)]


def fitted(row: Row, width: int) -> Row:
    """The row cut or padded to `width`, with nothing in it that could command a terminal."""
    runs = []
    for text, style in row:
        text = shorten(printable(text), width)
        width -= cell_len(text)
        runs.append((text, style))
    return [*runs, (" " * width, "")]
