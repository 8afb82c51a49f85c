"""Compare clusters with the known groups that a vertex attribute gives.

`groups` is (n,), and holds each vertex's cluster from 0. A vertex whose attribute is blank is left out.
"""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Bools, Ints
from engine.errors import InputError
from graphs.graph import Graph


@dataclass(frozen=True)
class Agreement:
    """Hold the name of a vertex attribute, and its adjusted Rand index with the clusters."""

    attribute: str
    adjusted_rand: float


@dataclass(frozen=True)
class ContingencyTable:
    """Hold the number of vertices in each cluster for each of an attribute's commonest `values`."""

    values: list[str]
    counts: Ints  # (values, clusters)
    distinct_values: int  # including those left out


def adjusted_rand(first: Ints, second: Ints) -> float:
    """Return the adjusted Rand index of two partitions: 1 if they are equal, and about 0 by chance.

    `first` and `second` are (n,), and hold each item's group from 0.

    >>> adjusted_rand(np.array([0, 0, 1, 1]), np.array([1, 1, 0, 0]))
    1.0
    """
    in_first = _pairs_together(first)
    in_second = _pairs_together(second)
    in_both = _pairs_together(first * (second.max() + 1) + second)
    pairs = len(first) * (len(first) - 1) // 2
    # (in both − chance) / (the most possible − chance), times 2·pairs above and below to keep whole numbers.
    numerator = 2 * (in_both * pairs - in_first * in_second)
    denominator = (in_first + in_second) * pairs - 2 * in_first * in_second
    return numerator / denominator if denominator else 1.0


def best_agreement(graph: Graph, groups: Ints, attribute: str = "") -> Agreement | None:
    """Return the adjusted Rand index of the clusters `groups` and a vertex attribute, with its name.

    `attribute` is matched in any letter case, and an unknown name raises InputError. If it is empty, use the
    best attribute that has from 2 to m/2 distinct values on m vertices. Return None if there is none.
    """
    agreements = []
    for name in _matching_attributes(graph, attribute) if attribute else graph.attributes:
        has_value, values, codes = _encode_attribute(graph, name)
        # Names, coordinates and constants put no vertices in groups.
        forms_groups = 2 <= len(values) <= len(codes) / 2
        if forms_groups or (attribute and values):
            agreements.append(Agreement(name, adjusted_rand(groups[has_value], codes)))
    return max(agreements, key=lambda agreement: agreement.adjusted_rand, default=None)


def agreement_with(graph: Graph, groups: Ints, attribute: str) -> float:
    """Return the adjusted Rand index of the clusters `groups` and the attribute of exactly this name."""
    has_value, _, codes = _encode_attribute(graph, attribute)
    return adjusted_rand(groups[has_value], codes)


def numbered_like(groups: Ints, reference: Ints) -> Ints:
    """Renumber the clusters of `groups` so that most vertices get the number that `reference` gives them.

    >>> numbered_like(np.array([0, 1, 1, 1]), np.array([1, 0, 0, 1])).tolist()
    [1, 0, 0, 0]
    """
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    k = int(max(groups.max(), reference.max())) + 1
    overlaps = np.bincount(groups * k + reference, minlength=k * k).reshape(k, k)
    # A sparse 0 would forbid its pair. Adding 1 allows every pair, and adds k to every matching.
    _, numbers = min_weight_full_bipartite_matching(csr_array(overlaps + 1), maximize=True)
    return np.asarray(numbers[groups], np.intp)


def contingency_table(graph: Graph, groups: Ints, attribute: str, most_values: int) -> ContingencyTable:
    """Count the vertices by cluster, for the `most_values` commonest values of an attribute.

    The rows are ordered so that good agreement shows as a diagonal.
    """
    has_value, values, codes = _encode_attribute(graph, attribute)
    k = int(groups.max()) + 1
    groups = groups[has_value]
    commonest = np.argsort(-np.bincount(codes), kind="stable")[:most_values]
    counts = np.array([np.bincount(groups[codes == code], minlength=k) for code in commonest])
    order = np.argsort(counts.argmax(axis=1), kind="stable")
    return ContingencyTable([values[code] for code in commonest[order]], counts[order], len(values))


def _pairs_together(groups: Ints) -> int:
    """Return the number of pairs of items that share a group."""
    _, sizes = np.unique(groups, return_counts=True)
    return int(sizes @ (sizes - 1)) // 2


def _matching_attributes(graph: Graph, attribute: str) -> list[str]:
    """Return the graph's attributes with this name in any letter case, or raise InputError if none."""
    names = [name for name in graph.attributes if name.casefold() == attribute.strip().casefold()]
    if not names:
        offer = f"Choose from: {', '.join(graph.attributes)}." if graph.attributes else "It has none."
        raise InputError(f"The graph has no vertex attribute {attribute!r}. {offer}", "attribute")
    return names


def _encode_attribute(graph: Graph, attribute: str) -> tuple[Bools, list[str], Ints]:
    """Encode a vertex attribute as integers.

    Return the (n,) mask of the vertices that have a value, the sorted distinct values, and the index into
    those values of each vertex that has one.
    """
    texts = np.array(graph.attributes[attribute], object)
    has_value = texts != ""
    values, codes = np.unique(texts[has_value], return_inverse=True)
    return has_value, values.tolist(), codes
