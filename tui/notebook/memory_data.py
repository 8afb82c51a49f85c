"""Hand the labs data that is in memory: DataFrames, arrays, graphs, and values on vertices.

`tui.run` imports this module only when it is given such data, since the graph readers are slow to load.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from engine import checks
from engine.errors import InputError
from engine.files import Column, Table, positional_name, table_from_frame
from engine.labels import are_positions, column_names, has_index, is_frame, with_index_as_columns
from engine.phrases import quoted
from graphs.convert import SAME_ORDER, as_graph, is_networkx, vertex_names
from graphs.graph import Graph
from graphs.readwrite.edge_header import named_ends
from graphs.readwrite.vertex_values import VertexValues
from graphs.smoothing.api import values_in_graph_order
from tui.core.context import Context
from tui.core.params import Params
from tui.labs.graph.load import graph_from_params
from tui.labs.graph.params import GraphParams

# The names under which objects in memory appear among the parameters, and in titles.
_TABLE = "your table"
_GRAPH = "your graph"
_POINTS = "your points"
_NEW_ROWS = "your new rows"
_VALUES = "./your values"  # the folder distinguishes it from a vertex attribute

_MAX_EDGE_NUMBERS = 3  # two ends and a weight


def store_data(data: Any, first: str, params: dict[str, Any], context: Context) -> dict[str, Any]:
    """Put a DataFrame, array or graph in `context.given` under a made-up name, as if it were a file.

    Return the lab parameters to add so that the lab reads it: that name as the value of `first`, the lab's
    positional parameter, and any `points` or `drop`. `params` are the caller's other keywords.
    """
    if first == "graph":
        is_points = checks.optional_switch(params.get("points"), "points")
        if not (_holds_points(data, params, context) if is_points is None else is_points):
            context.given[_GRAPH] = (
                _edge_file(data) if is_frame(data) and not _is_adjacency(data) else as_graph(data)
            )
            return {first: _GRAPH}
    name = _POINTS if first == "graph" else _TABLE
    context.given[name] = _as_table(data, "data", context)
    named: dict[str, Any] = {first: name, "points": True} if first == "graph" else {first: name}
    if is_frame(data):
        with_role = [
            key
            for role in ("target", "features", "split_column", "attribute")
            for key in _named_columns(params, role)
        ]
        unused = [column for column in with_index_as_columns(data)[1] if column not in with_role]
        named["drop"] = [*_named_columns(params, "drop"), *unused]
    return named


def store_new_rows(rows: Any, context: Context) -> str:
    """Store the rows to predict in `context.given`, and return their key, for the parameter `predict`."""
    context.given[_NEW_ROWS] = _as_table(rows, "predict", context)
    return _NEW_ROWS


def store_vertex_values(values: Any, data: Any, params: Params, context: Context) -> str:
    """Store the values to smooth in `context.given`, and return their key, for the parameter `values`.

    `data` is the graph or points as the caller passed them, whose order or index the values follow.
    """
    assert isinstance(params, GraphParams)
    context.given[_VALUES] = _vertex_values(values, data, params, context)
    return _VALUES


def _named_columns(params: dict[str, Any], name: str) -> list[Any]:
    """Return `params[name]`, which is one column's name or number or several, as a list; [] if absent."""
    value = params.get(name)
    return [] if value is None else [value] if isinstance(value, str | int) else list(value)


def _holds_points(data: Any, params: dict[str, Any], context: Context) -> bool:
    """Guess whether a graph lab's data is a set of points, and not edges or an adjacency matrix.

    The rules are under `data` in `api.run`. `params` are the caller's keywords, such as `features`.
    """
    if not is_frame(data):
        if not isinstance(data, np.ndarray | list | tuple):
            return False
        matrix = checks.matrix(data, "data", copy=False, gaps=True)
        if matrix.shape[0] != matrix.shape[1]:
            return True
        return bool(matrix.diagonal().any()) and not np.allclose(matrix, matrix.T)
    if _named_columns(params, "features") or _named_columns(params, "drop"):
        return True
    is_marked = (
        _named_columns(params, "columns")
        or params.get("read_as")
        or named_ends(list(column_names(data) or ()))
    )
    if is_marked or _is_adjacency(data):
        return False
    columns = _as_table(data, "data", context).columns
    numeric = [column.numbers is not None for column in columns]
    has_fractions = (each.numbers is not None and (each.numbers % 1 > 0).any() for each in columns[:2])
    return any(has_fractions) or sum(numeric) > _MAX_EDGE_NUMBERS


def _is_adjacency(frame: Any) -> bool:
    """Return whether a pandas DataFrame has the same labels on its rows as on its columns."""
    is_square = has_index(frame) and frame.shape[0] == frame.shape[1]
    return is_square and set(map(str, frame.index)) == set(map(str, frame.columns))


def _edge_file(frame: Any) -> bytes:
    """Return a DataFrame of edges as CSV, so that the graph readers find its ends and weights."""
    frame, _ = with_index_as_columns(frame)
    has_header = not are_positions(column_names(frame) or ())
    text = frame.to_csv(index=False, header=has_header) if has_index(frame) else frame.write_csv()
    return str(text).encode()


def _as_table(data: Any, argument: str, context: Context) -> Table:
    """Convert a DataFrame or a matrix to a Table. `argument` is its name in error messages."""
    if is_frame(data):
        return table_from_frame(with_index_as_columns(data)[0], argument, context.limits)
    if isinstance(data, Graph) or is_networkx(data):
        raise InputError(f"{argument} is a graph, where a table is needed. Pass a DataFrame.", argument)
    matrix = checks.matrix(data, argument, gaps=True)
    return Table(
        tuple(
            Column(positional_name(position), position, "numbers", numbers=cells, named=False)
            for position, cells in enumerate(matrix.T, 1)
        )
    )


def _vertex_values(values: Any, data: Any, params: GraphParams, context: Context) -> VertexValues:
    """Return the values of `smooth`, matched to the lab's graph as `graphs.smooth` would match them."""
    graph = graph_from_params(params, context).graph
    name = getattr(values, "name", None)
    if params.is_point_table and has_index(data) and (has_index(values) or isinstance(values, Mapping)):
        values = _by_row_number(values, data)
    order: Any = SAME_ORDER
    if not params.is_point_table and (is_networkx(data) or (is_frame(data) and _is_adjacency(data))):
        vertex_of = {label: vertex for vertex, label in enumerate(graph.labels)}
        order = np.array([vertex_of[label] for label in vertex_names(data) if label in vertex_of], np.intp)
        order = np.concatenate([order, np.setdiff1d(np.arange(graph.n), order)])  # added vertices come last
    known, notes = values_in_graph_order(values, graph, order)
    return VertexValues(known, str(name or "value"), tuple(notes))


def _by_row_number(values: Any, points: Any) -> dict[int, Any]:
    """Return `values`, which are labelled by the index of `points`, as a dict by row number from 1."""
    if has_index(values):
        values = values.astype(object).where(values.notna(), None)
        if values.index.equals(points.index):
            return dict(enumerate(values, 1))
    labels = list(values.keys())
    if not points.index.is_unique or len(set(labels)) < len(labels):
        remedy = "Make them unique, or pass values as an array in the order of the rows."
        raise InputError(f"The index of data or of values repeats a label. {remedy}", "values")
    rows = points.index.get_indexer(labels)
    if (rows < 0).any():
        label = quoted(str(labels[rows.argmin()]))
        raise InputError(
            f"values has the label {label}, which the index of data lacks. Use its labels.", "values"
        )
    return {row + 1: value for row, (_, value) in zip(rows.tolist(), values.items(), strict=True)}
