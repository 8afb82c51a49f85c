"""Define rows of cells, and iterate over a long text in blocks or lines without copying all of it."""

import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

Row = list[str]
NumberedRow = tuple[int, Row]  # the line on which it starts, from 1, and its cells

SPACES = " "  # as a separator, any run of spaces and tabs
NO_SEPARATOR = ""  # of a spreadsheet
LAYOUT_ROWS = 120  # the first rows, from which a file's layout is judged
BATCH_CELLS = 50_000  # handled at a time, to bound the memory of temporary copies
BLOCK_CHARACTERS = 1 << 18  # of text handled at a time, for the same reason


def commonest(counts: Iterable[int]) -> int:
    """Return the commonest count: the larger of two that are as common, and 0 if there are none."""
    frequency = Counter(counts)
    return max(frequency, key=lambda count: (frequency[count], count), default=0)


def filled_width(row: Row) -> int:
    """Return the number of cells up to the last that is not blank."""
    return next((width for width in range(len(row), 0, -1) if row[width - 1].strip()), 0)


def count_line_ends(text: str) -> int:
    """Return the number of line feeds, several times as quickly as `str.count` does."""
    blocks = (np.frombuffer(block.encode(), np.uint8) for block in text_blocks(text))
    return sum(int(np.count_nonzero(block == ord("\n"))) for block in blocks)


def text_blocks(text: str, start: int = 0, most: int = BLOCK_CHARACTERS) -> Iterator[str]:
    """Yield the text from the character `start` on, in blocks of whole lines and about `most` characters.

    The first blocks are small, since most callers need only the first lines.
    """
    while start < len(text):
        size = min(8 * start + 4096, most)
        line_end = text.find("\n", start + size)
        end = len(text) if line_end < 0 else line_end + 1
        yield text[start:end]
        start = end


def text_lines(text: str, start: int = 0) -> Iterator[str]:
    """Yield the lines from the character `start` on, with their line ends, without copying the whole text."""
    for block in text_blocks(text, start):
        # StringIO is the quicker, but takes four bytes a character, which is too much for a huge line.
        yield from io.StringIO(block) if len(block) < 4 * BLOCK_CHARACTERS else re.findall(r".*\n|.+", block)
