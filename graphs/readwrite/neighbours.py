"""Read adjacency lists, in which each line holds a vertex and then its neighbours."""

import re
from array import array
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain

import numpy as np

from engine.errors import Caution, InputError
from engine.files import DataFile
from engine.files.grids import CellGrid, TitleNote
from engine.files.names import alphanumeric
from engine.files.rows import Row
from engine.files.strings import new_numbering
from engine.phrases import quoted
from graphs.convert import Arcs
from graphs.readwrite.common import NETWORKX_PREAMBLE, TUPLE_LABEL, guess_note
from graphs.readwrite.counting import data_lines, first_data_lines, words_per_line
from graphs.readwrite.edge_header import named_ends

_READING = "Read each line as a vertex and then its neighbours."

_VERTEX_AND_COLON = re.compile(r"[^\s:,;]+ ?:(\s|$)")
_FRACTION = re.compile(r"\d*\.\d+")
_ONLY_NUMBERS = re.compile(r'[\d\s,;|:"\[\]{}]*')
_WHOLE_NUMBER = re.compile(r"[^\s,;|:\"\[\]{}]+")
_WORD = re.compile(rf'"[^"]+"|{TUPLE_LABEL}|[^\s,;|]+')
_CELL = re.compile(rf' *(?:"[^"]*"|{TUPLE_LABEL}(?![^\t,;|\n])|[^\t,;|\n]+)')
_LIST_IN_BRACKETS = re.compile(r"""["']?[\[{].*[\]}]["',]*\s*$""")
_LIST_PUNCTUATION = str.maketrans("", "", "[]{}'\"")

# These match a name's letters and digits, in lower case.
_VERTEX_NAME = re.compile(r"(node|vertex|source|from|name|person|user)?(id)?")
_LIST_NAME = re.compile(r"(neighbou?r|friend|target|connection)(s|1)|adjacen\w+")


def read_neighbour_lists(text: str, file: DataFile) -> Arcs:
    """Return the arcs of a text that is known to list neighbours."""
    sample_lines = first_data_lines(text)
    _check_size(text, sample_lines, file)
    return _arcs(_rows(data_lines(text), sample_lines), file)


def neighbour_lists_from_grid(grid: CellGrid, file: DataFile) -> Arcs:
    """Return the arcs of a sheet that is known to list neighbours."""
    if (grid.widths > len(grid.columns)).any():
        raise InputError(f"The rows of {file.name} differ too much in length to be read. Save it as CSV.")
    # Short rows at the top were taken for titles, but here they are vertices with few neighbours.
    first_row = 1 if grid.header_declared else 0
    rows = chain((cells for _, cells in grid.titles), map(grid.row, range(first_row, len(grid))))
    arcs = _arcs(([cell for cell in row if cell] for row in rows), file)
    return replace(
        arcs, notes=[*(note for note in grid.notes if not isinstance(note, TitleNote)), *arcs.notes]
    )


def guess_neighbour_lists(text: str, file: DataFile) -> Arcs | None:
    """Return the arcs if the text lists each vertex's neighbours, and not edges. Else return None.

    Colons, a header or networkx's preamble show this. Otherwise the rows must pass `_could_be_lists`, and
    also `_lists_every_vertex` unless the file is named .adjlist.
    """
    sample_lines = first_data_lines(text)
    first_rows = list(_rows(sample_lines, sample_lines))
    if not first_rows:
        return None
    is_declared = _has_colons(sample_lines) or re.match(NETWORKX_PREAMBLE, text) or _is_header(first_rows[0])
    if not is_declared:
        if not _could_be_lists(first_rows):
            return None
        if len({len(row) for row in first_rows if len(row) > 3}) > 1:  # no edge list is so uneven
            _check_size(text, sample_lines, file)
        has_suffix = file.name.removesuffix(".gz").endswith(".adjlist")
        if not has_suffix and not _lists_every_vertex(_rows(data_lines(text), sample_lines), file):
            return None
    arcs = read_neighbour_lists(text, file)
    return replace(arcs, notes=[guess_note(_READING, "edges"), *arcs.notes])


def _check_size(text: str, sample_lines: list[str], file: DataFile) -> None:
    """Raise an InputError if the text lists more neighbours than the limit on edges, by counting its words.

    `sample_lines` are its first lines of data. Nothing is checked unless each word in them is one label.
    """
    if len(text) <= 2 * file.limits.edges:
        return
    first_rows = list(_rows(sample_lines, sample_lines))
    if not first_rows or words_per_line("\n".join(sample_lines)).tolist() != list(map(len, first_rows)):
        return
    word_counts = words_per_line(text)
    word_counts = word_counts[word_counts > 0][1 if _is_header(first_rows[0]) else 0 :]
    file.check_limit("edges", int(word_counts.sum()) - len(word_counts))


