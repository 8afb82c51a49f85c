"""Study graphs through their Laplacians: spectra, clusters and smoothing.

The names in `__all__` are public; the submodules are not, and may change. docs/mathematics/graphs.md gives
the conventions. Bad input raises `engine.InputError`, and no function changes its input. The keywords
`limits` and `monitor` are for the app, and may change.

An argument `g` may be a `Graph`, a networkx graph, or an adjacency matrix from numpy, scipy.sparse or pandas.
Arrays with an entry for each vertex follow the order of `g.labels`, of `g.nodes`, or of the matrix's rows. A
networkx graph's `weight` attributes are used, and a DataFrame's columns are matched to its rows by label.
Convert a graph from igraph with its `to_networkx()`.

Examples
--------
>>> import graphs
>>> graphs.spectrum(graphs.ring(6)).values.round(6)
array([0., 1., 1., 3., 3., 4.])
>>> import networkx as nx
>>> club = nx.karate_club_graph()
>>> print(graphs.spectrum(club, count=2).values[1].round(4))
1.1871
>>> unweighted = nx.to_scipy_sparse_array(club, weight=None)  # the labs' karate
>>> print(graphs.spectrum(unweighted, count=2).values[1].round(4))
0.4685
"""

import importlib
from typing import TYPE_CHECKING

from graphs.generators.families import (
    barbell,
    complete,
    example,
    grid,
    hypercube,
    path,
    ring,
    star,
    torus,
    tree,
)
from graphs.generators.random_graphs import planted, random
from graphs.graph import Graph
from graphs.laplacian import laplacian_matrix
from graphs.readwrite import read, write
from graphs.spectral.spectrum import Spectrum, spectrum

if TYPE_CHECKING:
    from graphs.clustering.clusters import cluster
    from graphs.points.similarity import from_points
    from graphs.smoothing.api import smooth

# Most launches need none of these, so each is imported from its module on first use.
_LAZY_MODULES = {
    "cluster": "graphs.clustering.clusters",
    "from_points": "graphs.points.similarity",
    "smooth": "graphs.smoothing.api",
}

# In the order of the manual's page.
__all__ = [  # noqa: RUF022
    "spectrum",
    "Spectrum",
    "laplacian_matrix",
    "cluster",
    "smooth",
    "Graph",
    "read",
    "write",
    "from_points",
    "path",
    "ring",
    "complete",
    "star",
    "hypercube",
    "grid",
    "torus",
    "tree",
    "barbell",
    "example",
    "random",
    "planted",
]


def __getattr__(name: str) -> object:
    if name not in _LAZY_MODULES:
        raise AttributeError(f"module 'graphs' has no attribute {name!r}")
    return getattr(importlib.import_module(_LAZY_MODULES[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
