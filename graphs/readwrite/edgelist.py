"""A grid with an edge on each row."""

import re

import numpy as np

from engine.arrays import Floats, Ints
from engine.errors import Caution, InputError, Message, Parameter
from engine.files import DataFile
from engine.files.grids import (
    CellGrid,
    Cells,
    check_not_cut_short,
    decimal_hint,
    infer_column,
    is_total_label,
    without_footer,
)
from engine.files.names import folded
from engine.files.numerals import is_bare_number, is_number
from engine.files.rows import LAYOUT_ROWS, SPACES, Row, filled_width
from engine.phrases import counted, quoted
from graphs.convert import Arcs
from graphs.graph import bad_weight_error
from graphs.readwrite.common import END_COLUMNS, OrderedArcs, ReadOptions, form_advice, unit_weight_note
from graphs.readwrite.edge_columns import choose_columns
from graphs.readwrite.edge_counts import with_unnamed_vertices, without_counts
from graphs.readwrite.edge_header import split_edge_header
from graphs.readwrite.labels import NO_VERTEX, number_vertices

_BIPARTITE_COMMENT = re.compile(r"%\s*bip\b")  # KONECT's
_DIRECTED_COMMENT = re.compile(r"%\s*asym\b|#\s*Directed graph")  # KONECT's and SNAP's


def read_edge_list(grid: CellGrid, file: DataFile, options: ReadOptions) -> Arcs:
    """Return the arcs in a grid whose rows hold two ends, and perhaps a weight and other columns."""
    header, grid, vertex_count = _edge_rows(grid, options)
    columns = choose_columns(grid, header, options)
    notes = [*grid.notes, *columns.notes]

    tails, heads = grid.columns[columns.tail], grid.columns[columns.head]
    if grid.comments and _BIPARTITE_COMMENT.match(grid.comments[0]):  # each side is numbered from 1
        tails, heads = tails.prefixed("L"), heads.prefixed("R")
        notes.append("The file is bipartite, so its two sides are labelled L and R.")
    labels, ends, label_notes, are_ordered = number_vertices(tails, heads, file)
    notes += label_notes

    is_edge = (ends != NO_VERTEX).all(axis=0)
    if not is_edge.any():
        fault = f"No line of {file.name} has both ends of an edge."
        raise InputError(Message(fault, " Pick their columns with ", END_COLUMNS, "."))
    if not is_edge.all():
        notes.append(_note_on_lone_vertices(grid, np.flatnonzero(~is_edge)))
    if header is None:
        _check_title_is_no_edge(grid, labels)
        notes += _notes_on_first_line(grid, labels, ends, is_declared=options.form is not None)
        if options.form is None:
            notes += _notes_on_possible_neighbours(grid)
    labels, count_notes = with_unnamed_vertices(labels, vertex_count)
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
    """Return any header, the rows that are to be read as edges, and any declared number of vertices."""
    header, grid = split_edge_header(grid, options.columns)
    if not len(grid):
        raise InputError(f"{grid.file_name} has a header and no edges. Check that it was saved whole.")
    if len(grid.columns) > 1:
        grid = without_edge_footer(grid)
    vertex_count = None
    if header is None:
        grid, vertex_count = without_counts(grid, options)
    usual_width = max(grid.usual_width(), 2)
    if len(grid) > 2:
        check_not_cut_short(grid, usual_width)
    _check_not_too_wide(grid, usual_width, named_width=filled_width(header or []))
    if options.row_filter:
        grid = options.row_filter.apply(grid, header)
    return header, grid, vertex_count


def without_edge_footer(grid: CellGrid) -> CellGrid:
    """Leave out totals, a credit, and words under a list of numbers. The first half is always edges."""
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


