"""Refusing a long edge list or a full matrix before its cells are split, which takes ten times as long."""

from contextlib import suppress

import numpy as np

from engine.errors import InputError
from engine.files import DataFile
from engine.files.grids import grid_from_text, guess_separator, is_total_label, split_line
from engine.files.numerals import is_bare_number
from engine.files.rows import LAYOUT_ROWS, SPACES, text_blocks
from graphs.readwrite.counting import data_lines, first_data_lines, words_per_line
from graphs.readwrite.edge_header import split_edge_header
from graphs.readwrite.edgelist import without_edge_footer

_SAMPLE_CHARACTERS = 50_000  # at each end of the text; a text of about this size is quick to read anyway


def check_edge_lines(text: str, file: DataFile) -> None:
    """Refuse a text that has too many lines of edges, without its titles, header, counts and footer."""
    if len(text) < 4 * _SAMPLE_CHARACTERS or file.line_ends < file.limits.edges:
        return
    start = text[:_SAMPLE_CHARACTERS].rpartition("\n")[0]
    end = text[-_SAMPLE_CHARACTERS:].partition("\n")[2]
    sample = f"{start}\n{end}"
    try:
        _, grid = split_edge_header(grid_from_text(sample, file), columns=())
    except InputError:  # it would name a line of the sample; reading the whole text names the right one
        return
    if len(grid.columns) < 2 or not len(grid):
        return
    sample_edges = int(np.count_nonzero(without_edge_footer(grid).columns[1].filled()))
    other_lines = max(_lines_with_two_words(sample) - sample_edges, 0)
    edge_count = _lines_with_two_words(text) - other_lines
    starts_with_counts = str(edge_count - 1) in grid.row(0) and str(edge_count - 1) not in grid.row(-1)
    file.check_limit("edges", edge_count - 1 if starts_with_counts else edge_count)


def _lines_with_two_words(text: str) -> int:
    return sum(int(np.count_nonzero(words_per_line(block) >= 2)) for block in text_blocks(text))


def check_matrix_entries(text: str, file: DataFile) -> None:
    """Refuse a square matrix of plain numbers that has too many edges. Any other text passes."""
    line_count = file.line_ends + 1
    if not file.limits.edges < line_count**2 < len(text) or line_count < LAYOUT_ROWS:
        return
    first_lines = first_data_lines(text)[:6]
    if len(first_lines) < 6:
        return
    separator = guess_separator(first_lines)
    top, second_row = (split_line(line, separator) for line in first_lines[:2])
    height, width = sum(1 for _ in data_lines(text)), len(second_row)
    file.check_limit("columns", width)
    if abs(height - width) > 1 or is_total_label(top[-1]):
        return
    has_labels_on_both = height == width and (len(top) < width or not is_bare_number(top[0]))
    n = height - 1 if has_labels_on_both else min(height, width)
    is_entry = None
    with suppress(ValueError):
        is_entry = np.loadtxt(
            data_lines(text),
            np.float32 if "." in text else np.int32,  # which is twice as quick
            delimiter=None if separator == SPACES else separator,
            skiprows=height - n,
            usecols=range(width - n, width),
            quotechar='"',
        ).astype(bool)
    if is_entry is not None:
        is_symmetric = np.array_equal(is_entry, is_entry.T)
        file.check_limit("edges", int(np.count_nonzero(np.triu(is_entry) if is_symmetric else is_entry)))