def _has_colons(sample_lines: list[str]) -> bool:
    """Return whether every one of the lines starts with a vertex and a colon, as in `a: b c`."""
    return all(map(_VERTEX_AND_COLON.match, sample_lines))


def _has_spaces_in_labels(sample_lines: list[str]) -> bool:
    """Return whether a space may be part of a label, since the lines use another separator."""
    if _has_colons(sample_lines) or all(map(_ONLY_NUMBERS.fullmatch, sample_lines[1:] or sample_lines)):
        return False
    return any(re.search(r"[\t,;|]", re.sub(rf'"[^"]*"|{TUPLE_LABEL}', "", line)) for line in sample_lines)


def _rows(lines: Iterable[str], sample_lines: list[str]) -> Iterator[Row]:
    """Yield the list of labels on each of the `lines`, skipping any line that has none.

    `sample_lines` are a copy of the file's first lines of data. They only show how the labels are separated,
    and yield nothing themselves: `lines` must include them if they are to be read.
    """
    label = _CELL if _has_spaces_in_labels(sample_lines) else _WORD
    has_colons = all(re.search(r":(\s|$)", line) for line in sample_lines)
    for line in lines:
        if has_colons:
            line = line.replace(":", "\t", 1)
        if _ONLY_NUMBERS.fullmatch(line):
            row = _WHOLE_NUMBER.findall(line)
        else:
            if _LIST_IN_BRACKETS.search(line):  # as Python prints one: a: ['b', 'c']
                line = line.translate(_LIST_PUNCTUATION)
            row = [cell for match in label.findall(line) if (cell := match.strip().strip('"'))]
        if row:
            yield row


def _is_header(row: Row) -> bool:
    """Return whether the row is like 'node, neighbours' or 'name, friend 1, friend 2'."""
    if len(row) < 2 or not _VERTEX_NAME.fullmatch(alphanumeric(row[0])):
        return False
    name = alphanumeric(row[1])
    is_whole_row = len(row) > 2 if name.endswith("1") else len(row) == 2
    return is_whole_row and _LIST_NAME.fullmatch(name) is not None


def _could_be_lists(rows: list[Row]) -> bool:
    """Return whether the first rows could list neighbours.

    Some row must have over two labels, no row may repeat a label, and no label may start two rows.
    """
    if named_ends(rows[0]) or any(_FRACTION.fullmatch(row[-1]) for row in rows):
        return False
    has_no_repeats = all(len(set(row)) == len(row) for row in rows)
    return has_no_repeats and len({row[0] for row in rows}) == len(rows) and max(map(len, rows)) > 2


def _lists_every_vertex(rows: Iterable[Row], file: DataFile) -> bool:
    """Return whether the rows are complete lists of neighbours, and not edges with whole-number weights.

    Every label must start exactly one row. If each row has one or two neighbours, each edge must also be
    listed at both its ends, and the graph must not be a triangle.
    """
    neighbours_of: dict[str, Row] = {}
    lengths = set()
    count = 0
    for vertex, *neighbours in rows:
        if vertex in neighbours_of or vertex in neighbours:
            return False
        neighbours_of[vertex] = neighbours
        count += len(neighbours)
        lengths.add(len(neighbours))
        if len(neighbours_of) > file.limits.vertices or count > file.limits.edges:
            return len(lengths - {0, 1, 2}) > 1  # if so, it is no edge list, and reading it names the limit
    if not neighbours_of.keys() >= set(chain.from_iterable(neighbours_of.values())):
        return False
    if lengths - {1, 2}:
        return True
    # With one or two neighbours each, only lists that agree with each other rule out small weights.
    agree = all(vertex in neighbours_of[other] for vertex, row in neighbours_of.items() for other in row)
    return agree and not (len(neighbours_of) == 3 and count == 6)


def _arcs(rows: Iterator[Row], file: DataFile) -> Arcs:
    """Return an arc from each row's first label to each of its other labels. A header row is skipped."""
    index_of = new_numbering()
    tails = array("q")
    heads = array("q")
    notes = []
    has_list_in_one_cell = False
    for number, row in enumerate(rows):
        if number == 0 and _is_header(row):
            notes.append(Caution(f"Read {quoted(' '.join(row))} as the header."))
            has_list_in_one_cell = len(row) == 2
            continue
        if has_list_in_one_cell and len(row) == 2:
            row = [row[0], *filter(None, re.split(r"\s*[,;|]\s*", row[1]))]
        vertex, *neighbours = map(index_of.__getitem__, row)
        tails.extend([vertex] * len(neighbours))
        heads.extend(neighbours)
        if len(index_of) > file.limits.vertices or len(heads) > file.limits.edges:
            file.check_limit("vertices", len(index_of))
            file.check_limit("edges", len(heads))
    return Arcs(list(index_of), np.array(tails, np.intp), np.array(heads, np.intp), notes=notes)
