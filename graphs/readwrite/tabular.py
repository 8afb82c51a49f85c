"""Read a graph from plain text or a spreadsheet, which may hold edges, a matrix or adjacency lists."""

import re
from contextlib import suppress
from dataclasses import replace

import numpy as np

from engine.errors import InputError, Message, Parameter
from engine.files import DataFile, Format
from engine.files.grids import (
    CellGrid,
    grid_from_text,
    guess_separator,
    is_total_label,
    read_grid,
    split_line,
)
from engine.files.numerals import is_bare_number
from engine.files.rows import LAYOUT_ROWS, SPACES, text_blocks
from graphs.convert import Arcs
from graphs.readwrite.adjacency import read_adjacency_matrix
from graphs.readwrite.common import TUPLE_LABEL, ReadOptions
from graphs.readwrite.counting import data_lines, first_data_lines, words_per_line
from graphs.readwrite.edge_header import split_edge_header
from graphs.readwrite.edgelist import read_edge_list, without_edge_footer
from graphs.readwrite.incidence import read_rectangle
from graphs.readwrite.metis import guess_metis, read_metis
from graphs.readwrite.neighbours import guess_neighbour_lists, neighbour_lists_from_grid, read_neighbour_lists

# networkx ends a line with its attributes: a b {'weight': 2}
_LINE_WITH_ATTRIBUTES = re.compile(r"^(?P<ends>[^{\n]*+)(?<=[ \t,;])\{(?P<attributes>'.*)?\}$", re.MULTILINE)
_WEIGHT_ATTRIBUTE = re.compile(r"'weight': (?:np\.\w+\()?([^,})]+)")

_ITEM = r""" *+["']?([^,()\[\]{}\n"']++)["']?"""
_LINK = r"(?:<?--?>?|[–—→])"
# Each captures the two ends and any weight.
_EDGE_PATTERNS = [
    rf"({TUPLE_LABEL})[ \t,;]({TUPLE_LABEL})[ \t,;]*+([^\s,;]*+)",  # (0, 1) (0, 2) 0.5
    rf"[(\[{{]{_ITEM},{_ITEM}(?:,{_ITEM})?[)\]}}],?",  # ('a', 'b', 0.5),
    rf"([^\s,]++) ++{_LINK} ++([^\s,:;]++)(?:(?:: *+| ++)([\d.]++))?;?",  # a -> b 0.5
    rf"(\w++){_LINK}(\w++)(?::([\d.]++))?;?",  # a-b:0.5
]
_ARROW = re.compile("[^<-]-+>|→")

_SAMPLE_CHARACTERS = 50_000  # at each end of the text; a text of about this size is quick to read anyway


def read_text(file: DataFile, options: ReadOptions) -> Arcs:
    """Return the arcs in a text that has an edge, a row of a matrix or a list of neighbours on each line."""
    file.check_line_count("edges")
    text = file.text()
    if options.read_as == "metis":
        return read_metis(text, file)
    if options.read_as == "neighbours":
        return read_neighbour_lists(text, file)
    if options.form is None and (arcs := guess_metis(text, file)):
        return arcs
    if options.form in (None, "edges") and not options.row_filter:
        _check_edge_lines(text, file)
    if options.form is None and (arcs := guess_neighbour_lists(text, file)):
        return arcs
    if options.form in (None, "adjacency"):
        _check_matrix_entries(text, file)
    text, has_arrows = as_delimited_text(text)
    arcs = _arcs_from_grid(grid_from_text(text, file), file, options)
    return replace(arcs, directed=arcs.directed or has_arrows)


def read_sheet(file: DataFile, file_format: Format, options: ReadOptions) -> Arcs:
    """Return the arcs in a spreadsheet, or in another format of tables."""
    return _arcs_from_grid(read_grid(file, file_format), file, options)


def _arcs_from_grid(grid: CellGrid, file: DataFile, options: ReadOptions) -> Arcs:
    """Return the arcs in a grid: in the form that the user gave, else as a matrix, else as an edge list."""
    form = options.form
    if form == "metis":
        fault = f"{file.name} is not plain text, as METIS is. Leave out "
        raise InputError(Message(fault, Parameter("read_as"), "."), "read_as")
    if form == "neighbours":
        return neighbour_lists_from_grid(grid, file)
    if form in (None, "adjacency") and (arcs := read_adjacency_matrix(grid, is_declared=form is not None)):
        return arcs
    if form != "edges" and (arcs := read_rectangle(grid, form)):
        return arcs
    return read_edge_list(grid, file, options)


def as_delimited_text(text: str) -> tuple[str, bool]:
    """Rewrite edges such as `1-2`, `a -> b` and `(1, 2)` as plain cells.

    Return the new text, and whether its edges were written with arrows, which make them directed.

    >>> as_delimited_text("1 2 {'weight': 3}")
    ('1 2 3', False)
    >>> as_delimited_text("a -> b")
    ('a\\tb', True)
    """
    if "{" in text:
        text = _LINE_WITH_ATTRIBUTES.sub(_ends_and_weight, text)
    first_lines = first_data_lines(text)
    for pattern in _EDGE_PATTERNS:
        edge_line = re.compile(rf"^[ \t]*+(?![#%]){pattern}[ \t]*$", re.MULTILINE)
        if first_lines and all(map(edge_line.match, first_lines)):
            with_tabs = edge_line.sub(r"\1\t\2\t\3", text)
            return re.sub(r"(?m)\t$", "", with_tabs), any(map(_ARROW.search, first_lines))
    return text, False


def _ends_and_weight(line: re.Match[str]) -> str:
    """Return a matched line such as `a b {'weight': 2}` as `a b 2`. A dict with no weight is dropped."""
    weight = _WEIGHT_ATTRIBUTE.search(line["attributes"] or "")
    return line["ends"] + weight[1] if weight else line["ends"]


def _check_edge_lines(text: str, file: DataFile) -> None:
    """Raise an InputError if an edge list has more edges than the limit, by counting its lines.

    Parsing it would take ten times as long. Titles, a header, a line of counts and a footer are not counted.
    """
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


def _check_matrix_entries(text: str, file: DataFile) -> None:
    """Raise an InputError if the text is a square matrix with more edges than `file.limits` allows.

    An edge is a non-zero entry, or a pair of them if the matrix is symmetric. This takes far less memory than
    splitting the text into cells. Any text other than a matrix of plain numbers passes.
    """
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
