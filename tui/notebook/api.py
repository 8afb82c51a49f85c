"""Implement `tui.run` and `tui.dataset`. A lab's data may be a file, a name, or an object in memory."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine import checks
from engine.errors import InputError
from engine.files import Column, Table, positional_name, table_from_frame
from engine.labels import are_positions, column_names, has_index, is_frame, with_index_as_columns
from engine.phrases import quoted
from graphs.arguments import SAME_ORDER
from graphs.convert import as_graph, is_networkx, vertex_names
from graphs.graph import Graph
from graphs.readwrite.edge_header import named_ends
from graphs.readwrite.vertex_values import VertexValues
from graphs.smoothing.api import values_in_graph_order
from tui import labs
from tui.core.context import Context
from tui.core.datasets import DATASETS
from tui.core.params import Field, Params, fields
from tui.core.sources import load_table
from tui.core.state import State
from tui.labs.graph.load import choose_graph
from tui.labs.graph.params import GraphParams
from tui.notebook.result import LabResult

# The names under which objects in memory appear among the parameters, and in titles.
_TABLE = "your table"
_GRAPH = "your graph"
_POINTS = "your points"
_NEW_ROWS = "your new rows"
_VALUES = "./your values"  # the folder tells it from a vertex attribute

_MAX_EDGE_NUMBERS = 3  # two ends and a weight


def run(lab: str, data: Any = None, **params: Any) -> LabResult:
    """Run a lab, and return the same numbers, sentence, notes and charts as the app shows.

    In a notebook the result shows its chart and its sentence by itself. Textual is not loaded, and
    matplotlib's backend and style are left alone.

    Parameters
    ----------
    lab : str
        "tradeoff", "linear", "fit", "spectrum", "cluster" or "smooth".
    data : str, path, DataFrame, graph or array, optional
        What the lab's first argument takes: a file, or the name of a data set or family.

        For `fit`, also a pandas or polars DataFrame, or an array (rows, columns) that includes the target.

        For the graph labs, also a `graphs.Graph`, a networkx graph, an adjacency matrix, a DataFrame of
        edges, or points as a DataFrame or an array (n, d). A dense array holds points unless it is square,
        and symmetric or 0 on its diagonal. A DataFrame holds points if `features` or `drop` is given. So it
        does if no columns are named like source and target, and it has more than three columns of numbers,
        or fractions in the first two. `points=True` or `points=False` settles any doubt.

        A pandas index with a name or with dates is a column that is no feature unless it is asked for.
    **params
        The lab's flags as keywords: `--s-min -8` is `s_min=-8`, and `--no-weights` is `weights=False`.
        `view`, `cursor` and `scale` choose what is shown, and `pin` maps parameters to the values of a second
        result to compare with. `predict` of `fit` may be a DataFrame, and `values` of `smooth` may be a
        mapping, a Series or an array, as in `graphs.smooth`.

    Returns
    -------
    LabResult

    Examples
    --------
    >>> result = run("spectrum", "ring", n=4)
    >>> result.summary["edges"], result.tables["spectrum"]["multiplicity"]
    (4, array([1, 2, 1]))
    >>> import networkx as nx
    >>> run("cluster", nx.barbell_graph(4, 0)).summary["clusters"]
    2
    >>> figure = run("tradeoff", model="poly", sigma=0.3).figure()
    >>> figure.set_size_inches(6, 4)
    """
    model = labs.load(lab).params
    view, cursor, scale, pin = (params.pop(name, None) for name in ("view", "cursor", "scale", "pin"))
    context = Context()
    first = next((name for name, field in fields(model).items() if field.info.positional), None)
    if data is not None and first is None:
        raise InputError(f"{lab} makes its own data, and takes keywords only.", "data")
    if data is not None and first in params:
        raise InputError(f"data and {first} both name the lab's data. Keep one.", "data")
    if first is not None and (data := params.pop(first, data)) is not None:
        params |= _data_params(data, first, params, context)
    if "predict" in fields(model) and not _is_name(params.get("predict")):
        context.given[_NEW_ROWS] = _as_table(params["predict"], "predict", context)
        params["predict"] = _NEW_ROWS
    values = None if "values" not in fields(model) or _is_name(params.get("values")) else params.pop("values")

    parsed = model.parse(_builtin_params(model, params))
    if values is not None:
        assert isinstance(parsed, GraphParams)
        context.given[_VALUES] = _vertex_values(values, data, parsed, context)
        parsed = parsed.changed(values=_VALUES)
    state = State(
        lab,
        parsed,
        view=view,
        cursor=None if cursor is None else checks.scalar(cursor, "cursor"),
        pinned=None if pin is None else parsed.changed(**_builtin_params(model, _validate_pin(pin))),
    )
    if scale is not None:
        state = replace(
            state, scale="log" if checks.choice(scale, "scale", ("linear", "log")) == "log" else "linear"
        )
    return LabResult(state, context)


def dataset(name: str) -> dict[str, NDArray[Any]]:
    """Read a named table, after downloading it if it is not on this machine yet.

    `eigenlab data list` gives each data set's source and licence.

    Parameters
    ----------
    name : str
        "diabetes" or "energy".

    Returns
    -------
    dict
        Each column's name and its values (rows,), ready for a pandas or polars `DataFrame`.

    Examples
    --------
    >>> dataset("diabetes")["age"][:3]
    array([59., 48., 72.])
    """
    names = [each.name for each in DATASETS.values() if each.kind == "table"]
    table = load_table(checks.choice(name, "name", names), Context()).value
    return {column.name: np.array(column.numbers) for column in table.columns}


def _is_name(value: object) -> bool:
    """Return whether an argument is absent or names its data, as on the command line."""
    return value is None or isinstance(value, str | os.PathLike)


def _validate_pin(pin: object) -> dict[str, Any]:
    if not isinstance(pin, dict):
        raise InputError('pin maps parameters to their other values, as in pin={"sigma": 1}.', "pin")
    return pin


def _builtin_params(model: type[Params], params: dict[str, Any]) -> dict[str, Any]:
    """Convert the parameters to built-in types, as a lesson file gives them. None means the default."""
    known = fields(model)
    return {
        name: _builtin_value(value, known[name]) if name in known else value
        for name, value in params.items()
        if value is not None or name not in known
    }


def _builtin_value(value: Any, field: Field) -> Any:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if callable(value) or hasattr(type(value), "fit"):
        function = "curve_risk" if field.name == "truth" else "select_model"
        cause = f"{field.name} takes what its flag takes, and no Python object."
        raise InputError(f"{cause} Pass your own to engine.{function}.", field.name)
    if hasattr(value, "tolist"):
        value = value.tolist()
    return (
        [_builtin_value(item, field) for item in value] if isinstance(value, list | tuple | range) else value
    )


def _data_params(data: Any, first: str, params: dict[str, Any], context: Context) -> dict[str, Any]:
    """Store data from memory in the context, and return the parameters that refer to it.

    `first` is the name of the lab's positional parameter, and `params` are the caller's other keywords.
    """
    if _is_name(data):
        return {first: data}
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


def _named_columns(params: dict[str, Any], name: str) -> list[Any]:
    """Return the columns that a parameter names, as a list."""
    value = params.get(name)
    return [] if value is None else [value] if isinstance(value, str | int) else list(value)


def _holds_points(data: Any, params: dict[str, Any], context: Context) -> bool:
    """Guess whether a graph lab's data is a set of points, and not edges or an adjacency matrix."""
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
    """Return a DataFrame or a matrix as a Table."""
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
    graph = choose_graph(params, context).graph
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
