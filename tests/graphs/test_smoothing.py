import networkx as nx
import numpy as np
import pytest
import scipy.linalg

import graphs
from engine.errors import InputError
from engine.limits import Limits
from graphs.generators.edits import typed_graph
from graphs.smoothing.choice import spectral_filter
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
    ring = spectral_filter(graphs.ring(4), "ridge", normalized=False, limits=Limits())
    truth = np.array(
        [4.0, 1, -2, 1]
    )  # ⟨u, f⟩² is 4 for the constant, 18 over the next two, and 0 for the last
    powers = ring.powers(truth)
    assert ideal_gains(powers, sigma=2.5) == pytest.approx([4 / 10.25, 9 / 15.25, 9 / 15.25, 0])
    assert ideal_gains(powers, sigma=0).tolist() == [1, 1, 1, 0]
