"""Graphs whose edges are drawn at random, each pair of vertices independently."""

import math

import numpy as np

from engine.arrays import Ints
from engine.errors import InputError
from engine.limits import Limits
from graphs.families import require_size, whole
from graphs.graph import Graph, from_arcs


def random(n: int, p: float, seed: int = 0) -> Graph:
    """Vertices 1..n, each two joined with probability p (Erdős and Rényi's model)."""
    labels, tails, heads = _draw(n, 1, p, 0, seed)
    return from_arcs(labels, tails, heads, ordered=True)


def planted(n: int, groups: int, p: float, q: float, seed: int = 0) -> Graph:
    """`groups` groups of n vertices, joined with probability p within a group and q between groups.

    The vertex attribute `group` holds the truth.
    """
    labels, tails, heads = _draw(n, groups, p, q, seed)
    return from_arcs(
        labels,
        tails,
        heads,
        attributes={"group": [str(i // n + 1) for i in range(len(labels))]},
        ordered=True,
    )


def expected_edges(n: int, groups: int, p: float, q: float) -> float:
    within = groups * math.comb(n, 2)
    return p * within + q * (math.comb(groups * n, 2) - within)


def _draw(n: int, groups: int, p: float, q: float, seed: int) -> tuple[list[str], Ints, Ints]:
    n, groups = (
        whole(n, 1, "A graph needs a vertex", "n"),
        whole(groups, 1, "There must be a group", "groups"),
    )
    for name, chance in (("p", p), ("q", q)):
        if not 0 <= chance <= 1:
            raise InputError(f"{name} is a probability, so it must be from 0 to 1, not {chance}.", name)
    require_size(n * groups, expected_edges(n, groups, p, q), Limits(), "n", "p")
    inside, outside = np.random.default_rng(seed).spawn(2)
    group, pair = np.divmod(_successes(groups * math.comb(n, 2), p, inside), max(math.comb(n, 2), 1))
    within = _unrank(pair) + group * n
    pair, cell = np.divmod(_successes(math.comb(groups, 2) * n * n, q, outside), n * n)
    tails, heads = np.hstack([within, _unrank(pair) * n + np.divmod(cell, n)])
    return [str(i + 1) for i in range(n * groups)], tails, heads


def _successes(trials: int, chance: float, rng: np.random.Generator) -> Ints:
    if trials <= 4_000_000 or chance == 0:  # a number for each pair, so that raising p only adds edges
        return np.flatnonzero(rng.random(trials if chance else 0) < chance)
    found = [np.array([-1])]
    while found[-1][-1] < trials:  # leap from one success to the next
        leaps = np.minimum(rng.geometric(chance, 100_000), trials + 1)
        found.append(found[-1][-1] + np.cumsum(leaps))
    places = np.concatenate(found)[1:]
    return places[places < trials]


def _unrank(ranks: Ints) -> Ints:
    """The pairs (0, 1), (0, 2), (1, 2), (0, 3), … at these places, as two rows."""
    high = ((1 + np.sqrt(1 + 8.0 * ranks)) // 2).astype(np.intp)
    return np.array([ranks - high * (high - 1) // 2, high])
