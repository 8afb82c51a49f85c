import networkx as nx
import pytest

import graphs
from engine.errors import InputError
from graphs.convert import as_graph
from graphs.generators.edits import typed_graph, with_added, with_removed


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
    graph = typed_graph(text)
    assert (graph.labels, pairs(graph), graph.weights) == (("1", "2", "3"), {("1", "2"), ("2", "3")}, None)


def test_weights_and_lone_vertices():
    graph = typed_graph("a-b:1e-3 b-c z")
    assert (graph.labels, graph.weights.tolist()) == (("a", "b", "c", "z"), [0.001, 1])
    assert "alone: z" in graph.notes[0]
    assert typed_graph("a-b:-5", weights=False).weights is None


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
        typed_graph(text)
    assert caught.value.fields == ("edges",)


def test_a_ring_less_an_edge_is_a_path():
    spectrum = graphs.spectrum(with_removed(graphs.ring(9), "9-1"))
    assert spectrum.values == pytest.approx(graphs.spectrum(graphs.path(9)).values)
    assert pairs(with_added(graphs.path(9), "1-9")) == pairs(graphs.ring(9))


def test_labels_with_hyphens_spaces_commas_and_signs():
    graph = as_graph(nx.Graph([("New York", "Winston-Salem"), ("Rome", "New York"), ("-1", "-2")]))
    assert pairs(with_removed(graph, "new york-Winston-Salem -1--2")) == {("New York", "Rome")}
    assert pairs(with_added(graph, "Winston-Salem - Rome")) - pairs(graph) == {("Rome", "Winston-Salem")}
    assert with_removed(graphs.grid(2), "1,1-1,2 2,1-2,2").m == 2


def test_an_ambiguous_edit_asks_for_quotes():
    graph = as_graph(nx.empty_graph(["a", "a-b", "b-c", "c"]))
    with pytest.raises(InputError, match="quotes"):
        with_added(graph, "a-b-c")
    assert pairs(with_added(graph, '"a"-"b-c"')) == {("a", "b-c")}


def test_new_vertices_new_weights_and_removed_vertices():
    graph = with_added(graphs.planted(2, 1, 1, 0), "1-2:3 2-x")
    assert (graph.weights.tolist(), graph.attributes["group"]) == ([3, 1], ("1", "1", ""))
    assert graph.notes == ("Added 2-x.", "Changed the weight of 1-2.", "New vertices: x.")
    assert with_added(graph, "2-1").weights.tolist() == [3, 1]
    assert with_removed(graphs.star(4), "1").labels == ("2", "3", "4")


@pytest.mark.parametrize(
    ("edit", "text", "cause"),
    [
        (with_removed, "1-3", "1 is joined to 2"),
        (with_removed, "1-9", "no vertex '9'"),
        (with_removed, "1 2 3", "every vertex"),
        (with_added, "1 3", "hyphen"),
        (with_added, "2-2", "loop"),
        (with_added, "1-3:nan", "positive"),
    ],
)
def test_impossible_edits_are_refused(edit, text, cause):
    with pytest.raises(InputError, match=cause):
        edit(graphs.path(3), text)
