"""Draw random graphs, in which each pair of vertices is joined independently."""

import math

import numpy as np

from engine import checks
from engine.arrays import Ints
from engine.errors import InputError, Message, Parameter
from engine.limits import DEFAULT_LIMITS
from graphs.generators.registry import family
from graphs.graph import Graph, from_arcs, require_size

# Up to this many pairs, each gets a random number of its own, so that raising p only adds edges.
_MAX_DRAWS = 4_000_000


def _expected_size(n: int, p: float, groups: int = 1, q: float = 0, seed: int = 0) -> tuple[int, float]:
    """Return the number of vertices and the expected number of edges, for the arguments of `planted`."""
    pairs_within = groups * math.comb(n, 2)
    pairs_between = math.comb(groups * n, 2) - pairs_within
    return groups * n, p * pairs_within + q * pairs_between


@family("n vertices, each two joined with chance p", expected_size=_expected_size)
def random(n: int, p: float, seed: int = 0) -> Graph:
    """Draw a graph on the vertices 1..n, joining each pair independently (Erdős and Rényi's model).

    Parameters
    ----------
    n : int
        The number of vertices, 1 or more.
    p : float
        The probability of each edge.
    seed : int
        Which random draw to use.

    Returns
    -------
    Graph

    Examples
    --------
    >>> random(5, p=1)
    <Graph with 5 vertices and 10 edges>
    """
    labels, (tails, heads) = _draw(n, groups=1, p=p, q=0, seed=seed)
    return from_arcs(labels, tails, heads, ordered=True)


@family("Random groups, with edges by chance p within and q between", expected_size=_expected_size)
def planted(n: int, groups: int, p: float, q: float, seed: int = 0) -> Graph:
    """Draw a graph with planted groups, joining each pair of vertices independently.

    Parameters
    ----------
    n : int
        The number of vertices in each group, 1 or more.
    groups : int
        The number of groups.
    p, q : float
        The probability of an edge within a group, and of one between groups.
    seed : int
        Which random draw to use.

    Returns
    -------
    Graph
        Its vertex attribute `group` holds the truth.

    Examples
    --------
    >>> planted(4, groups=3, p=1, q=0)
    <Graph with 12 vertices and 18 edges>
    """
    labels, (tails, heads) = _draw(n, groups=groups, p=p, q=q, seed=seed)
    truth = [str(vertex // n + 1) for vertex in range(len(labels))]
    return from_arcs(labels, tails, heads, attributes={"group": truth}, ordered=True)


def _draw(n: int, *, groups: int, p: float, q: float, seed: int) -> tuple[list[str], Ints]:
    """Check the arguments of `planted`, and return the labels and the (2, m) edges of a random draw."""
    n = checks.whole(n, "n", 1, reason="A graph needs a vertex")
    groups = checks.whole(groups, "groups", 1, reason="There must be a group")
    seed = checks.whole(seed, "seed", 0, reason="A seed cannot be negative")
    for name, chance in (("p", p), ("q", q)):
        if not 0 <= checks.scalar(chance, name) <= 1:
            rule = f" is a probability, so it must be from 0 to 1, not {chance}."
            raise InputError(Message(Parameter(name), rule), name)
    require_size(*_expected_size(n, p, groups, q), DEFAULT_LIMITS, "n", "p")
    rng_within, rng_between = np.random.default_rng(seed).spawn(2)

    pairs_per_group = math.comb(n, 2)
    group, pair = np.divmod(_successes(groups * pairs_per_group, p, rng_within), max(pairs_per_group, 1))
    within = _pairs_at(pair) + group * n

    group_pair, cell = np.divmod(_successes(math.comb(groups, 2) * n * n, q, rng_between), n * n)
    between = _pairs_at(group_pair) * n + np.divmod(cell, n)
    return [str(vertex + 1) for vertex in range(n * groups)], np.hstack([within, between])


def _successes(trials: int, chance: float, rng: np.random.Generator) -> Ints:
    """Draw independent trials with this `chance` of success, and return the successes' ascending indices."""
    if chance == 0:
        return np.arange(0)
    if trials <= _MAX_DRAWS:
        return np.flatnonzero(rng.random(trials) < chance)
    batches = []
    last = -1
    while last < trials:  # draw the gaps between successes, which are far fewer than the trials
        gaps = np.minimum(rng.geometric(chance, 100_000), trials + 1)
        batches.append(last + np.cumsum(gaps))
        last = batches[-1][-1]
    indices = np.concatenate(batches)
    return np.asarray(indices[indices < trials])


def _pairs_at(ranks: Ints) -> Ints:
    """Return the pairs with these indices in the sequence (0, 1), (0, 2), (1, 2), (0, 3), …, as two rows."""
    high = ((1 + np.sqrt(1 + 8.0 * ranks)) // 2).astype(np.intp)
    return np.array([ranks - high * (high - 1) // 2, high])
