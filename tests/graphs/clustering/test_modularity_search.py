"""Choosing a network's K and method, local moves, and doubting the result."""

import itertools

import networkx as nx
import numpy as np
import pytest

import graphs
from engine.limits import Limits
from graphs.clustering.local_moves import move_vertices
from graphs.clustering.modularity_search import modularity_bound
from graphs.clustering.significance import expected_modularity, rewired
from graphs.convert import as_graph
from graphs.generators.edits import with_added


def modularity(g, assignment):
    return nx.community.modularity(g, nx.utils.groups(dict(zip(g, assignment, strict=True))).values())


def louvain(g):
    return nx.community.modularity(g, nx.community.louvain_communities(g, seed=0))


def test_the_karate_club_gets_its_proven_optimum():
    club = nx.Graph(nx.karate_club_graph().edges)
    assert graphs.cluster(club).modularity == pytest.approx(0.4198, abs=5e-5)


@pytest.mark.parametrize(
    "g",
    [
        nx.les_miserables_graph(),
        nx.florentine_families_graph(),
        nx.powerlaw_cluster_graph(300, 2, 0.6, seed=0),
        nx.random_geometric_graph(400, 0.05, seed=0),
        nx.disjoint_union_all([nx.barbell_graph(12, 0), *[nx.path_graph(3)] * 150]),
    ],
    ids=["novel", "families", "hubs", "in pieces", "mostly tiny components"],
)
def test_the_modularity_is_near_louvains(g):
    assert modularity(g, graphs.cluster(g).assignment) > 0.95 * louvain(g)


@pytest.mark.parametrize(
    ("name", "leiden"),
    [("USAir97.net", 0.206), ("facebook_ego0.edges", 0.452), ("lopho_network.csv", 0.502)],
)
def test_real_networks_come_near_leiden(public_data, name, leiden):
    assert graphs.cluster(graphs.read(public_data / "graphs" / name)).modularity > 0.98 * leiden


def test_the_search_goes_past_40_while_modularity_rises():
    assert graphs.cluster(graphs.planted(12, 75, 1, 0.0003)).k > 60


@pytest.mark.parametrize("seed", range(6))
def test_no_partition_exceeds_the_bound_from_the_eigenvalues(seed):
    g = nx.planted_partition_graph(2 + seed % 2, 3 - seed % 2, 1, 0.15, seed=seed)
    best = max(modularity(g, (0, *rest)) for rest in itertools.product(range(3), repeat=5))
    values = nx.normalized_laplacian_spectrum(g)
    assert best <= modularity_bound(values) + 1e-12 <= modularity_bound(values[:2]) + 2e-12
    assert best <= modularity_bound(values, 3) + 1e-12 <= modularity_bound(values) + 2e-12


def test_the_bound_is_reached_by_equal_components():
    values = nx.normalized_laplacian_spectrum(nx.caveman_graph(5, 4))
    assert modularity_bound(values) == pytest.approx(1 - 1 / 5)
    assert modularity_bound(values, 3) == pytest.approx(1 - 1 / 3)


def test_a_decisive_gap_needs_no_search():
    assert graphs.cluster(graphs.planted(50, 3, 0.9, 0.02)).search is None


def test_a_gap_that_scores_nearly_as_well_is_kept():
    # Pairs of these cliques have modularity 0.888, and the cliques themselves 0.876.
    result = graphs.cluster(nx.ring_of_cliques(30, 5))
    assert result.search.best.k < 30
    assert result.assignment.tolist() == np.repeat(range(1, 31), 5).tolist()


def test_a_gap_that_scores_much_less_is_passed_over():
    result = graphs.cluster(with_added(graphs.planted(20, 4, 0.5, 0.08), "a-b-c-a 1-a:0.001"))
    assert result.eigengap.suggested == 2
    assert result.k >= 4


def test_a_graph_with_no_partition_above_0_gets_two_clusters():
    assert graphs.cluster(graphs.complete(12)).k == 2


def test_low_limits_shorten_the_search_and_do_not_refuse():
    graph = graphs.grid(30)
    assert 2 < graphs.cluster(graph, limits=Limits(cells=40 * graph.n)).search.trials[-1].k <= 20


