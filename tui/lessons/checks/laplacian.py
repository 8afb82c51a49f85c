"""Define the task `laplacian`: compute L = D − A from a list of edges."""

import itertools
from collections.abc import Callable, Sequence

import numpy as np

from engine.arrays import Floats
from tui.lessons.checks.task import Case, Check, Function, Task, WrongSolution, wrong_solution

Edges = Sequence[tuple[int, int]]

_TEMPLATE = '''\
"""The graph Laplacian. Check this file with: eigenlab check laplacian FILE.py"""

import numpy as np


def laplacian(n, edges):
    """Return L = D - A, of shape (n, n), dense or sparse.

    The vertices are 0, 1, ..., n - 1, and some may have no edge. `edges` is a list of pairs (u, v)
    with u != v. An edge has no direction: it is listed once, as (u, v) or as (v, u).
    """
    raise NotImplementedError


if __name__ == "__main__":
    # Your own experiments go here. The check does not run them.
    print(laplacian(3, [(0, 1), (1, 2)]))
'''


def _case(n: int, edges: Edges) -> Case:
    return {"n": n, "edges": list(edges)}


_CHECKS = [
    Check(
        "paths, a star and a complete graph",
        [
            _case(2, [(0, 1)]),
            _case(3, [(0, 1), (1, 2)]),
            _case(4, [(0, 1), (0, 2), (0, 3)]),
            _case(5, list(itertools.combinations(range(5), 2))),
        ],
    ),
    Check(
        "edges in any order and direction",
        [
            _case(2, [(1, 0)]),
            _case(3, [(2, 0), (1, 2)]),
            _case(12, [(7 * u % 12, (7 * u + step) % 12) for step in (1, 4) for u in range(step, 12)]),
        ],
    ),
    Check(
        "several components, and vertices with no edge",
        [
            _case(3, [(0, 1)]),
            _case(3, [(1, 2)]),
            _case(4, [(0, 1), (2, 3)]),
            _case(7, [(0, 1), (1, 2), (0, 2), (4, 5)]),
        ],
    ),
]


def _arcs(n: int, edges: Edges) -> Floats:
    """Return the matrix with a 1 at (u, v) for each pair as it is listed, and not at (v, u)."""
    matrix = np.zeros((n, n))
    for u, v in edges:
        matrix[u, v] = 1
    return matrix


def _laplacian(n: int, edges: Edges, normalized: bool = False) -> Floats:
    import graphs  # slow to load, and the other tasks do not need it

    arcs = _arcs(n, edges)
    return np.asarray(graphs.laplacian_matrix(arcs + arcs.T, normalized=normalized).toarray())


def _from_parts(cause: str, explanation: str, formula: Callable[[Floats, Floats], Floats]) -> WrongSolution:
    """Return a wrong solution that applies `formula` to the correct matrices D and A.

    `cause` and `explanation` describe its mistake, as in Mistake.
    """

    def answer(n: int, edges: Edges) -> Floats:
        L = _laplacian(n, edges)
        D = np.diag(L.diagonal())
        return formula(D, D - L)

    return wrong_solution(cause, explanation, answer)


def _one_direction(degrees: Callable[[Floats], Floats]) -> WrongSolution:
    """Return a wrong solution whose A has each edge in one direction, and whose diagonal is `degrees(A)`."""
    return wrong_solution(
        "one-direction",
        "Your L has each edge in one direction only. An edge (u, v) puts −1 at both L[u, v] and L[v, u], "
        "and adds 1 to both degrees.",
        lambda n, edges: np.diag(degrees(_arcs(n, edges))) - _arcs(n, edges),
    )


def _degrees_at_one_end(n: int, edges: Edges) -> Floats:
    arcs = _arcs(n, edges)
    return np.asarray(np.diag(arcs.sum(axis=1)) - arcs - arcs.T)


def _normalised(n: int, edges: Edges) -> Floats | None:
    # Books differ over a vertex of degree 0.
    return _laplacian(n, edges, normalized=True) if len(_mentioned(edges)) == n else None


def _random_walk(n: int, edges: Edges) -> Floats | None:
    L = _laplacian(n, edges)
    return L / L.diagonal()[:, None] if len(_mentioned(edges)) == n else None


