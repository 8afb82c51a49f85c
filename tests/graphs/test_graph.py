from itertools import permutations

import networkx as nx
import numpy as np
import pytest

import graphs
from engine.errors import InputError
from graphs.components import components, hops, largest_component
from graphs.graph import from_arcs, natural_order


def made(labels, arcs, weights=None, **options):
    tails, heads = np.array(arcs, int).reshape(-1, 2).T
    return from_arcs(labels, tails, heads, weights, **options)


@pytest.mark.parametrize(
    "ordered",
    [
        ["1", "2", "10"],
        ["07", "7", "8"],
        ["a2", "A10", "b"],
        ["1,2", "1,10", "2,1"],
        ["9", "1" + "0" * 30, "x"],
    ],
)
def test_labels_sort_as_a_person_would(ordered):
    assert made(ordered[::-1], []).labels == made(ordered, []).labels == tuple(ordered)


def test_attributes_follow_their_vertices():
    assert made(["b", "a"], [], attributes={"x": ["B", "A"]}).attributes == {"x": ("A", "B")}


def test_loops_repeats_and_arcs_are_counted():
    graph = made("abc", [(0, 1), (0, 1), (1, 0), (2, 2), (2, 1)], directed=True)
    assert graph.edges.tolist() == [[0, 1], [1, 2]]
    assert graph.weights is None
    assert [note.split(",")[0] for note in graph.notes] == [
        "Dropped 1 loop (an edge from a vertex to itself).",
        "Merged 1 repeated arc",
        "Made 3 arcs undirected",
    ]


def test_repeats_add_and_directions_take_the_larger():
    graph = made("abc", [(0, 1), (1, 0), (0, 1), (1, 2), (2, 1), (0, 2)], [1, 2.5, 2, 1, 4, 0])
    assert graph.weights.tolist() == [3, 4]
    assert "Dropped 1 edge of weight 0." in graph.notes


@pytest.mark.parametrize("weight", [-1, np.nan, np.inf, 1e300, 1e-300])
def test_bad_weights_are_refused(weight):
    with pytest.raises(InputError, match=r"from a to b.*weights=False"):
        made("ab", [(0, 1)], [weight])


@pytest.mark.parametrize("seed", range(10))
def test_searches_agree_with_networkx(seed):
    graph = graphs.random(80, 0.02, seed)
    other, part, distance = graph.to_networkx(), components(graph), hops(graph)
    pieces = sorted(sorted(int(label) - 1 for label in piece) for piece in nx.connected_components(other))
    assert [np.flatnonzero(part == i).tolist() for i in range(part.max() + 1)] == pieces
    assert largest_component(graph).n == max(map(len, pieces))
    for piece in pieces:
        lengths = nx.shortest_path_length(other, str(piece[0] + 1))
        assert distance[piece].tolist() == [lengths[str(i + 1)] for i in piece]


def test_the_order_of_repeats_changes_no_digit_of_their_sum():
    sums = {made("ab", [(0, 1)] * 3, weights).weights[0] for weights in permutations([0.1, 0.2, 0.3])}
    assert len(sums) == 1


@pytest.mark.parametrize(
    "labels",
    [["n2", "n9", "n10"], ["2", "n1", "n10"], ["n", "n2", "n10"], ["n07", "n7", "n10"], ["m5", "n2", "n10"]],
)
def test_labels_with_a_shared_prefix_are_in_natural_order(labels):
    backwards = labels[::-1]
    assert [backwards[index] for index in natural_order(backwards)] == labels
