"""Build the families of graphs that follow a rule. To add one, write a function marked with `@family`."""

from functools import partial

import numpy as np

from engine import checks
from engine.arrays import Floats, Ints
from engine.errors import Message, Parameter
from engine.limits import DEFAULT_LIMITS, require
from graphs.generators import closed_forms
from graphs.generators.registry import family
from graphs.generators.structured import StructuredGraph, circle_positions
from graphs.graph import Graph, require_size

_LOWER_K = Message("Lower ", Parameter("k"), ".")


@family("Six vertices and seven edges, to work by hand")
def example() -> Graph:
    """Build a graph of six vertices and seven edges, which is small enough to work by hand.

    Returns
    -------
    Graph

    Examples
    --------
    >>> example()
    <Graph with 6 vertices and 7 edges>
    """
    edges = np.array([(1, 2), (1, 5), (2, 3), (2, 5), (3, 4), (4, 5), (4, 6)]) - 1
    positions = np.array([(0, 0.5), (1, 0), (2.2, 0), (2.2, 1), (1, 1), (3.2, 1)], float)
    return StructuredGraph(n=6, m=7, edges=edges.copy, positions=positions.copy)


@family("n vertices in a line: the eigenvectors are cosines")
def path(n: int) -> Graph:
    """Build the path on the vertices 1..n.

        eigenvalues 2 − 2 cos(πj/n), for j = 0..n−1

    Parameters
    ----------
    n : int
        The number of vertices, 1 or more.

    Returns
    -------
    Graph

    Examples
    --------
    >>> path(5)
    <Graph with 5 vertices and 4 edges>
    """
    n = _checked_size(n, least=1, reason="A path needs a vertex")
    return StructuredGraph(
        n=n,
        m=n - 1,
        edges=lambda: _chain_edges(np.arange(n)),
        positions=partial(_lattice_positions, 1, n),
        closed_form=partial(closed_forms.path, n),
    )


@family("n vertices in a circle: the eigenvalues come in pairs")
def ring(n: int) -> Graph:
    """Build the cycle on the vertices 1..n.

        eigenvalues 2 − 2 cos(2πj/n), for j = 0..n−1

    Parameters
    ----------
    n : int
        The number of vertices, 3 or more.

    Returns
    -------
    Graph

    Examples
    --------
    >>> ring(5)
    <Graph with 5 vertices and 5 edges>
    """
    n = _checked_size(n, least=3, reason="A ring needs 3 vertices")
    return StructuredGraph(
        n=n,
        m=n,
        edges=lambda: _chain_edges(np.arange(n + 1) % n),
        positions=partial(circle_positions, n),
        closed_form=partial(closed_forms.ring, n),
    )


@family("Strings of k bits, joined where they differ in one", limit_vertices=False)
def hypercube(k: int) -> Graph:
    """Build the graph of the bit strings of length k, joined where they differ in one bit.

        eigenvalues 2j, each C(k, j) times, for j = 0..k

    Parameters
    ----------
    k : int
        The dimension, from 0 to 60.

    Returns
    -------
    Graph

    Examples
    --------
    >>> hypercube(3)
    <Graph with 8 vertices and 12 edges>
    """
    k = checks.whole(k, "k", 0, reason="A hypercube's dimension cannot be negative")
    require(k, 60, "dimensions", _LOWER_K, "k")

    def edges() -> Ints:
        if k == 0:
            return np.empty((0, 2), np.intp)
        corners = np.arange(2**k)
        # After this reshaping, the two corners along the last axis differ in `bit` alone.
        return np.vstack([_chain_edges(corners.reshape(-1, 2, 2**bit).swapaxes(1, 2)) for bit in range(k)])

    def positions() -> Floats:
        # Each bit is a step in its own direction: a square, a cube in perspective, two such cubes, and so on.
        steps = [(1, 0), (0, -1), (0.45, 0.34), (1.9, -0.5)]
        for bit in range(4, k):
            steps.append((0.3, -0.9 * 2 ** (bit / 2 - 1)) if bit % 2 == 0 else (2 ** (bit / 2 - 0.5), 0.3))
        bits = (np.arange(2**k)[:, None] >> np.arange(k)) & 1
        return np.asarray(bits @ np.array(steps)[:k], float)

    def labels() -> list[str]:
        return [f"{corner:0{k}b}" for corner in range(2**k)] if k else ["ε"]

    return StructuredGraph(
        n=2**k,
        m=k * 2**k // 2,
        edges=edges,
        positions=positions,
        labels=labels,
        closed_form=partial(closed_forms.hypercube, k),
    )


