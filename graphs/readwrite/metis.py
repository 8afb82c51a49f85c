"""Read METIS files: a line `n m [fmt [ncon]]`, and then a line for each vertex with its neighbours, from 1.

The three digits of fmt say whether a line starts with the vertex's size, whether ncon weights of the vertex
follow, and whether each neighbour is followed by the edge's weight. Each edge is listed at both its ends.
"""

import re
from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Floats, Ints
from engine.errors import Caution, InputError, Message
from engine.files import SPARE_LINES, DataFile
from engine.files.rows import text_blocks
from graphs.convert import Arcs, matrix_arcs
from graphs.readwrite.common import form_advice, guess_note, numbered_labels
from graphs.readwrite.counting import COMMENT, data_lines, words_per_line

_HEADER = re.compile(r"(?P<n>\d{1,18}) (?P<m>\d{1,18})(?: (?P<fmt>[01]{1,3})(?: (?P<ncon>\d{1,4}))?)?")
_SEPARATORS_TO_SPACES = str.maketrans(",;|", "   ")
_COMMENT_LINE = re.compile(r"^[ \t]*[#%].*", re.MULTILINE)


class _NotMetisError(Exception):
    """Raised when the text breaks a rule of METIS. The message names the rule."""


@dataclass(frozen=True)
class _Header:
    """Hold what the first line of a METIS file declares."""

    n: int
    m: int
    word_count: int
    vertex_words: int  # before a line's first neighbour
    neighbour_words: int  # 2 if a weight follows each


def read_metis(text: str, file: DataFile) -> Arcs:
    """Return the arcs of a text that the user says is METIS. Raise an InputError if it breaks a rule."""
    header = _parse_header(text)
    try:
        if header is None:
            raise _NotMetisError("its first line is not the counts of vertices and edges")
        return _arcs(text, header, _words_per_vertex(text, header), file)
    except _NotMetisError as reason:
        raise InputError(
            form_advice(f"{file.name} is not valid METIS: {reason}. Mend it"), "read_as"
        ) from None


def guess_metis(text: str, file: DataFile) -> Arcs | None:
    """Return the arcs if the text obeys every rule of METIS, which an edge list hardly can; and else None.

    A text that has the shape of METIS but breaks a rule raises an InputError.
    """
    header = _parse_header(text)
    if header is None or not header.m or len(text) < max(header.n, 4 * header.m):
        return None
    comments = sum(text.count(mark) for mark in "%#" if mark in text)
    if file.line_ends > 2 * header.n + comments + SPARE_LINES:  # blank lines included
        return None
    word_counts = _words_per_vertex(text, header)
    try:
        arcs = _arcs(text, header, word_counts, file)
    except _NotMetisError as reason:
        is_ragged = len(word_counts) > 3 and word_counts.min() < word_counts.max() > 2
        if not is_ragged or len(word_counts) != header.n or 2 * header.m < header.n:
            return None
        fault = f"{file.name} looks like METIS, but {reason}. Mend it"
        raise InputError(form_advice(fault), "read_as") from None
    note = guess_note("Read as METIS: the counts, and then each vertex's neighbours.", "edges")
    return replace(arcs, notes=[note, *arcs.notes])


def _parse_header(text: str) -> _Header | None:
    """Return what the first line of data declares, or None if it is not `n m [fmt [ncon]]`."""
    words = next(data_lines(text), "")[:200].translate(_SEPARATORS_TO_SPACES).split()
    match = _HEADER.fullmatch(" ".join(words))
    if not match:
        return None
    has_size, has_vertex_weights, has_edge_weights = map(int, (match["fmt"] or "").zfill(3))
    vertex_weights = max(int(match["ncon"] or 1), 1) if has_vertex_weights else 0
    return _Header(
        n=int(match["n"]),
        m=int(match["m"]),
        word_count=len(words),
        vertex_words=has_size + vertex_weights,
        neighbour_words=1 + has_edge_weights,
    )


def _words_per_vertex(text: str, header: _Header) -> Ints:
    """Return the number of words on each line after the header. A blank line is a vertex with no edge."""
    counts = words_per_line(text)
    counts = np.asarray(np.trim_zeros(counts[counts != COMMENT])[1:])
    blanks_are_spare = np.count_nonzero(counts) == header.n
    return counts[counts > 0] if blanks_are_spare else counts


def _arcs(text: str, header: _Header, word_counts: Ints, file: DataFile) -> Arcs:
    """Return the arcs in the lines after the header, or raise _NotMetisError.

    `word_counts` has the number of words on each vertex's line.
    """
    if len(word_counts) > header.n:
        raise _NotMetisError(f"it declares {header.n:,} vertices and has lines for {len(word_counts):,}")
    degrees, spare_words = np.divmod(word_counts - header.vertex_words, header.neighbour_words)
    if (is_short := (degrees < 0) | (spare_words > 0)).any():
        raise _NotMetisError(f"the line of vertex {is_short.argmax() + 1} lacks a weight")
    if degrees.sum() != 2 * header.m:
        raise _NotMetisError(
            f"it declares {header.m:,} edges, so {2 * header.m:,} neighbours, and lists {degrees.sum():,}"
        )
    file.check_limit("vertices", header.n)
    file.check_limit("edges", header.m)

    numbers = _all_numbers(text)[header.word_count :]
    if len(numbers) != word_counts.sum():
        raise _NotMetisError("it has other marks than spaces between its numbers")
    line_starts = np.cumsum(word_counts) - word_counts
    neighbour_numbers = np.delete(numbers, (line_starts[:, None] + np.arange(header.vertex_words)).ravel())
    neighbours = neighbour_numbers[:: header.neighbour_words]
    if not ((neighbours >= 1) & (neighbours <= header.n) & (neighbours == neighbours.round())).all():
        raise _NotMetisError(f"its neighbours are not all numbered from 1 to {header.n:,}")
    tails = np.repeat(np.arange(len(degrees)), degrees)
    heads = neighbours.astype(np.intp) - 1
    if (tails == heads).any():
        raise _NotMetisError("a vertex is its own neighbour")
    weights = neighbour_numbers[1::2] if header.neighbour_words == 2 else np.ones(len(heads))
    arcs = matrix_arcs(numbered_labels(header.n), tails, heads, weights)
    if arcs.directed:
        raise _NotMetisError("an edge is not listed alike at both its ends")
    notes: list[Message] = []
    if header.vertex_words:
        notes.append(Caution("Did not use the vertices' own weights or sizes."))
    return replace(arcs, notes=notes)


def _all_numbers(text: str) -> Floats:
    """Return every number outside the comments, the header's included, in one flat array."""
    pieces = []
    for block in text_blocks(text):
        words = _COMMENT_LINE.sub("", block).translate(_SEPARATORS_TO_SPACES).split()
        try:
            pieces.append(np.array(words, float))
        except ValueError:
            raise _NotMetisError("it holds words that are not numbers") from None
    return np.concatenate(pieces)
