"""Implement `tui.run` and `tui.dataset`. A lab's data may be a file, a name, or an object in memory."""

import os
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine import checks
from engine.errors import InputError
from tui import labs
from tui.core.context import Context
from tui.core.datasets import DATASETS
from tui.core.params import Field, Params, fields
from tui.core.state import State
from tui.notebook.result import LabResult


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
    if first is not None:
        data = params.pop(first, data)
    parsed = _parse_with_data(model, first, data, params, context)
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
    from tui.core.sources import load_table  # the file readers are slow to load

    names = [each.name for each in DATASETS.values() if each.kind == "table"]
    table = load_table(checks.choice(name, "name", names), Context()).value
    return {column.name: np.array(column.numbers) for column in table.columns}


def _parse_with_data(
    model: type[Params], first: str | None, data: Any, params: dict[str, Any], context: Context
) -> Params:
    """Validate a lab's parameters, with `data` as its positional parameter, which is named `first`.

    Each object in memory is stored in the context, and replaced by a name in the parameters.
    """
    in_memory = {
        name for name in ("predict", "values") if name in fields(model) and not _is_name(params.get(name))
    }
    if _is_name(data):
        params = params if first is None else params | {first: data}
        if not in_memory:
            return model.parse(_builtin_params(model, params))
    from tui.notebook import memory_data

    if first is not None and not _is_name(data):
        params = params | memory_data.store_data(data, first, params, context)
    if "predict" in in_memory:
        params["predict"] = memory_data.store_new_rows(params["predict"], context)
    if "values" not in in_memory:
        return model.parse(_builtin_params(model, params))
    # The values are matched to the graph's vertices, so the other parameters must be parsed first.
    values = params.pop("values")
    parsed = model.parse(_builtin_params(model, params))
    return parsed.changed(values=memory_data.store_vertex_values(values, data, parsed, context))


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