@family("n vertices, every two of them joined")
def complete(n: int) -> Graph:
    """Build the graph on the vertices 1..n in which every two are joined.

        eigenvalues 0 once, and n the other n − 1 times

    Parameters
    ----------
    n : int
        The number of vertices, 1 or more.

    Returns
    -------
    Graph

    Examples
    --------
    >>> complete(5)
    <Graph with 5 vertices and 10 edges>
    """
    n = _checked_size(n, least=1, reason="A complete graph needs a vertex")
    return StructuredGraph(
        n=n,
        m=n * (n - 1) // 2,
        edges=partial(_clique_edges, n),
        positions=partial(circle_positions, n),
        closed_form=partial(closed_forms.complete, n),
    )


@family("One hub, joined to every other vertex")
def star(n: int) -> Graph:
    """Build the graph in which vertex 1 is joined to each of 2..n.

        eigenvalues 0 and n once each, and 1 the other n − 2 times

    Parameters
    ----------
    n : int
        The number of vertices, 1 or more.

    Returns
    -------
    Graph

    Examples
    --------
    >>> star(5)
    <Graph with 5 vertices and 4 edges>
    """
    n = _checked_size(n, least=1, reason="A star needs a vertex")
    return StructuredGraph(
        n=n,
        m=n - 1,
        edges=lambda: np.column_stack([np.zeros(n - 1, np.intp), np.arange(1, n)]),
        positions=lambda: np.vstack([[0, 0], circle_positions(n - 1)]),
        closed_form=partial(closed_forms.star, n),
    )


@family("Rows and columns, like the pixels of an image")
def grid(n: int, width: int | None = None) -> Graph:
    """Build a grid of vertices labelled "row,column", each joined to those beside it.

        eigenvalues: each sum of one of path(n) and one of path(width)

    Parameters
    ----------
    n : int
        The number of rows, 1 or more.
    width : int, optional
        The number of columns; n by default.

    Returns
    -------
    Graph

    Examples
    --------
    >>> grid(2, 3)
    <Graph with 6 vertices and 7 edges>
    """
    rows, columns = _checked_sides(n, width, least=1, reason="A grid needs a row and a column")

    def edges() -> Ints:
        cells = np.arange(rows * columns).reshape(rows, columns)
        return np.vstack([_chain_edges(cells), _chain_edges(cells.T)])

    return StructuredGraph(
        n=rows * columns,
        m=2 * rows * columns - rows - columns,
        edges=edges,
        positions=partial(_lattice_positions, rows, columns),
        labels=partial(_lattice_labels, rows, columns),
        closed_form=partial(closed_forms.grid, rows, columns),
    )


@family("A grid whose rows and columns close into rings")
def torus(n: int, width: int | None = None) -> Graph:
    """Build a grid whose rows and columns close into rings.

        eigenvalues: each sum of one of ring(n) and one of ring(width)

    Parameters
    ----------
    n : int
        The number of rows, 3 or more.
    width : int, optional
        The number of columns; n by default.

    Returns
    -------
    Graph

    Examples
    --------
    >>> torus(3, 4)
    <Graph with 12 vertices and 24 edges>
    """
    rows, columns = _checked_sides(n, width, least=3, reason="A torus needs 3 rows and 3 columns")

    def edges() -> Ints:
        cells = np.pad(np.arange(rows * columns).reshape(rows, columns), (0, 1), "wrap")
        return np.vstack([_chain_edges(cells[:-1]), _chain_edges(cells.T[:-1])])

    return StructuredGraph(
        n=rows * columns,
        m=2 * rows * columns,
        edges=edges,
        positions=partial(_lattice_positions, rows, columns),
        labels=partial(_lattice_labels, rows, columns),
        closed_form=partial(closed_forms.torus, rows, columns),
    )


