"""Graphs given by a rule. Each knows its size at once, and builds its edges only when they are asked for."""

import operator
from collections.abc import Callable, Iterable
from functools import cached_property, partial

import numpy as np

from engine.arrays import Floats, Ints
from engine.errors import InputError
from engine.limits import Limits, require
from graphs import closed_forms
from graphs.closed_forms import ClosedForm
from graphs.graph import Graph


class Family(Graph):
    """A connected graph without weights. `pairs` lists each edge once, and `places` is its usual drawing."""

    weights = None
    notes = ()
    _size: tuple[int, int]
    _pairs: Callable[[], Ints]
    _names: Callable[[], Iterable[str]] | None
    places: Callable[[], Floats]
    closed_form: Callable[[bool], ClosedForm | None]  # given whether the Laplacian is normalised

    def __init__(
        self,
        n: int,
        m: int,
        pairs: Callable[[], Ints],
        places: Callable[[], Floats],
        closed_form: Callable[[bool], ClosedForm | None] = lambda normalized: None,
        names: Callable[[], Iterable[str]] | None = None,
    ) -> None:
        vars(self).update(
            _size=(n, m), _pairs=pairs, _names=names, places=places, closed_form=closed_form, attributes={}
        )

    @property
    def n(self) -> int:
        return self._size[0]

    @property
    def m(self) -> int:
        return self._size[1]

    @cached_property
    def labels(self) -> tuple[str, ...]:
        require_size(self.n, 0, Limits())
        return tuple(self._names() if self._names else map(str, range(1, self.n + 1)))

    @cached_property
    def edges(self) -> Ints:
        require_size(self.n, self.m, Limits())
        ends = self._pairs()
        keys = np.sort(ends.min(axis=1) * self.n + ends.max(axis=1))
        return np.column_stack(np.divmod(keys, self.n))


def require_size(n: float, m: float, limits: Limits, *fields: str) -> None:
    require(n, limits.vertices, "vertices", "Choose a smaller graph.", *fields)
    require(m, limits.edges, "edges", "Choose a smaller graph.", *fields)


def whole(value: int, least: int, need: str, field: str) -> int:
    """`value` as an int, if it is a whole number and at least `least`. `need` says so in words."""
    try:
        if (number := operator.index(value)) >= least:
            return number
    except TypeError:
        raise InputError(f"{field} must be a whole number, not {value!r}.", field) from None
    raise InputError(f"{need}, but {field} is {value}. Raise {field} to {least} or more.", field)


def path(n: int) -> Graph:
    """Vertices 1..n in a line."""
    n = _order(n, 1, "A path needs a vertex")
    return Family(
        n, n - 1, lambda: _links(np.arange(n)), partial(_lattice, 1, n), partial(closed_forms.path, n)
    )


def ring(n: int) -> Graph:
    """Vertices 1..n in a cycle."""
    n = _order(n, 3, "A ring needs 3 vertices")
    return Family(
        n, n, lambda: _links(np.arange(n + 1) % n), partial(circle, n), partial(closed_forms.ring, n)
    )


