"""Plain text and spreadsheets: telling lists of neighbours, matrices and edge lists apart."""

from dataclasses import replace

from engine.errors import InputError, Message, Parameter
from engine.files import DataFile, Format
from engine.files.grids import CellGrid, grid_from_text, read_grid
from graphs.convert import Arcs
from graphs.readwrite.adjacency import read_adjacency_matrix
from graphs.readwrite.common import ReadOptions
from graphs.readwrite.edge_syntax import as_delimited_text
from graphs.readwrite.edgelist import read_edge_list
from graphs.readwrite.incidence import read_rectangle
from graphs.readwrite.metis import guess_metis, read_metis
from graphs.readwrite.neighbours import guess_neighbour_lists, neighbour_lists_from_grid, read_neighbour_lists
from graphs.readwrite.text_size import check_edge_lines, check_matrix_entries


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
        check_edge_lines(text, file)
    if options.form is None and (arcs := guess_neighbour_lists(text, file)):
        return arcs
    if options.form in (None, "adjacency"):
        check_matrix_entries(text, file)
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
