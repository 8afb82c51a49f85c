"""Graphs from files: edge lists, adjacency matrices, GML, GraphML, Pajek and Matrix Market."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from engine.errors import InputError
from engine.limits import Limits
from engine.tables.delimited import delimited
from engine.tables.grid import SLACK, Grid, from_text
from engine.tables.read import graph_format, refuse_markup
from engine.tables.unpack import count_lines, decode, read_file, unpack
from engine.tables.workbook import read_sheet
from graphs.graph import Graph
from graphs.readwrite import adjacency, dialects, edgelist, gml, graphml, market, pajek
from graphs.readwrite.arcs import Arcs, require_counts, to_graph

__all__ = ["read", "read_graph"]

_PARSERS = {"GML": gml.parse, "GraphML": graphml.parse, "Pajek": pajek.parse, "Matrix Market": market.parse}


def read(file: str | os.PathLike[str], *, columns: Sequence[str | int] = (), weights: bool = True) -> Graph:
    """The graph in `file`, whose format is told by its content. It may be gzipped.

    `columns` picks a table's two ends, and perhaps its weight, by name or by position from 1.
    With `weights=False` every edge counts 1. The graph's `notes` say what was dropped or merged.
    """
    name, limits = os.fspath(file), Limits()
    return read_graph(read_file(Path(name), name, limits), name, limits, columns=columns, weights=weights)


def read_graph(
    raw: bytes,
    name: str,
    limits: Limits,
    *,
    columns: Sequence[str | int] = (),
    weights: bool = True,
    airline: str | None = None,
) -> Graph:
    """As `read`, from bytes. `airline` keeps only the rows of a table of routes that start with it."""
    if len(columns) not in (0, 2, 3):
        raise InputError(
            "--columns takes the two ends' columns, and perhaps the weight's: A B [W].", "columns"
        )
    kind, raw = unpack(raw, name, limits)
    if kind == "excel":
        arcs = _from_grid(read_sheet(raw, name, limits), "", name, columns, weights, airline, limits)
        return to_graph(arcs, name, limits, weights)
    if kind != "text":
        raise InputError(
            f"{name} holds MATLAB or NumPy arrays. Open it with eigenlab fit, "
            "or save the graph as an edge list or in Matrix Market format."
        )
    # The other formats take several lines for an edge.
    if (lines := count_lines(raw)) > limits.edges + SLACK and not graph_format(decode(raw[:4096], name)):
        require_counts(0, lines, name, limits)
    text = decode(raw, name)
    if form := graph_format(text):
        if columns or airline:
            field = "columns" if columns else "airline"
            raise InputError(f"{name} is in {form} format, which has no columns. Leave out --{field}.", field)
        return to_graph(_PARSERS[form](text, name, limits, weights), name, limits, weights)
    refuse_markup(text, name)
    dialects.refuse_unread(text, name)
    if not (columns or airline) and (lists := dialects.neighbours(text, name, limits)):
        return to_graph(lists, name, limits, weights)
    text, arrows = dialects.as_cells(text)
    source = delimited(text, name, limits)
    grid, comments = from_text(source, name, limits), "\n".join(source.comments)
    arcs = _from_grid(grid, comments, name, columns, weights, airline, limits)
    return to_graph(replace(arcs, directed=arcs.directed or arrows), name, limits, weights)


def _from_grid(
    grid: Grid,
    comments: str,
    name: str,
    columns: Sequence[str | int],
    weights: bool,
    airline: str | None,
    limits: Limits,
) -> Arcs:
    matrix = None if columns or airline else adjacency.parse(grid, name)
    return matrix or edgelist.parse(grid, comments, name, columns, weights, airline, limits)
