import pickle

import networkx as nx
import numpy as np
import pytest
import scipy.linalg

import graphs
from engine.errors import InputError
from engine.limits import Limits
from graphs.generators.edits import typed_graph, with_added
from graphs.smoothing.choice import penalties_to_try
from graphs.smoothing.eigenbasis import lowest_eigenvectors
from graphs.smoothing.filters import ideal_gains
from graphs.smoothing.signals import true_signal


@pytest.mark.parametrize("laplacian", ["combinatorial", "normalized"])
def test_each_filter_equals_its_matrix_in_the_order_of_the_nodes(laplacian):
    g = nx.les_miserables_graph()
    matrix = (nx.normalized_laplacian_matrix if laplacian == "normalized" else nx.laplacian_matrix)(
        g
    ).toarray()
    values = np.random.default_rng(0).standard_normal(77)
    values.setflags(write=False)
    lowest = np.linalg.eigh(matrix)[1][:, :4]
    for name, lam, expected in [
        ("ridge", 0.01, np.linalg.solve(np.eye(77) + 0.77 * matrix, values)),
        ("heat", 0.01, scipy.linalg.expm(-0.77 * matrix) @ values),
        ("truncate", 4, lowest @ lowest.T @ values),
    ]:
        assert graphs.smooth(g, values, lam, name, laplacian=laplacian) == pytest.approx(expected)


@pytest.mark.parametrize("name", ["ridge", "heat"])
def test_no_penalty_changes_nothing_and_a_vast_one_leaves_each_components_mean(name):
    graph = typed_graph("1-2-3 4-5")
    assert graphs.smooth(graph, [0, 1, 5, 2, 4], 0, name) == pytest.approx([0, 1, 5, 2, 4])
    assert graphs.smooth(graph, [0, 1, 5, 2, 4], 1e308, name) == pytest.approx([2, 2, 2, 3, 3])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"values": [1, 2, 3]}, r"4 in all, but its shape is \(3,\)"),
        ({"values": [1, 2, 3, np.inf]}, "holds inf"),
        ({"values": [np.nan] * 4}, "only NaN"),
        ({"values": [1, 2, 3, np.nan], "filter": "heat"}, "1 vertex lacks one"),
        ({"values": list("abcd")}, "real numbers"),
        ({"values": np.full(4, 1j)}, "real numbers"),
        ({"lam": -1}, "0 or more"),
        ({"lam": np.nan}, "finite"),
        ({"lam": [1, 2]}, "finite number"),
        ({"filter": "median"}, "one of ridge, heat, truncate"),
        ({"filter": "truncate", "lam": 2}, "Use 1 or 3, not 2"),
        ({"filter": "truncate", "lam": 9}, "Use 4, not 9"),
    ],
)
def test_bad_arguments_are_refused(arguments, cause):
    with pytest.raises(InputError, match=cause):
        graphs.smooth(graphs.ring(4), **{"values": [1, 2, 3, 4], "lam": 1, **arguments})


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("wave", [1, 0.5, -0.5, -1, 1, 0, -1]),
        ("step", [1, 1, -1, -1, 1, -1, -1]),
        ("ripple", [1, -0.5, -0.5, 1, 1, 1, 1]),
        ("rough", [1, -1, 1, -1, 1, -1, 1]),
    ],
)
def test_a_signal_runs_its_course_in_each_component(name, expected):
    assert true_signal(typed_graph("1-2-3-4 5-6-7 8"), name) == pytest.approx([*expected, 1])


def test_ideal_gains_share_the_truths_power_within_an_eigenspace():
    ring = lowest_eigenvectors(graphs.ring(4), 4, normalized=False, limits=Limits())
    truth = np.array(
        [4.0, 1, -2, 1]
    )  # ⟨u, f⟩² is 4 for the constant, 18 over the next two, and 0 for the last
    powers = ring.powers(truth)
    assert ideal_gains(powers, sigma=2.5) == pytest.approx([4 / 10.25, 9 / 15.25, 9 / 15.25, 0])
    assert ideal_gains(powers, sigma=0).tolist() == [1, 1, 1, 0]


def wave_on_a_weighted_ring(unit):
    rng = np.random.default_rng(0)
    g = nx.cycle_graph(40)
    nx.set_edge_attributes(g, {edge: unit * rng.uniform(0.5, 3) for edge in g.edges}, "weight")
    return g, np.sin(np.arange(40) * np.pi / 20) + rng.normal(0, 0.3, 40)


@pytest.mark.parametrize("name", ["ridge", "heat"])
@pytest.mark.parametrize("unit", [1e6, 1e-6, 3, 1e90])
def test_the_unit_of_the_weights_does_not_change_the_chosen_fit(unit, name):
    plain, scaled = (graphs.smooth(*wave_on_a_weighted_ring(each), filter=name) for each in (1, unit))
    assert scaled == pytest.approx(plain, rel=1e-9)
    assert scaled.lam * unit == pytest.approx(plain.lam)
    assert plain.cv_rmse < 0.6 * plain.baseline_rmse


def test_one_heavy_edge_does_not_move_the_grid():
    graph = with_added(graphs.ring(40), "1-20:1e9", weights=True)
    assert np.log2(penalties_to_try(graph, 40, normalized=False)).tolist() == [*range(4, -17, -1)]


def test_the_grid_serves_both_halves_of_a_graph_with_two_scales():
    graph = typed_graph("1-2-3-4-5 a-b:1024 c-d:1024")
    assert np.log2(penalties_to_try(graph, 9, normalized=False))[[0, -1]].tolist() == [4, -26]


def test_the_grid_of_a_large_graph_runs_from_no_smoothing_to_nearly_the_mean():
    n = 20_000
    lams = penalties_to_try(graphs.path(n), n, normalized=False)
    assert 1 / (1 + n * lams[-1] * 4) > 0.85  # the gain of the roughest eigenvector
    assert 1 / (1 + n * lams[0] * (np.pi / n) ** 2) < 0.1  # and of the smoothest that varies


def test_the_result_carries_the_notes():
    notes = graphs.smooth(typed_graph("a-b-c d-e f"), {"a": 1, "c": 3, "d": 9, "zed": 4}).notes
    assert "matching no vertex: 'zed'" in notes[0]
    assert notes[1].startswith("No prediction for 1 vertex")
    assert notes[2].endswith("no other in the same component: 'd'.")


def test_a_graph_that_does_not_help_gets_a_note():
    assert "no better than the mean" in graphs.smooth(graphs.ring(8), [1, -1] * 4).notes[-1]


def test_the_result_works_as_a_plain_array():
    result = graphs.smooth(graphs.path(2), [0, 3], lam=0.5)
    assert type(result - 1) is np.ndarray
    assert type(result.mean()) is np.float64
    assert repr(result) == "array([1., 2.])"
    assert pickle.loads(pickle.dumps(result)).lam == 0.5
