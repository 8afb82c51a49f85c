"""Plain text and spreadsheets: telling lists of neighbours, adjacency matrices and edge lists apart."""

from dataclasses import replace

from engine.tables.cells.gather import grid_from_text
from engine.tables.cells.grid import CellGrid
from engine.tables.unpack import DataFile
from graphs.convert import Arcs
from graphs.readwrite.adjacency import read_adjacency_matrix
from graphs.readwrite.common import ReadOptions
from graphs.readwrite.edge_syntax import as_delimited_text, read_neighbour_lists
from graphs.readwrite.edgelist import read_edge_list


def read_text(file: DataFile, options: ReadOptions) -> Arcs:
    """Return the arcs in a text that has an edge, a row of a matrix or a list of neighbours on each line."""
    file.check_line_count("edges")
    text = file.text()
    if not options.needs_edge_list and (arcs := read_neighbour_lists(text, file)):
        return arcs
    text, has_arrows = as_delimited_text(text)
    arcs = arcs_from_grid(grid_from_text(text, file), file, options)
    return replace(arcs, directed=arcs.directed or has_arrows)


def arcs_from_grid(grid: CellGrid, file: DataFile, options: ReadOptions) -> Arcs:
    """Return the arcs in a grid: as an adjacency matrix if it looks like one, and else as an edge list."""
    if not options.needs_edge_list and (arcs := read_adjacency_matrix(grid)):
        return arcs
    return read_edge_list(grid, file, options)