def hypercube(k: int) -> Graph:
    """The bit strings of length k, joined where they differ in one bit."""
    k = whole(k, 0, "A hypercube's dimension cannot be negative", "k")
    require(k, 60, "dimensions", "Lower k.", "k")

    def pairs() -> Ints:
        corners = np.arange(2**k)
        return np.vstack(
            [_links(corners.reshape(-1, 2, 2**bit).swapaxes(1, 2)) for bit in range(k)] or [_NONE]
        )

    def places() -> Floats:
        # Each bit is a step in its own direction: a square, a cube in perspective, two such cubes, and so on.
        steps = [(1, 0), (0, -1), (0.45, 0.34), (1.9, -0.5)]
        steps += [
            (0.3, -0.9 * 2 ** (bit / 2 - 1)) if bit % 2 == 0 else (2 ** (bit / 2 - 0.5), 0.3)
            for bit in range(4, k)
        ]
        return np.asarray((np.arange(2**k)[:, None] >> np.arange(k) & 1) @ np.array(steps)[:k], float)

    def names() -> list[str]:
        return [f"{corner:0{k}b}" for corner in range(2**k)] if k else ["ε"]

    return Family(2**k, k * 2**k // 2, pairs, places, partial(closed_forms.hypercube, k), names)


def complete(n: int) -> Graph:
    """Vertices 1..n, every two of them joined."""
    n = _order(n, 1, "A complete graph needs a vertex")
    return Family(
        n, n * (n - 1) // 2, partial(_clique, n), partial(circle, n), partial(closed_forms.complete, n)
    )


def star(n: int) -> Graph:
    """Vertex 1, joined to each of 2..n."""
    n = _order(n, 1, "A star needs a vertex")
    return Family(
        n,
        n - 1,
        lambda: np.outer(np.arange(1, n), [0, 1]),
        lambda: np.vstack([[0, 0], circle(n - 1)]),
        partial(closed_forms.star, n),
    )


def grid(n: int, width: int | None = None) -> Graph:
    """n rows of `width` vertices (n by default), labelled "row,column", each joined to those beside it."""
    rows, columns = _sides(n, width, 1, "A grid needs a row and a column")

    def pairs() -> Ints:
        cells = np.arange(rows * columns).reshape(rows, columns)
        return np.vstack([_links(cells), _links(cells.T)])

    size, form = rows * columns, partial(closed_forms.grid, rows, columns)
    places, names = partial(_lattice, rows, columns), partial(_cells, rows, columns)
    return Family(size, 2 * size - rows - columns, pairs, places, form, names)


def torus(n: int, width: int | None = None) -> Graph:
    """A grid whose rows and columns close into rings."""
    rows, columns = _sides(n, width, 3, "A torus needs 3 rows and 3 columns")

    def pairs() -> Ints:
        cells = np.pad(np.arange(rows * columns).reshape(rows, columns), (0, 1), "wrap")
        return np.vstack([_links(cells[:-1]), _links(cells.T[:-1])])

    size, form = rows * columns, partial(closed_forms.torus, rows, columns)
    return Family(
        size, 2 * size, pairs, partial(_lattice, rows, columns), form, partial(_cells, rows, columns)
    )


def tree(k: int) -> Graph:
    """The full binary tree with k levels below its root 1. The children of u are 2u and 2u + 1."""
    k = whole(k, 0, "A tree's depth cannot be negative", "k")
    require(k, 19, "levels below a tree's root", "Lower k.", "k")
    n = 2 ** (k + 1) - 1

    def places() -> Floats:
        level = np.repeat(np.arange(k + 1), 2 ** np.arange(k + 1))
        return np.column_stack([(np.arange(n) + 1.5) / 2.0**level * 2, -level / max(k, 1)])

    return Family(n, n - 1, lambda: np.column_stack([np.arange(n - 1) // 2, np.arange(1, n)]), places)


def barbell(n: int) -> Graph:
    """Two complete graphs, on 1..n and n+1..2n, and a bridge from n to n + 1."""
    n = _order(n, 1, "Each end of a barbell needs a vertex")

    def places() -> Floats:
        angles = 2 * np.pi * np.arange(1, n + 1) / n
        left = np.column_stack([np.cos(angles) - 1.5, np.sin(angles)])
        return np.vstack([left, -left[::-1]])

    return Family(2 * n, n * (n - 1) + 1, lambda: np.vstack([_clique(n), [n - 1, n], _clique(n) + n]), places)


def example() -> Graph:
    """Six vertices and seven edges: small enough to work by hand."""
    pairs = np.array([(1, 2), (1, 5), (2, 3), (2, 5), (3, 4), (4, 5), (4, 6)]) - 1
    places = np.array([(0, 0.5), (1, 0), (2.2, 0), (2.2, 1), (1, 1), (3.2, 1)], float)
    return Family(6, 7, pairs.copy, places.copy)


_NONE = np.empty((0, 2), np.intp)


def _order(n: int, least: int, need: str) -> int:
    n = whole(n, least, need, "n")
    require_size(n, 0, Limits(), "n")
    return n


def _sides(n: int, width: int | None, least: int, need: str) -> tuple[int, int]:
    rows = whole(n, least, need, "n")
    columns = rows if width is None else whole(width, least, need, "width")
    require(rows * columns, Limits().vertices, "vertices", "Lower n or width.", "n", "width")
    return rows, columns


def _links(lines: Ints) -> Ints:
    """Each vertex with the next along the last axis."""
    return np.column_stack([lines[..., :-1].ravel(), lines[..., 1:].ravel()])


def _clique(n: int) -> Ints:
    return np.column_stack(np.triu_indices(n, 1))


def _cells(rows: int, columns: int) -> list[str]:
    return [f"{row + 1},{column + 1}" for row in range(rows) for column in range(columns)]


def _lattice(rows: int, columns: int) -> Floats:
    row, column = np.divmod(np.arange(rows * columns), columns)
    return np.column_stack([column, -row]).astype(float)


def circle(n: int) -> Floats:
    angles = np.linspace(0, 2 * np.pi, n, endpoint=False)
    return np.column_stack([np.sin(angles), np.cos(angles)])
