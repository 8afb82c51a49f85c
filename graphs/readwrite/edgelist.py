"""Read a grid that has an edge on each row: skip its header, counts and footer, and number its vertices."""

import re
import unicodedata
from itertools import filterfalse
from typing import NamedTuple

import numpy as np

from engine.arrays import Floats, Ints
from engine.errors import Caution, InputError, Message, Parameter
from engine.files import DataFile
from engine.files.grids import (
    CellGrid,
    Cells,
    check_not_cut_short,
    decimal_hint,
    from_numpy,
    infer_column,
    is_total_label,
    without_footer,
)
from engine.files.names import all_folded, folded
from engine.files.numerals import is_bare_number, is_number
from engine.files.rows import BATCH_CELLS, LAYOUT_ROWS, SPACES, Row, filled_width
from engine.files.strings import new_numbering
from engine.phrases import counted, listed, quoted
from graphs.convert import Arcs
from graphs.graph import bad_weight_error
from graphs.readwrite.common import END_COLUMNS, OrderedArcs, ReadOptions, form_advice, unit_weight_note
from graphs.readwrite.edge_columns import choose_columns
from graphs.readwrite.edge_header import split_edge_header

_BIPARTITE_COMMENT = re.compile(r"%\s*bip\b")  # KONECT's
_DIRECTED_COMMENT = re.compile(r"%\s*asym\b|#\s*Directed graph")  # KONECT's and SNAP's

_COUNT = re.compile(r"[0-9]{1,15}")
_MOST_VERTICES_PER_NAMED = 4  # if n exceeds this many times the labels, they are probably ids and not 1 to n

_NO_VERTEX = -1

# 7, 7.0, 7.000e+00 or, as R writes 100000, 1e+05
_WHOLE_NUMBER_OR_BLANK = re.compile(r"\d{0,15}(\.0+)?|\d(\.\d+)?[eE]\+\d\d")
_STRAY_SHARE = 0.1  # if no more of the labels than this are not whole numbers, they may be mistakes


def read_edge_list(grid: CellGrid, file: DataFile, options: ReadOptions) -> Arcs:
    """Return the arcs in a grid whose rows hold two ends, and perhaps a weight and other columns."""
    header, grid, vertex_count = _edge_rows(grid, options)
    columns = choose_columns(grid, header, options)
    notes = [*grid.notes, *columns.notes]

    tails, heads = grid.columns[columns.tail], grid.columns[columns.head]
    if grid.comments and _BIPARTITE_COMMENT.match(grid.comments[0]):  # each side is numbered from 1
        tails, heads = tails.prefixed("L"), heads.prefixed("R")
        notes.append("The file is bipartite, so its two sides are labelled L and R.")
    labels, ends, label_notes, are_ordered = _number_vertices(tails, heads, file)
    notes += label_notes

    is_edge = (ends != _NO_VERTEX).all(axis=0)
    if not is_edge.any():
        fault = f"No line of {file.name} has both ends of an edge."
        raise InputError(Message(fault, " Pick their columns with ", END_COLUMNS, "."))
    if not is_edge.all():
        notes.append(_note_on_lone_vertices(grid, np.flatnonzero(~is_edge)))
    if header is None:
        _check_title_is_not_edge(grid, labels)
        notes += _notes_on_first_line(grid, labels, ends, is_declared=options.form is not None)
        if options.form is None:
            notes += _notes_on_possible_neighbours(grid)
    labels, count_notes = _with_unnamed_vertices(labels, vertex_count)
    notes += count_notes

    weights = None
    if columns.weight is not None:
        weights, weight_notes = _parse_weights(grid if is_edge.all() else grid.take(is_edge), columns.weight)
        notes += weight_notes
    directed = _declares_direction(grid, header)
    if not is_edge.all():
        ends = ends[:, is_edge]
    kind = OrderedArcs if are_ordered and vertex_count is None else Arcs
    return kind(labels, ends[0], ends[1], weights=weights, directed=directed, notes=notes)


def _edge_rows(grid: CellGrid, options: ReadOptions) -> tuple[Row | None, CellGrid, int | None]:
    """Split a grid into its header or None, its rows of edges, and the vertex count that it declares or None.

    A footer and a line of counts are removed, and any row filter in `options` is applied.
    """
    header, grid = split_edge_header(grid, options.columns)
    if not len(grid):
        raise InputError(f"{grid.file_name} has a header and no edges. Check that it was saved whole.")
    if len(grid.columns) > 1:
        grid = without_edge_footer(grid)
    vertex_count = None
    if header is None:
        grid, vertex_count = _without_counts(grid, options)
    usual_width = max(grid.usual_width(), 2)
    if len(grid) > 2:
        check_not_cut_short(grid, usual_width)
    _check_not_too_wide(grid, usual_width, header_width=filled_width(header or []))
    if options.row_filter:
        grid = options.row_filter.apply(grid, header)
    return header, grid, vertex_count


