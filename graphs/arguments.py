"""The arguments that the public functions share: a graph in any form, and the kind of Laplacian."""

from typing import Any, Literal, get_args

import numpy as np

from engine import checks
from engine.arrays import Ints
from engine.labels import is_frame
from engine.limits import Limits
from graphs.convert import as_graph, is_networkx, vertex_names
from graphs.graph import Graph

DEFAULT_LIMITS = Limits()

LaplacianKind = Literal["combinatorial", "normalized", "random-walk"]

# An index that takes an array with a row for each vertex of a Graph to the order of the caller's vertices.
VertexOrder = Ints | slice
SAME_ORDER = slice(None)


def graph_and_order(g: Any) -> tuple[Graph, VertexOrder]:
    """Return a Graph, a networkx graph or an adjacency matrix as a Graph, and the order of `g`'s vertices.

    A networkx graph or a DataFrame is computed on in the order of its labels, so that signs and ties do not
    depend on how it was built. Its results are then returned in the order of its nodes or rows.
    """
    graph = as_graph(g)
    if not (is_networkx(g) or is_frame(g)):
        return graph, SAME_ORDER
    index = {label: vertex for vertex, label in enumerate(graph.labels)}
    return graph, np.array([index[name] for name in vertex_names(g)], np.intp)


def checked_normalized(normalized: object) -> bool:
    """Return the switch `normalized`, and refuse the name of a Laplacian in its place."""
    advice = " True gives D^−½ L D^−½, whose eigenvalues the random-walk Laplacian shares."
    return checks.switch(normalized, "normalized", advice)


def is_normalized(laplacian: LaplacianKind) -> bool:
    """Return whether the argument `laplacian` names one with the normalised Laplacian's eigenvalues.

    The random-walk Laplacian I − D⁻¹A has them too. An unknown name is refused.
    """
    checks.choice(laplacian, "laplacian", get_args(LaplacianKind))
    return laplacian != "combinatorial"
