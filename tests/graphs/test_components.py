from graphs.components import components, hops, largest_component
from graphs.generators.edits import typed_graph


def test_components_are_numbered_by_their_first_vertices_and_hops_start_there():
    graph = typed_graph("1-7:9 7-4 1-6 6-8 8-4 3-5 2")
    assert components(graph).tolist() == [0, 1, 2, 0, 2, 0, 0, 0]
    assert hops(graph).tolist() == [0, 0, 0, 2, 1, 1, 1, 2]


def test_the_first_of_equal_components_is_the_largest_and_keeps_its_weights():
    graph = largest_component(typed_graph("1 3-5:7 2-4:3"))
    assert (graph.labels, graph.edges.tolist(), graph.weights.tolist()) == (("2", "4"), [[0, 1]], [3])
