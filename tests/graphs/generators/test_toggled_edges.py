"""Adding and removing one edge at a time, by rewriting the texts of the edits."""

import numpy as np
import pytest

from graphs.generators.edits import Edits, typed_graph, with_added, with_removed


def edited(graph, add, remove):
    graph = with_removed(graph, remove) if remove else graph
    return with_added(graph, add) if add else graph


def pairs(graph):
    return {frozenset(graph.labels[end] for end in edge) for edge in graph.edges}


@pytest.mark.parametrize(
    ("edges", "add", "remove"),
    [
        ("1-2-3-4-1", "", ""),
        ("1-2:3 2-3 3-4", "1-2:5 2-3 4-a-b c", "3-4"),
        ("1-2-3-4 2-4", "1-2 4-1", "1-2 4"),
        ('"New York"-"a-b" "a-b"-a a-b \'5" disk\'-"-1" "-1"-"1.5"', "", ""),
    ],
)
def test_a_toggle_changes_that_edge_and_nothing_else(edges, add, remove):
    original = typed_graph(edges)
    graph = edited(original, add, remove)
    rng = np.random.default_rng(0)
    for _ in range(60):
        u, v = map(str, rng.choice(graph.labels, 2, replace=False))
        pair = frozenset((u, v))
        texts = Edits.of(original, add, remove).toggled(u, v, pair in pairs(graph))
        add, remove = texts["add"], texts["remove"]
        toggled = edited(original, add, remove)
        assert pairs(toggled) == pairs(graph) ^ {pair}
        assert set(toggled.labels) == set(graph.labels)
        graph = toggled


def test_an_edge_that_is_put_back_has_its_weight_again():
    texts = Edits.of(typed_graph("1-2:3 2-3"), "", "2-1").toggled("1", "2", is_joined=False)
    assert texts == {"add": "", "remove": ""}
