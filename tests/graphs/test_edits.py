import networkx as nx
import pytest

import graphs
from engine.errors import InputError
from graphs.convert import as_graph
from graphs.edits import added, removed, typed


def pairs(graph):
    return {(graph.labels[i], graph.labels[j]) for i, j in graph.edges}


@pytest.mark.parametrize(
    "text",
    [
        "1-2 2-3",
        "1-2,2-3",
        " 2 - 1 ;\n3 - 2, ",
        "1-2-3",
        "1 2 3 1-2 2-3",
        "1–2 2—3",
        "1--2 2->3",
        "{{1,2}, {2,3}}",
        "[(1, 2), (2, 3)]",
        "(1 2) (2 3)",
        "{1-2, 2-3}",
        "\"1\"-'2' 2-3",
    ],
)
def test_ways_to_type_a_path(text):
    graph = typed(text)
    assert (graph.labels, pairs(graph), graph.weights) == (("1", "2", "3"), {("1", "2"), ("2", "3")}, None)


def test_weights_and_lone_vertices():
    graph = typed("a-b:1e-3 b-c z")
    assert (graph.labels, graph.weights.tolist()) == (("a", "b", "c", "z"), [0.001, 1])
    assert "alone: z" in graph.notes[0]
    assert typed("a-b:-5", weights=False).weights is None


@pytest.mark.parametrize(
    "text",
    [
        "1,2 2,3",
        "1 2, 3 4",
        "1 2\n3 4",
        "1-2 0.5 2-3 0.7",
        "1-2 2 3",
        "1-",
        "-1",
        "1-2:x",
        "1-2:0,5",
        "1-2:-1",
        "(1,2,3)",
        ",",
    ],
)
def test_what_could_be_misread_is_refused(text):
    with pytest.raises(InputError) as caught:
        typed(text)
    assert caught.value.fields == ("edges",)


def test_a_ring_less_an_edge_is_a_path():
    found = graphs.spectrum(removed(graphs.ring(9), "9-1"))
    assert found.values == pytest.approx(graphs.spectrum(graphs.path(9)).values)
    assert pairs(added(graphs.path(9), "1-9")) == pairs(graphs.ring(9))


def test_labels_with_hyphens_spaces_commas_and_signs():
    graph = as_graph(nx.Graph([("New York", "Winston-Salem"), ("Rome", "New York"), ("-1", "-2")]))
    assert pairs(removed(graph, "new york-Winston-Salem -1--2")) == {("New York", "Rome")}
    assert pairs(added(graph, "Winston-Salem - Rome")) - pairs(graph) == {("Rome", "Winston-Salem")}
    assert removed(graphs.grid(2), "1,1-1,2 2,1-2,2").m == 2


def test_an_ambiguous_edit_asks_for_quotes():
    graph = as_graph(nx.empty_graph(["a", "a-b", "b-c", "c"]))
    with pytest.raises(InputError, match="quotes"):
        added(graph, "a-b-c")
    assert pairs(added(graph, '"a"-"b-c"')) == {("a", "b-c")}


def test_new_vertices_new_weights_and_removed_vertices():
    graph = added(graphs.planted(2, 1, 1, 0), "1-2:3 2-x")
    assert (graph.weights.tolist(), graph.attributes["group"]) == ([3, 1], ("1", "1", ""))
    assert graph.notes == ("Added 2-x.", "Changed the weight of 1-2.", "New vertices: x.")
    assert added(graph, "2-1").weights.tolist() == [3, 1]
    assert removed(graphs.star(4), "1").labels == ("2", "3", "4")


@pytest.mark.parametrize(
    ("edit", "text", "cause"),
    [
        (removed, "1-3", "1 is joined to 2"),
        (removed, "1-9", "no vertex '9'"),
        (removed, "1 2 3", "every vertex"),
        (added, "1 3", "hyphen"),
        (added, "2-2", "loop"),
        (added, "1-3:nan", "positive"),
    ],
)
def test_impossible_edits_are_refused(edit, text, cause):
    with pytest.raises(InputError, match=cause):
        edit(graphs.path(3), text)