@pytest.mark.parametrize("graph", [graphs.example(), graphs.ring(30), as_graph(nx.karate_club_graph())])
def test_two_clusters_of_a_well_knit_graph_are_the_sweeps(graph):
    assert graphs.cluster(graph, 2).split.is_sweep


def test_a_given_k_is_regularised_where_a_tail_would_take_a_cluster():
    graph = with_added(graphs.planted(100, 2, 0.3, 0.05), "1-a-b-c-d-e-f-g-h")
    assert graphs.cluster(graph, 2).assignment[:200].tolist() == [1] * 100 + [2] * 100


def test_the_power_grid_in_two_is_not_regularised(public_data):
    assert not graphs.cluster(graphs.read(public_data / "graphs/out.opsahl-powergrid"), 2).regularized


@pytest.mark.parametrize("regularize", [False, True])
def test_a_switch_that_is_set_binds_the_search(regularize):
    assert graphs.cluster(nx.les_miserables_graph(), regularize=regularize).regularized == regularize


def test_the_notes_count_the_vertices_that_moved():
    graph = graphs.random(60, 0.1)
    result = graphs.cluster(graph)
    moved = np.count_nonzero(move_vertices(graph, result.split.groups) != result.split.groups)
    assert any(f"After k-means, {moved} vertices moved" in note for note in result.notes)


def test_no_vertex_moves_if_k_is_given():
    graph = graphs.random(60, 0.1)
    result = graphs.cluster(graph, 6)
    assert not np.array_equal(move_vertices(graph, result.groups), result.groups)


@pytest.mark.parametrize("seed", range(4))
def test_after_local_moves_no_move_to_a_neighbours_cluster_gains(seed):
    rng = np.random.default_rng(seed)
    g = nx.gnp_random_graph(20, 0.25, seed=seed)
    nx.set_edge_attributes(g, {edge: rng.lognormal() for edge in g.edges}, "weight")
    groups = move_vertices(as_graph(g), np.arange(20) % 4)
    assert set(groups) == {0, 1, 2, 3}
    moves = [(u, v) for u, v in itertools.permutations(g, 2) if v in g[u] and sum(groups == groups[u]) > 1]
    scores = [modularity(g, np.where(np.arange(20) == u, groups[v], groups)) for u, v in moves]
    assert max(scores) <= modularity(g, groups) + 1e-9


@pytest.mark.parametrize(
    ("graph", "doubt"),
    [
        (graphs.ring(40), "anywhere"),
        (graphs.path(25), "anywhere"),
        (graphs.grid(9), "anywhere"),
        (graphs.torus(8), "anywhere"),
        (graphs.random(80, 0.08), "chance"),
        (graphs.random(450, 0.03), "chance"),
        (graphs.barbell(3), None),
        (graphs.planted(12, 3, 0.6, 0.1), None),
        (graphs.planted(120, 4, 0.08, 0.01), None),
        (as_graph(nx.karate_club_graph()), None),
    ],
)
def test_clusters_without_a_bottleneck_or_at_chance_level_are_doubted(graph, doubt):
    assert graphs.cluster(graph).doubt == doubt


def test_rewiring_keeps_the_degrees_and_few_of_the_edges():
    graph = graphs.planted(20, 4, 0.5, 0.01)
    other = rewired(graph, np.random.default_rng(0))
    twin = other.to_networkx()
    assert [degree for _, degree in twin.degree] == graph.degrees.tolist()
    assert len(nx.intersection(twin, graph.to_networkx()).edges) < graph.m / 4


@pytest.mark.parametrize("degree", [3, 6, 20])
def test_the_formula_for_chance_is_near_louvains_modularity(degree):
    graph = graphs.random(500, degree / 500)
    assert expected_modularity(graph, 12) == pytest.approx(louvain(graph.to_networkx()), rel=0.15)


def test_the_notes_start_with_the_graphs_own():
    graph = graphs.from_points(np.arange(20.0)[:, None])
    assert graphs.cluster(graph).notes[0] == "Each point is joined to its 15 nearest neighbours, " + (
        "weighted by distance; weights=False ignores the weights."
    )