@family("A binary tree with k levels below its root")
def tree(k: int) -> Graph:
    """Build the full binary tree whose root is 1, and in which the children of u are 2u and 2u + 1.

    Parameters
    ----------
    k : int
        The number of levels below the root, from 0 to 19.

    Returns
    -------
    Graph

    Examples
    --------
    >>> tree(2)
    <Graph with 7 vertices and 6 edges>
    """
    k = checks.whole(k, "k", 0, reason="A tree's depth cannot be negative")
    require(k, 19, "levels below a tree's root", _LOWER_K, "k")
    n = 2 ** (k + 1) - 1

    def edges() -> Ints:
        children = np.arange(1, n)
        return np.column_stack([(children - 1) // 2, children])

    def positions() -> Floats:
        level = np.repeat(np.arange(k + 1), 2 ** np.arange(k + 1))
        return np.column_stack([(np.arange(n) + 1.5) / 2.0**level * 2, -level / max(k, 1)])

    return StructuredGraph(n=n, m=n - 1, edges=edges, positions=positions)


@family("Two complete graphs and one bridge: a bottleneck")
def barbell(n: int) -> Graph:
    """Build two complete graphs, on 1..n and n+1..2n, and a bridge from n to n + 1.

    Parameters
    ----------
    n : int
        The number of vertices at each end, 1 or more.

    Returns
    -------
    Graph

    Examples
    --------
    >>> barbell(3)
    <Graph with 6 vertices and 7 edges>
    """
    n = _checked_size(n, least=1, reason="Each end of a barbell needs a vertex")

    def edges() -> Ints:
        return np.vstack([_clique_edges(n), [n - 1, n], _clique_edges(n) + n])

    def positions() -> Floats:
        angles = 2 * np.pi * np.arange(1, n + 1) / n
        left = np.column_stack([np.cos(angles) - 1.5, np.sin(angles)])
        return np.vstack([left, -left[::-1]])

    return StructuredGraph(n=2 * n, m=n * (n - 1) + 1, edges=edges, positions=positions)


def _checked_size(n: int, *, least: int, reason: str) -> int:
    """Return n as an int, if it is from `least` to the limit on vertices.

    Otherwise raise an InputError, which opens with `reason` if n is too small.
    """
    n = checks.whole(n, "n", least, reason=reason)
    require_size(n, 0, DEFAULT_LIMITS, "n")
    return n


def _checked_sides(n: int, width: int | None, *, least: int, reason: str) -> tuple[int, int]:
    """Return the numbers of rows and columns, checked as in `_checked_size`. `width` defaults to n."""
    rows = checks.whole(n, "n", least, reason=reason)
    columns = rows if width is None else checks.whole(width, "width", least, reason=reason)
    remedy = Message("Lower ", Parameter("n"), " or ", Parameter("width"), ".")
    require(rows * columns, DEFAULT_LIMITS.vertices, "vertices", remedy, "n", "width")
    return rows, columns


def _chain_edges(vertices: Ints) -> Ints:
    """Return the (m, 2) edges that join each entry of `vertices` to the next along the last axis."""
    return np.column_stack([vertices[..., :-1].ravel(), vertices[..., 1:].ravel()])


def _clique_edges(n: int) -> Ints:
    return np.column_stack(np.triu_indices(n, 1))


def _lattice_labels(rows: int, columns: int) -> list[str]:
    return [f"{row + 1},{column + 1}" for row in range(rows) for column in range(columns)]


def _lattice_positions(rows: int, columns: int) -> Floats:
    """Return the (rows·columns, 2) positions of a grid, row by row from the top."""
    row, column = np.divmod(np.arange(rows * columns), columns)
    return np.column_stack([column, -row]).astype(float)