def _mentioned(edges: Edges) -> list[int]:
    """Return the vertices that have an edge, in the order of their first mention."""
    return list(dict.fromkeys(itertools.chain.from_iterable(edges)))


def _on_vertices(vertices: Callable[[int, Edges], Sequence[int]]) -> Callable[..., Floats]:
    """Return a function that computes L on only the rows and columns `vertices(n, edges)`, in order."""

    def answer(n: int, edges: Edges) -> Floats:
        kept = list(vertices(n, edges))
        return _laplacian(n, edges)[np.ix_(kept, kept)]

    return answer


_ISOLATED = "You leave out vertices that have no edge. Take the size from n: each has a row of zeros."
_ORDER = "Your rows follow the order in which the edges mention the vertices. Row u must be vertex u."
_WRONG_SOLUTIONS = [
    _from_parts("adjacency", "You return the adjacency matrix A. L is D − A.", lambda D, A: A),
    _from_parts("wrong-sign", "You return A − D. L is D − A, with the degrees positive.", lambda D, A: A - D),
    _from_parts("wrong-sign", "You return D + A. L is D − A, with −1 for each edge.", lambda D, A: D + A),
    _from_parts("no-adjacency", "You return the degree matrix D alone. L is D − A.", lambda D, A: D),
    _from_parts("wrong-degrees", "Your diagonal is 0. L[u, u] is the degree of u.", lambda D, A: -A),
    _from_parts(
        "wrong-degrees",
        "Your diagonal is 1 where it should count a vertex's edges. Is there an = in place of +=?",
        lambda D, A: np.minimum(D, 1) - A,
    ),
    _from_parts("wrong-degrees", "You return I − A. L is D − A.", lambda D, A: np.eye(len(A)) - A),
    _from_parts(
        "wrong-degrees",
        "You subtract A from the vector of degrees, which numpy repeats in every row. D is np.diag(degrees).",
        lambda D, A: D.diagonal() - A,
    ),
    _from_parts("counted-twice", "You count each edge twice, and return 2L.", lambda D, A: 2 * (D - A)),
    _from_parts("counted-twice", "Your degrees count each edge twice.", lambda D, A: 2 * D - A),
    wrong_solution(
        "wrong-degrees", "An edge (u, v) adds 1 to your degree of u, but not of v.", _degrees_at_one_end
    ),
    _one_direction(lambda arcs: arcs.sum(axis=1)),
    _one_direction(lambda arcs: arcs.sum(axis=0)),
    _one_direction(lambda arcs: arcs.sum(axis=0) + arcs.sum(axis=1)),
    wrong_solution("normalised", "You return the normalised Laplacian D^−½ L D^−½, not D − A.", _normalised),
    wrong_solution("normalised", "You return the random-walk Laplacian I − D⁻¹A, not D − A.", _random_walk),
    wrong_solution(
        "numbered-from-one",
        "You subtract 1 from each vertex, so that vertex 0 lands in the last row. They are numbered from 0.",
        _on_vertices(lambda n, edges: [*range(1, n), 0]),
    ),
    wrong_solution("isolated-vertices", _ISOLATED, _on_vertices(lambda n, edges: sorted(_mentioned(edges)))),
    wrong_solution(
        "isolated-vertices", _ISOLATED, _on_vertices(lambda n, edges: range(max(_mentioned(edges)) + 1))
    ),
    wrong_solution(
        "vertex-order",
        f"{_ORDER} In networkx, add the vertices range(n) before the edges.",
        _on_vertices(lambda n, edges: _mentioned(edges)),
    ),
    wrong_solution(
        "vertex-order",
        _ORDER,
        _on_vertices(lambda n, edges: list(dict.fromkeys([*_mentioned(edges), *range(n)]))),
    ),
]

TASK = Task(
    "laplacian",
    _TEMPLATE,
    [
        Function(
            "laplacian",
            returns="L, with n rows and n columns",
            reference=_laplacian,
            checks=_CHECKS,
            wrong_solutions=_WRONG_SOLUTIONS,
        )
    ],
)
