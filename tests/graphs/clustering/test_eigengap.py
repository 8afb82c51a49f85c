import numpy as np
import pytest

import graphs
from engine.limits import Limits
from engine.monitor import UNMONITORED
from graphs.clustering.eigengap import clear_gaps, find_eigengap
from graphs.generators.edits import typed_graph, with_added
from graphs.points.shapes import SHAPES


def clear(graph, regularize=False, given=None):
    return find_eigengap(
        graph, regularize=regularize, given=given, limits=Limits(), monitor=UNMONITORED
    ).clear


@pytest.mark.parametrize("regularize", [False, True])
@pytest.mark.parametrize("family", [graphs.path, graphs.ring, graphs.star, graphs.complete])
def test_no_gap_stands_out_in_a_plain_family(family, regularize):
    assert not any(clear(family(n), regularize) for n in [*range(3, 34), 61, 100])


def test_no_gap_stands_out_in_a_mesh_or_a_cube():
    shapes = [graphs.grid(5), graphs.grid(20, 2), graphs.torus(9), *map(graphs.hypercube, range(2, 12))]
    assert not any(map(clear, shapes))


@pytest.mark.parametrize("regularize", [False, True])
def test_a_gap_seldom_stands_out_in_a_random_graph(regularize):
    sizes = [(12, 0.6), (30, 0.3), (80, 0.1)]
    assert (
        sum(bool(clear(graphs.random(n, p, seed), regularize)) for n, p in sizes for seed in range(30)) <= 2
    )


@pytest.mark.parametrize("regularize", [False, True])
@pytest.mark.parametrize(
    "planted", [(12, 2, 0.6, 0.02), (50, 3, 0.3, 0.1), (20, 20, 0.9, 0.001), (12, 40, 0.9, 0.002)]
)
def test_planted_groups_are_counted(planted, regularize):
    assert graphs.cluster(graphs.planted(*planted), regularize=regularize).k == planted[1]


def test_a_loose_group_does_not_hide_the_football_conferences(public_data):
    # There are 11 conferences, and the independent teams are a loose twelfth group.
    assert clear(graphs.read(public_data / "graphs/football.gml"))[0] == 11


def test_chance_spaces_along_a_curve_suggest_no_large_k():
    for seed in range(25):
        points = SHAPES["circles"].draw(300, 0.05, seed).coordinates
        assert max(clear(graphs.from_points(points))) <= 15


def test_a_later_and_wider_gap_beats_one_that_a_missing_edge_made():
    graph = graphs.planted(25, 20, 0.9, 0.0001)
    assert 2 <= np.sum(graphs.spectrum(graph, 20).values == 0) < 16
    assert clear(graph)[0] == clear(graph, given=2)[0] == 20


def test_a_gap_past_15_must_be_twice_as_wide_as_an_earlier_one():
    def values(late_gap):
        steps = np.full(70, 0.001)
        steps[[2, 39]] = 0.05, late_gap
        return np.append(0, np.cumsum(steps))

    assert clear_gaps(values(0.09), 1000)[0] == 3
    assert clear_gaps(values(0.11), 1000) == (40, 3)


@pytest.mark.parametrize(
    ("shape", "neighbors", "seed"), [("moons", 5, 0), ("circles", 30, 4), ("spirals", 15, 6)]
)
def test_a_late_gap_that_is_widest_by_chance_does_not_stand_out(shape, neighbors, seed):
    graph = graphs.from_points(SHAPES[shape].draw(300, 0.05, seed).coordinates, neighbors=neighbors)
    assert max(clear(graph), default=0) <= 3


def test_a_narrow_gap_stands_out_by_its_ratio():
    graph = graphs.from_points(SHAPES["spirals"].draw(300, 0.05, seed=0).coordinates)
    assert np.diff(graphs.spectrum(graph, 16, normalized=True).values).argmax() > 5
    assert clear(graph) == (2,)


def test_tiny_components_and_a_lone_vertex_are_not_counted():
    assert graphs.cluster(with_added(graphs.planted(40, 3, 0.5, 0.02), "a b c")).k == 3
    assert not clear(with_added(graphs.complete(9), "a"))
    assert clear(typed_graph("1-2 3-4")) == (2,)


def test_many_small_components_are_the_clusters():
    assert graphs.cluster(with_added(graphs.planted(5, 50, 1, 0), "1-6")).k == 50


def test_low_degrees_give_the_combinatorial_laplacian_no_clusters():
    assert graphs.cluster(graphs.star(30), laplacian="combinatorial").eigengap.clear == ()
