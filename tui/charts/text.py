"""Measure, cut and wrap rows of styled text, in terminal cells."""

import re
from collections.abc import Iterable
from functools import lru_cache

from rich import cells

from tui.formatting import printable

# Runs of text, each with the name of its style. A palette knows what the names look like.
TextRow = list[tuple[str, str]]

# Latin, Greek, mathematics, box lines and braille: a cell each.
_NARROW = re.compile(
    "[ -~\xae-\u02ff\u0370-\u03ff\u2010-\u2027\u2070-\u209c\u2190-\u22ff\u2500-\u25fc\u2800-\u28ff]*"
)
SENTENCE_END = re.compile(r"[.?!](?=\s+[^a-z\s]|\s*$)")


def cell_width(text: str) -> int:
    """Return the number of terminal cells that `text` takes."""
    # rich would fill its cache with rows of charts, a megabyte for each student.
    return len(text) if _NARROW.fullmatch(text) else cells.cell_len(text)


def row_width(row: TextRow) -> int:
    """Return the number of terminal cells that `row` takes."""
    return cell_width(plain_text(row))


def plain_text(row: TextRow) -> str:
    """Return the row's text without its styles."""
    return "".join([text for text, _ in row])


def truncated(text: str, width: int) -> str:
    """Return `text` made printable and cut to `width` cells, ending in … if it was wider."""
    text = printable(text)
    if cell_width(text) <= width:
        return text
    return cells.set_cell_size(text, width - 1) + "…" if width > 0 else ""


def padded(row: TextRow, width: int) -> TextRow:
    """Return the row made printable, and cut or filled with spaces to `width` cells."""
    runs = []
    for text, style in row:
        if len(text) <= width and _NARROW.fullmatch(text):
            width -= len(text)
        else:
            text = truncated(text, width)
            width -= cell_width(text)
        runs.append((text, style))
    return [*runs, (" " * width, "")]


def overwritten(row: TextRow, from_right: int, text: str, style: str) -> TextRow:
    """Return the row with `text` written over it, starting `from_right` cells from its right end.

    The covered part of the row, and all that follows it, must hold no double-width characters.

    >>> overwritten([("abc", ""), ("def", "red")], 4, "XY", "bold")
    [('ab', ''), ('XY', 'bold'), ('ef', 'red')]
    """
    start = sum(len(run) for run, _ in row) - from_right
    stop = start + cell_width(text)
    before, after = [], []
    for run, run_style in row:
        if start > 0:
            before.append((run[:start], run_style))
        if stop < len(run):
            after.append((run[max(stop, 0) :], run_style))
        start -= len(run)
        stop -= len(run)
    return [*before, (text, style), *after]


def whole_sentences(text: str, width: int, rows: int = 1) -> str:
    """Return as many of the first sentences as fit in `rows` rows of `width` cells, which may be none.

    >>> whole_sentences("It is 0.5. It is small. It fits.", 25)
    'It is 0.5. It is small.'
    """
    ends = [*(match.end() for match in SENTENCE_END.finditer(text)), len(text)]
    ends = [end for end in ends if end <= (width + 1) * rows]
    return next((text[:end] for end in reversed(ends) if len(wrapped(text[:end], width)) <= rows), "")


def flowed(items: Iterable[TextRow], width: int, gap: int = 2) -> list[TextRow]:
    """Pack whole items, `gap` cells apart, into rows of `width` cells. A wider item gets its own row."""
    rows: list[TextRow] = []
    used = 0
    for item in items:
        size = row_width(item)
        if rows and used + gap + size <= width:
            rows[-1] += [(" " * gap, ""), *item]
            used += gap + size
        else:
            rows.append(list(item))
            used = size
    return rows


def wrapped(text: str, width: int, style: str = "") -> list[TextRow]:
    """Return `text` made printable and word-wrapped into rows of at most `width` cells."""
    return [[(line, style)] for line in _wrap_lines(text, max(width, 2))]


@lru_cache(maxsize=32)
def _wrap_lines(text: str, width: int) -> list[str]:
    """Return the lines of `text` at this width. A word that is wider than a line is cut into pieces."""
    words = printable(text).split()
    if 2 * max(map(len, words), default=0) > width:  # a character takes two cells at most
        words = [part for word in words for part in cells.chop_cells(word, width)]
    return [plain_text(row) for row in flowed(([(word, "")] for word in words), width, gap=1)]
