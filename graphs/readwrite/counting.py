"""Count a text's lines, words or elements without parsing it, so that a large file is refused quickly."""

import re
from collections.abc import Iterator
from itertools import islice

import numpy as np

from engine.arrays import Ints
from engine.files import DataFile
from engine.files.rows import LAYOUT_ROWS, text_blocks, text_lines

COMMENT = -1  # in place of a line's number of words

_IN_WORD = bytes(byte not in b" \t\n,;|" for byte in range(256))  # for bytes.translate


def data_lines(text: str) -> Iterator[str]:
    """Yield the lines that are neither blank nor comments, which start with # or %."""
    return (line for line in text_lines(text) if line.lstrip()[:1] not in ("", "#", "%"))


def first_data_lines(text: str) -> list[str]:
    """Return the first LAYOUT_ROWS lines that are neither blank nor comments, stripped."""
    return [line.strip() for line in islice(data_lines(text), LAYOUT_ROWS)]


def words_per_line(text: str) -> Ints:
    """Return the number of words on each line, or COMMENT for a comment. Spaces and separators divide words.

    >>> words_per_line("1, 2\\n\\n % a remark\\n3").tolist()
    [2, 0, -1, 1]
    """
    return np.concatenate([np.zeros(0, np.intp), *map(_words_per_line_of_block, text_blocks(text))])


def _words_per_line_of_block(block: str) -> Ints:
    """Return the number of words on each line of a block of whole lines, or COMMENT for a comment."""
    encoded = b"\n" + block.removesuffix("\n").encode(errors="replace") + b"\n"
    characters = np.frombuffer(encoded, np.uint8)
    in_word = np.frombuffer(encoded.translate(_IN_WORD), bool)
    word_starts = np.flatnonzero(in_word[1:] > in_word[:-1]) + 1
    words_before_line = np.searchsorted(word_starts, np.flatnonzero(characters == ord("\n")))
    counts = np.diff(words_before_line)
    if "#" in block or "%" in block:
        filled = np.flatnonzero(counts)
        first_characters = characters[word_starts[words_before_line[filled]]]
        counts[filled[np.isin(first_characters, list(b"#%"))]] = COMMENT
    return counts


def count_matches(pattern: str, text: str) -> int:
    """Return how often the regular expression occurs. It is quickest if it starts with plain letters."""
    return sum(1 for _ in re.finditer(pattern, text))


def check_markers(text: str, file: DataFile, *, vertex: str, edge: str) -> None:
    """Raise an InputError if a text has more vertices or edges than `file.limits`, without parsing it.

    `vertex` and `edge` are regular expressions that match once for each, such as `<edge\\s`.
    """
    shortest_element = 8
    if len(text) > shortest_element * file.limits.vertices:
        file.check_limit("vertices", count_matches(vertex, text))
    if len(text) > shortest_element * file.limits.edges:
        file.check_limit("edges", count_matches(edge, text))