def without_edge_footer(grid: CellGrid) -> CellGrid:
    """Return an edge list without its footer: totals, a credit line, or words below numbered edges.

    The first half of the rows, up to LAYOUT_ROWS of them, is never removed.
    """
    edges = grid.first_rows(min(LAYOUT_ROWS, max(len(grid) // 2, 1)))
    usual_width = grid.usual_width(count=len(edges))
    ends_are_numbers = len(edges) > 2 and all(
        is_bare_number(cell) for row in edges for cell in row[:2] if cell
    )
    heads_are_words = not is_number(edges[0][1])

    def is_total(index: int) -> bool:
        first, second, *_ = grid.row(index)
        return is_total_label(first) and (not second or (heads_are_words and is_number(second)))

    def is_remark(index: int) -> bool:
        first, *rest = grid.row(index)
        is_credit = re.match(r"\w+: ", first) is not None and not any(rest)
        starts_with_word = bool(first) and not is_number(first)
        has_shape_of_edge = grid.widths[index] == usual_width and bool(rest[0])
        return is_credit or (ends_are_numbers and starts_with_word and not has_shape_of_edge)

    return without_footer(grid, is_total=is_total, is_remark=is_remark, keep=len(edges))


def _check_not_too_wide(grid: CellGrid, usual_width: int, header_width: int) -> None:
    """Raise an InputError for a line with too many cells, as when a label was split in two.

    `usual_width` is the number of cells on most lines, and `header_width` the number in the header, or 0.
    """
    too_wide = grid.widths > len(grid.columns)
    for column in grid.columns[max(usual_width, header_width, 3) :]:
        too_wide |= column.filled()
    if header_width <= 2 and len(grid.columns) > 2 and (grid.widths == 2).any():
        # Only a weight may be on some lines and not on others.
        with_third = np.flatnonzero(grid.columns[2].filled())[:10_000]
        too_wide[with_third] |= ~np.array(list(map(is_number, grid.columns[2][with_third].tolist())), bool)
        if grid.separator == SPACES:
            too_wide |= grid.widths > 3
    if too_wide.any():
        row = int(too_wide.argmax())
        fault = (
            f"{grid.location(row)}: {grid.quote(row)} has more cells than other lines. Give one edge "
            "a line, with quotation marks around a label that holds the separator"
        )
        raise InputError(form_advice(fault))


def _note_on_lone_vertices(grid: CellGrid, rows: Ints) -> Caution:
    return Caution(
        f"Read {counted(len(rows), 'line')} with one vertex, or none, as no edge; "
        f"the first is line {grid.lines[rows[0]]}: {grid.quote(rows[0])}."
    )


def _check_title_is_not_edge(grid: CellGrid, labels: list[str]) -> None:
    """Raise an InputError if the line skipped as a title holds one of the vertex `labels`.

    It may then be an edge whose label was split in two.
    """
    cells = [cell for cell in grid.title if cell]
    words = {cell for cell in cells if not is_number(cell)}
    if len(cells) > 1 and not words.isdisjoint(labels):
        fault = (
            f"{grid.file_name} starts with {quoted(' '.join(cells))}, which names a vertex but is no edge. "
            "Put # before a title, and quotation marks around a label that holds the separator"
        )
        raise InputError(form_advice(fault))


def _notes_on_first_line(grid: CellGrid, labels: list[str], ends: Ints, *, is_declared: bool) -> list[str]:
    """Return a warning if the first edge may be a header, or the counts of vertices and edges; else [].

    `ends` (2, rows) holds each row's two indices into the vertex `labels`. `is_declared` is true if the user
    said that the rows are edges.
    """
    tail, head = ends[:, 0].tolist()
    if len(grid) < 3 or _NO_VERTEX in (tail, head):
        return []
    never_again = [vertex for vertex in (tail, head) if not (ends[:, 1:] == vertex).any()]
    other_vertices = len(labels) - len(never_again)
    line = f"{grid.lines[0]}, {grid.quote(0)},"
    counts_vertices = labels[tail] == str(other_vertices) and head in never_again
    is_far_too_large = labels[head].isdecimal() and len(labels[head]) < 19 and int(labels[head]) > len(labels)
    if not is_declared and counts_vertices and is_far_too_large:
        doubt = ". If it counts the vertices and edges, put # before it."
    elif len(never_again) == 2 and not is_bare_number(labels[tail]) and not is_bare_number(labels[head]):
        doubt = ", but no other line has its ends. Delete it if it is a header."
    else:
        return []
    return [Caution(f"Line {line} was read as an edge{doubt}")]


def _notes_on_possible_neighbours(grid: CellGrid) -> list[str]:
    """Return a warning if the lines may list neighbours: all are whole numbers, and none starts two lines."""
    rows = grid.first_rows()
    cells = [cell for row in rows for cell in row if cell]
    has_one_line_each = len({row[0] for row in rows}) == len(rows) > 1
    if max(map(filled_width, rows)) < 3 or not has_one_line_each or not all(map(str.isdecimal, cells)):
        return []
    advice = "Read each line as an edge. If it lists a vertex's neighbours, say "
    return [Caution(advice, Parameter("read_as", "neighbours"), ".")]


def _parse_weights(grid: CellGrid, index: int) -> tuple[Floats, list[str]]:
    """Return the weights in the column at `index`, with 1 for a blank cell, and notes on how they were read.

    Raise an InputError if a cell is not a finite number.
    """
    cells = grid.columns[index]
    hint = decimal_hint([cells], grid.separator)
    column = infer_column(cells, str(index + 1), position=index + 1, lines=grid.lines, hint=hint)
    numbers = np.full(len(cells), np.nan) if column.numbers is None else column.numbers
    blank = ~cells.filled()
    unreadable = np.flatnonzero(np.isnan(numbers) & ~blank)
    if len(unreadable):
        row = _first_non_number(cells, unreadable)
        raise bad_weight_error(
            f"{grid.location(row)}: the weight {quoted(cells[row])} is not a finite number."
        )
    if column.problem:
        raise InputError(f"In {grid.file_name}, {column.problem} {column.remedy}.")
    notes = list(column.notes)
    if blank.any():
        notes.append(unit_weight_note(int(blank.sum())))
        numbers = np.where(blank, 1.0, numbers)
    return numbers, notes


def _first_non_number(cells: Cells, rows: Ints) -> int:
    """Return the first of the indices `rows` whose cell is not a number, or else the first index."""
    return int(next((row for row in rows[:1000] if not is_bare_number(cells[row])), rows[0]))


def _declares_direction(grid: CellGrid, header: Row | None) -> bool:
    """Return whether a comment, or Gephi's column Type, says that the edges are directed."""
    if any(map(_DIRECTED_COMMENT.match, grid.comments)):
        return True
    types = [grid.columns[index] for index, name in enumerate(header or []) if folded(name) == "type"]
    return any(column.equals("Directed").any() for column in types)


class _CountedEdges(NamedTuple):
    """Hold an edge list without its line of counts, and any number of vertices that the line declared."""

    grid: CellGrid
    vertex_count: int | None = None


def _without_counts(grid: CellGrid, options: ReadOptions) -> _CountedEdges:
    """Remove a first row that counts the vertices and edges, in a form that `_declared_vertices` accepts.

    Return the remaining rows and the vertex count n; or the whole grid and None if there is no such row. A
    row that could also be an edge is kept if the user said that the rows are edges, and kept with a warning
    if it reads `m n`. Otherwise such a row raises an InputError.
    """
    if len(grid) < 3 or len(grid.columns) < 2:
        return _CountedEdges(grid)
    if count_above := _vertex_count_in_titles(grid):
        return _CountedEdges(grid, count_above)
    cells = [cell for cell in grid.row(0) if cell]
    if not all(map(_COUNT.fullmatch, cells)) or len(cells) > 3:
        return _CountedEdges(grid)
    numbers = list(map(int, cells))
    body = grid.take(slice(1, None))
    n = _declared_vertices(numbers, body)
    if n is None or options.columns:
        return _CountedEdges(grid)
    labels, _ = Cells.joined(body.columns[:2]).factorise()
    vertices = set(labels) - {""}
    are_numbers = all(map(_COUNT.fullmatch, vertices))
    fewest = max([len(vertices), *map(int, vertices)]) if are_numbers else len(vertices)
    most = n if are_numbers and len(numbers) > 1 else 2 * len(vertices)
    if not fewest <= n <= most:
        return _CountedEdges(grid)

    line = f"line {grid.lines[0]}, {grid.quote(0)},"
    has_shape_of_edge = are_numbers and len(cells) == len([cell for cell in body.row(0) if cell])
    if has_shape_of_edge and _could_be_edge(numbers, n, body):
        if options.read_as == "edges":
            return _CountedEdges(grid)
        if numbers[0] != n:  # counts are seldom in this order, and short lists often start so
            doubt = f"Read {line} as an edge. If it counts the edges and vertices, put # before it."
            return _CountedEdges(grid.with_notes(Caution(doubt)))
        message = Message(
            f"In {grid.file_name}, {line} looks like the counts of vertices and edges. "
            "Put # before it, or if it is an edge say so with ",
            Parameter("read_as", "edges"),
            ".",
        )
        raise InputError(message, "read_as")
    note = Caution(
        f"Took {line} for the counts of vertices and edges. If it is an edge, say so with ",
        Parameter("columns", (1, 2, 3) if len(body.filled_columns()) > 2 else (1, 2)),
        ".",
    )
    return _CountedEdges(body.with_notes(note), n)


def _declared_vertices(numbers: list[int], body: CellGrid) -> int | None:
    """Return the vertex count n if a first row's `numbers` are `n n m`, `n m [flag]`, `m n` or `n`; or None.

    m must be the number of rows in `body`, and a lone n must not. In `n m`, m may be half the rows if they
    list each edge both ways.
    """
    edge_count = len(body)
    match numbers:
        case [n, columns, m] if n == columns and m == edge_count:
            return n
        case [n, m] | [n, m, 0 | 1] if m == edge_count or (2 * m == edge_count and _lists_both_ways(body)):
            return n
        case [m, n] if m == edge_count:
            return n
        case [n] if n != edge_count:
            return n
    return None


def _lists_both_ways(body: CellGrid) -> bool:
    tails, heads = (column.tolist() for column in body.columns[:2])
    return set(zip(tails, heads, strict=True)) == set(zip(heads, tails, strict=True))


def _could_be_edge(numbers: list[int], n: int, body: CellGrid) -> bool:
    """Return whether a first row of `numbers`, which may count `n` vertices, could also be an edge.

    It could if its first two numbers differ, are at most n + 1, and are not joined by any row of `body`.
    """
    tail, head = numbers[:2]
    if tail == head or max(tail, head) > n + 1:
        return False
    tails, heads = body.columns[:2]
    is_repeat = (tails.equals(str(tail)) & heads.equals(str(head))) | (
        tails.equals(str(head)) & heads.equals(str(tail))
    )
    return not is_repeat.any()


def _vertex_count_in_titles(grid: CellGrid) -> int | None:
    """Return the vertex count that the lines above the table give, or None.

    They may be one line with the vertex count, or that line and then a line with the edge count.
    """
    titles = [" ".join(cells).strip() for _, cells in grid.titles]
    counts = [int(title) for title in titles if _COUNT.fullmatch(title)]
    is_vertex_count = counts[1:] == [len(grid)] or (len(counts) == 1 and counts[0] != len(grid))
    return counts[0] if is_vertex_count and counts[0] <= 4 * len(grid) else None  # else it may be a year


def _with_unnamed_vertices(labels: list[str], vertex_count: int | None) -> tuple[list[str], list[str]]:
    """Add the numbered vertices that no edge mentions, up to the `vertex_count` that the file declares.

    Return all the labels, and a warning. If the labels cannot be completed to that count, they are returned
    unchanged with a warning. With no count, or one that is already reached, there is no warning.
    """
    if vertex_count is None or vertex_count <= len(labels):
        return labels, []
    unnamed = []
    if vertex_count <= _MOST_VERTICES_PER_NAMED * len(labels):
        first = 0 if "0" in labels else 1
        named = set(labels)
        unnamed = [label for label in map(str, range(first, first + vertex_count)) if label not in named]
    if len(labels) + len(unnamed) != vertex_count:
        return labels, [Caution(f"The file counts {vertex_count:,} vertices, but names {len(labels):,}.")]
    amount = counted(len(unnamed), "vertex", "vertices")
    return labels + unnamed, [
        Caution(f"Added {amount} with no edge, since the file counts {vertex_count:,}.")
    ]


class _Vertices(NamedTuple):
    """Hold the labels of an edge list's vertices, and each row's ends as indices into them."""

    labels: list[str]
    ends: Ints  # (2, rows): each row's two indices into `labels`, or _NO_VERTEX for a blank
    notes: list[str]
    are_ordered: bool = False  # the labels are known to be in natural order


def _number_vertices(tails: Cells, heads: Cells, file: DataFile) -> _Vertices:
    """Give each distinct label in the two columns an index, and return the labels and each row's two indices.

    Labels stay as written, except that accents are normalised and a whole number such as 1.0 becomes 1. Too
    many labels for `file.limits` raise an InputError.
    """
    if numbered := _index_whole_number_labels(tails, heads, file):
        return numbered
    distinct, codes = Cells.joined([tails, heads]).encoded()
    has_blank = not distinct.filled().all()
    file.check_limit("vertices", len(distinct) - has_blank)
    cells = distinct.tolist()
    spellings, notes = _standard_spellings(cells)
    labels = cells
    if has_blank or spellings != cells:
        index_of = new_numbering()
        codes = np.array([index_of[label] if label else _NO_VERTEX for label in spellings], np.intp)[codes]
        labels = list(index_of)
    notes += _notes_on_similar_labels(labels) or _notes_on_stray_labels(labels)
    return _Vertices(labels, codes.reshape(2, -1), notes)


def _index_whole_number_labels(tails: Cells, heads: Cells, file: DataFile) -> _Vertices | None:
    """Do the work of `_number_vertices` quickly if all the labels are whole numbers, and else return None.

    The labels come out in numeric order.
    """
    ends = [numbers for numbers in (tails.whole_numbers(), heads.whole_numbers()) if numbers is not None]
    if len(ends) < 2:
        return None
    numbers = np.concatenate(ends, dtype=np.intp)
    largest = max(int(column.max()) for column in ends)
    if largest > 2 * len(numbers):
        distinct, indices = np.unique(numbers, return_inverse=True)
    else:  # a table of all the numbers up to the largest takes a tenth of the time of sorting
        is_used = np.zeros(largest + 1, bool)
        is_used[numbers] = True
        distinct, index_of, indices = np.flatnonzero(is_used), np.cumsum(is_used) - 1, numbers
        for start in range(0, len(numbers), BATCH_CELLS):  # in place, since fresh memory is slow to get
            batch = indices[start : start + BATCH_CELLS]
            batch[:] = index_of.take(batch)
    file.check_limit("vertices", len(distinct))
    return _Vertices(
        Cells.from_values(from_numpy(distinct)).tolist(), indices.reshape(2, -1), [], are_ordered=True
    )


def _standard_spellings(cells: list[str]) -> tuple[list[str], list[str]]:
    """Return the label that each cell stands for, and a warning if numbers such as 1.0 became 1."""
    joined = "".join(cells)
    if ("." in joined or "+" in joined) and all(map(_WHOLE_NUMBER_OR_BLANK.fullmatch, cells)):
        values = [float(cell or 0) for cell in cells]
        if all(value.is_integer() and value < 1e15 for value in values):
            labels = [
                f"{value:.0f}" if "." in cell or "+" in cell else cell
                for cell, value in zip(cells, values, strict=True)
            ]
            return labels, [Caution("Read labels such as 1.0 or 1e+05 as whole numbers.")]
    if joined.isascii():
        return cells, []
    return [unicodedata.normalize("NFC", cell) for cell in cells], []


def _notes_on_stray_labels(labels: list[str]) -> list[str]:
    """Return a warning if some labels, but at most _STRAY_SHARE, are not all digits, such as #N/A."""
    strays = list(filterfalse(str.isdecimal, labels))
    if not 0 < len(strays) <= _STRAY_SHARE * len(labels):
        return []
    return [
        Caution(
            f"Most labels are whole numbers, but not {listed(list(map(quoted, strays)), most=3)}. "
            "Each is read as a vertex: if it marks a missing value, delete its lines."
        )
    ]


def _notes_on_similar_labels(labels: list[str]) -> list[str]:
    """Return a warning if two labels differ only in letter case, spacing or a final full stop."""
    joined = "\0".join(labels)
    if re.fullmatch(r"[0-9\0]*", joined):
        return []
    keys = all_folded(labels)
    if "." not in "".join(keys) and len(set(keys)) == len(keys):
        return []
    first_with_key: dict[str, str] = {}
    pairs = []
    for key, label in zip(keys, labels, strict=True):
        earlier = first_with_key.setdefault(key.rstrip("."), label)
        if earlier != label:
            pairs.append((earlier, label))
    if not pairs:
        return []
    example = listed([quoted(label) for label in pairs[0]])
    amount = counted(len(pairs), "such pair")
    return [Caution(f"{example} are spelled almost alike, and stay two vertices ({amount}).")]
