"""Checking and converting the arguments of the public functions."""

import operator
from collections.abc import Collection
from typing import Any, Literal, get_args

import numpy as np

from engine.arrays import Ints
from engine.errors import InputError, Message, Parameter
from engine.limits import Limits
from graphs.convert import as_graph, is_networkx
from graphs.graph import Graph

DEFAULT_LIMITS = Limits()

LaplacianKind = Literal["combinatorial", "normalized", "random-walk"]

# An index that takes an array with a row for each vertex of a Graph to the order of the caller's vertices.
VertexOrder = Ints | slice
SAME_ORDER = slice(None)


def graph_and_order(g: Any) -> tuple[Graph, VertexOrder]:
    """Return a Graph, a networkx graph or an adjacency matrix as a Graph, and the order of `g`'s vertices.

    A networkx graph is computed on in the order of its labels, so that signs and ties do not depend on how
    it was built. Its results are then returned in the order of its nodes.
    """
    graph = as_graph(g)
    if not is_networkx(g):
        return graph, SAME_ORDER
    index = {label: vertex for vertex, label in enumerate(graph.labels)}
    return graph, np.array([index[str(node)] for node in g], np.intp)


def optional_switch(value: Any, name: str) -> bool | None:
    """Return a switch that is True, False or None, which leaves the choice to the data."""
    if value is not None and not isinstance(value, bool | np.bool_):
        raise InputError(Message(Parameter(name), f" must be True, False or None, not {value!r:.40}."), name)
    return None if value is None else bool(value)


def whole_number(value: Any, name: str, *, least: int, reason: str) -> int:
    """Return the argument `name` as an int, if it is whole and at least `least`, for the given `reason`."""
    parameter = Parameter(name)
    try:
        number = operator.index(value)
    except TypeError:
        raise InputError(Message(parameter, f" must be a whole number, not {value!r:.40}."), name) from None
    if number < least:
        advice = Message("Raise ", parameter, f" to {least} or more.")
        raise InputError(Message(f"{reason}, but ", parameter, f" is {number}. ", advice), name)
    return number


def require_choice(value: Any, name: str, choices: Collection[str]) -> None:
    """Refuse the argument `name` unless it is one of `choices`."""
    if not isinstance(value, str) or value not in choices:
        rule = f" must be one of {', '.join(choices)}, not {value!r:.40}."
        raise InputError(Message(Parameter(name), rule), name)


def is_normalized(laplacian: LaplacianKind) -> bool:
    """Whether the argument `laplacian` names one with the normalised Laplacian's eigenvalues.

    The random-walk Laplacian I − D⁻¹A has them too. An unknown name is refused.
    """
    require_choice(laplacian, "laplacian", get_args(LaplacianKind))
    return laplacian != "combinatorial"