def _check_not_too_wide(grid: CellGrid, usual_width: int, named_width: int) -> None:
    """Refuse a line with a cell too many: it has a label that was split in two, or lists neighbours."""
    too_wide = grid.widths > len(grid.columns)
    for column in grid.columns[max(usual_width, named_width, 3) :]:
        too_wide |= column.filled()
    if named_width <= 2 and len(grid.columns) > 2 and (grid.widths == 2).any():
        # Only a weight may be on some lines and not on others.
        with_third = np.flatnonzero(grid.columns[2].filled())[:10_000]
        too_wide[with_third] |= ~np.array(list(map(is_number, grid.columns[2][with_third].tolist())), bool)
        if grid.separator == SPACES:
            too_wide |= grid.widths > 3
    if too_wide.any():
        row = int(too_wide.argmax())
        fault = (
            f"{grid.place(row)}: {grid.quote(row)} has more cells than other lines. Give one edge "
            "a line, with quotation marks around a label that holds the separator"
        )
        raise InputError(form_advice(fault))


def _note_on_lone_vertices(grid: CellGrid, rows: Ints) -> Caution:
    return Caution(
        f"Read {counted(len(rows), 'line')} with one vertex, or none, as no edge; "
        f"the first is line {grid.lines[rows[0]]}: {grid.quote(rows[0])}."
    )


def _check_title_is_no_edge(grid: CellGrid, labels: list[str]) -> None:
    """Refuse a title that names a vertex: it may be a first edge whose label was split in two."""
    cells = [cell for cell in grid.title if cell]
    words = {cell for cell in cells if not is_number(cell)}
    if len(cells) > 1 and not words.isdisjoint(labels):
        fault = (
            f"{grid.file_name} starts with {quoted(' '.join(cells))}, which names a vertex but is no edge. "
            "Put # before a title, and quotation marks around a label that holds the separator"
        )
        raise InputError(form_advice(fault))


def _notes_on_first_line(grid: CellGrid, labels: list[str], ends: Ints, *, is_declared: bool) -> list[str]:
    """Point out a first edge that may be a header in unknown words, or the counts of vertices and edges."""
    tail, head = ends[:, 0].tolist()
    if len(grid) < 3 or NO_VERTEX in (tail, head):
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
    """Point out that whole numbers in the third column may be neighbours, if no vertex starts two lines."""
    rows = grid.first_rows()
    cells = [cell for row in rows for cell in row if cell]
    has_one_line_each = len({row[0] for row in rows}) == len(rows) > 1
    if max(map(filled_width, rows)) < 3 or not has_one_line_each or not all(map(str.isdecimal, cells)):
        return []
    advice = "Read each line as an edge. If it lists a vertex's neighbours, say "
    return [Caution(advice, Parameter("read_as", "neighbours"), ".")]


def _parse_weights(grid: CellGrid, index: int) -> tuple[Floats, list[str]]:
    """Return the numbers in one column, with 1 for a blank, and notes."""
    cells = grid.columns[index]
    hint = decimal_hint([cells], grid.separator)
    column = infer_column(cells, str(index + 1), position=index + 1, lines=grid.lines, hint=hint)
    numbers = np.full(len(cells), np.nan) if column.numbers is None else column.numbers
    blank = ~cells.filled()
    unreadable = np.flatnonzero(np.isnan(numbers) & ~blank)
    if len(unreadable):
        row = _first_word(cells, unreadable)
        raise bad_weight_error(f"{grid.place(row)}: the weight {quoted(cells[row])} is not a finite number.")
    if column.problem:
        raise InputError(f"In {grid.file_name}, {column.problem} {column.remedy}.")
    notes = list(column.notes)
    if blank.any():
        notes.append(unit_weight_note(int(blank.sum())))
    return np.where(blank, 1.0, numbers), notes


def _first_word(cells: Cells, rows: Ints) -> int:
    """Return the first of the rows that holds no number, or else the first: in a column of text, all fail."""
    return int(next((row for row in rows[:1000] if not is_bare_number(cells[row])), rows[0]))


def _declares_direction(grid: CellGrid, header: Row | None) -> bool:
    """Return whether a comment, or Gephi's column Type, says that the edges are directed."""
    if any(map(_DIRECTED_COMMENT.match, grid.comments)):
        return True
    types = [grid.columns[index] for index, name in enumerate(header or []) if folded(name) == "type"]
    return any(column.equals("Directed").any() for column in types)
